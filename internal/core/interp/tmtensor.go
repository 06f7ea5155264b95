package interp

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
)

func init() {
	register(map[*ir.OpDef]handler{
		tmtensor.Attention: (*machine).attention,
		tmtensor.Scan:      (*machine).scanRows,
		tmtensor.Scatter:   (*machine).scatterUpdates,
		tmtensor.Sort:      (*machine).sortRows,
		tmtensor.TopK:      (*machine).topK,
	})
}

// scalarBody returns the function that runs op's body.
func (m *machine) scalarBody(op *ir.Op) func(args ...cell) cell {
	body := m.block(op.Body(0))
	return func(args ...cell) cell {
		m.tick(op)
		for i, c := range args {
			*body.args[i] = c
		}
		body.run()
		return *body.yields[0]
	}
}

func withSize(sizes []int64, dim int, n int64) []int64 {
	sizes = slices.Clone(sizes)
	sizes[dim] = n
	return sizes
}

// row returns the elements of v along dim, starting at the position at.
func (v *view) row(at []int64, dim int) []cell {
	row, start := make([]cell, v.sizes[dim]), v.offset+dot(at, v.strides)
	for i := range row {
		row[i] = v.load(start + int64(i)*v.strides[dim])
	}
	return row
}

// setRow fills a row of v with what element gives for each position.
func (v *view) setRow(at []int64, dim int, element func(i int64) cell) {
	for i := range v.sizes[dim] {
		v.store(v.offset+dot(at, v.strides)+i*v.strides[dim], element(i))
	}
}

func (m *machine) attention(op *ir.Op) step {
	args, t := m.cells(op.Args()), op.Arg(0).Type().Elem()
	return m.produce(op, func() *view {
		query, key, value, out := args[0].view, args[1].view, args[2].view, args[len(args)-1].view.clone(op)
		last := len(query.sizes) - 1
		keys := key.sizes[last-1]
		sameSizes(op, key.sizes, withSize(query.sizes, last-1, keys))
		sameSizes(op, value.sizes, withSize(key.sizes, last, out.sizes[last]))
		sameSizes(op, out.sizes, withSize(query.sizes, last, out.sizes[last]))
		eachPoint(withSize(query.sizes, last, 1), func(at []int64) {
			m.tick(op)
			scores, greatest := make([]float64, keys), -math.MaxFloat64
			for j := range keys {
				for i, k := range key.row(withSize(at, last-1, j), last) {
					scores[j] += t.FloatValue(k.bits) * t.FloatValue(query.get(query.place(op, withSize(at, last, int64(i)))))
				}
				scores[j] /= math.Sqrt(float64(query.sizes[last]))
				if len(args) == 5 {
					scores[j] = masked(op, args[3].view, withSize(at, last, j), scores[j])
				}
				greatest = max(greatest, scores[j])
			}
			weighted, total := make([]float64, out.sizes[last]), 0.0
			for j, score := range scores {
				power := math.Exp(score - greatest)
				total += power
				for i, v := range value.row(withSize(at, last-1, int64(j)), last) {
					weighted[i] += power * t.FloatValue(v.bits)
				}
			}
			out.setRow(at, last, func(i int64) cell { return cell{bits: t.FloatBits(weighted[i] / max(total, 1))} })
		})
		return out
	})
}

// masked applies the mask of an attention to the score at a position.
func masked(op *ir.Op, mask *view, at []int64, score float64) float64 {
	t := op.Arg(3).Type()
	at = at[len(at)-t.Rank():]
	for dim, n := range t.Shape() {
		if n == 1 {
			at[dim] = 0
		}
	}
	switch bits := mask.get(mask.place(op, at)); {
	case t.Elem() != ir.I1:
		// A mask of the lowest float absorbs the score, but only in a narrow sum.
		if op.Arg(0).Type().Elem() != ir.F64 {
			return float64(float32(score + t.Elem().FloatValue(bits)))
		}
		return score + t.Elem().FloatValue(bits)
	case bits == 0:
		return math.Inf(-1)
	}
	return score
}

func (m *machine) scanRows(op *ir.Op) step {
	t := op.Arg(0).Type().Elem()
	wide := t
	if s := sum.Find(op.Body(0).Arg(0), 0); s != nil {
		wide = ir.F32
		m.keepInF32(s)
	}
	args, results, combine := m.cells(op.Args()), m.cells(op.Results()), m.scalarBody(op)
	dim, inclusive := tmtensor.Dimension(op), tmtensor.Flag(op, "inclusive")
	return func() {
		in, out, last := args[0].view, args[1].view.clone(op), args[2].view.clone(op)
		sameSizes(op, out.sizes, in.sizes)
		sameSizes(op, last.sizes, slices.Concat(in.sizes[:dim], in.sizes[dim+1:]))
		eachPoint(withSize(in.sizes, dim, 1), func(at []int64) {
			row, place := in.row(at, dim), last.place(op, slices.Concat(at[:dim], at[dim+1:]))
			if !inclusive {
				row = slices.Insert(row, 0, last.load(place))
			}
			var total cell
			out.setRow(at, dim, func(i int64) cell {
				if i == 0 {
					total = convertCell(op, row[0], t, wide)
				} else {
					total = combine(total, row[i])
				}
				last.store(place, convertCell(op, total, wide, t))
				return last.load(place)
			})
		})
		results[0].view, results[1].view = out, last
	}
}

func (m *machine) scatterUpdates(op *ir.Op) step {
	args, combine, indexed, t := m.cells(op.Args()), m.scalarBody(op), tmtensor.IndexedDims(op), op.Arg(1).Type().Elem()
	return m.produce(op, func() *view {
		updates, indices, out := args[0].view, args[1].view, args[2].view.clone(op)
		sameSizes(op, indices.sizes[:1], updates.sizes[:1])
		eachPoint(updates.sizes, func(from []int64) {
			at := append(make([]int64, len(out.sizes)-len(from)+1), from[1:]...)
			for column, dim := range indexed {
				start, extent := t.IntValue(indices.get(indices.place(op, []int64{from[0], int64(column)}))), int64(1)
				if in := int(dim) - len(at) + len(from); in > 0 {
					extent = updates.sizes[in]
				}
				if op.Attr(tmtensor.DropsAttr) != nil && (start < 0 || start > out.sizes[dim]-extent) {
					return
				}
				at[dim] += start
			}
			place := out.place(op, at)
			out.store(place, combine(updates.load(updates.place(op, from)), out.load(place)))
		})
		return out
	})
}

// comparison returns the function that orders two positions of the rows in keys by op's body.
// Where the body finds a tie, a NaN counts as greater than any number.
func (m *machine) comparison(op *ir.Op) func(keys [][]cell, i, j int) int {
	body := m.scalarBody(op)
	ask := func(keys [][]cell, i, j int, onlyNaNs bool) (answer uint64) {
		var args []cell
		for _, key := range keys {
			args = append(args, key[i], key[j])
		}
		for k, c := range args {
			if t := op.Body(0).Arg(k).Type(); onlyNaNs && t.IsFloat() {
				if args[k].bits = 0; math.IsNaN(t.FloatValue(c.bits)) {
					args[k].bits = arith.Greatest(t).Bits
				}
			}
		}
		return body(args...).bits
	}
	return func(keys [][]cell, i, j int) int {
		return cmp.Or(
			cmp.Compare(ask(keys, j, i, false), ask(keys, i, j, false)),
			cmp.Compare(ask(keys, j, i, true), ask(keys, i, j, true)))
	}
}

// stableOrder returns the positions below n, sorted by compare.
func stableOrder(n int, compare func(i, j int) int) []int {
	order := perm.UpTo(n)
	slices.SortStableFunc(order, compare)
	return order
}

func (m *machine) sortRows(op *ir.Op) step {
	args, results, compare, dim := m.cells(op.Args()), m.cells(op.Results()), m.comparison(op), tmtensor.Dimension(op)
	return func() {
		for i, c := range args {
			sameSizes(op, c.view.sizes, args[0].view.sizes)
			results[i].view = c.view.clone(op)
		}
		eachPoint(withSize(args[0].view.sizes, dim, 1), func(at []int64) {
			var rows [][]cell
			for _, c := range args {
				rows = append(rows, c.view.row(at, dim))
			}
			order := stableOrder(len(rows[0]), func(i, j int) int { return compare(rows, i, j) })
			for k, c := range results {
				c.view.setRow(at, dim, func(i int64) cell { return rows[k][order[i]] })
			}
		})
	}
}

func (m *machine) topK(op *ir.Op) step {
	ins, outs, results := m.cells(op.Group("inputs")), m.cells(op.Group("outputs")), m.cells(op.Results())
	compare, dim, t := m.comparison(op), tmtensor.Dimension(op), op.Result(1).Type().Elem()
	return func() {
		in, best, where := ins[0].view, outs[0].view.clone(op), outs[1].view.clone(op)
		sameSizes(op, best.sizes, withSize(in.sizes, dim, best.sizes[dim]))
		sameSizes(op, where.sizes, best.sizes)
		sameSizes(op, ins[len(ins)-1].view.sizes, in.sizes)
		eachPoint(withSize(in.sizes, dim, 1), func(at []int64) {
			values, indices := append(best.row(at, dim), in.row(at, dim)...), where.row(at, dim)
			if len(ins) == 2 {
				indices = append(indices, ins[1].view.row(at, dim)...)
			}
			for i := int64(0); len(indices) < len(values); i++ {
				indices = append(indices, cell{bits: t.IntBits(i)})
			}
			order := stableOrder(len(values), func(i, j int) int {
				return cmp.Or(compare([][]cell{values}, i, j), cmp.Compare(t.IntValue(indices[i].bits), t.IntValue(indices[j].bits)))
			})
			best.setRow(at, dim, func(i int64) cell { return values[order[i]] })
			where.setRow(at, dim, func(i int64) cell { return indices[order[i]] })
		})
		results[0].view, results[1].view = best, where
	}
}
