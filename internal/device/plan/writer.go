package plan

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/internal/device/hostop"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// writer turns the ops of a host function into steps.
type writer struct {
	program *program.Program
	kernels map[ir.Attr]*kernel
	memory  *memoryPlan
	// prologue runs first, and steps is the block that is being written.
	prologue, steps []program.Step

	scalars   map[*ir.Value]program.Reg
	memrefs   map[*ir.Value]*descriptor
	constants map[int64]program.Reg
	known     map[program.Reg]int64 // the inverse of constants
	globals   map[ir.Attr]program.Buf
	arenas    []program.Buf
	dynamic   dynamicArena
	// written holds the ops that were written ahead of their place.
	written map[*ir.Op]bool
	// sums holds the integer steps so far, which the layers of a model repeat. It is nil in control flow, where registers change.
	sums map[sum]program.Reg

	symbols    weights.Table
	splatBytes int64
	contents   weights.Set
	holders    []int // the global that holds each of contents
}

func newWriter(p *program.Program, entry *ir.Op, kernels map[ir.Attr]*kernel) *writer {
	return &writer{
		program: p, kernels: kernels, memory: planMemory(entry, p.Target),
		scalars: map[*ir.Value]program.Reg{}, memrefs: map[*ir.Value]*descriptor{},
		constants: map[int64]program.Reg{}, known: map[program.Reg]int64{}, globals: map[ir.Attr]program.Buf{},
		written: map[*ir.Op]bool{}, sums: map[sum]program.Reg{},
		symbols: weights.NewTable(entry.Parent()),
	}
}

func (w *writer) emit(s program.Step) { w.steps = append(w.steps, s) }

func (w *writer) newReg() program.Reg {
	w.program.Plan.Scalars++
	return program.Reg(w.program.Plan.Scalars - 1)
}

func (w *writer) newBuf() program.Buf {
	w.program.Plan.Buffers++
	return program.Buf(w.program.Plan.Buffers - 1)
}

// scalar emits a step that sets one scalar register, and returns that.
func (w *writer) scalar(s program.Step) program.Reg {
	s.Out = []program.Reg{w.newReg()}
	w.emit(s)
	return s.Out[0]
}

// buffer emits a step that sets one buffer register, and returns that.
func (w *writer) buffer(s program.Step) program.Buf {
	s.OutBufs = []program.Buf{w.newBuf()}
	w.emit(s)
	return s.OutBufs[0]
}

func (w *writer) constant(n int64) program.Reg {
	r, ok := w.constants[n]
	if !ok {
		r = w.newReg()
		w.constants[n], w.known[r] = r, n
		w.prologue = append(w.prologue, program.Step{Op: program.OpConst, Out: []program.Reg{r}, Value: n})
	}
	return r
}

// reg returns the register that holds the scalar v.
func (w *writer) reg(v *ir.Value) program.Reg {
	if c, ok := v.Constant().(ir.ScalarAttr); ok {
		return w.constant(int64(c.Bits))
	}
	r, ok := w.scalars[v]
	if !ok {
		panic(v.Block().Parent().Errorf("uses a value of type %v that the host cannot hold", v.Type()))
	}
	return r
}

func (w *writer) regs(values []*ir.Value) []program.Reg {
	regs := make([]program.Reg, len(values))
	for i, v := range values {
		regs[i] = w.reg(v)
	}
	return regs
}

// assert fails the call at op with text, unless cond holds.
func (w *writer) assert(op *ir.Op, cond program.Reg, text string) {
	if w.sums != nil {
		key := sum{op: program.OpAssert, x: cond}
		if _, holds := w.sums[key]; holds {
			return
		}
		w.sums[key] = cond
	}
	w.emit(program.Step{Op: program.OpAssert, In: []program.Reg{cond}, Index: len(w.program.Messages)})
	w.program.Messages = append(w.program.Messages, program.Message{Text: text, Loc: op.Loc.String()})
}

func (w *writer) function(entry *ir.Op) {
	for _, size := range w.memory.arenas {
		w.arenas = append(w.arenas, w.buffer(program.Step{Op: program.OpAlloc, In: []program.Reg{w.constant(size)}}))
	}
	body := entry.Body(0)
	for i, arg := range body.Args() {
		if arg.Type().IsMemRef() {
			w.memrefs[arg] = w.argument(entry, i)
		} else {
			w.scalars[arg] = w.scalar(program.Step{Op: program.OpArg, Index: i})
		}
	}
	w.placeDynamic()
	w.ops(body)
	results := program.Step{Op: program.OpReturn}
	for i, v := range body.Last().Args() {
		if !v.Type().IsMemRef() {
			results.In = append(results.In, w.reg(v))
			continue
		}
		d := w.descriptor(v)
		if !d.dense {
			panic(body.Last().Errorf("returns a view of type %v that is not dense", v.Type()))
		}
		// The two parts of a complex number are a further dimension of the buffer, but not of the result.
		results.In, results.Bufs = append(results.In, d.sizes[:len(w.program.Results[i].Shape)]...), append(results.Bufs, d.buffer)
	}
	w.emit(results)
	w.program.Plan.Steps = slices.Concat(w.prologue, w.steps)
}

// ops writes the ops of block, less its terminator.
func (w *writer) ops(block *ir.Block) {
	for op := block.First(); op != block.Last(); op = op.Next() {
		w.op(op)
		if dead := w.memory.deadAfter[op]; len(dead) > 0 {
			free := program.Step{Op: program.OpFree}
			for _, v := range dead {
				free.Bufs = append(free.Bufs, w.descriptor(v).buffer)
			}
			w.emit(free)
		}
	}
}

func (w *writer) op(op *ir.Op) {
	switch {
	case op.Is(arith.Constant) || w.written[op]:
	case hostop.IsScalar(op):
		w.arithmetic(op)
	case op.Is(gpu.LaunchFunc):
		w.launch(op)
	case op.Is(scf.For):
		w.forLoop(op)
	case op.Is(scf.While):
		w.whileLoop(op)
	case op.Is(scf.If):
		w.ifElse(op)
	case op.Is(arith.Select) && op.Result(0).Type().IsMemRef():
		w.selectBuffer(op)
	case op.Is(cf.Assert):
		w.assert(op, w.reg(op.Arg(0)), op.StringAttr("msg"))
	case op.Is(funcs.Call):
		w.call(op)
	case op.Is(vector.Print):
		w.print(op)
	default:
		w.memoryOp(op)
	}
}

func (w *writer) launch(op *ir.Op) {
	k := w.kernels[op.Attr("kernel")]
	grid, _ := gpu.Sizes(op)
	args := op.Group("kernelOperands")
	s := program.Step{Op: program.OpLaunch, Index: k.index, In: w.regs(grid[:]), Loc: op.Loc.String()}
	for _, i := range k.ParamArgs {
		s.In = append(s.In, w.reg(args[i]))
	}
	t := w.program.Target
	for j, i := range k.BindingArgs {
		if size := staticBytes(args[i].Type()); size > t.MaxBindingBytes && k.Bindings[j].Kind == program.StorageBuffer {
			panic(op.Loc.Errorf("this kernel needs a buffer of %d bytes, and %s allows %d (maxStorageBufferRange)", size, t.Name, t.MaxBindingBytes))
		}
		s.Bufs = append(s.Bufs, w.descriptor(args[i]).buffer)
	}
	w.emit(s)
}
