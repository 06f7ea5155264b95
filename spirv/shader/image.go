package shader

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/texel"
	"github.com/spvgen/spvgen/spirv/spec"
)

// axes returns the number of sizes that a layer has.
func (m *Image) axes() int {
	return map[string]int{"1d": 1, "buffer": 1, "2d": 2, "cube": 2, "3d": 3}[m.Dim]
}

// scalar returns the type of a component in the shader.
func (m *Image) scalar() array.DType {
	dtype, _ := array.ParseDType(m.Texel) // checkImageType refuses others
	return dtype
}

func isStorage(imageType *spvbin.Inst) bool { return imageType.Args[5] == 2 }

// checkImageType checks the type of an image, a sampled image or a texel buffer.
func (u *usage) checkImageType(t *spvbin.Inst) error {
	m, in := u.image(t), u.imageType(t)
	format := texel.Find(m.Format)
	switch {
	case m.Multisampled:
		return in.Errorf("spvgen cannot bind multisampled images")
	case m.axes() == 0 || m.Arrayed && (m.Dim == "3d" || m.Dim == "buffer"):
		return in.Errorf("a compute shader has no such image in Vulkan")
	case !slices.Contains([]string{"f32", "si32", "ui32"}, m.Texel) || m.Format != "" && format == nil:
		return in.Errorf("spvgen binds only images whose components have 32 bits in the shader")
	case format != nil && format.Scalar().IsFloat() != m.scalar().IsFloat():
		return in.Errorf("the format %s does not suit components of %s", m.Format, m.Texel)
	case in.Args[5] == 0 || isStorage(in) && t != in:
		return in.Errorf("an image must be either for storage or for sampling")
	case m.Dim == "cube" && m.Arrayed && !u.need("ImageCubeArray"):
		return in.Errorf("arrays of cubes are not available on %s", u.target.Name)
	}
	return nil
}

// components returns the length of a value if it is a scalar or a vector of 32-bit numbers of a kind, and else 0.
func (m *module) components(t *spvbin.Inst, kind spec.Op) int {
	scalar := m.firstScalar(t)
	if scalar.Op != kind || scalar.Args[0] != 32 || t != scalar && t.Op != spec.OpTypeVector {
		return 0
	}
	return int(m.size(t) / 4)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// checkImageInst applies the rules that the binary's checks leave out.
func (u *usage) checkImageInst(in *spvbin.Inst) error {
	operand := u.typeOf(in.Args[0])
	if in.Op == spec.OpImageTexelPointer {
		operand = u.Def(operand.Args[1])
	}
	t := u.imageType(operand)
	if t == nil {
		return in.Errorf("its operand must be an image")
	}
	if err := u.checkImageType(operand); err != nil {
		return err
	}
	m, problem := u.image(t), ""
	switch a, isAccess := in.ImageAccess(); {
	case isAccess:
		problem = u.accessProblem(in, a, t, m)
	case in.Op == spec.OpSampledImage:
		problem = unless(*u.image(u.Def(in.Type)) == *m && !isStorage(t) && u.typeOf(in.Args[1]).Op == spec.OpTypeSampler, "its operands do not suit its result")
	case in.Op == spec.OpImage:
		problem = unless(in.Type == t.Result, "its operand does not suit its result")
	case in.Op == spec.OpImageTexelPointer:
		sample, known := u.values[in.Args[2]]
		problem = unless(isStorage(t) && slices.Contains([]string{"r32ui", "r32i", "r32f"}, m.Format) && known && sample == 0 &&
			u.components(u.typeOf(in.Args[1]), spec.OpTypeInt) == m.axes()+count(m.Arrayed || m.Dim == "cube") &&
			u.Pointee(in.Type) == u.Def(t.Args[0]), "it needs a storage image of r32ui, r32i or r32f, a coordinate for each axis, and sample 0")
	case in.Op == spec.OpImageQueryLevels:
		problem = unless(!isStorage(t) && m.Dim != "buffer" && u.components(u.Def(in.Type), spec.OpTypeInt) == 1, "it gives one number, of a sampled image")
	case in.Op == spec.OpImageQuerySize || in.Op == spec.OpImageQuerySizeLod:
		hasLod := in.Op == spec.OpImageQuerySizeLod
		problem = unless(hasLod == (!isStorage(t) && m.Dim != "buffer") && (!hasLod || u.width(in.Args[1]) == 32) &&
			u.components(u.Def(in.Type), spec.OpTypeInt) == m.axes()+count(m.Arrayed), "it does not suit this type of image")
	case in.Op == spec.OpImageQuerySamples:
		problem = "it needs a multisampled image"
	default:
		problem = "it needs derivatives, which spvgen does not offer to a compute shader; give the level of detail"
	}
	if problem != "" {
		return in.Errorf("%s", problem)
	}
	return nil
}

func unless(ok bool, problem string) string {
	if ok {
		return ""
	}
	return problem
}

func (u *usage) accessProblem(in *spvbin.Inst, a spvbin.ImageAccess, t *spvbin.Inst, m *Image) string {
	filters, isCube := a.Samples || a.Gathers, m.Dim == "cube"
	kind, coordinates := spec.OpTypeInt, m.axes()+count(m.Arrayed || isCube)
	if filters {
		kind, coordinates = spec.OpTypeFloat, m.axes()+count(isCube)+count(m.Arrayed)+count(a.Divide)
	}
	var texelType *spvbin.Inst
	if a.Texel != 0 {
		texelType = u.typeOf(a.Texel)
	} else {
		texelType = u.Def(in.Type)
	}
	n, least, most := u.components(texelType, u.Def(t.Args[0]).Op), 4, 4
	switch format := texel.Find(m.Format); {
	case a.Samples && a.Dref != 0:
		least, most = 1, 1
	case a.Texel != 0 && format != nil:
		least = format.Components()
	case a.Texel != 0 || in.Op == spec.OpImageRead:
		least = 1
	}
	component, isKnown := u.values[a.Component]
	switch {
	case isStorage(t) != (in.Op == spec.OpImageRead || in.Op == spec.OpImageWrite), filters && m.Dim == "buffer",
		isCube && in.Op == spec.OpImageFetch, a.Gathers && m.axes() != 2, a.Divide && (isCube || m.Arrayed),
		a.Dref != 0 && (m.Dim == "3d" || m.Texel != "f32"):
		return "it does not suit this type of image"
	case u.components(u.typeOf(a.Coordinate), kind) < coordinates:
		return fmt.Sprintf("its coordinate needs %d components of 32 bits, floats for a sampler and else integers", coordinates)
	case n < least || n > most:
		return fmt.Sprintf("its texel needs %d components of %s", least, m.Texel)
	case a.Dref != 0 && u.components(u.typeOf(a.Dref), spec.OpTypeFloat) != 1:
		return "the value to compare with must be a 32-bit float"
	case a.Component != 0 && (!isKnown || component > 3):
		return "the component must be a constant from 0 to 3"
	}
	return u.operandProblem(in, a, m, kind)
}

func (u *usage) operandProblem(in *spvbin.Inst, a spvbin.ImageAccess, m *Image, lodKind spec.Op) string {
	const offsets = spec.ImageOperandsConstOffset | spec.ImageOperandsOffset | spec.ImageOperandsConstOffsets
	allowed := spec.ImageOperandsMakeTexelAvailable | spec.ImageOperandsMakeTexelVisible | spec.ImageOperandsNonPrivateTexel |
		spec.ImageOperandsVolatileTexel | spec.ImageOperandsSignExtend | spec.ImageOperandsZeroExtend | spec.ImageOperandsNontemporal
	switch {
	case a.Samples && a.Dx != 0:
		allowed |= spec.ImageOperandsGrad | spec.ImageOperandsMinLod | spec.ImageOperandsConstOffset
	case a.Samples, in.Op == spec.OpImageFetch && m.Dim != "buffer":
		allowed |= spec.ImageOperandsLod | spec.ImageOperandsConstOffset
	case a.Gathers:
		allowed |= offsets
	}
	if m.Dim == "cube" {
		allowed &^= offsets
	}
	has := func(id uint32, kind spec.Op, n int) bool { return id == 0 || u.components(u.typeOf(id), kind) == n }
	slope, given := m.axes()+count(m.Dim == "cube"), a.Mask&offsets
	switch {
	case a.Mask&^allowed != 0 || given&(given-1) != 0 || a.Samples && a.Lod == 0 && a.Dx == 0:
		return "Vulkan does not allow these image operands here"
	case !has(a.Lod, lodKind, 1) || !has(a.MinLod, spec.OpTypeFloat, 1) || !has(a.Dx, spec.OpTypeFloat, slope) ||
		!has(a.Dy, spec.OpTypeFloat, slope) || !has(a.Offset, spec.OpTypeInt, m.axes()):
		return "an image operand has the wrong type"
	case given == spec.ImageOperandsConstOffset && !spvbin.IsConstant(u.Def(a.Offset).Op):
		return "the offset must be a constant"
	case a.Offsets != 0:
		t := u.typeOf(a.Offsets)
		return unless(spvbin.IsConstant(u.Def(a.Offsets).Op) && t.Op == spec.OpTypeArray && u.length(t) == 4 &&
			u.components(u.Def(t.Args[0]), spec.OpTypeInt) == 2, "the offsets must be four constant pairs")
	}
	return ""
}
