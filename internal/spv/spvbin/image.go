package spvbin

import "github.com/spvgen/spvgen/spirv/spec"

// ImageAccess names the operands of an instruction that reads, writes or samples an image. Those that it lacks are 0.
type ImageAccess struct {
	Image, Coordinate        uint32
	Texel, Dref, Component   uint32
	Mask                     spec.ImageOperands
	Lod, Dx, Dy, MinLod      uint32
	Offset, Offsets          uint32
	Samples, Gathers, Divide bool // Divide is set if the coordinate is projective
}

// ImageAccess reports false for other instructions, and for those that are sparse or need derivatives.
func (in *Inst) ImageAccess() (a ImageAccess, ok bool) {
	var third *uint32
	switch in.Op {
	case spec.OpImageRead, spec.OpImageFetch:
	case spec.OpImageWrite:
		third = &a.Texel
	case spec.OpImageSampleExplicitLod, spec.OpImageSampleProjExplicitLod:
		a.Samples = true
	case spec.OpImageSampleDrefExplicitLod, spec.OpImageSampleProjDrefExplicitLod:
		a.Samples, third = true, &a.Dref
	case spec.OpImageGather:
		a.Gathers, third = true, &a.Component
	case spec.OpImageDrefGather:
		a.Gathers, third = true, &a.Dref
	default:
		return a, false
	}
	a.Divide = in.Op == spec.OpImageSampleProjExplicitLod || in.Op == spec.OpImageSampleProjDrefExplicitLod
	args := in.Args
	next := func() (word uint32) {
		if len(args) > 0 {
			word, args = args[0], args[1:]
		}
		return word
	}
	a.Image, a.Coordinate = next(), next()
	if third != nil {
		*third = next()
	}
	a.Mask = spec.ImageOperands(next())
	var ignored uint32
	for _, o := range []struct {
		bit spec.ImageOperands
		id  *uint32
	}{
		{spec.ImageOperandsBias, &ignored}, {spec.ImageOperandsLod, &a.Lod}, {spec.ImageOperandsGrad, &a.Dx}, {spec.ImageOperandsGrad, &a.Dy},
		{spec.ImageOperandsConstOffset, &a.Offset}, {spec.ImageOperandsOffset, &a.Offset}, {spec.ImageOperandsConstOffsets, &a.Offsets},
		{spec.ImageOperandsSample, &ignored}, {spec.ImageOperandsMinLod, &a.MinLod},
	} {
		if a.Mask&o.bit != 0 {
			*o.id = next()
		}
	}
	return a, true
}
