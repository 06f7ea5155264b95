package array_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/spvgen/spvgen/array"
)

func checkSlice[T array.Element](t *testing.T, text string, data ...T) {
	want, err := array.Parse(text, 0)
	require.NoError(t, err)
	assert.Equal(t, want, array.Of(data, len(data)))
	back, err := array.Elements[T](want)
	require.NoError(t, err)
	assert.Equal(t, data, back)
}

func TestSlicesOfEveryType(t *testing.T) {
	checkSlice(t, "2xi1=1,0", true, false)
	checkSlice[int8](t, "2xi8=-1,2", -1, 2)
	checkSlice[int16](t, "2xi16=-1,2", -1, 2)
	checkSlice[int32](t, "2xi32=-1,2", -1, 2)
	checkSlice[int64](t, "2xi64=-1,2", -1, 2)
	checkSlice[uint8](t, "2xui8=200,2", 200, 2)
	checkSlice[uint16](t, "2xui16=200,2", 200, 2)
	checkSlice[uint32](t, "2xui32=200,2", 200, 2)
	checkSlice[uint64](t, "2xui64=200,2", 200, 2)
	checkSlice(t, "1xf16=0.5", float16.Fromfloat32(0.5))
	checkSlice[float32](t, "2xf32=0.5,2", 0.5, 2)
	checkSlice(t, "2xf64=0.5,2", 0.5, 2)
}

func TestSlicesShareMemory(t *testing.T) {
	data := []float32{1, 2}
	back, err := array.Elements[float32](array.Of(data, 2))
	require.NoError(t, err)
	assert.Same(t, &data[0], &back[0])
}

func TestElementsOfOddArrays(t *testing.T) {
	misaligned := array.Of([]int32{0x01000000, 0}).Data[3:7]
	ints, err := array.Elements[int32](&array.Array{DType: array.I32, Data: misaligned})
	require.NoError(t, err)
	assert.Equal(t, []int32{1}, ints)

	ints, err = array.Elements[int32](array.Of([]int32(nil), 0, 3))
	require.NoError(t, err)
	assert.Empty(t, ints)

	_, err = array.Elements[float64](array.Of([]float32{1}, 1))
	assert.EqualError(t, err, "the elements of 1xf32 are not float64")
	_, err = array.Elements[float32](array.Of([]float32{1}, 2))
	assert.ErrorContains(t, err, "takes 8 bytes")
	_, err = array.Elements[bool](&array.Array{DType: array.Bool, Data: []byte{2}})
	assert.ErrorContains(t, err, "neither 0 nor 1")
}
