package scf2gpu

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// processor is what runs one dimension of a parallel loop.
type processor int

const (
	blockX processor = iota
	blockY
	blockZ
	threadX
	threadY
	threadZ
	sequential
)

var processorNames = [...]string{"block_x", "block_y", "block_z", "thread_x", "thread_y", "thread_z", "sequential"}

func (p processor) isBlock() bool  { return p <= blockZ }
func (p processor) isThread() bool { return p >= threadX && p <= threadZ }

// loop is an scf.parallel.
type loop struct{ *ir.Op }

func (l loop) rank() int { return len(l.Body(0).Args()) }

// bounds returns the lower bound, upper bound and step of dimension d.
func (l loop) bounds(d int) (lo, hi, step *ir.Value) {
	return l.Arg(d), l.Arg(l.rank() + d), l.Arg(2*l.rank() + d)
}

func (l loop) inits() []*ir.Value { return l.Args()[3*l.rank():] }

// trips returns the number of iterations of each dimension.
func (l loop) trips(m launch.Math) []*ir.Value {
	trips := make([]*ir.Value, l.rank())
	for d := range trips {
		trips[d] = m.Trips(l.bounds(d))
	}
	return trips
}

// staticTrips returns the number of iterations of dimension d, or ir.Dynamic.
func (l loop) staticTrips(d int) int64 {
	lo, hi, step := l.bounds(d)
	first, ok1 := lo.ConstantInt()
	end, ok2 := hi.ConstantInt()
	stride, ok3 := step.ConstantInt()
	if !ok1 || !ok2 || !ok3 || stride <= 0 {
		return ir.Dynamic
	}
	return linear.CountTrips(first, end, stride)
}

// iv returns the induction variable of dimension d in iteration number n.
func (l loop) iv(m launch.Math, d int, n *ir.Value) *ir.Value {
	lo, _, step := l.bounds(d)
	return m.Add(m.Mul(n, step), lo)
}

// ivs is iv for every dimension.
func (l loop) ivs(m launch.Math, numbers []*ir.Value) []*ir.Value {
	ivs := make([]*ir.Value, l.rank())
	for d := range ivs {
		ivs[d] = l.iv(m, d, numbers[d])
	}
	return ivs
}

// mapping returns the processor of each dimension, or nil if the loop is not mapped.
func (l loop) mapping() []processor {
	list, ok := l.Attr("mapping").(*ir.ListAttr)
	if !ok || len(list.Elems) != l.rank() {
		return nil
	}
	mapping := make([]processor, l.rank())
	for d, entry := range list.Elems {
		found := slices.IndexFunc(processorNames[:], func(name string) bool { return strings.Contains(entry.String(), name) })
		if found < 0 {
			return nil
		}
		mapping[d] = processor(found)
	}
	return mapping
}

// namesOwnAxes reports whether no two dimensions are mapped to the same axis of the grid.
func (l loop) namesOwnAxes() bool {
	mapping := l.mapping()
	for d, p := range mapping {
		if p.isBlock() && slices.Contains(mapping[:d], p) {
			return false
		}
	}
	return true
}

// newLoop builds a parallel loop from 0 to each of counts, with every dimension mapped to p.
// It returns a builder for the body.
func newLoop(m launch.Math, p processor, counts ...*ir.Value) (loop, launch.Math) {
	zeros := slices.Repeat([]*ir.Value{m.Const(0)}, len(counts))
	ones := slices.Repeat([]*ir.Value{m.Const(1)}, len(counts))
	l := loop{scf.NewParallel(m.Builder, zeros, counts, ones, func(*ir.Builder, []*ir.Value) {})}
	if p != sequential {
		entry := gpu.LoopMapping(processorNames[p])
		l.SetAttr("mapping", ir.List(slices.Repeat([]ir.Attr{entry}, len(counts))...))
	}
	return l, launch.Math{Builder: ir.Before(l.Body(0).Last())}
}

// outermost returns the ops under root that one of defs defines and that are in no other such op.
func outermost(root *ir.Op, defs ...*ir.OpDef) []*ir.Op {
	var found []*ir.Op
	for _, region := range root.Regions() {
		for _, block := range region.Blocks() {
			for op := range block.Ops() {
				if op.Is(defs...) {
					found = append(found, op)
				} else {
					found = append(found, outermost(op, defs...)...)
				}
			}
		}
	}
	return found
}
