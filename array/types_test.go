package array_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
)

func TestComplexNumbersAndSmallFloatsAsText(t *testing.T) {
	for text, want := range map[string]string{
		"4xcomplex64=1+2j,-j,(1e-3-infj),2.5": "[      1+2j       0-1j 0.001-infj     2.5+0j]",
		"complex<f64>=1e+2+1e-2j":             "100+0.01j",
		"2xcomplex64=1+2i":                    `"1+2i" is not a value of type f32`,
		"3xf8E4M3FN=0.3,450,nan":              "[0.3125    448    nan]",
		"f8E4M3FN=500":                        "500 does not fit f8E4M3FN",
		"f8E4M3FN=inf":                        "inf does not fit f8E4M3FN",
		"2xfloat4_e2m1fn=-6,0.8":              "[-6  1]",
		"f4E2M1FN=9":                          "9 does not fit f4E2M1FN",
		"f4E2M1FN=nan":                        "nan does not fit f4E2M1FN",
		"f8E8M0FNU=-2":                        "-2 does not fit f8E8M0FNU",
	} {
		if a, err := array.Parse(text, 0); err != nil {
			assert.EqualError(t, err, want, text)
		} else {
			assert.Equal(t, want, a.String(), text)
		}
	}
}

func TestComplexNumbersAndSmallFloatsAsFiles(t *testing.T) {
	save := func(a *array.Array) []byte {
		var file bytes.Buffer
		require.NoError(t, a.WriteNPY(&file))
		return file.Bytes()
	}
	numbers := []complex64{1 + 2i, -3i}
	file := save(array.Of(numbers, 2))
	assert.Contains(t, string(file), "'descr': '<c8'")
	// Each part is turned round by itself.
	file = bytes.Replace(file[:len(file)-16], []byte("<c8"), []byte(">c8"), 1)
	a, err := array.DecodeNPY(append(file, "\x3f\x80\x00\x00\x40\x00\x00\x00\x00\x00\x00\x00\xc0\x40\x00\x00"...))
	require.NoError(t, err)
	back, err := array.Elements[complex64](a)
	require.NoError(t, err)
	assert.Equal(t, numbers, back)

	small, err := array.Parse("2xf6E2M3FN=0.125,-7.5", 0)
	require.NoError(t, err)
	a, err = array.DecodeNPY(save(small))
	require.NoError(t, err)
	assert.Equal(t, &array.Array{DType: array.SmallFloat, Shape: []int{2}, Data: []byte{1, 63}}, a)
	assert.NoError(t, array.Compare(small, a, array.Tolerance{}))
}

func TestComplexNumbersCompareByDistance(t *testing.T) {
	compare := func(got, want complex128) error {
		return array.Compare(array.Of([]complex128{got}), array.Of([]complex128{want}), array.Tolerance{Rel: 0.01})
	}
	assert.NoError(t, compare(100+0.9i, 100))
	assert.ErrorContains(t, compare(100+1.1i, 100), "is 100+1.1j, expected 100+0j")
	assert.NoError(t, compare(complex(math.Inf(1), math.NaN()), complex(math.Inf(1), math.NaN())))
	assert.Error(t, compare(complex(math.Inf(1), 1), complex(math.Inf(1), 2)))
	assert.Error(t, compare(complex(1, math.NaN()), 1))
}
