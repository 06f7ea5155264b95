package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/device/hostop"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// Temporaries whose sizes follow from those of the arguments share an arena too. They are laid out for a guess of those
// sizes, which only decides which lies above which. The plan then computes the offsets, so the layout is right at any size.

const (
	// guessedSize stands for each dynamic size and integer among the arguments.
	guessedSize = 128
	// Past maxDynamicArena, which is just below what every device can allocate at once, each temporary is allocated singly.
	maxDynamicArena = 1000 << 20
)

// earlyScalars finds the scalars that the host can compute before it does anything else, and guesses their values.
type earlyScalars struct {
	entry   *ir.Op
	guesses map[*ir.Value]uint64
	late    map[*ir.Value]bool
	// ops compute the guessed values, in order.
	ops []*ir.Op
}

func (e *earlyScalars) guess(v *ir.Value) (bits uint64, ok bool) {
	if bits, ok = e.guesses[v]; ok || e.late[v] {
		return bits, ok
	}
	op := v.Op()
	switch constant, isConstant := v.Constant().(ir.ScalarAttr); {
	case isConstant:
		return constant.Bits, true
	case op == nil:
		return guessedSize, v.Block() == e.entry.Body(0)
	case op.Is(memref.Dim):
		bits, ok = guessedSize, op.Arg(0).Op() == nil && op.Arg(0).Block() == e.entry.Body(0) && op.Arg(1).Constant() != nil
	case hostop.IsScalar(op) && !hostop.MayFail(op) && op.NumResults() == 1 && op.Def.Eval != nil:
		bits, ok = e.evaluate(op)
	}
	if e.late[v] = !ok; ok {
		e.guesses[v], e.ops = bits, append(e.ops, op)
	}
	return bits, ok
}

func (e *earlyScalars) evaluate(op *ir.Op) (bits uint64, ok bool) {
	var operands [3]uint64
	for i, v := range op.Args() {
		if operands[i], ok = e.guess(v); !ok {
			return 0, false
		}
	}
	return op.Def.Eval(op, 0)(operands[0], operands[1], operands[2]), true
}

// bytes guesses the size of an allocation, if that is known early.
func (e *earlyScalars) bytes(alloc *ir.Op) (int64, bool) {
	t := alloc.Result(0).Type()
	count := 1.0
	for _, n := range t.Shape() {
		count *= float64(max(n, 1))
	}
	for _, v := range alloc.Args() {
		n, ok := e.guess(v)
		if !ok {
			return 0, false
		}
		count *= float64(max(int64(n), 1))
	}
	return int64(min(count, maxElements)) * int64(t.Elem().Bytes()), true
}

// dynamicArena holds the registers that place the dynamic temporaries.
type dynamicArena struct {
	buffer  program.Buf
	inUse   program.Reg
	offsets map[*temporary]program.Reg
}

// placeDynamic computes the offsets of the dynamic temporaries, and allocates their arena.
func (w *writer) placeDynamic() {
	temporaries := w.memory.dynamic
	if len(temporaries) == 0 {
		return
	}
	for _, op := range w.memory.early.ops {
		w.op(op)
		w.written[op] = true
	}
	layOut(temporaries, math.MaxInt64)
	slices.SortStableFunc(temporaries, func(a, b *temporary) int { return cmp.Compare(a.offset, b.offset) })
	w.dynamic.offsets = map[*temporary]program.Reg{}
	ends := map[*temporary]program.Reg{}
	var all []program.Reg
	for _, temp := range temporaries {
		var below []program.Reg
		for _, other := range temp.neighbours {
			if end, placed := ends[other]; placed {
				below = append(below, end)
			}
		}
		w.dynamic.offsets[temp] = w.greatest(below)
		ends[temp] = w.plus(w.dynamic.offsets[temp], w.paddedBytes(temp.alloc))
		all = append(all, ends[temp])
	}
	total := w.greatest(all)
	w.dynamic.inUse = w.integer(program.OpULE, 64, total, w.constant(maxDynamicArena))
	size := w.scalar(program.Step{Op: program.OpSelect, In: []program.Reg{w.dynamic.inUse, total, w.constant(0)}})
	w.dynamic.buffer = w.buffer(program.Step{Op: program.OpAlloc, In: []program.Reg{size}})
}

func (w *writer) greatest(regs []program.Reg) program.Reg {
	slices.Sort(regs)
	if regs = slices.Compact(regs); len(regs) == 0 {
		return w.constant(0)
	}
	greatest := regs[0]
	for _, r := range regs[1:] {
		greatest = w.integer(program.OpMaxUI, 64, greatest, r)
	}
	return greatest
}

// paddedBytes returns the room that an allocation takes in the arena. A size that is not valid makes that too much.
func (w *writer) paddedBytes(alloc *ir.Op) program.Reg {
	t := alloc.Result(0).Type()
	_, alignment := launch.Windows(w.program.Target)
	bytes := w.bytes(t, w.clampedCount(w.sizes(t, w.inTurn(alloc.Args()))))
	return w.times(w.integer(program.OpCeilDivUI, 64, w.integer(program.OpMaxUI, 64, bytes, w.constant(1)), w.constant(alignment)), w.constant(alignment))
}

// dynamicPart returns a dynamic temporary: a part of the arena if that is in use, or else what single allocates.
func (w *writer) dynamicPart(temp *temporary, single program.Step) program.Buf {
	single.OutBufs = []program.Buf{w.newBuf()}
	part := program.Step{
		Op: program.OpSlice, OutBufs: single.OutBufs,
		In: []program.Reg{w.dynamic.offsets[temp], single.In[0]}, Bufs: []program.Buf{w.dynamic.buffer},
	}
	w.emit(program.Step{Op: program.OpIf, In: []program.Reg{w.dynamic.inUse}, Body: []program.Step{part}, Else: []program.Step{single}})
	return single.OutBufs[0]
}
