package structured

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// invariant reports whether values can be computed before a loop.
func invariant(loop *ir.Op, values ...*ir.Value) bool {
	seen := map[*ir.Value]bool{}
	for work := slices.Clone(values); len(work) > 0; work = work[1:] {
		v := work[0]
		if seen[v] || !v.DefinedIn(loop) {
			continue
		}
		op := v.Op()
		if op == nil || !speculatable(op) && !op.Is(tensor.Dim, memref.Dim, memref.SubView) {
			return false
		}
		seen[v], work = true, append(work, op.Args()...)
	}
	return true
}

// lift moves the ops that compute invariant values to before the loop.
func lift(loop *ir.Op, values ...*ir.Value) {
	for _, v := range values {
		if v.DefinedIn(loop) {
			lift(loop, v.Op().Args()...)
			transform.Guard(loop, v.Op())
			v.Op().MoveBefore(loop)
		}
	}
}

// untilSettled calls hoist for each op of def that is directly in an scf.for, until it changes nothing.
func untilSettled(root *ir.Op, def *ir.OpDef, hoist func(op, loop *ir.Op) bool) {
	for changed := true; changed; {
		changed = false
		for _, op := range slices.Collect(root.Walk()) {
			if op.Is(def) && op.Parent().Is(scf.For) && op != root && hoist(op, op.Parent()) {
				changed = true
			}
		}
	}
}

var _ = define(rewriter{
	name: "hoist_redundant_vector_transfers", attrs: "verify_non_zero_trip",
	run: func(s *step) error {
		aliased := view.GivenAliases(s.target)
		untilSettled(s.target, vector.TransferRead, func(read, loop *ir.Op) bool {
			return (transform.Runs(loop) || !s.flag("verify_non_zero_trip")) && !aliased[loop.Enclosing(funcs.Func)] && hoistTransfers(read, loop)
		})
		s.AddOps(0, s.target)
		return nil
	},
})

// hoistTransfers reads before a loop what each trip reads from one place in memory. If the trips write it back, the loop carries it.
func hoistTransfers(read, loop *ir.Op) bool {
	if !read.Arg(0).Type().IsMemRef() || !invariant(loop, read.Args()...) {
		return false
	}
	var write *ir.Op
	for op := read.Next(); op != nil && write == nil; op = op.Next() {
		if op.Is(vector.TransferWrite) && samePlace(read, op) && len(op.Group("mask"))+len(read.Group("mask")) == 0 && inBounds(read) {
			write = op
		}
	}
	for op := range loop.Walk() {
		if op != read && op != write && interferes(op, read, write != nil) {
			return false
		}
	}
	transform.Guard(loop, read)
	lift(loop, read.Args()...)
	read.MoveBefore(loop)
	if write == nil {
		return true
	}
	body := loop.Body(0)
	read.Result(0).ReplaceUses(body.AddArg(read.Result(0).Type()))
	body.Last().AddArgs(write.Arg(0))
	loop.AddArgs(read.Result(0))
	loop.AddResults(read.Result(0).Type())
	write.SetGroups(loop.Results()[loop.NumResults()-1:], read.Group("base"), read.Group("indices"), nil)
	ir.After(loop).Insert(write)
	return true
}

func sameIndex(x, y *ir.Value) bool { return linear.Of(x).Equal(linear.Of(y)) }

// samePlace reports whether two transfers have the same elements of one array in the same lanes.
func samePlace(x, y *ir.Op) bool { return x.Group("base")[0] == y.Group("base")[0] && sameLanes(x, y) }

func sameLanes(x, y *ir.Op) bool {
	return vector.Transferred(x) == vector.Transferred(y) && x.Attr("permutation_map") == y.Attr("permutation_map") &&
		slices.EqualFunc(x.Group("indices"), y.Group("indices"), sameIndex)
}

// inBounds reports whether a transfer is known or promised to stay in its base.
func inBounds(op *ir.Op) bool {
	return !slices.Contains(vector.TransferOf(op).InBounds, false) || transform.Inside(op)
}

// interferes reports whether op itself may write what read takes, or with andReads, read it.
func interferes(op, read *ir.Op, andReads bool) bool {
	if op.Has(ir.NoEffects) || op.Has(ir.Terminator) || op.Effects() == ir.Pure || op.Effects() == ir.Reads && !andReads {
		return false
	}
	base := read.Arg(0)
	if op.Is(vector.TransferRead, vector.TransferWrite) && op.Group("base")[0] == base {
		ours, theirs := vector.Reach(read), vector.Reach(op)
		for dim, index := range op.Group("indices") {
			if gap := linear.Of(index).Sub(linear.Of(read.Group("indices")[dim])); gap.IsConst() && (gap.C >= ours[dim] || -gap.C >= theirs[dim]) {
				return false
			}
		}
		return true
	}
	// An op that names no memory, such as a barrier or a call, may stand for any access.
	touched := slices.DeleteFunc(op.Args(), func(v *ir.Value) bool { return !v.Type().IsMemRef() })
	return op.Is(funcs.Call) || len(touched) == 0 && op.Effects() == ir.Writes && !op.Is(cf.Assert) ||
		slices.ContainsFunc(touched, func(v *ir.Value) bool { return view.MayOverlap(v, base) })
}

var _ = define(rewriter{
	name: "hoist_redundant_vector_broadcasts",
	run: func(s *step) error {
		untilSettled(s.target, vector.Extract, hoistBroadcast)
		s.AddOps(0, s.target)
		return nil
	},
})

// hoistBroadcast makes a loop carry the part of a vector that each trip extracts, and at its end broadcasts.
func hoistBroadcast(extract, loop *ir.Op) bool {
	arg, yield := extract.Arg(0), loop.Body(0).Last()
	if arg.Op() != nil || arg.Block() != loop.Body(0) || arg.OnlyUse() == nil || !invariant(loop, extract.Args()[1:]...) {
		return false
	}
	i, part := arg.Index()-1, extract.Result(0)
	broadcast, init, result := yield.Arg(i).DefinedBy(vector.Broadcast), loop.Arg(3+i), loop.Result(i)
	if broadcast == nil || broadcast.Arg(0).Type() != part.Type() {
		return false
	}
	transform.Guard(loop, extract)
	lift(loop, extract.Args()[1:]...)
	yield.SetArg(i, broadcast.Arg(0))
	extract.SetArg(0, init)
	extract.MoveBefore(loop)
	part.ReplaceUses(arg)
	loop.SetArg(3+i, part)
	arg.SetType(part.Type())
	result.SetType(part.Type())
	b, users := ir.After(loop), slices.Collect(result.Uses())
	whole := b.Value(vector.Broadcast, init.Type(), result)
	if !transform.Runs(loop) {
		whole = arith.Choose(b, transform.HasTrips(b, loop, nil), whole, init)
	}
	for _, use := range users {
		use.Set(whole)
	}
	if broadcast.Unused() {
		broadcast.Erase()
	}
	return true
}
