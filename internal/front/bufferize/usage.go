package bufferize

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// access is an op that touches a buffer, at its time in a walk of the function.
type access struct {
	op    *ir.Op
	time  int
	write bool
}

func byTime(x, y access) int { return cmp.Compare(x.time, y.time) }

// between returns the range of a sorted list that lies in a span.
func between(list []access, s span) (from, to int) {
	from, _ = slices.BinarySearchFunc(list, access{time: s.start}, byTime)
	to, _ = slices.BinarySearchFunc(list, access{time: s.end + 1}, byTime)
	return from, to
}

// usage lists the accesses to one allocation, argument or global, in order.
type usage struct {
	accesses []access
	// escapes is set if the buffer gets a name that is not a view, so that the list may be incomplete.
	escapes bool
}

// add notes the uses of v and its views. To return a buffer counts as writing it, since the caller may.
func (u *usage) add(v *ir.Value, spans map[*ir.Op]span) {
	for use := range v.Uses() {
		op := use.Op
		s, structured := linalg.AsStructured(op)
		switch {
		case op.Is(memref.Dim):
		case op.Has(ir.ViewLike) && use.Index == 0:
			u.add(op.Result(0), spans)
		case structured:
			u.accesses = append(u.accesses, access{op, spans[op].start, use.Index >= len(s.Inputs)})
		case op.Has(ir.Terminator) && !op.Is(funcs.Return), len(op.Regions()) > 0 && !op.Has(ir.Indexed),
			slices.ContainsFunc(ir.TypesOf(op.Results()), (*ir.Type).IsMemRef):
			u.escapes = true
		default:
			u.accesses = append(u.accesses, access{op, spans[op].start, !op.Has(ir.ReadOnly)})
		}
	}
}

// usages holds the usage of each buffer that an op or the function's caller makes. All gets of a global share one.
type usages map[*ir.Value]*usage

func findUsages(fn *ir.Op, spans map[*ir.Op]span) usages {
	all, globals := usages{}, map[ir.Attr]*usage{}
	note := func(v *ir.Value, u *usage) {
		u.add(v, spans)
		all[v] = u
	}
	for _, arg := range fn.Body(0).Args() {
		if arg.Type().IsMemRef() {
			note(arg, &usage{})
		}
	}
	for op := range fn.Walk() {
		switch op.Def {
		case memref.Alloc:
			note(op.Result(0), &usage{})
		case memref.GetGlobal:
			name := op.Attr("name")
			globals[name] = cmp.Or(globals[name], &usage{})
			note(op.Result(0), globals[name])
		}
	}
	sorted := map[*usage]bool{}
	for _, u := range all {
		if !sorted[u] {
			sorted[u] = true
			slices.SortFunc(u.accesses, byTime)
		}
	}
	return all
}

// wholeOf returns the buffer of which v shows every element, in order. Any other view is returned as it is.
func wholeOf(v *ir.Value) *ir.Value {
	for v.Op().Is(memref.Cast, memref.ExpandShape, memref.CollapseShape) {
		v = v.Op().Arg(0)
	}
	return v
}

// asCopy returns the operands of op if it only copies one memref to another.
func asCopy(op *ir.Op) (from, to *ir.Value, ok bool) {
	s, ok := linalg.AsStructured(op)
	if !ok || len(s.Inputs) != 1 || len(s.Outputs) != 1 || !s.Inputs[0].Type().IsMemRef() ||
		!s.Maps[0].IsIdentity() || !s.Maps[1].IsIdentity() {
		return nil, nil, false
	}
	yield := s.Body().First()
	return s.Inputs[0], s.Outputs[0], yield.Is(linalg.Yield) && yield.Arg(0) == s.Body().Arg(0)
}
