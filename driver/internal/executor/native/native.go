// Package native compiles the executor's code for the processor, and runs it. [spmd] makes the code of a wave, in the form of [low];
// [regalloc] gives it registers; and [amd64] writes its instructions, which [x86] encodes.
package native

import (
	"errors"
	"time"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/driver/internal/executor/native/amd64"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/executor/native/spmd"
)

// maxStateBytes bounds the frames and variables of a workgroup.
const maxStateBytes = 128 << 20

// Kernel is a program in machine code.
type Kernel struct {
	program  *code.Program
	lanes    int
	text     *text
	windows  []*low.Window
	services []*code.Inst
	// waves is the number in a workgroup. They need frames of their own only if they wait at barriers.
	waves, frames int
	frameBytes    int
	// A private region is at its offset in each frame, and a shared one at its offset after all frames.
	offsets, sizes []int
	stateBytes     int
	zeroed         []int
	// groupTime is what a workgroup took in the last launch.
	groupTime time.Duration
}

// Compile returns a kernel for one of the [Machines], or the reason why the program must be interpreted.
func Compile(p *code.Program, m low.Machine) (*Kernel, error) {
	wave, err := spmd.Lower(p, m)
	if err != nil {
		return nil, err
	}
	k := &Kernel{program: p, lanes: m.Lanes, windows: wave.Windows, services: wave.Services, frames: 1}
	if k.waves = (p.Invocations() + m.Lanes - 1) / m.Lanes; wave.Barriers {
		k.frames = k.waves
	}
	instructions, frameBytes := amd64.Compile(wave.Func, m, aligned(low.RegionAt(len(p.Regions))))
	if k.layOut(frameBytes, wave.Sizes); k.stateBytes > maxStateBytes {
		return nil, errors.New("its variables are too large")
	}
	if k.text, err = newText(instructions); err != nil {
		return nil, err
	}
	return k, nil
}

func aligned(bytes int) int { return (bytes + low.VectorBytes - 1) &^ (low.VectorBytes - 1) }

func (k *Kernel) layOut(frameBytes int, sizes []int64) {
	k.offsets, k.sizes = make([]int, len(sizes)), make([]int, len(sizes))
	place := func(space code.Space, at int) int {
		for i, r := range k.program.Regions {
			if r.Space == space {
				k.offsets[i], k.sizes[i] = at, int(sizes[i])
				if at += aligned(k.sizes[i]); r.Zeroed {
					k.zeroed = append(k.zeroed, i)
				}
			}
		}
		return at
	}
	k.frameBytes = place(code.Private, aligned(frameBytes))
	k.stateBytes = place(code.Shared, k.frames*k.frameBytes)
}

// Release frees the code. The kernel must not be running.
func (k *Kernel) Release() { k.text.release() }
