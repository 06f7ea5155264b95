//go:build opengl

package gldevice

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-gl/gl/v4.5-core/gl"

	"github.com/spvgen/spvgen/driver/internal/hal"
)

// barrierBits order what kernels wrote before later kernels, copies and reads by the host.
const barrierBits = gl.SHADER_STORAGE_BARRIER_BIT | gl.BUFFER_UPDATE_BARRIER_BIT

// batch is a list of commands, which is issued anew at each submission since OpenGL records none.
// It implements hal.Batch.
type batch struct {
	backend  *backend
	commands []hal.Command
	times    []time.Duration // nil unless the batch is timed
}

func (b *backend) Record(commands []hal.Command, timed bool) (hal.Batch, error) {
	for _, c := range commands {
		if p, ok := c.Pipeline.(*pipeline); ok && p.name == 0 {
			if err := b.do(p.link); err != nil {
				return nil, fmt.Errorf("kernel %s: %w", p.entry, err)
			}
		}
	}
	r := &batch{backend: b, commands: slices.Clone(commands)}
	if timed {
		r.times = make([]time.Duration, len(commands))
	}
	return r, nil
}

func (r *batch) Submit(ctx context.Context) error {
	return r.backend.do(func() error {
		for i := 0; i < len(r.commands) && ctx.Err() == nil; i++ {
			if c := &r.commands[i]; r.times == nil {
				issue(c)
			} else {
				r.times[i] = measure(c)
			}
		}
		gl.UseProgram(0)
		gl.BindBuffersBase(gl.SHADER_STORAGE_BUFFER, 0, int32(r.backend.target.MaxStorageBuffers), nil)
		gl.BindBuffer(gl.SHADER_STORAGE_BUFFER, 0)
		wait()
		return ctx.Err()
	})
}

func issue(c *hal.Command) {
	if c.Barrier {
		gl.MemoryBarrier(barrierBits)
	}
	switch c.Kind {
	case hal.Launch:
		p := c.Pipeline.(*pipeline)
		gl.UseProgram(p.name)
		for i, r := range c.Ranges {
			gl.BindBufferRange(gl.SHADER_STORAGE_BUFFER, p.bindings[i], nameOf(r), int(r.Offset), int(r.Size))
		}
		gl.DispatchCompute(c.Groups[0], c.Groups[1], c.Groups[2])
	case hal.Copy:
		to, from := c.Ranges[0], c.Ranges[1]
		gl.CopyNamedBufferSubData(nameOf(from), nameOf(to), int(from.Offset), int(to.Offset), int(to.Size))
	case hal.Zero:
		to := c.Ranges[0]
		gl.ClearNamedBufferSubData(nameOf(to), gl.R32UI, int(to.Offset), int(to.Size), gl.RED_INTEGER, gl.UNSIGNED_INT, nil)
	}
}

func nameOf(r hal.Range) uint32 { return r.Buffer.(*buffer).name }

// measure runs a command alone, and times it by the host's clock.
func measure(c *hal.Command) time.Duration {
	start := time.Now()
	issue(c)
	wait()
	return time.Since(start)
}

func wait() {
	gl.MemoryBarrier(barrierBits)
	gl.Finish()
}

func (r *batch) Times() ([]time.Duration, error) { return r.times, nil }

func (r *batch) Release() {}
