package interp

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/sys/hostprint"
	"github.com/spvgen/spvgen/ir"
)

// A vector is a dense view that never changes.
func init() {
	register(map[*ir.OpDef]handler{
		vector.Broadcast:           (*machine).broadcastVector,
		vector.ShapeCast:           (*machine).castVector,
		vector.BitCast:             (*machine).castVector,
		vector.Transpose:           (*machine).transposeVector,
		vector.Extract:             (*machine).extractPart,
		vector.ExtractStridedSlice: (*machine).extractPart,
		vector.Insert:              (*machine).insertPart,
		vector.InsertStridedSlice:  (*machine).insertPart,
		vector.FromElements:        (*machine).vectorFromElements,
		vector.ToElements:          (*machine).vectorToElements,
		vector.Shuffle:             (*machine).shuffleVectors,
		vector.Interleave:          (*machine).interleave,
		vector.Deinterleave:        (*machine).deinterleave,
		vector.Step:                (*machine).stepVector,
		vector.ConstantMask:        (*machine).boxMask,
		vector.CreateMask:          (*machine).boxMask,
		vector.Print:               (*machine).printVector,
	})
}

// element returns one element of a vector. A scalar is all of its elements.
func (c *cell) element(at []int64) uint64 {
	if c.view == nil {
		return c.bits
	}
	return c.view.get(dot(at, c.view.strides))
}

// tabulate returns the step that sets result, a vector or a scalar, to the elements that f gives for each position.
func (m *machine) tabulate(result *ir.Value, f func(at []int64) uint64) step {
	c, t := m.cell(result), result.Type()
	if !t.IsVector() {
		return func() { c.bits = f(nil) }
	}
	return func() {
		v := allocate(result.Op(), t.Elem(), t.Shape())
		eachPoint(v.sizes, func(at []int64) { v.set(dot(at, v.strides), f(at)) })
		c.view = v
	}
}

// pick is tabulate for an op that takes each element from a position in its first operand, which find sets.
func (m *machine) pick(result *ir.Value, find func(from, at []int64)) step {
	operand := result.Op().Arg(0)
	source, from := m.cell(operand), make([]int64, operand.Type().Rank())
	return m.tabulate(result, func(at []int64) uint64 {
		find(from, at)
		return source.element(from)
	})
}

func (m *machine) broadcastVector(op *ir.Op) step {
	return m.pick(op.Result(0), func(from, at []int64) {
		for d, size := range op.Arg(0).Type().Shape() {
			from[d] = at[len(at)-len(from)+d] % size
		}
	})
}

// castVector moves single bits, since elements need not be whole bytes.
func (m *machine) castVector(op *ir.Op) step {
	source, t := m.cell(op.Arg(0)), op.Result(0).Type()
	from, to, strides := int64(op.Arg(0).Type().Elem().Width()), int64(t.Elem().Width()), rowMajor(t.Shape())
	return m.tabulate(op.Result(0), func(at []int64) (bits uint64) {
		for i := range to {
			bit := dot(at, strides)*to + i
			bits |= source.view.get(bit/from) >> (bit % from) & 1 << i
		}
		return bits
	})
}

func (m *machine) transposeVector(op *ir.Op) step {
	return m.pick(op.Result(0), func(from, at []int64) {
		for i, d := range ir.Ints(op.Attr("permutation")) {
			from[d] = at[i]
		}
	})
}

// corner returns a function that gives the first position in whole of the part that op extracts or inserts.
func (m *machine) corner(op *ir.Op, whole *ir.Type) func() []int64 {
	list := shaped.Statics(ir.Ints(op.Attr("offsets"))...)
	if op.Is(vector.Extract, vector.Insert) {
		list = shaped.List(op, "dynamic_position", "static_position")
	}
	given := m.mixed(list)
	return func() []int64 {
		corner := make([]int64, whole.Rank())
		for d, i := range given() {
			if corner[d] = max(i, 0); i < vector.Poison || i >= whole.Shape()[d] {
				panic(op.Errorf("is out of bounds: position %d is outside dimension %d of %v", i, d, whole))
			}
		}
		return corner
	}
}

// shift adds offset to the last entries of at, and returns at.
func shift(at, offset []int64) []int64 {
	for i := 1; i <= min(len(at), len(offset)); i++ {
		at[len(at)-i] += offset[len(offset)-i]
	}
	return at
}

func (m *machine) extractPart(op *ir.Op) step {
	corner := m.corner(op, op.Arg(0).Type())
	return m.pick(op.Result(0), func(from, at []int64) { copy(from, shift(corner(), at)) })
}

func (m *machine) insertPart(op *ir.Op) step {
	part, whole, corner := m.cell(op.Arg(0)), m.cell(op.Arg(1)), m.corner(op, op.Arg(1).Type())
	return m.produce(op, func() *view {
		v := whole.view.clone(op)
		eachPoint(op.Arg(0).Type().Shape(), func(at []int64) { v.set(v.place(op, shift(corner(), at)), part.element(at)) })
		return v
	})
}

func (m *machine) vectorFromElements(op *ir.Op) step {
	args, strides := m.cells(op.Args()), rowMajor(op.Result(0).Type().Shape())
	return m.tabulate(op.Result(0), func(at []int64) uint64 { return args[dot(at, strides)].bits })
}

func (m *machine) vectorToElements(op *ir.Op) step {
	source, results := m.cell(op.Arg(0)), m.cells(op.Results())
	return func() {
		for i, c := range results {
			c.bits = source.view.get(int64(i))
		}
	}
}

func (m *machine) shuffleVectors(op *ir.Op) step {
	args, mask, t := m.cells(op.Args()), ir.Ints(op.Attr("mask")), op.Arg(0).Type()
	return m.tabulate(op.Result(0), func(at []int64) uint64 {
		from, source := slices.Clone(at), args[0]
		if from[0] = max(mask[at[0]], 0); from[0] >= vector.Rows(t) {
			from[0], source = from[0]-vector.Rows(t), args[1]
		}
		return source.element(from[:t.Rank()])
	})
}

func (m *machine) interleave(op *ir.Op) step {
	args, strides := m.cells(op.Args()), rowMajor(op.Result(0).Type().Shape())
	return m.tabulate(op.Result(0), func(at []int64) uint64 {
		place := dot(at, strides)
		return args[place%2].view.get(place / 2)
	})
}

func (m *machine) deinterleave(op *ir.Op) step {
	both := &block{}
	for half, result := range op.Results() {
		both.steps = append(both.steps, m.pick(result, func(from, at []int64) {
			copy(from, at)
			from[len(at)-1] = 2*at[len(at)-1] + int64(half)
		}))
	}
	return both.run
}

func (m *machine) stepVector(op *ir.Op) step {
	return m.tabulate(op.Result(0), func(at []int64) uint64 { return uint64(at[0]) })
}

func (m *machine) boxMask(op *ir.Op) step {
	sizes := m.indices(op.Args())
	if op.Is(vector.ConstantMask) {
		sizes = func() []int64 { return ir.Ints(op.Attr("mask_dim_sizes")) }
	}
	return m.tabulate(op.Result(0), func(at []int64) uint64 {
		for d, size := range sizes() {
			if size <= 0 || d < len(at) && at[d] >= size {
				return 0
			}
		}
		return 1
	})
}

var punctuationMarks = map[string]string{"newline": "\n", "comma": ", ", "open": "( ", "close": " )"}

func (m *machine) printVector(op *ir.Op) step {
	if op.Attr("stringLiteral") != nil {
		return func() { m.print(op, op.StringAttr("stringLiteral")) }
	}
	args := m.cells(op.Args())
	return func() {
		for _, c := range args {
			t := op.Arg(0).Type()
			values, shape := export(op, c, t), t.Shape()
			if t.Elem() == ir.Index {
				values.DType = array.U64
			}
			if t.IsVector() && len(shape) == 0 {
				shape = []int64{1}
			}
			m.printElements(op, values, shape, 0)
		}
		m.print(op, punctuationMarks[vector.Punctuation(op)])
	}
}

func (m *machine) printElements(op *ir.Op, values *array.Array, shape []int64, row int64) {
	if len(shape) == 0 {
		m.print(op, hostprint.Element(values, int(row)))
		return
	}
	mark := "open"
	for i := range shape[0] {
		m.print(op, punctuationMarks[mark])
		m.printElements(op, values, shape[1:], row*shape[0]+i)
		mark = "comma"
	}
	m.print(op, punctuationMarks["close"])
}
