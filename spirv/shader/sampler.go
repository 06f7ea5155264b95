package shader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/texel"
	"github.com/spvgen/spvgen/program"
)

// setSamplers gives each element of each sampler its settings.
func (k *kernel) setSamplers(settings map[string]string) error {
	hasSampler := func(r *resource) bool { return r.kind() == "" || r.kind() == program.CombinedImage }
	for _, r := range k.resources {
		if hasSampler(r) {
			plain, _ := r.parseSampler("") // the defaults are valid
			r.samplers = slices.Repeat([]program.Sampler{plain}, r.count)
		}
	}
	return eachNamed(k, settings, "sampler", hasSampler, func(r *resource, element int, text string) (err error) {
		r.samplers[element], err = r.parseSampler(text)
		return err
	})
}

func (r *resource) parseSampler(text string) (program.Sampler, error) {
	s := program.Sampler{Border: program.Borders[0]}
	var wraps []string
	for _, word := range strings.FieldsFunc(text, func(c rune) bool { return c == ',' || c == ' ' }) {
		switch {
		case word == "nearest" || word == "linear":
			s.Linear = word == "linear"
		case word == "mip_nearest" || word == "mip_linear":
			s.MipLinear = word == "mip_linear"
		case word == "unnormalized":
			s.Unnormalized = true
		case slices.Contains(program.Wraps, word) && len(wraps) < len(s.Wrap):
			wraps = append(wraps, word)
		case slices.Contains(program.Borders, word):
			s.Border = word
		case slices.Contains(program.Comparisons, word) && (r.compared || !r.used):
			s.Compare = word
		case slices.Contains(program.Comparisons, word):
			return s, errors.New("the shader does not compare through this sampler")
		default:
			return s, fmt.Errorf("%q is no setting of a sampler; there are nearest, linear; mip_nearest, mip_linear; for up to three axes %s; "+
				"the borders %s; the comparisons %s; and unnormalized",
				word, strings.Join(program.Wraps, ", "), strings.Join(program.Borders, ", "), strings.Join(program.Comparisons, ", "))
		}
	}
	for axis := range s.Wrap {
		if s.Wrap[axis] = "clamp"; len(wraps) > 0 {
			s.Wrap[axis] = wraps[min(axis, len(wraps)-1)]
		}
	}
	if r.compared {
		s.Compare = cmp.Or(s.Compare, "less_equal")
	}
	holdsFloats := func(image *resource) bool { return image.kind() != "" && image.aliases[0].Image.scalar().IsFloat() }
	s.Integer = len(r.partners) > 0 && !slices.ContainsFunc(r.partners, holdsFloats)
	return s, s.Validate()
}

// checkSampling checks an element of an image against the samplers that may read it, and reports whether one filters.
func (u *usage) checkSampling(r *resource, element int, format *texel.Format) (filtered bool, err error) {
	image := r.aliases[0].Image
	for _, partner := range r.partners {
		samplers := partner.samplers
		if partner == r {
			samplers = samplers[element:][:1]
		}
		for _, s := range samplers {
			filtered = filtered || (s.Linear || s.MipLinear) && s.Compare == ""
			switch {
			case filtered && !format.Scalar().IsFloat():
				return false, errors.New("integers cannot be filtered")
			case s.Unnormalized && (image.Arrayed || image.Dim == "3d" || image.Dim == "cube" || r.levels > 1):
				return false, errors.New("an unnormalized sampler needs a 1D or 2D image of one layer and one level")
			case s.MipLinear && r.levels > 1 && r.shifted && partner.shifted && !u.need("OffsetBetweenLevels"):
				return false, fmt.Errorf("%s gives wrong results for an offset with mip_linear", u.target.Name)
			case s.Integer == format.Scalar().IsFloat() && slices.Contains(s.Wrap[:], "border"):
				return false, errors.New("a sampler with a border cannot serve both integers and floats")
			}
		}
	}
	return filtered, nil
}
