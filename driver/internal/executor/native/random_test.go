package native

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/spirv/spec"
)

var kernels = flag.Int("kernels", 400, "the number of random kernels")

// writer makes a random kernel with no races: every invocation stores only to places of its own.
type writer struct {
	*maker
	*rand.Rand
	in, push, variables, array, shared *code.Region
	outs                               []output
	count                              int
	// values are results that the current block may use.
	values []code.Reg
	// exits are where break and continue go, and end is where return does.
	exits [][2]*code.Block
	end   *code.Block
	// together is set where all invocations of the workgroup run, so that they may wait at a barrier.
	together bool
	fuel     int
}

// output is a buffer in which each invocation has a row, or a column.
type output struct {
	*code.Region
	bytes, run int
	columns    bool
}

const randomGroups, rowLength = 3, 8

func pick[T any](w *writer, list ...T) T { return list[w.IntN(len(list))] }

func (w *writer) leaf() code.Reg {
	switch w.IntN(10) {
	case 0:
		return w.word(pick(w, 0, 1, 2, 3, 7, 8, 16, 48, 64, 100, -1, -16))
	case 1:
		return pick(w, w.input(code.LocalIndex, 0), w.input(code.LocalID, uint64(w.IntN(3))), w.global())
	case 2:
		return pick(w, w.input(code.GroupID, 0), w.input(code.GroupCount, 0), w.load(w.push, w.word(0), 0, 4*w.IntN(3), 4))
	case 3, 4, 5:
		return pick(w, w.values...)
	}
	return w.load(w.variables, w.word(0), 0, 4*w.IntN(w.count), 4)
}

func (w *writer) value(depth int) code.Reg {
	if depth == 0 {
		return w.leaf()
	}
	x, y := w.value(depth-1), w.value(w.IntN(depth))
	switch w.IntN(12) {
	case 0:
		return w.op(spec.OpSelect, w.condition(), x, y)
	case 1:
		return w.op(pick(w, spec.OpUDiv, spec.OpUMod, spec.OpSDiv, spec.OpBitwiseAnd, spec.OpShiftRightLogical, spec.OpIMul), x, w.word(pick(w, 2, 3, 4, 15, 16, 48)))
	case 2:
		return w.apply(alu.GLSL(pick(w, spec.GLUMin, spec.GLSMax), 32), x, y)
	case 3, 4:
		return w.read(pick(w, x, w.linear(w.global(), pick(w, 1, 1, 2, 3, 4, 9, 40, 77, -1), w.word(w.IntN(9)-2)), w.apply(alu.GLSL(spec.GLUMin, 32), w.global(), y),
			w.op(spec.OpBitwiseAnd, x, w.word(255)), w.op(spec.OpIAdd, w.op(spec.OpIMul, w.global(), w.unknown(pick(w, 0, 1, 7))), w.unknown(w.IntN(5)-2))))
	case 5:
		return w.load(w.array, w.op(spec.OpUMod, x, w.word(5)), 4, 0, 4)
	case 6:
		return w.resized(w.condition(), 32)
	case 7:
		o := pick(w, w.outs...)
		return w.resized(w.load(o.Region, w.own(o, y), o.bytes*o.run, 0, o.bytes), 32)
	}
	return w.op(pick(w, spec.OpIAdd, spec.OpIAdd, spec.OpISub, spec.OpIMul, spec.OpBitwiseXor, spec.OpBitwiseOr), x, y)
}

// unknown returns a number that the compiler cannot see.
func (w *writer) unknown(n int) code.Reg {
	return w.op(spec.OpIAdd, w.input(code.GroupCount, 0), w.word(n-randomGroups))
}

// row loads and stores neighbours in the invocation's row, in any order.
func (w *writer) row(o output) {
	first := w.linear(w.global(), rowLength, w.word(0))
	if w.IntN(3) > 0 {
		first = w.op(spec.OpIMul, w.global(), w.unknown(rowLength))
	}
	for range 1 + w.IntN(3) {
		loads, x := w.IntN(2) == 0, w.value(1)
		for i := w.IntN(rowLength * o.run); i < rowLength*o.run && w.IntN(12) > 0; i++ {
			at, offset := w.op(spec.OpIAdd, first, w.word(i/o.run)), i%o.run*o.bytes
			if x = w.linear(x, 5, w.global()); loads {
				x = w.op(spec.OpIAdd, x, w.resized(w.load(o.Region, at, o.bytes*o.run, offset, o.bytes), 32))
			} else {
				w.store(o.Region, at, o.bytes*o.run, offset, w.resized(x, 8*o.bytes))
			}
		}
		w.store(w.variables, w.word(0), 0, 4*w.IntN(w.count), x)
	}
}

func (w *writer) read(index code.Reg) (sum code.Reg) {
	bytes, run := pick(w, 1, 2, 4, 4, 4, 8), pick(w, 1, 1, 2, 4)
	sum, header, step := w.word(0), bytes*pick(w, 0, 0, 4), pick(w, 1, 1, 1, 3, -1)
	for i := range run * pick(w, 1, 1, 1, 2, 5) {
		x := w.load(w.in, w.op(spec.OpIAdd, index, w.word(i/run*step)), bytes*run, header+bytes*(i%run), bytes)
		if bytes < 4 && w.IntN(2) == 0 {
			x = w.apply(alu.Convert(spec.OpSConvert, 8*bytes, 32), x)
		}
		sum = w.linear(sum, 3, w.resized(x, 32))
	}
	return sum
}

func (w *writer) condition() code.Reg {
	small := func() code.Reg { return pick(w, w.leaf(), w.op(spec.OpBitwiseAnd, w.value(w.IntN(2)), w.word(7))) }
	c := w.op(pick(w, spec.OpULessThan, spec.OpSLessThanEqual, spec.OpINotEqual, spec.OpUGreaterThan), small(), small())
	switch w.IntN(8) {
	case 0:
		return w.op(spec.OpLogicalNot, c)
	case 1:
		return w.op(pick(w, spec.OpLogicalAnd, spec.OpLogicalOr, spec.OpLogicalEqual), c, w.condition())
	}
	return c
}

// own returns the index of one of the invocation's places.
func (w *writer) own(o output, which code.Reg) code.Reg {
	which = w.op(spec.OpBitwiseAnd, which, w.word(rowLength-1))
	if o.columns {
		return w.linear(which, randomGroups*w.Invocations(), w.global())
	}
	return w.linear(w.global(), rowLength, which)
}

func (w *writer) goTo(b *code.Block) { w.at.Next[0] = b }

// nested writes statements whose results are not used after them.
func (w *writer) nested(depth int) {
	values, together := len(w.values), w.together
	w.together = false
	w.statements(depth - 1)
	w.values, w.together = w.values[:values], together
}

func (w *writer) choice(depth int) {
	then, otherwise, merge := &code.Block{}, &code.Block{}, &code.Block{}
	cond := w.condition()
	w.at.Cond, w.at.Next = cond, [2]*code.Block{then, otherwise}
	for _, b := range []*code.Block{then, otherwise} {
		if w.start(b); b == then || w.IntN(2) == 0 {
			w.nested(depth)
		}
		switch leaves := b == then && w.IntN(3) == 0; {
		case leaves && len(w.exits) > 0 && w.IntN(5) > 0:
			w.goTo(w.exits[len(w.exits)-1][w.IntN(2)])
		case leaves && w.end != nil:
			w.goTo(pick(w, w.end, nil))
		default:
			w.goTo(merge)
		}
	}
	w.start(merge)
}

func (w *writer) loop(depth int) {
	counter := w.region(code.Private, code.Nowhere, 4)
	header, body, latch, merge := &code.Block{}, &code.Block{}, &code.Block{}, &code.Block{}
	first := pick(w, w.word(0), w.input(code.LocalIndex, 0))
	end := w.op(spec.OpIAdd, pick(w, first, w.word(0)), pick(w, w.word(3), w.op(spec.OpBitwiseAnd, w.value(1), w.word(3))))
	w.store(counter, w.word(0), 0, 0, first)
	w.goTo(header)
	w.start(header)
	i := w.load(counter, w.word(0), 0, 0, 4)
	w.values = append(w.values, i)
	w.values = append(w.values, w.value(1)) // these two leave the loop
	cond := w.op(spec.OpULessThan, i, end)
	w.at.Cond, w.at.Next = cond, [2]*code.Block{body, merge}
	w.start(body)
	w.exits = append(w.exits, [2]*code.Block{merge, latch})
	w.nested(depth)
	w.exits = w.exits[:len(w.exits)-1]
	w.goTo(latch)
	w.start(latch)
	w.store(counter, w.word(0), 0, 0, w.op(spec.OpIAdd, i, w.word(1)))
	w.goTo(header)
	w.start(merge)
}

func (w *writer) barrier() {
	w.emit(code.Inst{Kind: code.Barrier, Collective: &code.Collective{Scope: spec.ScopeWorkgroup}}, 0)
}

func (w *writer) collective() code.Reg {
	switch x := w.value(1); {
	case w.together && w.end == nil:
		w.store(w.shared, w.input(code.LocalIndex, 0), 4, 0, x)
		w.barrier()
		defer w.barrier()
		return w.load(w.shared, w.value(1), 4, 0, 4)
	case w.IntN(3) == 0:
		// The first running lane.
		lane := w.op(spec.OpBitwiseAnd, w.input(code.LocalIndex, 0), w.word(w.SubgroupSize-1))
		return w.emit(code.Inst{Kind: code.Shuffle, Args: []code.Reg{x, w.scan(spec.OpGroupNonUniformUMin, spec.GroupOperationReduce, lane)}}, 32)
	default:
		return w.scan(pick(w, spec.OpGroupNonUniformIAdd, spec.OpGroupNonUniformSMax, spec.OpGroupNonUniformBitwiseAnd), spec.GroupOperation(w.IntN(3)), x)
	}
}

func (w *writer) scan(op spec.Op, operation spec.GroupOperation, x code.Reg) code.Reg {
	combine, identity := alu.Combiner(op, 32)
	c := &code.Collective{Operation: operation, Cluster: w.SubgroupSize, Identity: identity}
	return w.emit(code.Inst{Kind: code.Scan, Op: combine, Args: []code.Reg{x}, Collective: c}, 32)
}

func (w *writer) statements(depth int) {
	for n := 1 + w.IntN(5); n > 0 && w.fuel > 0; n-- {
		w.fuel--
		switch kind := w.IntN(12); {
		case kind < 2 && depth > 0:
			w.choice(depth)
		case kind < 4 && depth > 0:
			w.loop(depth)
		case kind == 4:
			w.values = append(w.values, w.collective())
		case kind == 5:
			w.store(w.array, w.op(spec.OpUMod, w.value(1), w.word(5)), 4, 0, w.value(1))
		case kind == 6:
			o := pick(w, w.outs...)
			if !o.columns && w.IntN(2) == 0 {
				w.row(o)
				continue
			}
			at := w.own(o, pick(w, w.word(w.IntN(rowLength)), w.leaf()))
			for i := range pick(w, o.run, o.run, 1+w.IntN(o.run)) {
				w.store(o.Region, at, o.bytes*o.run, o.bytes*i, w.resized(w.value(1), 8*o.bytes))
			}
		case kind == 7 && w.IntN(3) == 0:
			// The order of the lanes shows, so only one wave may share places.
			op, o := pick(w, atomics[:len(atomics)-floatAtomics]...), pick(w, w.outs...)
			old := w.atomic(op, o.Region, w.own(o, w.value(1)), o.bytes*o.run, w.resized(w.value(1), 8*o.bytes), w.resized(w.leaf(), 8*o.bytes))
			if w.values = append(w.values, w.resized(old, 32)); w.Invocations() < 8 {
				w.values = append(w.values, w.atomic(op, w.shared, w.op(spec.OpBitwiseAnd, w.value(1), w.word(7)), 4, w.value(1), w.leaf()))
			}
		case kind == 7:
			w.values = append(w.values, w.value(2))
		default:
			for range pick(w, 1, 1, w.count) {
				w.store(w.variables, w.word(0), 0, 4*w.IntN(w.count), w.value(w.IntN(3)))
			}
		}
	}
}

func randomKernel(seed uint64, lanes int) (*maker, [][]byte) {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), together: true, fuel: 60}
	w.maker = newMaker(pick(w, [3]int{lanes, 1, 1}, [3]int{64, 1, 1}, [3]int{1, 1, 1}, [3]int{5, 1, 1}, [3]int{4, 5, 2}, [3]int{16, 3, 1}), pick(w, 4, lanes))
	w.count = pick(w, 2, 6, 45)
	w.in, w.push = w.region(code.Buffer, 0, 0), w.region(code.PushConstants, code.Nowhere, 0)
	w.variables, w.array = w.region(code.Private, code.Nowhere, uint64(4*w.count)), w.region(code.Private, code.Nowhere, 20)
	w.shared = w.region(code.Shared, code.Nowhere, uint64(4*w.Invocations()))
	invocations := randomGroups * w.Invocations()
	buffers := [][]byte{make([]byte, pick(w, 0, 32, 1024, 16384)), make([]byte, 4*w.count*invocations)}
	for i := range buffers[0] {
		buffers[0][i] = byte(w.IntN(256) * pick(w, 0, 1, 1))
	}
	final := w.region(code.Buffer, 1, 0)
	for range 3 {
		o := output{w.region(code.Buffer, len(buffers), 0), pick(w, 1, 2, 4, 4, 8), pick(w, 1, 2, 4), w.IntN(2) == 0}
		// Some are too short.
		w.outs, buffers = append(w.outs, o), append(buffers, make([]byte, o.bytes*o.run*rowLength*invocations*pick(w, 3, 4)/4&^7))
	}
	w.values, w.shared.Zeroed = []code.Reg{w.word(5)}, true
	for i := range w.count {
		w.store(w.variables, w.word(0), 0, 4*i, pick(w, w.word(i), w.global(), w.input(code.GroupID, 0)))
	}
	for i := range 5 {
		w.store(w.array, w.word(i), 4, 0, w.word(i))
	}
	end := &code.Block{}
	w.end = pick(w, end, nil)
	w.statements(3)
	w.statements(3)
	w.goTo(end)
	w.start(end)
	for i := range w.count {
		w.store(final, w.global(), 4*w.count, 4*i, w.load(w.variables, w.word(0), 0, 4*i, 4))
	}
	return w.maker, buffers
}

func TestRandomKernelsAgreeWithTheInterpreter(t *testing.T) {
	eachMachine(t, func(t *testing.T, on low.Machine) {
		failures := 0
		for seed := range uint64(*kernels) {
			m, buffers := randomKernel(seed, on.Lanes)
			want, got := both(t, m, on, randomGroups, buffers...)
			for i := range want {
				if !bytes.Equal(want[i], got[i]) {
					t.Errorf("seed %d, of %d blocks and %d registers: buffer %d differs", seed, len(m.Blocks), len(m.Regs), i)
					failures++
					break
				}
			}
			if failures > 20 {
				t.FailNow()
			}
		}
	})
}
