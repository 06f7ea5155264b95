package kernel

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// A scan is a reduction that also leaves a trail: an output with an element for each point.
//
//	total += x[i];   y[i] = total

// longScan is the fewest points that are worth the further launches of a split scan, and leastScanRun the fewest in a part.
const longScan, leastScanRun = 1 << 13, 64

// IsTrail reports whether an output of a reduction has an element for each point.
func (s *Stage) IsTrail(output int) bool {
	return s.Reduces && s.Maps[len(s.Inputs)+output].UsesDim(slices.Index(s.Iterators, linalg.Reduction))
}

func (s *Stage) scans() bool {
	for i := range s.Outputs {
		if s.IsTrail(i) {
			return true
		}
	}
	return false
}

// fromOutputs returns the values of the body that depend on the old outputs. It fails if an assertion does.
func (s *Stage) fromOutputs() (values []*ir.Value, ok bool) {
	values = slices.Clone(s.Body().Args()[len(s.Inputs):])
	for op := range s.Body().Ops() {
		if slices.ContainsFunc(slices.Concat(op.Args(), op.Captures()), func(v *ir.Value) bool { return slices.Contains(values, v) }) {
			if op.Effects() == ir.Writes {
				return nil, false
			}
			values = append(values, op.Results()...)
		}
	}
	return values, true
}

// scanCombiner returns the combiner of the outputs that a scan carries, or nil if its points must be taken one by one.
func (s *Stage) scanCombiner() *Combiner {
	if !s.scans() {
		return nil
	}
	olds, news := s.Body().Args()[len(s.Inputs):], s.Body().Last().Args()
	carried, ok := s.fromOutputs()
	if !ok {
		return nil
	}
	c := &Combiner{}
	for i, old := range olds {
		if s.IsTrail(i) {
			continue
		}
		// The product of a part soon overflows, and a carry of 0 would make that NaN.
		step := news[i].Op()
		if step == nil || step.Is(arith.MulF) || arith.Identity(step.Def, old.Type()) == nil || !slices.Contains(step.Args(), old) {
			return nil
		}
		term := step.Arg(1 - slices.Index(step.Args(), old))
		if slices.Contains(carried, term) {
			return nil
		}
		c.Ops, c.Terms, c.outputs = append(c.Ops, step.Def), append(c.Terms, term), append(c.outputs, old.Type())
	}
	return c
}

// splitScan cuts a scan of about so many points into parts, and the scan over those again if they are many:
//
//	totals[p]  = x[p, 0] + ... + x[p, chunk-1]
//	carries[p] = total;   total += totals[p]
//	carries[p] += x[p, i];   y[p, i] = carries[p]
//	total += x[rest];   y[rest] = total
func splitScan(s *Stage, views *view.Cache, parts, points int64, how Splitting) {
	loop := slices.Index(s.Iterators, linalg.Reduction)
	// The totals have no trail, so only an input can give them the range of the loop.
	if !s.canCut(loop) || !slices.ContainsFunc(s.Maps[:len(s.Inputs)], func(m *ir.AffineMap) bool { return m.UsesDim(loop) }) {
		return
	}
	sp, terms := newSplitter(s, s.scanCombiner(), views, loop)
	defer terms.Erase()
	size := sp.size(loop)
	chunk := staggered(how.runLength(s.StaticRanges()[loop], parts, points))
	count := linear.FloorDiv(sp.b, size, linear.Const(chunk))
	var carried []int
	for i := range s.Outputs {
		if !s.IsTrail(i) {
			carried = append(carried, len(s.Inputs)+i)
		}
	}
	carries, carrying := sp.carry(sp.partials(count, chunk), carried)

	operands, maps := sp.inParts(len(s.Maps), count, chunk)
	for i, operand := range carried {
		operands[operand], maps[operand] = carries[i], sp.stateMap()
	}
	sp.rerun(operands, maps, func(b *ir.Builder) linear.Expr { return linear.Atom(linalg.NewIndex(b, 0)).Scale(chunk) })
	if rest := size.Sub(count.Scale(chunk)); !rest.Is(0) {
		sp.rerun(sp.from(len(s.Maps), count.Scale(chunk), rest), s.Maps, func(*ir.Builder) linear.Expr { return count.Scale(chunk) })
	}
	s.Op.Erase()
	if k := New(carrying, views); k != nil && parts > 4*leastRun {
		splitScan(k.Stages[0], views, int64(math.Sqrt(float64(parts))), parts, how)
	}
}

// carry takes the totals of the parts into the carried outputs. It returns what those were before each part, and its op.
func (sp splitter) carry(totals []*ir.Value, carried []int) (carries []*ir.Value, op *ir.Op) {
	var outputs []*ir.Value
	n, maps := len(totals), slices.Repeat([]*ir.AffineMap{ir.IdentityMap(len(sp.kept()) + 1)}, 2*len(totals))
	for i, operand := range carried {
		carries = append(carries, memref.NewAlloc(sp.b, totals[i].Type(), totals[i].Op().Args()...))
		outputs, maps = append(outputs, sp.Op.Arg(operand)), append(maps, sp.overParts(sp.Maps[operand]))
	}
	iterators := append([]linalg.Iterator{linalg.Reduction}, make([]linalg.Iterator, len(sp.kept()))...)
	return carries, linalg.NewGeneric(sp.b, totals, slices.Concat(carries, outputs), maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return slices.Concat(args[2*n:], sp.combiner.Merge(b, args[2*n:], args[:n]))
	})
}

// rerun emits the op's own body on other operands. Loops that the maps add are parallel, and come first.
func (sp splitter) rerun(operands []*ir.Value, maps []*ir.AffineMap, start func(b *ir.Builder) linear.Expr) {
	n, shift := len(sp.Inputs), maps[0].Dims-len(sp.Iterators)
	iterators := append(make([]linalg.Iterator, shift), sp.Iterators...)
	linalg.NewGeneric(sp.b, operands[:n], operands[n:], maps, iterators, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return sp.Inline(b, args, sp.index(b, shift, start))
	})
}
