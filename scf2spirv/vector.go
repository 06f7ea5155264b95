package scf2spirv

import (
	"fmt"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

var (
	f32x4 = ir.VectorType(ir.F32, 4)
	i32x4 = ir.VectorType(ir.I32, 4)
	i64x2 = ir.VectorType(ir.I64, 2)
	i64x4 = ir.VectorType(ir.I64, 4)
)

// quadType returns the vector of four in which op may access n elements of buf, or nil.
func quadType(op *ir.Op, buf *buffer, n int) *ir.Type {
	switch {
	case !buf.isArgument() && !buf.quads || buf.scalarsOnly || n%4 != 0 || op.IntAttr("alignment") < 16:
		return nil
	case buf.elem() == ir.F32:
		return f32x4
	case buf.elem() == ir.I32:
		return i32x4
	}
	return nil
}

// hasOnlyQuads reports whether every access to buf may go through vectors of four.
func hasOnlyQuads(buf *buffer) bool {
	for use := range buf.root.Uses() {
		var accessed *ir.Value
		switch use.Op.Def {
		case vector.Load:
			accessed = use.Op.Result(0)
		case vector.Store:
			accessed = use.Op.Arg(0)
		}
		if accessed == nil || quadType(use.Op, buf, int(accessed.Type().NumElements())) == nil {
			return false
		}
	}
	return true
}

func (c *converter) vectorLoad(op *ir.Op) {
	buf, index := c.buffer(op, 0), op.Arg(1)
	elements := make([]*ir.Value, op.Result(0).Type().NumElements())
	c.vectors[op.Result(0)] = elements
	quad := quadType(op, buf, len(elements))
	if quad == nil {
		for i := range elements {
			elements[i] = c.load(buf, index, i)
		}
		return
	}
	for i := 0; i < len(elements); i += 4 {
		at := c.plus(c.quotient(index, 2), int64(i/4))
		var loaded *ir.Value
		if op.Attr(launch.TexelAttr) != nil && buf.isArgument() && c.openTexels(buf) {
			if loaded = c.readTexel(buf, at); quad != f32x4 {
				loaded = c.emit(spec.OpBitcast, quad, loaded)
			}
		} else {
			buf.read = true
			loaded = c.emit(spec.OpLoad, quad, c.address(buf, quad, at))
		}
		for j := range 4 {
			elements[i+j] = c.member(loaded, j)
		}
	}
}

// openTexels gives buf a texel view if the target has one to spare, and reports whether buf has one.
func (c *converter) openTexels(buf *buffer) bool {
	if buf.texels != nil {
		return true
	}
	format := spec.ImageFormatUnknown
	if c.target.TexelReads == target.TexelStorage {
		format = spec.ImageFormatRgba32f
	}
	if c.texelViews >= launch.TexelViews(c.target) || buf.root.Type().NumElements() > 4*c.target.MaxTexelElements {
		return false
	}
	c.texelViews++
	image := spirv.TexelBuffer(ir.F32, format, c.target.TexelReads == target.TexelStorage)
	variable, pointer := c.global(fmt.Sprintf("arg%d.texels", buf.root.Index()), image, spec.StorageClassUniformConstant)
	buf.texels, buf.image = variable, c.prologue.Value(spirv.Inst(spec.OpLoad), image, pointer)
	return true
}

func (c *converter) readTexel(buf *buffer, at *ir.Value) *ir.Value {
	if c.target.TexelReads == target.TexelStorage {
		return c.emit(spec.OpImageRead, f32x4, buf.image, at)
	}
	return c.emit(spec.OpImageFetch, f32x4, buf.image, at)
}

func (c *converter) vectorStore(op *ir.Op) {
	buf, index, elements := c.buffer(op, 1), op.Arg(2), c.vectors[op.Arg(0)]
	quad := quadType(op, buf, len(elements))
	if quad == nil {
		for i, element := range elements {
			c.store(buf, index, i, element)
		}
		return
	}
	shift := int64(2)
	if buf.isArgument() && c.target.PackedStores && c.target.Int64 && len(elements)%8 == 0 && op.IntAttr("alignment") >= 32 {
		shift = 3
	}
	buf.written = true
	for i := 0; i < len(elements); i += 1 << shift {
		value := c.emit(spec.OpCompositeConstruct, quad, elements[i:i+4]...)
		if shift == 3 {
			second := c.emit(spec.OpCompositeConstruct, quad, elements[i+4:i+8]...)
			value = c.emit(spec.OpCompositeConstruct, i64x4, c.emit(spec.OpBitcast, i64x2, value), c.emit(spec.OpBitcast, i64x2, second))
		}
		at := c.plus(c.quotient(index, shift), int64(i>>shift))
		c.b.New(spirv.Inst(spec.OpStore), nil, c.address(buf, value.Type(), at), value)
	}
}

type quotientKey struct {
	index *ir.Value
	shift int64
}

// quotient returns index >> shift, for a source value that is a multiple of 1 << shift. It is computed
// once, beside the index, and from the index's terms where they allow it.
func (c *converter) quotient(index *ir.Value, shift int64) *ir.Value {
	if n, ok := index.ConstantInt(); ok {
		return c.word(n >> shift)
	}
	key := quotientKey{index, shift}
	if q := c.quotients[key]; q != nil {
		return q
	}
	whole, op := c.scalars[index], index.Op()
	place := ir.AtStart(whole.Block(), c.b.Loc)
	if whole.Op() != nil {
		place = ir.After(whole.Op())
	}
	var q *ir.Value
	c.at(place, func() {
		switch {
		case op.Is(arith.AddI) && (isMultiple(op.Arg(0), shift) || isMultiple(op.Arg(1), shift)):
			q = c.emit(spec.OpIAdd, ir.I32, c.quotient(op.Arg(0), shift), c.quotient(op.Arg(1), shift))
		case op.Is(arith.MulI) && isMultiple(index, shift):
			q = c.arg(op, 0)
			if factor, _ := op.Arg(1).ConstantInt(); factor>>shift != 1 {
				q = c.emit(spec.OpIMul, ir.I32, q, c.word(factor>>shift))
			}
		default:
			q = c.emit(spec.OpShiftRightArithmetic, ir.I32, whole, c.word(shift))
		}
	})
	c.quotients[key] = q
	return q
}

// isMultiple reports whether v is a constant multiple of 1 << shift, or a product with one.
func isMultiple(v *ir.Value, shift int64) bool {
	if product := v.DefinedBy(arith.MulI); product != nil {
		v = product.Arg(1)
	}
	n, ok := v.ConstantInt()
	return ok && n&(1<<shift-1) == 0
}
