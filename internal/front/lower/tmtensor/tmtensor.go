// Package tmtensor lowers the tm_tensor ops to linalg and loops.
package tmtensor

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/dialect/tmtensor"
	"github.com/spvgen/spvgen/ir"
)

// Lower replaces every tm_tensor and iree_linalg_ext op under root.
func Lower(root *ir.Op) {
	tmtensor.Normalize(root)
	for op := range root.WalkPost() {
		switch op.Def {
		case tmtensor.Attention:
			op.ReplaceWith(attention(ir.Before(op), op))
		case tmtensor.Scan:
			op.ReplaceWith(scan(ir.Before(op), op)...)
		case tmtensor.Scatter:
			op.ReplaceWith(scatter(ir.Before(op), op))
		case tmtensor.Sort:
			op.ReplaceWith(sort(ir.Before(op), op)...)
		case tmtensor.TopK:
			op.ReplaceWith(topK(ir.Before(op), op)...)
		}
	}
}

func sizesOf(b *ir.Builder, v *ir.Value) []*ir.Value {
	sizes := make([]*ir.Value, v.Type().Rank())
	for dim := range sizes {
		sizes[dim] = tensor.Size(b, v, dim)
	}
	return sizes
}

func without(values []*ir.Value, i int) []*ir.Value { return slices.Concat(values[:i], values[i+1:]) }

func with(values []*ir.Value, i int, v *ir.Value) []*ir.Value {
	values = slices.Clone(values)
	values[i] = v
	return values
}

// assertSizes checks at run time what the verifier checks of static sizes.
func assertSizes(b *ir.Builder, v *ir.Value, want []*ir.Value, what string) {
	for dim, size := range want {
		cf.NewAssert(b, arith.Compare(b, arith.EQ, tensor.Size(b, v, dim), size),
			fmt.Sprintf("the %s has the wrong size in dimension %d", what, dim))
	}
}

func dynamicSizes(b *ir.Builder, v *ir.Value) []*ir.Value {
	return build.DynamicSizes(v.Type(), func(dim int) *ir.Value { return tensor.Size(b, v, dim) })
}

func emptyLike(b *ir.Builder, v *ir.Value, elem *ir.Type) *ir.Value {
	return tensor.NewEmpty(b, v.Type().WithElem(elem), dynamicSizes(b, v)...)
}

// generate returns a tensor in the shape of like, with the elements that body gives for their positions.
func generate(b *ir.Builder, like *ir.Value, elem *ir.Type, body func(b *ir.Builder, at []*ir.Value) *ir.Value) *ir.Value {
	return build.Elementwise(b, nil, emptyLike(b, like, elem), func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		return body(b, build.Indices(b, like.Type().Rank()))
	}).Result(0)
}

func allocLike(b *ir.Builder, v *ir.Value, elem *ir.Type) *ir.Value {
	return memref.NewAlloc(b, ir.MemRefType(elem, v.Type().Shape()...), dynamicSizes(b, v)...)
}

func bufferCopy(b *ir.Builder, v *ir.Value) *ir.Value {
	buffer := allocLike(b, v, v.Type().Elem())
	b.New(bufferization.MaterializeInDestination, nil, v, buffer).SetAttr("writable", ir.UnitAttr{})
	return buffer
}

func toTensor(b *ir.Builder, buffer *ir.Value) *ir.Value {
	t := ir.TensorType(buffer.Type().Elem(), buffer.Type().Shape()...)
	return b.New(bufferization.ToTensor, []*ir.Type{t}, buffer).SetAttr("restrict", ir.UnitAttr{}).Result(0)
}

func inParallel(b *ir.Builder, sizes []*ir.Value, body func(b *ir.Builder, at []*ir.Value)) {
	// A loop of one trip still makes a kernel, and keeps the body off the host.
	n := max(len(sizes), 1)
	zeros, ones := slices.Repeat([]*ir.Value{arith.Idx(b, 0)}, n), slices.Repeat([]*ir.Value{arith.Idx(b, 1)}, n)
	scf.NewParallel(b, zeros, slices.Concat(sizes, ones[len(sizes):]), ones, func(b *ir.Builder, at []*ir.Value) {
		body(b, at[:len(sizes)])
	})
}

func when(b *ir.Builder, cond *ir.Value, then func(b *ir.Builder)) {
	scf.NewIf(b, cond, func(b *ir.Builder) []*ir.Value {
		then(b)
		return nil
	}, nil)
}
