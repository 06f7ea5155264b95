package main

import (
	"context"
	"math"
	"runtime/debug"
	"slices"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/tensor"
	"github.com/spvgen/spvgen/weights"
)

// batch is the most tokens of one call, and the number of positions by which the caches grow.
const batch = 128

// model is a language model on a device, with what it has read so far. Closing the device releases it.
type model struct {
	config
	// prefill takes any number of tokens, and decode is faster for one. They share the weights.
	prefill, decode, grow *driver.Executable

	caches     []driver.Value
	past, room int
	logits     *array.Array
}

func load(ctx context.Context, device *driver.Device, file *weights.File, c config) (*model, error) {
	options := spvgen.Options{Target: device.Target()}
	var programs []*program.Program
	for _, tokens := range []int{tensor.Dynamic, 1} {
		f, err := forward(file, c, tokens)
		if err != nil {
			return nil, err
		}
		p, err := spvgen.Compile(f, options)
		if err != nil {
			return nil, err
		}
		programs = append(programs, p)
	}
	// The built-in executor keeps the weights on Go's heap, which would else be allowed as much garbage.
	debug.SetGCPercent(10)
	debug.FreeOSMemory()

	m, parameters := &model{config: c, room: batch}, device.NewParameters(file)
	var err error
	if m.prefill, err = parameters.Load(programs[0]); err != nil {
		return nil, err
	}
	if m.decode, err = parameters.Load(programs[1]); err != nil {
		return nil, err
	}
	cache := tensor.Input[float32](tensor.Dynamic, c.groups, c.depth)
	if m.grow, err = spvgen.Load(device, tensor.Func(cache).Returns(cache.Pad(0, 0, batch, 0)), options); err != nil {
		return nil, err
	}
	for range 2 * c.layers {
		buffer, err := device.NewBuffer(ctx, array.F32, m.room, c.groups, c.depth)
		if err != nil {
			return nil, err
		}
		m.caches = append(m.caches, buffer)
	}
	m.logits, err = array.New(array.F32, 1, c.embedding.Shape[0])
	return m, err
}

// feed reads further tokens, and returns the logits of the next.
func (m *model) feed(ctx context.Context, tokens []int) ([]float32, error) {
	for some := range slices.Chunk(tokens, batch) {
		if err := m.makeRoom(ctx, len(some)); err != nil {
			return nil, err
		}
		args, err := m.inputs(some)
		if err != nil {
			return nil, err
		}
		function := m.prefill
		if len(some) == 1 {
			function = m.decode
		}
		// Each cache is an argument and a result, so only its new rows are written.
		if err := function.CallInto(ctx, append([]driver.Value{m.logits}, m.caches...), append(args, m.caches...)...); err != nil {
			return nil, err
		}
		m.past += len(some)
	}
	return array.Elements[float32](m.logits)
}

// makeRoom lets the caches grow with the text, so that a long context costs nothing until it is used.
func (m *model) makeRoom(ctx context.Context, tokens int) error {
	for ; m.past+tokens > m.room; m.room += batch {
		for i, cache := range m.caches {
			larger, err := m.grow.CallOnDevice(ctx, cache)
			if err != nil {
				return err
			}
			cache.(*driver.Buffer).Close()
			m.caches[i] = larger[0]
		}
	}
	return nil
}

// inputs returns the first arguments of forward. The embeddings come from the file, so their table need not be on the device.
func (m *model) inputs(tokens []int) ([]driver.Value, error) {
	var embedded, turns []float32
	for i, token := range tokens {
		row, err := m.embedding.Row(token)
		if err != nil {
			return nil, err
		}
		for j := range row.Len() {
			embedded = append(embedded, float32(row.Float(j)))
		}
		for _, speed := range m.speeds {
			sin, cos := math.Sincos(speed * float64(m.past+i))
			turns = append(turns, float32(cos), float32(sin), float32(-sin), float32(cos))
		}
	}
	return []driver.Value{
		array.Of(embedded, len(tokens), m.width), array.Of(turns, len(tokens), len(m.speeds), 2, 2), array.Of([]int32{int32(m.past)}),
	}, nil
}
