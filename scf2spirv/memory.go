package scf2spirv

import (
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/spec"
)

// buffer is an argument, or an array that a workgroup or an invocation owns.
type buffer struct {
	root  *ir.Value
	class spec.StorageClass
	// views holds one variable for each type that the memory is accessed as.
	views         []view
	texels        *ir.Op
	image         *ir.Value
	read, written bool
	// scalarsOnly rules out a view as vectors.
	scalarsOnly bool
	// An array is declared as vectors of four if quads is set. If it is trusted, every index is known to be inside it.
	quads, trusted bool
}

type view struct {
	variable      *ir.Op
	base          *ir.Value
	elem, pointer *ir.Type
}

func (buf *buffer) elem() *ir.Type { return buf.root.Type().Elem() }

func (buf *buffer) isArgument() bool { return buf.class == spec.StorageClassStorageBuffer }

// buffer returns the buffer that operand i of op names.
func (c *converter) buffer(op *ir.Op, i int) *buffer { return c.buffers[op.Arg(i)] }

func (c *converter) alloca(op *ir.Op) {
	buf := &buffer{root: op.Result(0), class: spec.StorageClassFunction}
	length := int(max(buf.root.Type().NumElements(), 1))
	v, array := view{elem: buf.elem()}, spirv.Array(buf.elem(), length, 0)
	if gpu.IsShared(buf.root.Type()) {
		buf.class = spec.StorageClassWorkgroup
		if buf.surveyAccesses(); buf.quads {
			length /= 4
			v.elem = ir.VectorType(v.elem, 4)
			array = spirv.Array(v.elem, length, 0)
		}
		v.variable, v.base = c.global(fmt.Sprint("shared", c.sharedArrays), array, buf.class)
		c.sharedArrays++
		if c.kernel.SharedBytes += length * int(v.elem.NumElements()) * buf.elem().Bytes(); c.kernel.SharedBytes > c.target.MaxSharedBytes {
			panic(op.Loc.Errorf("the kernel needs %d bytes of workgroup memory, but %s has %d",
				c.kernel.SharedBytes, c.target.Name, c.target.MaxSharedBytes))
		}
	} else {
		v.base = spirv.NewVariable(ir.AtStart(c.function.Body(0), op.Loc), array)
	}
	if content, ok := op.Attr(launch.ContentAttr).(*ir.DenseAttr); ok {
		buf.written = true // with constants, which a driver may fold
		c.b.New(spirv.Inst(spec.OpStore), nil, v.base, spirv.NewConstant(ir.AtStart(c.function.Body(0), op.Loc), array, content))
	}
	v.pointer = spirv.Pointer(v.elem, buf.class)
	buf.views = []view{v}
	c.buffers[buf.root] = buf
}

// surveyAccesses decides how to declare an array of workgroup memory, which cannot have several views.
func (buf *buffer) surveyAccesses() {
	count := buf.root.Type().NumElements()
	possible := (buf.elem() == ir.F32 || buf.elem() == ir.I32) && count > 0 && count%4 == 0
	buf.trusted = true
	for use := range buf.root.Uses() {
		op := use.Op
		buf.trusted = buf.trusted && op.Attr(launch.InBoundsAttr) != nil
		buf.quads = buf.quads || emulate.IsQuadAccess(op)
		if op.Is(gpu.SubgroupMmaLoadMatrix, gpu.SubgroupMmaStoreMatrix) {
			possible = possible && op.IntAttr("alignment") >= 16 && op.Attr(launch.InBoundsAttr) != nil
		} else if !op.Is(memref.Load, memref.Store, vector.Load, vector.Store) {
			possible = false
		}
	}
	buf.quads = buf.quads && possible
}

// view returns the variable that shows buf as an array of elem. All have the same binding.
func (c *converter) view(buf *buffer, elem *ir.Type) view {
	for _, v := range buf.views {
		if v.elem == elem {
			return v
		}
	}
	v := view{elem: elem, pointer: spirv.Pointer(elem, buf.class)}
	array := spirv.RuntimeArray(elem, int(elem.NumElements())*elem.Elem().Bytes())
	name := fmt.Sprintf("arg%d.%d", buf.root.Index(), len(buf.views))
	block, shown := spirv.Struct([]*ir.Type{array}, 0), c.argName(buf.root)
	if shown != "" {
		block = c.nameBlock(block, fmt.Sprintf("%s_%s", shown, strings.Trim(strings.TrimPrefix(elem.String(), "vector"), "<>")), "data")
	}
	if v.variable, v.base = c.global(name, block, buf.class); shown != "" {
		v.variable.SetAttr(spvop.DebugName, ir.StringAttr(shown))
	}
	buf.views = append(buf.views, v)
	return v
}

// plus adds a constant to an i32.
func (c *converter) plus(x *ir.Value, n int64) *ir.Value {
	if n == 0 {
		return x
	}
	if known, ok := x.ConstantInt(); ok {
		return c.word(known + n)
	}
	return c.emit(spec.OpIAdd, ir.I32, x, c.word(n))
}

// address points to an element of the view of buf as elem. An index into an array is clamped, since
// robust buffer access does not cover arrays, and drivers crash.
func (c *converter) address(buf *buffer, elem *ir.Type, index *ir.Value) *ir.Value {
	if buf.quads && !elem.IsVector() {
		return c.inQuad(buf, index)
	}
	v := c.view(buf, elem)
	if buf.isArgument() {
		return c.emit(spec.OpAccessChain, v.pointer, v.base, c.word(0), index)
	}
	last := max(buf.root.Type().NumElements()/elem.NumElements()-1, 0)
	if known, ok := index.ConstantInt(); ok {
		index = c.word(min(max(known, 0), last))
	} else if !buf.trusted {
		index = c.emitGL(spec.GLUMin, ir.I32, index, c.word(last))
	}
	return c.emit(spec.OpAccessChain, v.pointer, v.base, index)
}

// inQuad points to an element of an array of vectors. Those a constant number of vectors apart share the rest of the arithmetic.
func (c *converter) inQuad(buf *buffer, index *ir.Value) *ir.Value {
	var ahead int64
	if sum := index.DefinedBy(spirv.Inst(spec.OpIAdd)); sum != nil {
		if n, ok := sum.Arg(1).ConstantInt(); ok && n%4 == 0 {
			index, ahead = sum.Arg(0), n/4
		}
	}
	quad := c.address(buf, buf.views[0].elem, c.plus(c.emit(spec.OpShiftRightArithmetic, ir.I32, index, c.word(2)), ahead))
	return c.emit(spec.OpAccessChain, spirv.Pointer(buf.elem(), buf.class), quad, c.emit(spec.OpBitwiseAnd, ir.I32, index, c.word(3)))
}

// element points to the element that lies offset after the source value index.
func (c *converter) element(buf *buffer, index *ir.Value, offset int) *ir.Value {
	return c.address(buf, buf.elem(), c.plus(c.scalars[index], int64(offset)))
}

func (c *converter) load(buf *buffer, index *ir.Value, offset int) *ir.Value {
	buf.read = true
	return c.emit(spec.OpLoad, buf.elem(), c.element(buf, index, offset))
}

func (c *converter) store(buf *buffer, index *ir.Value, offset int, value *ir.Value) {
	buf.written = true
	c.b.New(spirv.Inst(spec.OpStore), nil, c.element(buf, index, offset), value)
}
