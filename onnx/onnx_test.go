package onnx_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx"
	"github.com/spvgen/spvgen/onnx/internal/ops"
)

// message encodes pairs of a field's number and its value.
func message(pairs ...any) (data []byte) {
	for pair := range slices.Chunk(pairs, 2) {
		number := protowire.Number(pair[0].(int))
		switch v := pair[1].(type) {
		case int:
			data = protowire.AppendVarint(protowire.AppendTag(data, number, protowire.VarintType), uint64(v))
		case string:
			data = protowire.AppendString(protowire.AppendTag(data, number, protowire.BytesType), v)
		case []byte:
			data = protowire.AppendBytes(protowire.AppendTag(data, number, protowire.BytesType), v)
		}
	}
	return data
}

const float, int64s = 1, 7

// These return fields of a graph. A dimension is a size or a name.

func input(name string, elem int, dims ...any) []byte {
	var shape []byte
	for _, d := range dims {
		if _, named := d.(string); named {
			shape = append(shape, message(1, message(2, d))...)
		} else {
			shape = append(shape, message(1, message(1, d))...)
		}
	}
	return message(11, message(1, name, 2, message(1, message(1, elem, 2, shape))))
}

func nodeOf(op, output, inputs string, more ...any) []byte {
	for name := range strings.FieldsSeq(inputs) {
		more = append(more, 1, name)
	}
	return message(append(more, 2, output, 3, "make_"+output, 4, op)...)
}

func node(op, output, inputs string, more ...any) []byte {
	return message(1, nodeOf(op, output, inputs, more...))
}

// model has the output y.
func model(graph ...[]byte) []byte {
	return message(7, append(slices.Concat(graph...), message(12, message(1, "y"))...), 8, message(2, 18))
}

func parse(t *testing.T, data []byte) *onnx.Model {
	m, err := onnx.Parse("m.onnx", data)
	require.NoError(t, err)
	return m
}

func TestRefusals(t *testing.T) {
	x := input("x", float, 2, 3)
	function := func(name string, callees ...string) []byte {
		fields := []any{1, name, 4, "x", 5, "y"}
		for _, callee := range callees {
			fields = append(fields, 7, nodeOf(callee, "y", "x"))
		}
		return message(25, message(fields...))
	}
	bomb := append(model(x, node("F40", "y", "x")), function("F0", "Neg")...)
	for i := range 40 {
		bomb = append(bomb, function(fmt.Sprint("F", i+1), fmt.Sprint("F", i), fmt.Sprint("F", i))...)
	}
	var deep []byte
	for range 100 {
		deep = node("If", "y", "x", 5, message(1, "then_branch", 6, deep, 20, 5))
	}
	for want, data := range map[string][]byte{
		"m.onnx: 2 op(s) are not supported: Foo, Bar\n  Foo node \"make_a\"\n  Foo node \"make_y\"\n  Bar node \"make_b\"": model(
			x, node("Foo", "a", "x"), node("Bar", "b", "a"), node("Foo", "y", "b")),
		`Relu node "make_y": its attribute "slope" is not supported`: model(x, node("Relu", "y", "x", 5, message(1, "slope", 3, 1, 20, 2))),
		"its input 1 is not supported":                               model(x, node("Relu", "y", "x x")),
		`nothing before it gives the value "y"`:                      model(x, node("Relu", "y", "y")),
		"the sizes 3 and 2 must be equal":                            model(x, node("MatMul", "y", "x x")),
		`give the value of the input "axes"`:                         model(x, input("axes", int64s, 1), node("ReduceSum", "y", "x axes")),
		"its type, string, is not supported":                         model(input("y", 8, 1)),
		"takes 4000000000 bytes, and has 4":                          model(message(5, message(1, 1_000_000_000, 2, float, 8, "y", 9, "1234"))),
		"as many new keys as queries": model(input("q", float, 1, 2, 4), input("k", float, 1, 3, 4), node("MultiHeadAttention", "y", "q k k",
			7, "com.microsoft", 5, message(1, "num_heads", 3, 1, 20, 2), 5, message(1, "unidirectional", 3, 1, 20, 2))),
		"opset 99 is newer":                append(model(x, node("Relu", "y", "x")), message(8, message(2, 99))...),
		"the function calls itself":        append(model(x, node("F", "y", "x")), function("F", "F")...),
		"functions expand over the limit":  bomb,
		"graphs are nested over the limit": model(deep),
		"git lfs pull":                     []byte("version https://git-lfs.github.com/spec/v1\n"),
	} {
		m, err := onnx.Parse("m.onnx", data)
		if err == nil {
			_, err = m.Module()
		}
		assert.ErrorContains(t, err, want)
	}
}

func TestWeightsAreNotCopied(t *testing.T) {
	data := model(message(5, message(1, 2, 2, float, 8, "y", 9, "12345678")))
	module, err := parse(t, data).Module()
	require.NoError(t, err)
	weights := module.Lookup("main").Body(0).Last().Arg(0).Constant().(*ir.DenseAttr)
	assert.Same(t, &data[strings.Index(string(data), "12345678")], &weights.Data[0])
}

func TestExternalDataStaysInTheFolder(t *testing.T) {
	root := t.TempDir()
	write := func(path string, data []byte) string {
		path = filepath.Join(root, path)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, data, 0o600))
		return path
	}
	external := func(location, offset string) []byte {
		return model(message(5, message(1, 2, 2, float, 8, "y", 13, message(1, "location", 2, location), 13, message(1, "offset", 2, offset), 14, 1)))
	}
	content := array.Of([]float32{1, 2, 3}, 3).Data
	write("model/sub/data", content)
	outside := write("outside", content)
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "model/link")))

	results, err := call(t, devices.Get(t, "go"), onnx.File(write("model/m.onnx", external("sub/data", "4"))))
	require.NoError(t, err)
	assert.Equal(t, content[4:], results[0].Data)

	for _, location := range []string{"../outside", outside, "link", "sub", ""} {
		_, err := onnx.Open(write("model/m.onnx", external(location, "0")))
		assert.ErrorContains(t, err, "must be a file in the model's own folder", location)
	}
	_, err = onnx.Open(write("model/m.onnx", external("sub/data", "8")))
	assert.ErrorContains(t, err, "the file has 12 bytes")

	// A hub's cache links both files to a folder of blobs.
	require.NoError(t, os.Symlink(write("blobs/1", external("blob", "0")), filepath.Join(root, "model/cached.onnx")))
	require.NoError(t, os.Symlink(write("blobs/2", content), filepath.Join(root, "model/blob")))
	cached, err := onnx.Open(filepath.Join(root, "model/cached.onnx"))
	require.NoError(t, err)
	assert.Len(t, cached.Files(), 2)
	cached.Close()
}

func TestInputsThatHoldAxesAndShapes(t *testing.T) {
	device, x := devices.Get(t, "go"), array.Of([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	list := func(values ...int64) *array.Array { return array.Of(values, len(values)) }

	reshape := parse(t, model(input("x", float, 2, 3), input("shape", int64s, 2), node("Reshape", "y", "x shape")))
	results, err := call(t, device, reshape, x, list(-1, 2))
	require.NoError(t, err)
	assert.Equal(t, []int{3, 2}, results[0].Shape)
	_, err = call(t, device, reshape, x, list(4, 2))
	assert.ErrorContains(t, err, `Reshape node "make_y": the elements`)

	sum, err := parse(t, model(input("x", float, "n", 3), input("axes", int64s, 1), node("ReduceSum", "y", "x axes"))).
		Fix(onnx.Fixed{Dims: map[string]int{"n": 2}, Values: map[string]*array.Array{"axes": list(1)}})
	require.NoError(t, err)
	assert.Equal(t, onnx.Value{Name: "x", DType: array.F32, Shape: []int{2, 3}, Dims: []string{"n", ""}}, sum.Inputs()[0])
	args, err := sum.Args(map[string]*array.Array{"axes": list(1), "x": x})
	require.NoError(t, err)
	results, err = call(t, device, sum, args...)
	require.NoError(t, err)
	assert.Equal(t, array.Of([]float32{6, 15}, 2, 1).Data, results[0].Data)
	_, err = call(t, device, sum, x, list(0))
	assert.ErrorContains(t, err, `input "axes": the program was compiled for another value`)
}

func TestAShapeThatDoesNotFitNamesTheDimensions(t *testing.T) {
	_, err := parse(t, model(input("x", float, "batch", "length", "?", 3), node("Relu", "y", "x"))).
		Fix(onnx.Fixed{Dims: map[string]int{"batch": 2}, Shapes: map[string][]int{"x": {1, 5, 5, 3}}})
	assert.ErrorContains(t, err, "its shape must be [batch=2 length ? 3], not [1 5 5 3]")
}

func TestChecksAtRunTime(t *testing.T) {
	device, floats := devices.Get(t, "go"), func(n int) *array.Array { return array.Of(make([]float32, n), n) }
	_, err := call(t, device, parse(t, model(input("a", float, "n"), input("b", float, "m"), node("Add", "y", "a b"))), floats(2), floats(3))
	assert.ErrorContains(t, err, `Add node "make_y"`)
	_, err = call(t, device, parse(t, model(input("a", float, "n"), input("b", float, "n"), node("Add", "y", "a b"))), floats(2), floats(3))
	assert.ErrorContains(t, err, "another that is named n")
	_, err = call(t, device, parse(t, model(input("a", float, "n"), input("i", int64s), node("Gather", "y", "a i"))), floats(2), array.Of([]int64{-3}))
	assert.ErrorContains(t, err, "an index is out of range")
}

func TestRandomNumbersDifferBetweenCalls(t *testing.T) {
	const count = 10000
	executable, err := spvgen.Load(devices.Get(t, "go"), parse(t, model(input("x", float, count), node("RandomNormalLike", "y", "x"))), spvgen.Options{})
	require.NoError(t, err)
	defer executable.Close()
	var draws [2]*array.Array
	for i := range draws {
		results, err := executable.Call(t.Context(), array.Of(make([]float32, count), count))
		require.NoError(t, err)
		draws[i] = results[0]
	}
	var mean, variance, covariance float64
	for i := range count {
		a, b := draws[0].Float(i), draws[1].Float(i)
		mean, variance, covariance = mean+a/count, variance+a*a/count, covariance+a*b/count
	}
	assert.InDeltaSlice(t, []float64{0, 1, 0}, []float64{mean, variance, covariance}, 0.05)
}

func TestTheManualListsEveryOp(t *testing.T) {
	manual, err := os.ReadFile("../docs/onnx.md")
	require.NoError(t, err)
	for _, name := range ops.Names() {
		assert.True(t, strings.Contains(string(manual), "`"+strings.TrimPrefix(name, "com.microsoft.")+"`"), name)
	}
}
