// Package wide joins the accesses to neighbouring elements that the vectors of a transform script, or the structs of Go, were taken apart into.
package wide

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// quad is the size in bytes, and the alignment, of a wide access.
const quad = 16

// Join makes one vector.load or vector.store of the accesses, in the kernels of functions that are scripted or come from Go, that cover an
// aligned 16 bytes of a flat buffer, or four narrow elements, if no write or branch comes between them.
func Join(root *ir.Op) {
	for fn := range root.Walk() {
		if !fn.Has(ir.Isolated) || fn.Attr(pass.ScriptedAttr) == nil && fn.Attr(pass.GoAttr) == nil {
			continue
		}
		for _, l := range launch.All(fn) {
			for op := range l.Walk() {
				for _, region := range op.Regions() {
					for _, block := range region.Blocks() {
						joinIn(block)
					}
				}
			}
			rewrite.RemoveDead(l.Op)
		}
	}
}

// access is a load or a store, at an offset from the start of its run.
type access struct {
	op     *ir.Op
	offset int64
}

// run is the loads, or the stores, of one buffer at constant distances from each other, in the order of the program.
type run struct {
	buffer   *ir.Value
	start    linear.Expr
	accesses []access
}

func joinIn(block *ir.Block) {
	var runs []*run
	storing := false
	flush := func() {
		for _, r := range runs {
			r.join(quad)
			r.join(4 * int64(r.buffer.Type().Elem().Bytes())) // a narrow store that covers no whole word may take atomics
		}
		runs = nil
	}
	for op := range block.Ops() {
		if !op.Is(memref.Load, memref.Store) || len(op.Attrs()) > 0 || len(op.Group("indices")) != 1 {
			if effects := op.Effects(); effects == ir.Writes || effects == ir.Reads && storing {
				flush()
			}
			continue
		}
		buffer, at := op.Group("memref")[0], linear.Of(op.Group("indices")[0])
		start := at.Plus(-at.C)
		i := slices.IndexFunc(runs, func(r *run) bool { return r.buffer == buffer && r.start.Equal(start) })
		// A store moves past the others of its run, and so must meet no other access.
		if stores := op.Is(memref.Store); stores != storing || stores && i < 0 {
			flush()
			i, storing = -1, stores
		}
		if i < 0 {
			i, runs = len(runs), append(runs, &run{buffer: buffer, start: start})
		}
		runs[i].accesses = append(runs[i].accesses, access{op, at.C})
	}
	flush()
}

// join replaces the accesses that cover so many bytes, and keeps the rest.
func (r *run) join(bytes int64) {
	elem := r.buffer.Type().Elem()
	if width := elem.Width(); elem == ir.Index || width != 8 && width != 16 && width != 32 {
		return
	}
	lanes := bytes / int64(elem.Bytes())
	if factor(r.start, 0)%lanes != 0 {
		return
	}
	// The sort is stable, so the accesses to one vector stay in order.
	vectorOf := func(a access) int64 { return a.offset &^ (lanes - 1) }
	slices.SortStableFunc(r.accesses, func(a, b access) int { return cmp.Compare(vectorOf(a), vectorOf(b)) })
	rest := r.accesses
	for r.accesses = nil; len(rest) > 0; {
		first, n := vectorOf(rest[0]), 0
		covering := make([]*ir.Op, lanes)
		for ; n < len(rest) && vectorOf(rest[n]) == first; n++ {
			covering[rest[n].offset-first] = rest[n].op
		}
		if !slices.Contains(covering, nil) {
			r.replace(rest[:n], covering, first)
		} else {
			r.accesses = append(r.accesses, rest[:n]...)
		}
		rest = rest[n:]
	}
}

// replace makes one access of those to a vector: a load at the first, or a store at the last. last has the last for each lane.
func (r *run) replace(accesses []access, last []*ir.Op, first int64) {
	var wide *ir.Op
	if last[0].Is(memref.Load) {
		b := ir.Before(accesses[0].op)
		v := vector.NewLoad(b, ir.VectorType(r.buffer.Type().Elem(), int64(len(last))), r.buffer, r.start.Plus(first).Emit(b))
		for _, a := range accesses {
			a.op.Result(0).ReplaceUses(vector.NewExtract(b, v, int(a.offset-first)))
		}
		wide = v.Op()
	} else {
		b := ir.Before(accesses[len(accesses)-1].op)
		var elements []*ir.Value
		for _, op := range last {
			elements = append(elements, op.Arg(0))
		}
		wide = vector.NewStore(b, vector.NewFromElements(b, elements...), r.buffer, r.start.Plus(first).Emit(b))
		for _, a := range accesses {
			a.op.Erase()
		}
	}
	wide.SetAttr("alignment", ir.IntAttr(ir.I64, int64(len(last)*r.buffer.Type().Elem().Bytes())))
}

// factor returns a number that divides e, or 0 if e is 0. Only its powers of two count, which wrapping keeps.
func factor(e linear.Expr, depth int) int64 {
	const deepest = 6
	common := e.C
	for _, t := range e.Terms {
		var parts []*ir.Value
		switch op, loop := t.V.Op(), t.V.Block().Parent(); {
		case depth == deepest:
		case op == nil && loop.Is(scf.For) && t.V.Index() == 0:
			parts = []*ir.Value{loop.Arg(0), loop.Arg(2)}
		case op.Is(arith.MinSI, arith.MaxSI, arith.MinUI, arith.MaxUI, arith.Select):
			parts = op.Args()[op.NumArgs()-2:]
		}
		own := int64(1)
		if parts != nil {
			own = linear.GCD(linear.GCD(factor(linear.Of(parts[0]), depth+1), factor(linear.Of(parts[1]), depth+1)), quad)
		}
		common = linear.GCD(common, linear.GCD(t.K, quad)*own)
	}
	return common
}
