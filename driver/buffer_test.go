package driver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
)

type values = []driver.Value

func TestBuffersChainExecutables(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		first, second := load(t, device, addProgram(t)), load(t, device, addProgram(t))
		x, ten := upload(t, device, "3xi32=1,2,3"), upload(t, device, "i64=10")
		var made []*driver.Buffer
		for _, exe := range []*driver.Executable{first, first, second} {
			results, err := exe.CallOnDevice(t.Context(), x, ten)
			require.NoError(t, err)
			x, made = results[0], append(made, results[0])
			t.Cleanup(x.Close)
		}
		first.Close()
		assert.Equal(t, "[11 12 13][21 22 23][31 32 33]", content(t, made[0])+content(t, made[1])+content(t, made[2]))
		assert.Equal(t, []int{3}, x.Shape())
		assert.Equal(t, array.I32, x.DType())

		empty, err := second.CallOnDevice(t.Context(), upload(t, device, "0xi32"), ten)
		require.NoError(t, err)
		assert.Equal(t, "[]", content(t, empty[0]))
		empty[0].Close()
	})
}

func TestCallInto(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		exe, one := load(t, device, addProgram(t)), array.FromBits(array.I64, 1)
		x := upload(t, device, "2xi32=1,2")
		y, err := device.NewBuffer(t.Context(), array.I32, 2)
		require.NoError(t, err)
		assert.Equal(t, "[0 0]", content(t, y))

		require.NoError(t, exe.CallInto(t.Context(), values{y}, x, one))
		assert.Equal(t, "[2 3]", content(t, y))
		require.NoError(t, x.Write(t.Context(), parse(t, "2xi32=5,6")[0]))
		require.NoError(t, exe.CallInto(t.Context(), values{y}, x, one))
		assert.Equal(t, "[6 7]", content(t, y))
		for range 3 {
			require.NoError(t, exe.CallInto(t.Context(), values{x}, x, one))
		}
		assert.Equal(t, "[8 9][6 7]", content(t, x)+content(t, y))

		host := parse(t, "2xi32")[0]
		require.NoError(t, exe.CallInto(t.Context(), values{host}, y, one))
		assert.Equal(t, "[7 8]", host.String())
		y.Close()
		assert.Equal(t, "[1 2]", call(t, exe, "2xi32=0,1", "i64=1"))
		assert.Equal(t, "[8 9]", content(t, x))
	})
}

func TestResultsThatAreNotFresh(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		pair := shaped(program.Tensor, array.I32, 2)
		b := newBuilder([]program.Type{pair, pair}, pair, pair, pair, pair, pair, scalar(array.I16))
		b.Globals = []program.Global{{Size: 8, Data: []byte{5, 0, 0, 0, 6, 0, 0, 0}}}
		b.setKernel(t, addKernel, program.ParamWord)
		sum := b.alloc(8)
		b.launch(sum, b.arg(0), b.ints(2)[0], b.ints(10)...)
		exe := load(t, device, b.finish(b.ints(2, 2, 2, 2, 2, 300), b.arg(1), b.arg(0), b.buffer(program.Step{Op: program.OpGlobal}), sum, sum))
		contents := func(buffers []*driver.Buffer) (text string) {
			for _, b := range buffers {
				text += content(t, b)
			}
			return text
		}

		x, y := upload(t, device, "2xi32=1,2"), upload(t, device, "2xi32=3,4")
		made, err := exe.CallOnDevice(t.Context(), x, y)
		require.NoError(t, err)
		assert.Equal(t, "[3 4][1 2][5 6][11 12][11 12]300", contents(made))
		var into values
		for _, b := range made {
			require.NoError(t, b.Write(t.Context(), parse(t, b.Type())[0]))
			into = append(into, b)
			t.Cleanup(b.Close)
		}
		assert.Equal(t, "[1 2][3 4]", content(t, x)+content(t, y), "results share nothing with arguments")

		made[0], made[1], into[0], into[1] = x, y, x, y
		require.NoError(t, exe.CallInto(t.Context(), into, x, y))
		assert.Equal(t, "[3 4][1 2][5 6][11 12][11 12]300", contents(made))
		require.NoError(t, exe.CallInto(t.Context(), into, x, y))
		assert.Equal(t, "[1 2][3 4][5 6][13 14][13 14]300", contents(made))
		into[3] = into[4]
		assertError(t, exe.CallInto(t.Context(), into, x, y), driver.ErrArgument, "result 4 of @main: it overlaps")
	})
}

func TestMemRefBuffers(t *testing.T) {
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		b := newBuilder([]program.Type{shaped(program.MemRef, array.I32, 2), shaped(program.Tensor, array.I32, 2)})
		b.setKernel(t, addKernel, program.ParamWord)
		b.launch(b.arg(0), b.arg(1), b.ints(2)[0], b.ints(1)...)
		exe := load(t, device, b.finish(nil))
		x, host := upload(t, device, "2xi32=0,0"), parse(t, "2xi32=1,2")[0]
		require.NoError(t, exe.CallInto(t.Context(), nil, x, host))
		require.NoError(t, exe.CallInto(t.Context(), nil, host, x))
		assert.Equal(t, "[2 3][3 4]", content(t, x)+host.String())
		assertError(t, exe.CallInto(t.Context(), nil, x, x), driver.ErrArgument, "arguments 0 and 1 of @main share memory")
	})

	pair := shaped(program.MemRef, array.I8, 2)
	exe := load(t, devices.Soft(t, soft.Options{}), newBuilder([]program.Type{pair, pair}).finish(nil))
	data := []int8{1, 2, 3}
	_, err := exe.Call(t.Context(), array.Of(data[1:], 2), array.Of(data[:2], 2))
	assertError(t, err, driver.ErrArgument, "must not overlap")
}

func TestRefusedValues(t *testing.T) {
	device := devices.Soft(t, soft.Options{})
	exe, one := load(t, device, addProgram(t)), array.FromBits(array.I64, 1)
	x, closed := upload(t, device, "2xi32=1,2"), upload(t, device, "2xi32")
	closed.Close()
	for want, v := range map[string]driver.Value{
		"<nil> is neither":  nil,
		"the buffer is nil": (*driver.Buffer)(nil),
		"on another device": upload(t, devices.Soft(t, soft.Options{}), "2xi32"),
		"2xf32":             upload(t, device, "2xf32"),
	} {
		assertError(t, exe.CallInto(t.Context(), values{x}, v, one), driver.ErrArgument, want)
		assertError(t, exe.CallInto(t.Context(), values{v}, x, one), driver.ErrArgument, want)
	}
	for _, small := range (values{upload(t, device, "1xi32"), parse(t, "1xi32")[0]}) {
		assertError(t, exe.CallInto(t.Context(), values{small}, x, one), driver.ErrArgument, "it is tensor<2xi32>, but the room for it is 1xi32")
	}
	assertError(t, exe.CallInto(t.Context(), nil, x, one), driver.ErrArgument, "has 1 result")
	assertError(t, x.Read(t.Context(), one), driver.ErrArgument, "the buffer is 2xi32, but the array is i64")
	_, err := device.NewBuffer(t.Context(), array.I32, -1)
	assert.ErrorIs(t, err, driver.ErrArgument)

	assert.ErrorIs(t, exe.CallInto(t.Context(), values{x}, closed, one), driver.ErrClosed)
	_, err = closed.Download(t.Context())
	assert.ErrorIs(t, err, driver.ErrClosed)
}
