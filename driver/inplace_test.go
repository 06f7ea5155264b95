package driver_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/program"
)

// updateProgram returns its first argument with 7 at position 0. If from gives a buffer, position 1 then gets the
// first element of that. Last, it asserts its third argument.
func updateProgram(from func(b *builder, state program.Buf) []program.Buf) *program.Program {
	triple := shaped(program.Tensor, array.I32, 3)
	b := newBuilder([]program.Type{triple, triple, scalar(array.I64)}, triple)
	b.Messages = []program.Message{{Text: "stop"}}
	state := b.arg(0)
	sources, result := from(b, state), b.alloc(12)
	b.do(program.Step{Op: program.OpCopy, In: b.ints(0, 0, 12), Bufs: bufs{result, state}})
	b.do(program.Step{Op: program.OpWrite, Bits: 32, In: b.ints(0, 7), Bufs: bufs{result}})
	for _, source := range sources {
		b.do(program.Step{Op: program.OpCopy, In: b.ints(4, 0, 4), Bufs: bufs{result, source}})
	}
	b.do(program.Step{Op: program.OpAssert, In: regs{b.scalar(program.Step{Op: program.OpArg, Index: 2})}})
	return b.finish(b.ints(3), result)
}

func TestResultReplacesArgument(t *testing.T) {
	stop, pass := array.FromBits(array.I64, 0), array.FromBits(array.I64, 1)
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		exe := load(t, device, updateProgram(func(*builder, program.Buf) bufs { return nil }))
		x, y := upload(t, device, "3xi32=1,2,3"), upload(t, device, "3xi32=4,5,6")
		// A call that stops before it returns shows where it was writing.
		require.ErrorIs(t, exe.CallInto(t.Context(), values{x}, x, y, stop), driver.ErrAssertion)
		assert.Equal(t, "[7 2 3]", content(t, x))
		require.NoError(t, x.Write(t.Context(), parse(t, "3xi32=1,2,3")[0]))
		require.NoError(t, exe.CallInto(t.Context(), values{y}, x, y, pass))
		assert.Equal(t, "[1 2 3][7 2 3]", content(t, x)+content(t, y))

		for name, from := range map[string]func(*builder, program.Buf) bufs{
			"the argument":       func(_ *builder, state program.Buf) bufs { return bufs{state} },
			"a slice of it":      func(b *builder, state program.Buf) bufs { return bufs{b.slice(state, 0, 4)} },
			"another register":   func(b *builder, _ program.Buf) bufs { return bufs{b.arg(0)} },
			"the other argument": func(b *builder, _ program.Buf) bufs { return bufs{b.arg(1)} },
		} {
			x := upload(t, device, "3xi32=1,2,3")
			require.NoError(t, load(t, device, updateProgram(from)).CallInto(t.Context(), values{x}, x, x, pass))
			assert.Equal(t, "[7 1 3]", content(t, x), "the old value is read through %s", name)
		}
	})
}
