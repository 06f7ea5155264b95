package interp

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

func init() {
	// The loop nest around a linalg.index sets its cell.
	register(map[*ir.OpDef]handler{linalg.Index: ignore})
}

// nest is a compiled structured op.
type nest struct {
	*machine
	*linalg.Structured
	body              *block
	operands, results []*cell
	counters          []counter
	// sums has an entry for each output.
	sums []*sum.Sum
}

// counter is the result of a linalg.index.
type counter struct {
	loop int
	cell *cell
}

// cursor follows the element that a loop nest reads or writes in one operand.
type cursor struct {
	*view
	cell  *cell
	place int64
	// With a linear map, the place is start plus the loop indices times steps. Otherwise steps is nil.
	start int64
	steps []int64
	index *ir.AffineMap
	// whole is set for an output that is a sum of f16 or bf16.
	whole *unrounded
}

func (m *machine) structured(s *linalg.Structured) step {
	n := &nest{machine: m, Structured: s, operands: m.cells(s.Operands()), results: m.cells(s.Op.Results()), sums: sum.InOutputs(s)}
	for _, found := range n.sums {
		if found != nil {
			m.keepInF32(found)
		}
	}
	n.body = m.block(s.Body())
	var find func(op *ir.Op)
	find = func(op *ir.Op) {
		for _, r := range op.Regions() {
			for _, b := range r.Blocks() {
				for inner := range b.Ops() {
					if inner.Is(linalg.Index) {
						n.counters = append(n.counters, counter{int(inner.IntAttr("dim")), m.cell(inner.Result(0))})
					} else if _, nested := linalg.AsStructured(inner); !nested {
						find(inner)
					}
				}
			}
		}
	}
	find(s.Op)
	return n.run
}

func (n *nest) run() {
	views := make([]*view, len(n.operands))
	for i, c := range n.operands {
		if t := n.Op.Arg(i).Type(); t.IsTensor() || t.IsMemRef() {
			views[i] = c.view
		} else {
			*n.body.args[i] = *c
		}
	}
	for i, result := range n.results {
		result.view = views[len(n.Inputs)+i].own(n.Op)
		views[len(n.Inputs)+i] = result.view
	}
	ranges := n.ranges(views)
	if slices.Contains(ranges, 0) {
		return
	}
	var reads, writes []*cursor
	for i, v := range views {
		if v == nil {
			continue
		}
		c := n.cursor(v, n.Maps[i], ranges)
		if c.cell = n.body.args[i]; n.Reads(i) {
			reads = append(reads, &c)
		}
		if i >= len(n.Inputs) {
			v.checkWritable(n.Op)
			if n.sums[i-len(n.Inputs)] != nil {
				c.whole = &unrounded{n.Op.Arg(i).Type().Elem(), map[int64]uint64{}}
			}
			out := c
			out.cell = n.body.yields[i-len(n.Inputs)]
			writes = append(writes, &out)
		}
	}
	n.loop(ranges, reads, writes)
}

// ranges returns the trip count of each loop, on which all operands must agree.
func (n *nest) ranges(views []*view) []int64 {
	ranges := make([]int64, len(n.Iterators))
	for loop := range ranges {
		operand, dim := n.RangeSource(loop)
		ranges[loop] = views[operand].sizes[dim]
	}
	for i, m := range n.Maps {
		for dim, e := range m.Results {
			if loop, ok := e.AsDim(); ok && views[i].sizes[dim] != ranges[loop] {
				panic(n.Op.Errorf("needs size %d in dimension %d of operand %d, not %d", ranges[loop], dim, i, views[i].sizes[dim]))
			}
		}
	}
	return ranges
}

// cursor checks all accesses through a linear map at once.
func (n *nest) cursor(v *view, m *ir.AffineMap, ranges []int64) cursor {
	v.check(n.Op)
	c := cursor{view: v, start: v.offset, steps: make([]int64, len(ranges))}
	var lowest, highest []int64
	for dim, e := range m.Results {
		weights, constant, ok := e.Linear(len(ranges))
		if !ok {
			return cursor{view: v, index: m}
		}
		low, high := constant, constant
		for loop := range ranges {
			reach := weights[loop] * (ranges[loop] - 1)
			low, high = low+min(reach, 0), high+max(reach, 0)
			c.steps[loop] += weights[loop] * v.strides[dim]
		}
		c.start += constant * v.strides[dim]
		lowest, highest = append(lowest, low), append(highest, high)
	}
	v.place(n.Op, lowest)
	v.place(n.Op, highest)
	return c
}

func (c *cursor) seek(op *ir.Op, at []int64) {
	if c.index == nil {
		c.place = c.start + dot(at, c.steps)
		return
	}
	indices := make([]int64, len(c.sizes))
	for dim, e := range c.index.Results {
		indices[dim] = e.Eval(at, nil)
	}
	c.place = c.view.place(op, indices)
}

// loop runs the nest. If all maps are linear, the innermost loop moves each cursor by a fixed step.
func (n *nest) loop(ranges []int64, reads, writes []*cursor) {
	all, inner, trips := slices.Concat(reads, writes), len(ranges)-1, int64(1)
	if inner >= 0 && !slices.ContainsFunc(all, func(c *cursor) bool { return c.index != nil }) {
		trips, ranges[inner] = ranges[inner], 1
	}
	eachPoint(ranges, func(at []int64) {
		n.tick(n.Op)
		for _, c := range all {
			c.seek(n.Op, at)
		}
		for _, c := range n.counters {
			c.cell.bits = uint64(at[c.loop])
		}
		for left := trips; ; {
			for _, c := range reads {
				if c.width > 8 {
					*c.cell = c.load(c.place)
				} else if c.cell.bits = c.get(c.place); c.whole != nil {
					c.cell.bits = c.whole.resume(c.place, c.cell.bits)
				}
			}
			n.body.run()
			for _, c := range writes {
				switch {
				case c.width > 8:
					c.store(c.place, *c.cell)
				case c.whole != nil:
					c.set(c.place, c.whole.keep(c.place, c.cell.bits))
				default:
					c.set(c.place, c.cell.bits)
				}
			}
			if left--; left == 0 {
				return
			}
			for _, c := range all {
				c.place += c.steps[inner]
			}
			for _, c := range n.counters {
				if c.loop == inner {
					c.cell.bits++
				}
			}
		}
	})
}
