package translate

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spv/texel"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// sampling is an access through a sampler whose settings are known. It follows the formulas of the
// Vulkan specification in 32-bit floats, where a device may round the weights to a few bits.
type sampling struct {
	*translator
	spvbin.ImageAccess
	sampler program.Sampler
	source  *descriptor
	format  *texel.Format
	isCube  bool

	// at has a coordinate for each axis of a layer, and slopes their derivatives along x and y.
	at     []code.Reg
	slopes [2][]code.Reg
	// layer is 0 if the image has none. For a cube, it is that of the first face.
	layer, face, reference code.Reg
}

func (t *translator) sample(a spvbin.ImageAccess) []code.Reg {
	image, sampler := t.image(a.Image), t.value(a.Image).sampler
	if sampler == nil || len(sampler.samplers) == 0 || image.bindings[0].Image == nil {
		t.unsupported("a sampler that does not come from a variable with a binding")
	}
	settings := func(element int) program.Sampler { return sampler.samplers[element] }
	return eachKind(t, image, image.formatOf, func(image *descriptor, example int, _ code.Reg) []code.Reg {
		return eachKind(t, sampler, settings, func(_ *descriptor, element int, _ code.Reg) []code.Reg {
			s := &sampling{
				translator: t, ImageAccess: a, sampler: settings(element), source: image, format: image.formatOf(example),
				isCube: image.bindings[0].Image.Dim == "cube",
			}
			return s.run()
		})
	})
}

func (t *translator) float(x float64) code.Reg { return t.floatLike(t.word(0), x) }

func (t *translator) toFloat(x code.Reg) code.Reg { return t.convert(spec.OpConvertSToF, x, 32) }

// toInt takes a whole number, and keeps it far from overflowing.
func (t *translator) toInt(x code.Reg) code.Reg {
	return t.convert(spec.OpConvertFToS, t.clamp(x, -(1<<30), 1<<30), 32)
}

func (t *translator) clampIndex(i, length code.Reg) code.Reg {
	return t.gl(spec.GLSMin, t.gl(spec.GLSMax, i, t.word(0)), t.op(spec.OpISub, length, t.word(1)))
}

// mix leaves out what has no weight, which may be infinite.
func (t *translator) mix(x, y []code.Reg, weight code.Reg) []code.Reg {
	isFirst := t.op(spec.OpFOrdEqual, weight, t.float(0))
	return each(len(x), func(i int) code.Reg {
		return t.choose(isFirst, x[i], t.glslComponent(spec.GLFMix, []code.Reg{x[i], y[i], weight}))
	})
}

func (s *sampling) run() []code.Reg {
	first := s.level(s.source, s.format, s.word(0))
	s.place(first)
	if s.Gathers {
		return s.gather(first)
	}
	if s.source.levels() == 1 {
		return s.filter(first)
	}
	lod := s.clamp(s.detail(first), 0, float64(s.source.levels()-1))
	at := func(number code.Reg) []code.Reg { return s.filter(s.level(s.source, s.format, s.toInt(number))) }
	if !s.sampler.MipLinear {
		return at(s.fsub(s.gl(spec.GLCeil, s.fadd(lod, s.float(0.5))), s.float(1)))
	}
	fine := s.gl(spec.GLFloor, lod)
	return s.mix(at(fine), at(s.fadd(fine, s.float(1))), s.fsub(lod, fine))
}

// place sets the coordinates, the layer and the value to compare with.
func (s *sampling) place(first level) {
	all, n := s.scalars(s.Coordinate), first.axes+number(s.isCube)
	project := func(x code.Reg) code.Reg {
		if s.Divide {
			return s.op(spec.OpFDiv, x, all[n])
		}
		return x
	}
	s.at = each(n, func(axis int) code.Reg { return project(all[axis]) })
	if s.Dref != 0 {
		if s.reference = project(s.scalar(s.Dref)); s.format.Kind == texel.UNorm {
			s.reference = s.clamp(s.reference, 0, 1)
		}
	}
	if s.Dx != 0 {
		s.slopes = [2][]code.Reg{s.scalars(s.Dx), s.scalars(s.Dy)}
	}
	faces := s.word(1 + 5*number(s.isCube))
	if s.isCube {
		s.layer = s.word(0)
		s.chooseFace()
	}
	if s.source.bindings[0].Image.Arrayed {
		chosen := s.clampIndex(s.toInt(s.gl(spec.GLRoundEven, all[n])), s.op(spec.OpUDiv, first.size[first.axes], faces))
		s.layer = s.op(spec.OpIMul, chosen, faces)
	}
}

// detail returns the level of detail.
func (s *sampling) detail(first level) code.Reg {
	if s.Lod != 0 {
		return s.scalar(s.Lod)
	}
	squares := each(2, func(i int) code.Reg {
		texels := each(first.axes, func(axis int) code.Reg { return s.fmul(s.slopes[i][axis], s.toFloat(first.size[axis])) })
		return s.dot(texels, texels)
	})
	lod := s.fmul(s.gl(spec.GLLog2, s.gl(spec.GLNMax, squares[0], squares[1])), s.float(0.5))
	if s.MinLod != 0 {
		return s.gl(spec.GLNMax, lod, s.scalar(s.MinLod))
	}
	return lod
}

// footprint returns the first of the texels that are read, and how far the coordinate is from its centre.
func (s *sampling) footprint(l level, linear bool, offset []code.Reg) (first, weights []code.Reg) {
	for axis, x := range s.at {
		if !s.sampler.Unnormalized {
			x = s.fmul(x, s.toFloat(l.size[axis]))
		}
		if linear {
			x = s.fsub(x, s.float(0.5))
		}
		whole := s.gl(spec.GLFloor, x)
		index := s.toInt(whole)
		if offset != nil {
			index = s.op(spec.OpIAdd, index, offset[axis])
		}
		first, weights = append(first, index), append(weights, s.fsub(x, whole))
	}
	return first, weights
}

func (s *sampling) offset() []code.Reg {
	if s.Offset == 0 {
		return nil
	}
	return s.scalars(s.Offset)
}

func (s *sampling) filter(l level) []code.Reg {
	first, weights := s.footprint(l, s.sampler.Linear, s.offset())
	if !s.sampler.Linear {
		return s.tap(l, first, s.face)
	}
	taps := s.neighbours(l, first)
	for _, weight := range weights {
		for i := range len(taps) / 2 {
			taps[i] = s.mix(taps[2*i], taps[2*i+1], weight)
		}
		taps = taps[:len(taps)/2]
	}
	return taps[0]
}

// neighbours returns the texels of a block of two on each axis, with x changing fastest.
func (s *sampling) neighbours(l level, first []code.Reg) [][]code.Reg {
	places := make([][]code.Reg, 1<<len(first))
	for i := range places {
		places[i] = each(len(first), func(axis int) code.Reg { return s.op(spec.OpIAdd, first[axis], s.word(i>>axis&1)) })
	}
	if s.isCube {
		return s.seamless(l, places)
	}
	taps := make([][]code.Reg, len(places))
	for i, at := range places {
		taps[i] = s.tap(l, at, 0)
	}
	return taps
}

func (s *sampling) gather(l level) []code.Reg {
	component := 0
	if s.Component != 0 {
		component = int(s.number(s.Component))
	}
	if s.Offsets != 0 {
		return each(4, func(i int) code.Reg {
			first, _ := s.footprint(l, true, s.scalars(s.Offsets)[2*i:])
			return s.tap(l, first, 0)[component]
		})
	}
	first, _ := s.footprint(l, true, s.offset())
	taps := s.neighbours(l, first)
	return []code.Reg{taps[2][component], taps[3][component], taps[1][component], taps[0][component]}
}

var comparisons = map[string]spec.Op{
	"less": spec.OpFOrdLessThan, "equal": spec.OpFOrdEqual, "less_equal": spec.OpFOrdLessThanEqual,
	"greater": spec.OpFOrdGreaterThan, "not_equal": spec.OpFUnordNotEqual, "greater_equal": spec.OpFOrdGreaterThanEqual,
}

// tap returns a texel after wrapping, or the result of comparing it.
func (s *sampling) tap(l level, at []code.Reg, face code.Reg) []code.Reg {
	at, isBorder := slices.Clone(at), s.constant(0, 1)
	for axis, i := range at {
		n, wrap := l.size[axis], s.sampler.Wrap[axis]
		switch {
		case s.isCube:
		case wrap == "repeat":
			i = s.op(spec.OpSMod, i, n)
		case wrap == "mirror":
			period := s.op(spec.OpIAdd, n, n)
			i = s.op(spec.OpSMod, i, period)
			i = s.gl(spec.GLSMin, i, s.op(spec.OpISub, s.op(spec.OpISub, period, s.word(1)), i))
		case wrap == "border":
			isBorder = s.op(spec.OpLogicalOr, isBorder, s.op(spec.OpUGreaterThanEqual, i, n))
		}
		at[axis] = s.clampIndex(i, n)
	}
	if s.isCube {
		at = append(at, s.op(spec.OpIAdd, s.layer, face))
	} else if s.layer != 0 {
		at = append(at, s.layer)
	}
	values := s.loadTexel(s.format, s.texelAt(l, at, s.constant(1, 1)))
	for c := range s.format.Components() {
		isFull := s.sampler.Border == "white" || s.sampler.Border == "black" && c == 3
		values[c] = s.choose(isBorder, s.wholeNumber(s.format, number(isFull)), values[c])
	}
	if s.Dref == 0 {
		return values
	}
	passes := s.constant(uint64(number(s.sampler.Compare == "always")), 1)
	if op, ok := comparisons[s.sampler.Compare]; ok {
		passes = s.op(op, s.reference, values[0])
	}
	return []code.Reg{s.choose(passes, s.float(1), s.float(0))}
}
