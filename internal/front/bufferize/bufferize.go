// Package bufferize replaces tensors by memrefs.
//
// One walk in program order gives each tensor a buffer. An op that updates a tensor does so in
// place if no tensor in the same memory is read afterwards (alias.go), and works on a copy otherwise.
// An op that overwrites its whole output gets fresh memory, since the planner shares memory by
// lifetime and a false dependence would keep kernels from being fused.
// State that outlives a call is then updated where it is: see elide.go and arguments.go.
package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Run bufferizes the functions of module. Their linalg ops must be structured, and their regions single blocks.
func Run(module *ir.Op) (err error) {
	defer pass.Recover("bufferize", &err)
	globals := newGlobals(module)
	globals.lowerMLProgram()
	globals.flattenStrided()
	called := map[ir.Attr]bool{}
	for op := range module.Walk() {
		if op.Is(funcs.Call) {
			called[op.Attr("callee")] = true
		}
	}
	for fn := range module.Body(0).Ops() {
		if !fn.Is(funcs.Func) {
			continue
		}
		if fn.Body(0) == nil {
			convertDeclaration(fn)
			continue
		}
		if err := checkElements(fn); err != nil {
			return err
		}
		funcs.KeepSourceType(fn)
		prepare(fn)
		c := &converter{liveness: analyze(fn), globals: globals, tensors: map[*ir.Value]*placement{}}
		updated, isCalled := updatedArguments(fn), called[ir.SymbolAttr{Name: fn.StringAttr("sym_name")}]
		c.function(fn, updated)
		if !isCalled {
			rowMajorSignature(fn)
		}
		finishMemRefs(fn)
		rewrite.RemoveDead(fn)
		elideSnapshots(fn, isCalled, func(op *ir.Op) bool { return c.spans[op] == span{} })
		keepResultCopies(fn, updated)
		rewrite.RemoveDead(fn)
		for op := range fn.Walk() {
			if op.Is(memref.ExtractAlignedPointerAsIndex) {
				return op.Errorf("is not supported: a buffer on a device has no address")
			}
		}
	}
	return nil
}

// checkElements refuses the tensors and memrefs whose elements are not numbers.
func checkElements(fn *ir.Op) error {
	for op := range fn.Walk() {
		for _, v := range slices.Concat(op.Results(), op.Args()) {
			if t := v.Type(); t.IsMemRef() || t.IsTensor() {
				if number := t.Elem(); number.IsVector() && number.Elem().IsScalar() || number.Part().IsScalar() && number.Width() > 0 {
					continue
				}
				return op.Errorf("has a %v, but a buffer on a device holds only integers and floats", t)
			}
		}
	}
	return nil
}

// converter bufferizes one function. The tensor ops stay until the end, as decisions look back at them.
type converter struct {
	*liveness
	globals *globals
	tensors map[*ir.Value]*placement
	// obsolete ops are erased at the end, and then the cleanups run.
	obsolete []*ir.Op
	cleanups []func()
}

func (c *converter) function(fn *ir.Op, updated map[*ir.Value]bool) {
	body := fn.Body(0)
	b, ops := ir.AtStart(body, fn.Loc), slices.Collect(body.Ops())
	for _, arg := range body.Args() {
		if t := arg.Type(); t.IsTensor() {
			arg.SetType(bufferType(t))
			p := &placement{buffer: arg, memories: []*memory{{}}}
			if updated[arg] {
				p = c.copyOf(b, p)
			}
			c.place(arg, p)
		}
	}
	for _, op := range ops {
		c.op(op)
	}
	for _, op := range c.obsolete {
		op.Erase()
	}
	for _, cleanup := range c.cleanups {
		cleanup()
	}
	convertDeclaration(fn)
}

func convertDeclaration(fn *ir.Op) {
	convert := func(ts []*ir.Type) []*ir.Type {
		ts = slices.Clone(ts)
		for i, t := range ts {
			if t.IsTensor() {
				ts[i] = bufferType(t)
			}
		}
		return ts
	}
	t := funcs.Type(fn)
	fn.SetAttr("function_type", ir.FuncType(convert(t.Inputs()), convert(t.Outputs())))
}

func (c *converter) regions(op *ir.Op) {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			c.block(block)
		}
	}
}

func (c *converter) block(block *ir.Block) {
	for op := range block.Ops() {
		c.op(op)
	}
}

func (c *converter) op(op *ir.Op) {
	if op.Is(scf.Forall) {
		c.forall(op)
		return
	}
	if !slices.ContainsFunc(op.Args(), c.isTensor) && !slices.ContainsFunc(op.Results(), c.isTensor) {
		c.regions(op)
		return
	}
	if s, ok := linalg.AsStructured(op); ok {
		c.structured(s)
		return
	}
	switch op.Def {
	case scf.For:
		c.forLoop(op)
	case scf.While:
		c.whileLoop(op)
	case scf.If:
		c.branch(op)
	case scf.Yield, scf.Condition:
		// The op around it knows where the values go.
	case funcs.Return:
		c.returns(op)
	case funcs.Call:
		c.call(op)
	default:
		c.replace(ir.Before(op), op)
		c.obsolete = append(c.obsolete, op)
	}
}

// replace emits what stands for an op that goes away.
func (c *converter) replace(b *ir.Builder, op *ir.Op) {
	switch op.Def {
	case tensor.Empty:
		c.place(op.Result(0), undefined(newBuffer(b, op.Result(0).Type(), op.Args())))
	case tensor.Dim:
		op.Result(0).ReplaceUses(dim(b, c.buffer(op.Arg(0)), op.Arg(1)))
	case tensor.Extract:
		op.Result(0).ReplaceUses(memref.NewLoad(b, c.buffer(op.Arg(0)), op.Args()[1:]...))
	case tensor.Insert:
		p := c.writable(b, op, 1)
		memref.NewStore(b, op.Arg(0), p.buffer, op.Args()[2:]...)
		c.place(op.Result(0), p)
	case vector.TransferRead:
		op.Result(0).ReplaceUses(onBuffer(b, op, 0, c.buffer(op.Arg(0))).Result(0))
	case vector.TransferWrite:
		p := c.writable(b, op, 1)
		onBuffer(b, op, 1, p.buffer).RemoveResult(0)
		c.place(op.Result(0), p)
	case tensor.ExtractSlice:
		c.extractSlice(b, op)
	case tensor.InsertSlice:
		c.insertSlice(b, op)
	case tensor.Cast:
		c.cast(b, op)
	case tensor.ExpandShape, tensor.CollapseShape:
		c.reshape(b, op)
	case bufferization.DeallocTensor:
	case bufferization.AllocTensor:
		c.allocTensor(b, op)
	case bufferization.ToTensor:
		c.toTensor(b, op)
	case bufferization.ToBuffer:
		c.toBuffer(b, op)
	case bufferization.MaterializeInDestination:
		c.materialize(b, op)
	default:
		if !op.Has(ir.ConstantLike) {
			panic(op.Errorf("is not supported on tensors"))
		}
		c.place(op.Result(0), &placement{buffer: c.globals.constant(b, op), memories: []*memory{{}}})
	}
}

// onBuffer emits a copy of op that has a buffer in place of one operand.
func onBuffer(b *ir.Builder, op *ir.Op, operand int, buffer *ir.Value) *ir.Op {
	return b.Clone(op, ir.Mapping{op.Arg(operand): buffer})
}

// isTensor reports whether v is a tensor, or was one before its type was changed in place.
func (c *converter) isTensor(v *ir.Value) bool { return v.Type().IsTensor() || c.tensors[v] != nil }

func (c *converter) buffer(v *ir.Value) *ir.Value { return c.tensors[v].buffer }

// returns gives the caller buffers that nothing else holds.
func (c *converter) returns(op *ir.Op) {
	b := ir.Before(op)
	taken := map[*memory]bool{}
	for i, v := range op.Args() {
		if !c.isTensor(v) {
			continue
		}
		p := c.tensors[v]
		if v.Type().IsUnranked() {
			panic(op.Errorf("cannot return %v: the rank must be known at compile time", v.Type()))
		}
		if p.undefined && !isEmpty(b, p.buffer) {
			panic(view.Base(v).Op().Errorf("is returned before anything has written it, so its contents are undefined"))
		}
		op.SetArg(i, c.exclusiveRoot(b, p, taken, func(m *memory) bool { return m.writable }))
	}
}

// call relies on what [converter.function] promises: arguments are only read, and results are new.
func (c *converter) call(op *ir.Op) {
	b := ir.Before(op)
	for i, v := range op.Args() {
		if c.isTensor(v) {
			buffer := c.root(b, c.tensors[v]).buffer
			if v.Type().IsUnranked() {
				buffer = shaped.CastTo(b, buffer, bufferType(v.Type()))
			}
			op.SetArg(i, buffer)
		}
	}
	for _, v := range op.Results() {
		if t := v.Type(); t.IsTensor() {
			v.SetType(bufferType(t))
			c.place(v, owned(v))
		}
	}
}
