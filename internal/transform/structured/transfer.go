package structured

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/transform/vectors"
	"github.com/spvgen/spvgen/ir"
)

// lanes is the shape of a vector, and how much of each dimension is in use.
type lanes struct {
	shape []int64
	sizes []shaped.Mixed
}

// fit returns the lanes that hold sizes. shape may be empty if those are numbers.
func fit(b *ir.Builder, sizes []shaped.Mixed, shape []int64) (lanes, error) {
	if len(shape) == 0 {
		shape = shapeOf(sizes)
	}
	if len(shape) != len(sizes) {
		return lanes{}, fmt.Errorf("needs %d vector_sizes, not %d", len(sizes), len(shape))
	}
	for dim, size := range sizes {
		if shape[dim] <= 0 {
			return lanes{}, errors.New("needs constant, positive vector_sizes for a shape that is dynamic or empty")
		}
		if err := atMost(b, size, shape[dim], "a vector"); err != nil {
			return lanes{}, err
		}
	}
	return lanes{shape, sizes}, nil
}

func (l lanes) only(dims []int) lanes {
	return lanes{perm.Pick(l.shape, dims), perm.Pick(l.sizes, dims)}
}

func (l lanes) full() bool { return slices.Equal(l.shape, shapeOf(l.sizes)) }

func (l lanes) of(elem *ir.Type) *ir.Type { return ir.VectorType(elem, l.shape...) }

func (l lanes) mask(b *ir.Builder) *ir.Value {
	if l.full() {
		return arith.Int(b, l.of(ir.I1), 1)
	}
	return b.Value(vector.CreateMask, l.of(ir.I1), emitAll(b, l.sizes)...)
}

func emitAll(b *ir.Builder, list []shaped.Mixed) []*ir.Value {
	values := make([]*ir.Value, len(list))
	for i, m := range list {
		values[i] = m.Emit(b)
	}
	return values
}

// masked restricts op, which was just built, to the lanes in use. It returns the one result, or nil.
func (l lanes) masked(op *ir.Op) *ir.Value {
	if !l.full() {
		op = vector.NewMask(op, l.mask(ir.Before(op)))
	}
	return entry(op.Results(), 0)
}

// transfer finishes a read or write. dims has the dimension of the base for each one of the vector, or [vector.Repeated].
func (l lanes) transfer(op *ir.Op, dims []int) *ir.Value {
	vectors.Describe(op, vector.Transfer{Dims: dims, InBounds: slices.Repeat([]bool{true}, len(dims))})
	return l.only(vector.TransferOf(op).MaskDims()).masked(op)
}

// read takes a vector from base, with padding in the lanes that are not in use.
func (l lanes) read(b *ir.Builder, base *ir.Value, at []shaped.Mixed, dims []int, padding *ir.Value) *ir.Value {
	t := l.of(base.Type().Elem())
	return l.transfer(b.NewGrouped(vector.TransferRead, []*ir.Type{t}, []*ir.Value{base}, emitAll(b, at), []*ir.Value{padding}, nil), dims)
}

// write returns the array that holds value afterwards.
func (l lanes) write(b *ir.Builder, value, base *ir.Value, at []shaped.Mixed, dims []int) *ir.Value {
	op := b.NewGrouped(vector.TransferWrite, nil, []*ir.Value{value}, []*ir.Value{base}, emitAll(b, at), nil)
	if base.Type().IsTensor() {
		op.AddResults(base.Type())
	}
	return cmp.Or(l.transfer(op, dims), base)
}

// readAll and writeAll transfer a whole array.
func (l lanes) readAll(b *ir.Builder, base, padding *ir.Value) *ir.Value {
	return l.read(b, base, make([]shaped.Mixed, len(l.shape)), perm.UpTo(len(l.shape)), padding)
}

func (l lanes) writeAll(b *ir.Builder, value, base *ir.Value) *ir.Value {
	return l.write(b, value, base, make([]shaped.Mixed, len(l.shape)), perm.UpTo(len(l.shape)))
}
