package array

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustParse(t testing.TB, text string) *Array {
	a, err := Parse(text, 1)
	require.NoError(t, err)
	return a
}

func TestParseAndPrint(t *testing.T) {
	for text, want := range map[string]string{
		"f32=0.1":                   "0.1",
		"index=-3":                  "-3",
		"2x2xf32=1,2.5,-3,4":        "[[  1 2.5]\n [ -3   4]]",
		"2x1x2xi8=[1 2][255 0x80]":  "[[[   1    2]]\n\n [[  -1 -128]]]",
		"3xui8=255":                 "[255 255 255]",
		"2xi1=true,0":               "[ true false]",
		"3xf16=0.1,65504,-inf":      "[  0.1 65500  -inf]",
		"3xbf16=3.14159,nan,1e30":   "[ 3.14   nan 1e+30]",
		"0x3xf64":                   "[]",
		"2000xi16=7":                "[7 7 7 ... 7 7 7]",
		"1001x1xi32=1":              "[[1]\n [1]\n [1]\n ...\n [1]\n [1]\n [1]]",
		"ui64=18446744073709551615": "18446744073709551615",
	} {
		assert.Equal(t, want, mustParse(t, text).String(), text)
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"2x2xf32=1,2,3":            "2x2xf32 has 4 elements, but 3 are given",
		"2xq8":                     `unknown element type "q8"`,
		"1.5":                      "expected a shape and a type",
		"?xf32":                    "expected a shape and a type",
		"-1xf32":                   "negative size",
		"i8=256":                   "256 does not fit i8",
		"f16=1e6":                  "1e6 does not fit f16",
		"i32=1.5":                  `"1.5" is not a value of type i32`,
		"a.npy":                    "@a.npy",
		"4294967296x4294967296xi8": "over the limit",
	} {
		_, err := Parse(text, 0)
		assert.ErrorContains(t, err, want)
	}
}

func TestRandomIsSeeded(t *testing.T) {
	a := mustParse(t, "100xf32")
	assert.Equal(t, a, mustParse(t, "100xf32"))
	other, err := Random(2, F32, 100)
	require.NoError(t, err)
	assert.NotEqual(t, a, other)
	for i := range a.Len() {
		assert.LessOrEqual(t, math.Abs(a.Float(i)), 1.0)
	}
}

func TestNarrowFloatsRoundOnce(t *testing.T) {
	const nudge = 0x1p-40
	assert.EqualValues(t, 0x3c00, F16.encodeFloat(1+0x1p-11))
	assert.EqualValues(t, 0x3c01, F16.encodeFloat(1+0x1p-11+nudge))
	assert.EqualValues(t, 0x3f82, BF16.encodeFloat(1+0x3p-8))
	assert.EqualValues(t, 0x3f81, BF16.encodeFloat(1+0x3p-8-nudge))
}

func TestCompare(t *testing.T) {
	want, loose := mustParse(t, "2x2xf32=1,nan,inf,100"), Tolerance{Abs: 0.01, Rel: 0.01}
	assert.NoError(t, Compare(mustParse(t, "2x2xf32=1.015,nan,inf,101"), want, loose))
	assert.EqualError(t, Compare(mustParse(t, "2x2xf32=1,nan,1e38,nan"), want, loose), "element [1 0] is 1e+38, expected inf (2 of 4 differ)")
	assert.EqualError(t, Compare(mustParse(t, "4xf32"), want, loose), "type is 4xf32, expected 2x2xf32")
	assert.Error(t, Compare(mustParse(t, "i32=1000"), mustParse(t, "i32=1001"), loose))
}

func npyFile(version byte, header string, data ...byte) []byte {
	file := binary.LittleEndian.AppendUint16([]byte(npyMagic+string([]byte{version, 0})), uint16(len(header)))
	if version > 1 {
		file = append(file, 0, 0)
	}
	return append(append(file, header...), data...)
}

func TestNPYRoundTrip(t *testing.T) {
	for dtype := Bool; dtype <= F64; dtype++ {
		for _, shape := range [][]int{nil, {3}, {2, 0}, {2, 3, 1}} {
			a, err := Random(1, dtype, shape...)
			require.NoError(t, err)
			var file bytes.Buffer
			require.NoError(t, a.WriteNPY(&file))
			assert.Zero(t, (file.Len()-len(a.Data))%64)
			back, err := DecodeNPY(file.Bytes())
			require.NoError(t, err)
			assert.Equal(t, a, back)
		}
	}
}

func TestNPYVariants(t *testing.T) {
	for want, file := range map[string][]byte{
		"2x3xi8=1,3,5,2,4,6": npyFile(2, "{'descr': '|i1', 'fortran_order': True, 'shape': (2, 3), }", 1, 2, 3, 4, 5, 6),
		"2xui16=258,3":       npyFile(3, `{"shape": (2L,), "fortran_order": False, "descr": ">u2"}`, 1, 2, 0, 3),
		"i1=true":            npyFile(1, "{'descr': '|b1', 'fortran_order': True, 'shape': ()}", 2),
	} {
		got, err := DecodeNPY(file)
		require.NoError(t, err)
		assert.Equal(t, mustParse(t, want), got)
	}
}

func TestNPYErrors(t *testing.T) {
	header := func(descr, shape string) []byte {
		return npyFile(1, "{'descr': "+descr+", 'fortran_order': False, 'shape': "+shape+"}")
	}
	for want, file := range map[string][]byte{
		"not a .npy file":        []byte("1,2,3"),
		"a zip archive":          []byte("PK\x03\x04"),
		"unknown .npy version 4": npyFile(4, ""),
		"ends inside":            header("'<f4'", "()")[:20],
		"takes 4000000000 bytes": header("'<f4'", "(1000000000,)"),
		"over the limit":         header("'<f4'", "(4611686018427387904, 4)"),
		"negative size":          header("'<f4'", "(-1,)"),
		`dtype "<c32"`:           header("'<c32'", "()"),
		`field "a": dtype "|S4"`: header("[('a', '|S4')]", "()"),
	} {
		_, err := DecodeNPY(file)
		assert.ErrorContains(t, err, want)
	}
}
