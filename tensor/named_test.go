package tensor_test

import (
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spvgentest"
	"github.com/spvgen/spvgen/tensor"
	"github.com/spvgen/spvgen/weights"
)

func bound(t *testing.T, parameters *driver.Parameters, f spvgen.Source) *driver.Executable {
	t.Helper()
	exe, err := spvgen.Load(parameters.Device(), f, spvgen.Options{Parameters: parameters})
	require.NoError(t, err)
	t.Cleanup(exe.Close)
	return exe
}

func results(t *testing.T, exe *driver.Executable, args ...*array.Array) []*array.Array {
	t.Helper()
	got, err := exe.Call(t.Context(), args...)
	require.NoError(t, err)
	return got
}

// product returns x times the transposed w.
func product(x, w grid) *array.Array {
	var y []float32
	for i := range points(x.shape[0], w.shape[0]) {
		y = append(y, sum(w.shape[1:], func(k []int) float32 { return x.at(i[0], k[0]) * w.at(i[1], k[0]) }))
	}
	return array.Of(y, x.shape[0], w.shape[0])
}

func TestWeightsAreDecodedInTheKernelThatReadsThem(t *testing.T) {
	file, err := weights.Open("../weights/testdata/formats.gguf")
	require.NoError(t, err)
	t.Cleanup(file.Close)
	expected, err := weights.Open("../weights/testdata/expected.safetensors")
	require.NoError(t, err)
	t.Cleanup(expected.Close)
	for _, name := range slices.DeleteFunc(file.Names(), func(name string) bool { return name == "Q2_K" }) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stored, _ := file.Tensor(name)
			judge, _ := expected.Tensor(name)
			values, err := judge.Array()
			require.NoError(t, err)
			plain, _ := array.Elements[float32](values)
			x, row, w, g := in(2, 512), tensor.Input[int32](), tensor.Weight(stored), randomGrid(t, 0, 2, 512)
			f := tensor.Func(x, row).Returns(x.MatMul(w.Transpose()), tensor.Gather(w, 0, row))
			for _, device := range []*driver.Device{devices.Soft(t, soft.Options{}), devices.Get(t, "swiftshader")} {
				// SwiftShader takes seconds to compile the tiled products.
				p, err := spvgen.Compile(f, spvgen.Options{Target: device.Target(), NoOpt: device.Target().Name != "go"})
				require.NoError(t, err)
				if device.Target().Name == "go" {
					assert.Len(t, p.Kernels, 2)
				}
				exe, err := device.NewParameters(file).Load(p)
				require.NoError(t, err)
				got := results(t, exe, array.Of(g.data, g.shape...), array.Of([]int32{1}))
				exe.Close()
				spvgentest.Near(t, got[0], product(g, grid{plain, values.Shape}), array.Tolerance{Abs: 2e-3, Rel: 1e-5})
				spvgentest.Near(t, got[1], array.Of(plain[512:1024], 512), array.Tolerance{Abs: 1e-5})
			}
		})
	}
	other, _ := file.Tensor("Q2_K")
	assert.ErrorContains(t, tensor.Weight(other).Err(), "the format Q2_K")
}

// counting notes how often a source is asked.
type counting struct {
	driver.Arrays
	asked int
}

func (c *counting) Parameter(name string) (array.DType, []int, io.ReaderAt, error) {
	c.asked++
	return c.Arrays.Parameter(name)
}

func TestFunctionsShareOneCopyOfAParameter(t *testing.T) {
	const rows, columns = 317, 96
	g, bytes := randomGrid(t, 1, rows, columns), make([]int8, rows*columns)
	for i, v := range g.data {
		bytes[i] = int8(100 * v)
		g.data[i] = float32(bytes[i])
	}
	linear := func(tokens int) *tensor.Function {
		x, w := in(tokens, columns), tensor.Parameter[int8]("layer.0/w", rows, columns)
		return tensor.Func(x).Returns(tensor.Einsum("mk,nk->mn", x, tensor.Cast[float32](w)))
	}
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		source := &counting{Arrays: driver.Arrays{"layer.0/w": array.Of(bytes, g.shape...)}}
		parameters := device.NewParameters(source)
		one, many := bound(t, parameters, linear(1)), bound(t, parameters, linear(8))
		assert.Equal(t, 1, source.asked)
		for exe, x := range map[*driver.Executable]grid{one: randomGrid(t, 2, 1, columns), many: randomGrid(t, 3, 8, columns)} {
			spvgentest.Near(t, results(t, exe, array.Of(x.data, x.shape...))[0], product(x, g), array.Tolerance{Abs: 1e-2})
			exe.Close()
		}
		bound(t, parameters, linear(1))
		assert.Equal(t, 2, source.asked, "the copy went with its last user")
	})
}

func TestAStoredProgramHasOnlyTheNamesOfItsParameters(t *testing.T) {
	device, x, g, v := devices.Soft(t, soft.Options{}), in(1, 96), randomGrid(t, 1, 300, 96), randomGrid(t, 2, 1, 96)
	text, err := tensor.Func(x).Returns(x.MatMul(tensor.Parameter[float32]("w#1", 300, 96).Transpose())).MLIR()
	require.NoError(t, err)
	spvtest.MLIROpt(t, text)
	p, err := spvgen.Compile(spvgen.MLIR("printed.mlir", []byte(text)), spvgen.Options{Target: device.Target()})
	require.NoError(t, err)
	files, err := p.Encode()
	require.NoError(t, err)
	assert.Empty(t, files.Data)
	p, err = program.Decode(files)
	require.NoError(t, err)
	assert.Equal(t, device.Target().Abreast, p.Globals[0].Parameter.Layout != nil)

	exe, err := device.NewParameters(driver.Arrays{"w#1": array.Of(g.data, g.shape...)}).Load(p)
	require.NoError(t, err)
	defer exe.Close()
	spvgentest.Near(t, results(t, exe, array.Of(v.data, v.shape...))[0], product(v, g), array.Tolerance{Abs: 1e-4})

	_, err = device.Load(p)
	assert.ErrorContains(t, err, `parameter "w#1": the program does not hold its data`)
	for want, source := range map[string]driver.Arrays{
		"no array has that name":                          {},
		"needs 300x96xf32, but the source has 96x300xf32": {"w#1": array.Of(g.data, 96, 300)},
		"but the data has 4":                              {"w#1": array.Of(g.data[:1], 300, 96)},
	} {
		_, err = device.NewParameters(source).Load(p)
		assert.ErrorIs(t, err, driver.ErrArgument)
		assert.ErrorContains(t, err, want)
	}
}

func TestStateStaysBetweenCallsAndFunctions(t *testing.T) {
	rows, count, row := tensor.State[uint8]("rows", 3, 2), tensor.State[int32]("count"), tensor.Input[uint8](1, 2)
	push := tensor.Func(row).Returns(count).Sets(rows, rows.Update(0, count, row)).Sets(count, count.AddScalar(1))
	a, b := tensor.State[float32]("a", 2), tensor.State[float32]("b", 2)
	text, err := push.MLIR()
	require.NoError(t, err)
	spvtest.MLIROpt(t, text)
	p, err := spvgen.Compile(push, spvgen.Options{})
	require.NoError(t, err)
	assert.NotContains(t, allocated(p), int64(6), "the state is updated in place")

	devices.Each(t, func(t *testing.T, device *driver.Device) {
		parameters := device.NewParameters(nil)
		pusher, reader := bound(t, parameters, push), bound(t, parameters, tensor.Func().Returns(tensor.State[uint8]("rows", 3, 2)))
		assert.Equal(t, "0", results(t, pusher, array.Of([]uint8{1, 200}, 1, 2))[0].String())
		assert.Equal(t, "1", results(t, pusher, array.Of([]uint8{3, 4}, 1, 2))[0].String())
		assert.Equal(t, array.Of([]uint8{1, 200, 3, 4, 0, 0}, 3, 2), results(t, reader)[0])
		assert.Equal(t, "0", results(t, bound(t, device.NewParameters(nil), push), array.Of([]uint8{1, 2}, 1, 2))[0].String())

		_, err := spvgen.Load(device, tensor.Func().Returns(tensor.State[uint8]("rows", 4)), spvgen.Options{Parameters: parameters})
		assert.ErrorContains(t, err, "4xui8 to this program, but 3x2xui8 to another")

		// Each new value is computed from the old ones.
		fibonacci := bound(t, parameters, tensor.Func().Sets(a, b).Sets(b, a.Add(b).Maximum(tensor.Scalar[float32](1))))
		for range 6 {
			results(t, fibonacci)
		}
		got := results(t, bound(t, parameters, tensor.Func().Returns(a, b)))
		assert.Equal(t, []*array.Array{array.Of([]float32{5, 5}, 2), array.Of([]float32{8, 8}, 2)}, got)
	})
}

// allocated returns the sizes of the allocations among a plan's outermost steps.
func allocated(p *program.Program) (sizes []int64) {
	constants := map[program.Reg]int64{}
	for _, s := range p.Plan.Steps {
		switch s.Op {
		case program.OpConst:
			constants[s.Out[0]] = s.Value
		case program.OpAlloc:
			sizes = append(sizes, constants[s.In[0]])
		}
	}
	return sizes
}
