package array

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Parse reads an array in one of these spellings:
//
//	@a.npy             a file, as for [Load]
//	@all.npz:a         a member of an archive
//	2x2xf32=1,2,3,4    the elements, separated by commas or spaces; brackets are ignored
//	2x2xf32=1          one value for all elements
//	f32=0.5            a scalar
//	2xcomplex64=1+2j,3 complex numbers, as Python writes them
//	8x8xf32            random elements, from the seed
func Parse(text string, seed uint64) (*Array, error) {
	if path, ok := strings.CutPrefix(text, "@"); ok {
		return Load(path)
	}
	typeText, values, hasValues := strings.Cut(text, "=")
	dtype, shape, err := ParseType(typeText)
	if err != nil {
		return nil, err
	}
	if !hasValues {
		return Random(seed, dtype, shape...)
	}
	return parseElements(values, dtype, shape)
}

// ParseType reads a shape and an element type, as [Array.Type] spells them.
func ParseType(text string) (DType, []int, error) {
	text = strings.TrimSpace(text)
	if slices.Contains([]string{".npy", ".png", ".bin", ".raw"}, path.Ext(text)) || strings.Contains(text, ".npz") {
		return 0, nil, fmt.Errorf("a file is given as @%s", text)
	}
	var shape []int
	for text != "" && strings.ContainsRune("0123456789-?", rune(text[0])) {
		size, rest, found := strings.Cut(text, "x")
		n, err := strconv.Atoi(size)
		if err != nil || !found {
			return 0, nil, errors.New("expected a shape and a type, as in 2x2xf32=1,2,3,4, f32=0.5 or 8x8xf32, or a file, as in @a.npy")
		}
		shape, text = append(shape, n), rest
	}
	dtype, err := ParseDType(text)
	return dtype, shape, err
}

func parseElements(text string, dtype DType, shape []int) (*Array, error) {
	size, err := ByteSize(dtype, shape)
	if err != nil {
		return nil, err
	}
	fields := strings.FieldsFunc(text, func(r rune) bool {
		return r == ',' || r == '[' || r == ']' || unicode.IsSpace(r)
	})
	if count := size / dtype.Size(); len(fields) != count && len(fields) != 1 {
		return nil, fmt.Errorf("%s has %d elements, but %d are given", typeString(dtype, shape), count, len(fields))
	}
	given := &Array{DType: dtype.Part(), Data: make([]byte, len(fields)*dtype.Size())}
	if dtype.IsComplex() {
		fields = splitComplex(fields)
	}
	for i, field := range fields {
		bits, err := parseElement(field, given.DType)
		if err != nil {
			return nil, err
		}
		given.SetBits(i, bits)
	}
	return &Array{DType: dtype, Shape: shape, Data: bytes.Repeat(given.Data, size/max(len(given.Data), 1))}, nil
}

// splitComplex returns the real and the imaginary part of each of numbers, such as 1-2e-3j, (1+2j), 4 or -j.
func splitComplex(numbers []string) (parts []string) {
	for _, number := range numbers {
		re, im := strings.Trim(number, "()"), "0"
		if both, ok := strings.CutSuffix(re, "j"); ok {
			re, im = "0", both
			for i := 1; i < len(both); i++ {
				if (both[i] == '+' || both[i] == '-') && both[i-1]|0x20 != 'e' {
					re, im = both[:i], both[i:]
				}
			}
			if strings.Trim(im, "+-") == "" {
				im += "1"
			}
		}
		parts = append(parts, re, strings.TrimPrefix(im, "+"))
	}
	return parts
}

func parseElement(text string, dtype DType) (bits uint64, err error) {
	width := 8 * dtype.Size()
	switch {
	case dtype == Bool:
		var set bool
		if set, err = strconv.ParseBool(text); set {
			bits = 1
		}
	case dtype.IsFloat():
		var v float64
		v, err = strconv.ParseFloat(text, 64)
		if dtype == F32 {
			v, err = strconv.ParseFloat(text, 32)
		}
		bits = dtype.encodeFloat(v)
		if err == nil && !dtype.holds(v) {
			err = strconv.ErrRange
		}
	case dtype.IsSigned() && strings.HasPrefix(text, "-"):
		var v int64
		v, err = strconv.ParseInt(text, 10, width)
		bits = uint64(v)
	case strings.HasPrefix(text, "0x"):
		bits, err = strconv.ParseUint(text[2:], 16, width)
	default:
		// MLIR's integers are signless, so 255 is as good an i8 as -1.
		bits, err = strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, width)
	}
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%s does not fit %s", text, dtype)
	}
	if err != nil {
		return 0, fmt.Errorf("%q is not a value of type %s", text, dtype)
	}
	return bits, nil
}
