package vector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Broadcast is vector.broadcast, which repeats a scalar or a vector along new leading dimensions and those of size 1.
var Broadcast = conversion("vector.broadcast", "any", func(from, to *ir.Type) bool {
	lead := to.Rank() - from.Rank()
	stretches := func(m, n int64) bool { return m == n || m == 1 }
	return from.Elem() == to.Elem() && (from.IsVector() || from.IsScalar()) && lead >= 0 && slices.EqualFunc(from.Shape(), to.Shape()[lead:], stretches)
})

// vector.splat is the old name of a broadcast of a scalar.
var _ = ir.Define(ir.OpDef{
	Name:     "vector.splat",
	Operands: "input:elem(result)",
	Results:  "result:vector",
	Parse: func(p *ir.Parser, op *ir.Op) {
		ref := p.Ref()
		p.Attrs(op)
		p.Expect(":")
		t := p.Type()
		op.Def = Broadcast
		op.AddArgs(p.Resolve(ref, t.Elem()))
		op.AddResults(t)
	},
	Check: func(*ir.Op) error { return errors.New("is read only in its custom form; write vector.broadcast") },
})

// ShapeCast is vector.shape_cast, which keeps the elements in row-major order.
var ShapeCast = conversion("vector.shape_cast", "vector", func(from, to *ir.Type) bool {
	return from.Elem() == to.Elem() && from.NumElements() == to.NumElements()
})

// BitCast is vector.bitcast, which reads the bits along the last dimension as other elements, the lowest first.
var BitCast = conversion("vector.bitcast", "vector", func(from, to *ir.Type) bool {
	lead := max(from.Rank()-1, 0)
	return from.Rank() == to.Rank() && slices.Equal(from.Shape()[:lead], to.Shape()[:lead]) &&
		from.NumElements()*int64(from.Elem().Width()) == to.NumElements()*int64(to.Elem().Width())
})

func conversion(name, source string, valid func(from, to *ir.Type) bool) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "source:" + source,
		Results:  "result:vector",
		Traits:   ir.NoEffects,
		Syntax:   "{source} {attrs} : {type source} to {type result}",
		Check: func(op *ir.Op) error {
			if from, to := op.Arg(0).Type(), op.Result(0).Type(); !valid(from, to) {
				return fmt.Errorf("cannot turn %v into %v", from, to)
			}
			return nil
		},
	})
}

// Transpose is vector.transpose, whose dimension i is dimension permutation[i] of its operand.
var Transpose = ir.Define(ir.OpDef{
	Name:     "vector.transpose",
	Operands: "vector:vector",
	Results:  "result:vector",
	Traits:   ir.NoEffects,
	Syntax:   "{vector}, {ints permutation} {attrs} : {type vector} to {type result}",
	Check: func(op *ir.Op) error {
		t, permutation := op.Arg(0).Type(), ir.Ints(op.Attr("permutation"))
		if len(permutation) != t.Rank() || !distinctBelow(permutation, t.Rank()) {
			return fmt.Errorf("needs a permutation of the dimensions of %v", t)
		}
		shape := make([]int64, t.Rank())
		for i, d := range permutation {
			shape[i] = t.Shape()[d]
		}
		return checkResult(op, t.WithShape(shape...))
	},
})

// ExtractStridedSlice is vector.extract_strided_slice, a block given by offsets and sizes in the leading dimensions.
var ExtractStridedSlice = ir.Define(ir.OpDef{
	Name:     "vector.extract_strided_slice",
	Operands: "source:vector",
	Results:  "result:vector",
	Traits:   ir.NoEffects,
	Props:    []string{"offsets", "sizes", "strides"},
	Syntax:   "{source} {attrs} : {type source} to {type result}",
	Check: func(op *ir.Op) error {
		t, offsets, sizes := op.Arg(0).Type(), ir.Ints(op.Attr("offsets")), ir.Ints(op.Attr("sizes"))
		if len(offsets) != len(sizes) || len(sizes) > t.Rank() {
			return errors.New("needs as many sizes as offsets, and no more than it has dimensions")
		}
		if err := checkSlice(op, t, offsets, sizes); err != nil {
			return err
		}
		return checkResult(op, t.WithShape(slices.Concat(sizes, t.Shape()[len(sizes):])...))
	},
})

// InsertStridedSlice is vector.insert_strided_slice, which replaces a block of dest that starts at offsets.
var InsertStridedSlice = ir.Define(ir.OpDef{
	Name:     "vector.insert_strided_slice",
	Operands: "valueToStore:vector dest:vector",
	Results:  "result:same(dest)",
	Traits:   ir.NoEffects,
	Props:    []string{"offsets", "strides"},
	Syntax:   "{valueToStore}, {dest} {attrs} : {type valueToStore} into {type dest}",
	Check: func(op *ir.Op) error {
		part, t, offsets := op.Arg(0).Type(), op.Arg(1).Type(), ir.Ints(op.Attr("offsets"))
		if part.Elem() != t.Elem() || part.Rank() > t.Rank() || len(offsets) != t.Rank() {
			return fmt.Errorf("cannot put %v into %v at %v", part, t, offsets)
		}
		return checkSlice(op, t, offsets, append(slices.Repeat([]int64{1}, t.Rank()-part.Rank()), part.Shape()...))
	},
})

// Shuffle is vector.shuffle, which picks by mask from the rows of v1 followed by those of v2.
var Shuffle = ir.Define(ir.OpDef{
	Name:     "vector.shuffle",
	Operands: "v1:vector v2:vector",
	Results:  "vector:vector",
	Traits:   ir.NoEffects,
	Props:    []string{"mask"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		refs, mask := p.Refs(), p.Ints()
		t := parseTypes(p, op.SetAttr("mask", ir.Array(ir.I64, mask...)), refs)[0]
		op.AddResults(shuffled(t, len(mask)))
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v [%v]", op.Args(), ir.Ints(op.Attr("mask")))
		p.Attrs(op, "mask")
		p.Printf(" : %v", ir.TypesOf(op.Args()))
	},
	Check: func(op *ir.Op) error {
		x, y, mask := op.Arg(0).Type(), op.Arg(1).Type(), ir.Ints(op.Attr("mask"))
		if shuffled(x, 1) != shuffled(y, 1) || x.Rank() != y.Rank() || len(mask) == 0 {
			return fmt.Errorf("cannot shuffle %v and %v by %v", x, y, mask)
		}
		if rows := Rows(x) + Rows(y); slices.Min(mask) < Poison || slices.Max(mask) >= rows {
			return fmt.Errorf("needs positions below %d in its mask", rows)
		}
		return checkResult(op, shuffled(x, len(mask)))
	},
})

// Rows returns the first size of a vector type, and 1 for rank 0.
func Rows(t *ir.Type) int64 {
	if t.Rank() == 0 {
		return 1
	}
	return t.Shape()[0]
}

func shuffled(t *ir.Type, rows int) *ir.Type {
	return ir.VectorType(t.Elem(), append([]int64{int64(rows)}, t.Shape()[min(1, t.Rank()):]...)...)
}

// Interleave is vector.interleave, which alternates its operands along the last dimension.
var Interleave = ir.Define(ir.OpDef{
	Name:     "vector.interleave",
	Operands: "lhs:vector rhs:same(lhs)",
	Results:  "result:vector",
	Traits:   ir.NoEffects,
	Syntax:   "{lhs}, {rhs} {attrs} : {type lhs} -> {type result}",
	Check:    func(op *ir.Op) error { return checkResult(op, doubled(op.Arg(0).Type())) },
})

// Deinterleave is vector.deinterleave, which returns the even and the odd places of the last dimension.
var Deinterleave = ir.Define(ir.OpDef{
	Name:     "vector.deinterleave",
	Operands: "source:vector",
	Results:  "res1:vector res2:same(res1)",
	Traits:   ir.NoEffects,
	Syntax:   "{source} {attrs} : {type source} -> {type res1}",
	Check: func(op *ir.Op) error {
		if half := op.Result(0).Type(); half.Rank() == 0 || doubled(half) != op.Arg(0).Type() {
			return fmt.Errorf("cannot split %v into two of %v", op.Arg(0).Type(), half)
		}
		return nil
	},
})

func doubled(t *ir.Type) *ir.Type {
	if t.Rank() == 0 {
		return t.WithShape(2)
	}
	shape := slices.Clone(t.Shape())
	shape[len(shape)-1] *= 2
	return t.WithShape(shape...)
}

// Step is vector.step, which is [0, 1, 2, ...].
var Step = ir.Define(ir.OpDef{
	Name:    "vector.step",
	Results: "result:vector",
	Traits:  ir.NoEffects,
	Syntax:  "{attrs} : {type result}",
	Check:   func(op *ir.Op) error { return checkResult(op, ir.VectorType(ir.Index, Rows(op.Result(0).Type()))) },
})

func checkResult(op *ir.Op, want *ir.Type) error {
	if got := op.Result(0).Type(); got != want {
		return fmt.Errorf("needs %v as its result, not %v", want, got)
	}
	return nil
}

func distinctBelow(dims []int64, rank int) bool {
	for i, d := range dims {
		if d < 0 || d >= int64(rank) || slices.Contains(dims[:i], d) {
			return false
		}
	}
	return true
}

func checkSlice(op *ir.Op, t *ir.Type, offsets, sizes []int64) error {
	if slices.ContainsFunc(ir.Ints(op.Attr("strides")), func(n int64) bool { return n != 1 }) {
		return errors.New("needs strides of 1")
	}
	for d, size := range sizes {
		if offsets[d] < 0 || size <= 0 || size > t.Shape()[d]-offsets[d] {
			return fmt.Errorf("has a slice that leaves dimension %d of %v", d, t)
		}
	}
	return nil
}
