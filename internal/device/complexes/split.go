// Package complexes replaces complex numbers by their two parts.
//
// A complex scalar or tensor becomes two of floats, so that a sum or a product of them is scheduled like any other.
// A memref keeps its bytes, and gets a last dimension of size 2. So does whatever enters or leaves a function.
package complexes

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/cplx"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/mlprogram"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// splitter rewrites one function. Until the end, each op still uses the values that it did, though their types may have changed.
type splitter struct {
	b *formula.Builder
	// parts has the real and the imaginary part of each complex scalar and tensor.
	parts map[*ir.Value][]*ir.Value
	// paired has the memrefs that have got their last dimension.
	paired map[*ir.Value]bool
	// replaced has the ops that are to go, each with what stands for its results if those are not complex.
	replaced []replacement
}

type replacement struct {
	op      *ir.Op
	results []*ir.Value
}

// Split removes the complex types from module. Its linalg ops must be generics, and its control flow structured.
func Split(module *ir.Op) {
	for op := range module.Body(0).Ops() {
		if op.Is(funcs.Func) && hasComplex(op) {
			splitFunction(op)
		} else if op.Is(memref.Global, mlprogram.Global) {
			pairGlobal(op)
		}
	}
}

func isComplex(t *ir.Type) bool { return t.Elem().IsComplex() }

func hasComplex(fn *ir.Op) bool {
	for op := range fn.Walk() {
		if slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return isComplex(v.Type()) }) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(funcs.Type(fn).Inputs(), funcs.Type(fn).Outputs()), isComplex)
}

func splitFunction(fn *ir.Op) {
	funcs.KeepSourceType(fn)
	fn.SetAttr("function_type", ir.FuncType(allPaired(fn, funcs.Type(fn).Inputs()), allPaired(fn, funcs.Type(fn).Outputs())))
	if fn.Body(0) == nil {
		return
	}
	for op := range fn.WalkPost() {
		if op.Is(scf.Parallel) && slices.ContainsFunc(ir.TypesOf(op.Results()), isComplex) {
			splitReductions(op)
		}
	}
	s := &splitter{b: formula.In(fn), parts: map[*ir.Value][]*ir.Value{}, paired: map[*ir.Value]bool{}}
	ops := slices.Collect(fn.Body(0).Ops())
	s.receive(ir.AtStart(fn.Body(0), fn.Loc), fn, fn.Body(0).Args())
	for _, op := range ops {
		s.op(op)
	}
	// Backwards, since what stands for one result may be another that is to go.
	for _, r := range slices.Backward(s.replaced) {
		for i, v := range r.results {
			r.op.Result(i).ReplaceUses(v)
		}
		r.op.Erase()
	}
	rewrite.RemoveDead(fn)
}

func (s *splitter) isSplit(v *ir.Value) bool  { return s.parts[v] != nil }
func (s *splitter) isPaired(v *ir.Value) bool { return s.paired[v] }

func (s *splitter) remove(op *ir.Op, results ...*ir.Value) {
	s.replaced = append(s.replaced, replacement{op, results})
}

func (s *splitter) regions(op *ir.Op) {
	for _, r := range op.Regions() {
		for _, block := range r.Blocks() {
			for _, inner := range slices.Collect(block.Ops()) {
				s.op(inner)
			}
		}
	}
}

func (s *splitter) op(op *ir.Op) {
	s.b.Before(op)
	results := ir.TypesOf(op.Results())
	switch dialect := op.Def.Dialect(); {
	case !slices.ContainsFunc(results, isComplex) && !slices.ContainsFunc(op.Args(), s.isSplit) && !slices.ContainsFunc(op.Args(), s.isPaired):
		s.regions(op)
	case dialect == "complex":
		s.compute(op)
	case op.Is(arith.Constant):
		dense := op.Attr("value").(*ir.DenseAttr)
		s.parts[op.Result(0)] = []*ir.Value{arith.Const(s.b.Builder, dense.Part(0)), arith.Const(s.b.Builder, dense.Part(1))}
		s.remove(op)
	case op.Is(linalg.Generic):
		s.generic(op)
	case op.Is(bufferization.MaterializeInDestination) && op.NumResults() == 0:
		s.parts[op.Arg(1)] = unpair(s.b.Builder, op.Arg(1))
		s.duplicate(op)
		delete(s.parts, op.Arg(1))
	case dialect == "func", dialect == "ml_program", op.Is(bufferization.ToTensor, bufferization.ToBuffer, bufferization.Clone):
		s.send(op)
		s.receive(ir.After(op), op, op.Results())
	case dialect == "scf", op.Is(memref.AllocaScope), op.Parent().Is(memref.AllocaScope) && op.Has(ir.Terminator):
		s.carry(op)
	case dialect == "memref" && !op.Is(memref.GenericAtomicRMW), op.Is(arith.Select) && results[0].IsMemRef():
		s.memoryOp(op)
	case dialect == "tensor", dialect == "bufferization", op.Is(arith.Select):
		s.duplicate(op)
	default:
		panic(op.Errorf("is not supported on complex numbers"))
	}
}

// duplicate is for an op that only moves elements. One copy of it moves the real parts, and another the imaginary ones.
func (s *splitter) duplicate(op *ir.Op) {
	var results []*ir.Value
	for which, take := range []*ir.OpDef{cplx.Re, cplx.Im} {
		part := ir.Before(op).Clone(op, ir.Mapping{})
		for i, v := range op.Args() {
			if s.isSplit(v) {
				part.SetArg(i, s.parts[v][which])
			}
		}
		for _, v := range part.Results() {
			v.SetType(partOf(v.Type()))
		}
		if len(part.Regions()) > 0 {
			end := part.Body(0).Last()
			end.SetArg(0, ir.Before(end).Value(take, op.Result(0).Type().Elem().Part(), end.Arg(0)))
			s.regions(part)
		}
		results = append(results, part.Results()...)
	}
	if op.NumResults() == 1 && isComplex(op.Result(0).Type()) {
		s.parts[op.Result(0)] = results
		s.remove(op)
	} else {
		s.remove(op, results[:op.NumResults()]...)
	}
}

func partOf(t *ir.Type) *ir.Type { return t.WithElem(t.Elem().Part()) }

// carry is for control flow. Each value becomes its real part, and the imaginary one joins the end of its list, so that the lists still match.
func (s *splitter) carry(op *ir.Op) {
	args := op.Args()
	for i, v := range args {
		if s.isSplit(v) {
			op.SetArg(i, s.parts[v][0])
			op.AddArgs(s.parts[v][1])
		}
	}
	if sizes := slices.Clone(ir.Ints(op.Attr("operandSegmentSizes"))); sizes != nil {
		sizes[len(sizes)-1] += int64(op.NumArgs() - len(args))
		op.SetAttr("operandSegmentSizes", ir.Array(ir.I32, sizes...))
	}
	s.extend(op, op.Results(), func(t *ir.Type) *ir.Value {
		op.AddResults(t)
		return op.Result(op.NumResults() - 1)
	})
	for i := range op.Regions() {
		if body := op.Body(i); body != nil {
			s.extend(op, body.Args(), body.AddArg)
		}
	}
	s.regions(op)
}

func (s *splitter) extend(op *ir.Op, values []*ir.Value, add func(*ir.Type) *ir.Value) {
	for _, v := range values {
		if t := v.Type(); isComplex(t) && t.IsMemRef() {
			s.pair(op, v)
		} else if isComplex(t) {
			v.SetType(partOf(t))
			s.parts[v] = []*ir.Value{v, add(v.Type())}
		}
	}
}

func (s *splitter) generic(op *ir.Op) {
	var operands [][]*ir.Value
	for _, v := range op.Args() {
		switch {
		case s.isSplit(v):
			operands = append(operands, s.parts[v])
		case s.isPaired(v):
			operands = append(operands, unpair(s.b.Builder, v))
		default:
			operands = append(operands, []*ir.Value{v})
		}
	}
	structured, _ := linalg.AsStructured(op)
	wide := build.InParts(s.b.Builder, structured, operands, pairs{})
	results := wide.Results()
	var standIns []*ir.Value
	for _, v := range op.Results() {
		if standIns = append(standIns, results[0]); isComplex(v.Type()) {
			s.parts[v], results = results[:2], results[1:]
		}
		results = results[1:]
	}
	s.remove(op, standIns...)
	s.regions(wide)
}

// pairs is the [build.Parts] of complex numbers.
type pairs struct{}

func (pairs) Join(b *ir.Builder, parts []*ir.Value, t *ir.Type) *ir.Value {
	return b.Value(cplx.Create, t, parts...)
}

func (pairs) Split(b *ir.Builder, v *ir.Value, types []*ir.Type) []*ir.Value {
	return []*ir.Value{b.Value(cplx.Re, types[0], v), b.Value(cplx.Im, types[1], v)}
}
