package driver

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/patch"
	"github.com/spvgen/spvgen/driver/internal/work"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
)

// Windows, and Linux on some GPUs, reset a device that spends about 2 s on one submission. So on a GPU the queue is
// submitted in parts of a small estimated time, and a launch that would exceed that runs a slice of its grid at a time.

const (
	partSeconds = 0.25
	// leastFactor bounds the trust in a kernel that was quick, since its time may depend on its data.
	leastFactor = 1.0 / 64
	// byteWork is the work of moving a byte, in instructions.
	byteWork = 8
)

// timing is what is known of the time that a kernel takes.
type timing struct {
	model *work.Model
	// factor corrects the estimates by what has been measured.
	factor float64
	// The work of an invocation in the last launch.
	grid   [3]int64
	params []uint32
	work   float64
}

// load is the estimated time of some commands.
type load struct {
	seconds float64
	shares  []share
}

// share is the part of a load that one launch has.
type share struct {
	kernel          *kernel
	seconds, factor float64
}

// heaviest returns the longest launch, whose kernel is nil if there is none.
func (l load) heaviest() (most share) {
	for _, s := range l.shares {
		if s.seconds > most.seconds {
			most = s
		}
	}
	return most
}

// learn corrects the estimates by the time that the load took, if that was far off. It reports whether it did.
func (l load) learn(taken time.Duration) (changed bool) {
	ratio := taken.Seconds() / l.seconds
	switch most := l.heaviest(); {
	case most.kernel == nil:
	case taken.Seconds() > 2*partSeconds && ratio > 2:
		for _, s := range l.shares {
			s.kernel.timing.factor = s.factor * ratio
		}
		return true
	case l.seconds > partSeconds/2 && ratio < 0.25 && most.seconds > l.seconds/8 && most.factor > leastFactor:
		most.kernel.timing.factor = max(most.factor/4, leastFactor)
		return true
	}
	return false
}

// perInvocation returns the work of an invocation in a launch.
func (k *kernel) perInvocation(grid [3]int64, params []uint32) (_ float64, err error) {
	t := &k.timing
	if t.model == nil {
		if t.model, err = work.New(k.Kernel, k.module); err != nil {
			return 0, err
		}
		t.factor = 1
	}
	if grid != t.grid || !slices.Equal(params, t.params) {
		t.grid, t.params, t.work = grid, params, t.model.PerInvocation(grid, params)
	}
	return t.work, nil
}

// reserve makes room for a command of an estimated time, by submitting those before it if need be.
func (m *machine) reserve(k *kernel, seconds float64) error {
	q := m.queue
	if q.load.seconds+seconds > partSeconds {
		if err := q.cut(m.ctx); err != nil {
			return err
		}
	}
	q.load.seconds += seconds
	q.load.shares = append(q.load.shares, share{k, seconds, k.timing.factor})
	return nil
}

// enqueuePaced queues a launch of kernel origin, or of its variant, so that no submission takes long.
func (m *machine) enqueuePaced(origin int, l dispatch) error {
	e := m.call.exe
	k, pace := e.kernels[origin], e.device.pace
	each, err := k.perInvocation(l.grid, l.params)
	if err != nil {
		return err
	}
	size := float64(k.WorkgroupSize[0] * k.WorkgroupSize[1] * k.WorkgroupSize[2])
	filling := math.Ceil(float64(pace.Lanes) / size) // fewer workgroups would be no quicker
	volume := func(box [3]int64) float64 { return float64(box[0]) * float64(box[1]) * float64(box[2]) }
	seconds := func(groups float64) float64 {
		return max(groups, filling) * size * each * k.timing.factor / pace.PerSecond
	}

	sliced := noKernel
	if groups := volume(l.grid); seconds(groups) > partSeconds && groups > filling {
		sliced = e.slicing(l.kernel)
	}
	if sliced == noKernel {
		if err := m.reserve(k, seconds(volume(l.grid))); err != nil {
			return err
		}
		return m.enqueue(l, nil)
	}
	for first := [3]int64{}; first[2] < l.grid[2]; {
		// What has been queued runs first, since its time may change the size of this slice.
		if err := m.queue.cut(m.ctx); err != nil {
			return err
		}
		slice := l
		slice.kernel, slice.grid = sliced, nextSlice(l.grid, first, max(partSeconds/seconds(filling), 1)*filling)
		if err := m.reserve(k, seconds(volume(slice.grid))); err != nil {
			return err
		}
		if err := m.enqueue(slice, spvbin.Bytes(patch.SliceWords(first, slice.grid, l.grid, k.WorkgroupSize))); err != nil {
			return err
		}
		first = advance(l.grid, first, slice.grid)
	}
	return nil
}

// nextSlice returns the size of the box that starts at first and has at most the given workgroups: planes, rows, or a part of a row.
func nextSlice(grid, first [3]int64, groups float64) [3]int64 {
	box := [3]int64{1, 1, 1}
	for axis, n := range grid {
		if box[axis] = int64(min(groups, float64(n-first[axis]))); box[axis] < n {
			break
		}
		groups /= float64(n)
	}
	return box
}

// advance returns the first workgroup after a box.
func advance(grid, first, box [3]int64) [3]int64 {
	for axis := range first {
		if first[axis] += box[axis]; first[axis] < grid[axis] || axis == 2 {
			break
		}
		first[axis] = 0
	}
	return first
}

// slicing returns the variant of a kernel that runs a slice of its grid, or noKernel if it can have none.
func (e *Executable) slicing(index int) int {
	whole := e.kernels[index]
	if whole.sliced != 0 {
		return whole.sliced
	}
	whole.sliced = noKernel
	k, binding := new(*whole.Kernel), unusedBinding(whole.Kernel)
	k.Bindings = append(slices.Clip(k.Bindings), program.Binding{Binding: binding, Kind: program.StorageBuffer, Read: true})
	if module, err := patch.Slice(whole.module, binding); err == nil && checkKernel(e.device.target, k) == nil {
		whole.sliced, e.kernels = len(e.kernels), append(e.kernels, &kernel{Kernel: k, module: module, origin: whole.origin})
	}
	return whole.sliced
}

// explainLoss adds the likely cause to the loss of a device that has been in one submission for some time.
func explainLoss(err error, taken time.Duration) error {
	if !errors.Is(err, hal.ErrDeviceLost) {
		return err
	}
	if taken > time.Second {
		return fmt.Errorf("%w after %.1f s in one submission; the system's watchdog has probably reset the GPU: give each invocation "+
			"less work, or raise the time limit (TdrDelay on Windows, amdgpu.lockup_timeout on Linux)", err, taken.Seconds())
	}
	return fmt.Errorf("%w; that was too soon for the system's watchdog, so probably the driver failed, memory ran out, "+
		"another program hung the GPU, or a kernel strayed, which the built-in executor's sanitizer would show", err)
}
