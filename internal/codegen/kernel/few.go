package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// SplitFewRows does what [SplitReductions] does for kernels with a dynamic number of rows. The host chooses at each launch:
//
//	scf.if (few rows, and long ones) { the stages, split and grouped anew } else { the kernel }
func SplitFewRows(root *ir.Op, how Splitting) {
	views := view.NewCache()
	for _, k := range All(root, views) {
		if k.Online() != nil {
			k.versionFewQueries(views)
		}
		long := k.longRow()
		if long == 0 || !k.mayHaveFewRows(how.Groups) || k.Points(k.Inner(), long) < float64(long) || k.Op.Attr(ScheduleAttr) != nil {
			continue
		}
		b := ir.Before(k.Op)
		few := arith.Binary(b, arith.AndI,
			arith.Compare(b, arith.SLT, k.count(b, k.Outer()), arith.Idx(b, k.enoughRows(how.Groups))),
			arith.Compare(b, arith.SGE, k.count(b, k.Inner()), arith.Idx(b, long)))
		choice := scf.NewIf(b, few, func(b *ir.Builder) []*ir.Value {
			for _, op := range parts(k.cloneOp(b, views, k.markRows(b, views))) {
				if stage := New(op, views); stage != nil {
					stage.splitRows(views, how)
				}
			}
			return nil
		}, func(*ir.Builder) []*ir.Value { return nil })
		unwrap(choice.Body(0).Last().Prev())
		formIn(choice.Body(0), views)
		k.Op.MoveBefore(choice.Body(1).Last())
	}
}

// fewQueries is the number of queries below which the lanes do better to take turns at the keys than to have a query each.
const fewQueries = 16

// versionFewQueries gives attention over a dynamic number of queries a copy that is scheduled for a few, as in generating a token.
func (k *Kernel) versionFewQueries(views *view.Cache) {
	keys := k.Inner()[0]
	queries := slices.DeleteFunc(k.Outer(), func(loop int) bool {
		return k.Loops[loop].Local || slices.ContainsFunc(k.Accesses(), func(a *Access) bool { return a.Uses(loop) && a.Uses(keys) && k.local(a) })
	})
	least := k.Points(queries, 1)
	if least >= fewQueries || least == k.Points(queries, 2) || k.Op.Attr(ScheduleAttr) != nil ||
		slices.ContainsFunc(queries, func(loop int) bool {
			return !k.Loops[loop].Size.IsConst() && k.Loops[loop].Size.Equal(k.Loops[keys].Size)
		}) {
		return
	}
	b := ir.Before(k.Op)
	k.addVersion(b, arith.Compare(b, arith.SLT, k.count(b, queries), arith.Idx(b, fewQueries)), views, k.markRows(b, views))
}

// fewAttr marks a size that is known to be small, and may well be 1.
const fewAttr = "spvgen.few"

// markRows returns, for each value in the number of rows, an equal one that is marked as few.
func (k *Kernel) markRows(b *ir.Builder, views *view.Cache) map[*ir.Value]linear.Expr {
	marked := map[*ir.Value]linear.Expr{}
	for _, loop := range k.Outer() {
		if size := k.Loops[loop].Size; len(size.Terms) == 1 && size.C == 0 {
			v := size.Terms[0].V
			marked[v] = linear.Atom(b.New(arith.MinSI, []*ir.Type{ir.Index}, v, v).SetAttr(fewAttr, ir.UnitAttr{}).Result(0))
		}
	}
	for k.spread(views, marked) {
	}
	return marked
}

// Few returns the least size that a dynamic loop over few rows has unless it is empty, or 0 for any other loop.
func (l Loop) Few() int64 {
	if len(l.Size.Terms) != 1 || l.Size.Terms[0].V.Op() == nil || l.Size.Terms[0].V.Op().Attr(fewAttr) == nil {
		return 0
	}
	return l.Size.Factor()
}

// longRow returns how many points a row must have for a stage to be worth splitting, or 0 if none can be split.
func (k *Kernel) longRow() (points int64) {
	if k.IsChain() || k.Kind() != linalg.KindReduction {
		return 0
	}
	for _, s := range k.Stages {
		points = max(points, s.longRow())
	}
	return points
}

// mayHaveFewRows reports whether that is only known at run time. Square scores, with as many rows as columns, never have.
func (k *Kernel) mayHaveFewRows(groups int) bool {
	least := k.Points(k.Outer(), 1)
	return least < float64(k.enoughRows(groups)) && least < k.Points(k.Outer(), 2) && !slices.ContainsFunc(k.Outer(), func(loop int) bool {
		return len(k.Inner()) == 1 && k.Loops[loop].Size.Equal(k.Loops[k.Inner()[0]].Size)
	})
}

func (k *Kernel) count(b *ir.Builder, loops []int) *ir.Value {
	var sizes []linear.Expr
	for _, loop := range loops {
		sizes = append(sizes, k.Loops[loop].Size)
	}
	return linear.Product(b, sizes).Emit(b)
}
