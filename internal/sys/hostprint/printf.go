package hostprint

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/array"
)

// conversion matches one of C, or of Vulkan's debug printf, which adds vectors as in %v4f and spells %lu also as %ul.
// Its groups are the flags, the width, the precision and the letter.
var conversion = regexp.MustCompile(`%%|%([-+ #0]*)(\d{0,3})(\.\d{0,3})?(?:v[2-4])?(?:hh?|ll?|[Ljzt])?(ul|[diuoxXcfFeEgGaAps])`)

// Printf formats scalars and vectors as C's printf does. An argument has its own size, whatever the format says.
// A conversion that has no argument is printed as it stands.
func Printf(format string, args []*array.Array) string {
	return conversion.ReplaceAllStringFunc(format, func(text string) string {
		if text == "%%" {
			return "%"
		}
		if len(args) == 0 {
			return text
		}
		m, a := conversion.FindStringSubmatch(text), args[0]
		args = args[1:]
		parts := make([]string, a.Len())
		for i := range parts {
			parts[i] = spec{m[1], m[2], m[3], m[4][0]}.format(a, i)
		}
		return strings.Join(parts, ", ")
	})
}

type spec struct {
	flags, width, precision string
	letter                  byte
}

func (s spec) sprint(verb byte, v any) string {
	return fmt.Sprintf("%"+s.flags+s.width+s.precision+string(verb), v)
}

// pad gives text the width, with spaces.
func (s spec) pad(text string) string {
	return spec{flags: strings.Repeat("-", strings.Count(s.flags, "-")), width: s.width}.sprint('s', text)
}

func (s spec) format(a *array.Array, i int) string {
	bits, shift := a.Bits(i), 64-8*a.DType.Size()
	switch {
	case strings.IndexByte("fFeEgGaA", s.letter) >= 0:
		return s.float(a.Float(i))
	case s.letter == 'p':
		return s.pad(fmt.Sprintf("%#x", bits))
	case s.letter == 'x' || s.letter == 'X' || s.letter == 'o':
		if s.flags = strings.NewReplacer("+", "", " ", "").Replace(s.flags); bits == 0 {
			s.flags = strings.ReplaceAll(s.flags, "#", "")
		}
		if strings.Contains(s.flags, "#") && strings.Contains(s.flags, "0") && s.letter != 'o' && s.width != "" {
			width, _ := strconv.Atoi(s.width)
			s.width = strconv.Itoa(max(width-2, 1)) // Go does not count the 0x
		}
		return s.sprint(s.letter, bits)
	case a.DType.IsFloat(): // its bits as a decimal integer would only mislead
		return s.pad(Element(a, i))
	case s.letter == 'c':
		return s.pad(string([]byte{byte(bits)}))
	case s.letter == 'u':
		s.flags = strings.NewReplacer("+", "", " ", "").Replace(s.flags)
		return s.sprint('d', bits)
	}
	return s.sprint('d', int64(bits<<shift)>>shift)
}

// paddedExponent matches the 0 that Go, unlike C, puts before one digit of a binary exponent.
var paddedExponent = regexp.MustCompile(`([pP][-+])0(\d)$`)

func (s spec) float(v float64) string {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		text := Element(array.FromBits(array.F64, math.Float64bits(v)), 0)
		if strings.Contains(s.flags, "+") && text[0] != '-' {
			text = "+" + text
		}
		if s.letter < 'a' {
			text = strings.ToUpper(text)
		}
		return s.pad(text)
	case s.letter == 'a' || s.letter == 'A':
		return s.pad(paddedExponent.ReplaceAllString(spec{flags: s.flags, precision: s.precision}.sprint(s.letter-'a'+'x', v), "$1$2"))
	case s.precision == "":
		s.precision = ".6"
	}
	return s.sprint(s.letter, v)
}
