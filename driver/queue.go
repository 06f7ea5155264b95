package driver

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/program"
)

const (
	// A batch is submitted once it has maxCommands, or once its immediates fill their buffer.
	maxCommands     = 8192
	immediatesBytes = 256 << 10
	// maxAccesses bounds the search for hazards; past it a barrier is cheaper than the search.
	maxAccesses = 256

	noKernel = -1
)

// access is a command's use of a span.
type access struct {
	span
	write bool
}

// part is a batch and its estimated time.
type part struct {
	hal.Batch
	load load
}

// queue collects the commands of a call, and submits them in batches.
type queue struct {
	exe *Executable

	commands []hal.Command
	kernels  []int    // for each command, or noKernel
	accesses []access // since the last barrier
	load     load
	// parts have run, and are kept for as long as the run may turn out to be repeatable.
	parts    []part
	recorded int // commands in them

	// immediates are small values from the host that the commands read from immediatesBuffer.
	immediates       []byte
	immediatesBuffer *allocation
	status           *allocation
	// statusStale is set if the status word may not be 0.
	statusStale bool
	statusBytes [4]byte
	prints      prints

	// hostActed is set once the host has done more than queue commands, so that a run cannot be
	// repeated by submitting them again.
	hostActed bool
	// outdated is set once the estimates that the parts were cut by have changed.
	outdated bool
	// profile, unless it is nil, gets the time of each kernel.
	profile []KernelTime
}

// add queues a command, behind a barrier if it conflicts with one that may still be running.
func (q *queue) add(command hal.Command, kernel int, accesses ...access) {
	command.Barrier = len(q.accesses) > maxAccesses || q.conflicts(accesses)
	if command.Barrier {
		q.accesses = q.accesses[:0]
	}
	q.accesses = append(q.accesses, accesses...)
	command.Ranges = make([]hal.Range, len(accesses))
	for i, a := range accesses {
		command.Ranges[i] = a.toRange()
		a.written = a.written || a.write
		if pace := q.exe.device.pace.PerSecond; pace != 0 && kernel == noKernel {
			q.load.seconds += byteWork * float64(a.size) / pace
		}
	}
	q.commands = append(q.commands, command)
	q.kernels = append(q.kernels, kernel)
}

func (q *queue) conflicts(accesses []access) bool {
	for _, later := range accesses {
		for _, earlier := range q.accesses {
			if (earlier.write || later.write) && earlier.overlaps(later.span) {
				return true
			}
		}
	}
	return false
}

// copy queues a copy between spans that have the same size and do not overlap.
func (q *queue) copy(to, from span) {
	if to.size > 0 {
		q.add(hal.Command{Kind: hal.Copy}, noKernel, access{to, true}, access{from, false})
	}
}

// write queues the store of a few bytes.
func (q *queue) write(ctx context.Context, to span, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if q.hostActed && len(q.commands) == 0 {
		to.written = true
		return to.buffer.Write(to.offset, data)
	}
	from, err := q.immediate(ctx, data, 1)
	if err == nil {
		q.copy(to, from)
	}
	return err
}

// zero queues the clearing of a span. Devices fill whole words, so the ends are written apart.
func (q *queue) zero(ctx context.Context, s span) error {
	head := min(roundUp(s.offset, 4)-s.offset, s.size)
	middle := (s.size - head) &^ 3
	tail := s.size - head - middle
	if middle > 0 {
		q.add(hal.Command{Kind: hal.Zero}, noKernel, access{span{s.allocation, s.offset + head, middle}, true})
	}
	if err := q.write(ctx, span{s.allocation, s.offset, head}, make([]byte, head)); err != nil {
		return err
	}
	return q.write(ctx, span{s.allocation, s.offset + head + middle, tail}, make([]byte, tail))
}

// immediate returns a span that holds data for the next command.
func (q *queue) immediate(ctx context.Context, data []byte, alignment int64) (s span, err error) {
	size := int64(len(data))
	if padded(size) > immediatesBytes {
		return span{}, fmt.Errorf("%d bytes of parameters are over the limit of %d", size, immediatesBytes)
	}
	if q.immediatesBuffer == nil {
		if q.immediatesBuffer, err = newAllocation(q.exe.device.backend, immediatesBytes, true); err != nil {
			return span{}, err
		}
	}
	offset := roundUp(int64(len(q.immediates)), alignment)
	if offset+padded(size) > immediatesBytes {
		if err := q.flush(ctx); err != nil {
			return span{}, err
		}
		offset = 0
	}
	q.immediates = append(q.immediates, make([]byte, int(offset)-len(q.immediates))...)
	q.immediates = append(q.immediates, data...)
	return span{q.immediatesBuffer, offset, size}, nil
}

// statusWord returns the word that kernels report failures in. It is 0 whenever a batch starts.
func (q *queue) statusWord() (s span, err error) {
	if q.status == nil {
		if q.status, err = newAllocation(q.exe.device.backend, 4, true); err != nil {
			return span{}, err
		}
		q.statusStale = true
	}
	return span{q.status, 0, 4}, q.clearStatus()
}

func (q *queue) clearStatus() error {
	if !q.statusStale {
		return nil
	}
	err := q.status.buffer.Write(0, make([]byte, 4))
	q.statusStale = err != nil
	return err
}

// read runs the queued commands, and then fetches a span.
func (q *queue) read(ctx context.Context, s span) ([]byte, error) {
	if err := q.flush(ctx); err != nil {
		return nil, err
	}
	data := make([]byte, s.size)
	return data, s.buffer.Read(s.offset, data)
}

// flush runs the queued commands, for the host to do something after them.
func (q *queue) flush(ctx context.Context) error {
	q.hostActed = true
	defer q.clear()
	defer q.dropParts()
	return q.cut(ctx)
}

// cut runs the queued commands as one part. The immediates stay, so that it can be submitted again.
func (q *queue) cut(ctx context.Context) error {
	if len(q.commands) == 0 {
		return nil
	}
	defer q.clearCommands()
	batch, err := q.record(ctx)
	if err != nil {
		return err
	}
	p := part{batch, q.load}
	if err = q.submit(ctx, p); err == nil && q.profile != nil {
		err = q.addTimes(batch)
	}
	q.parts, q.recorded = append(q.parts, p), q.recorded+len(q.commands)
	if q.hostActed = q.hostActed || err != nil || q.recorded > maxCommands; q.hostActed {
		q.dropParts()
	}
	return err
}

func (q *queue) dropParts() {
	for _, p := range q.parts {
		q.exe.device.whenIdle(p.Release)
	}
	q.parts, q.recorded = nil, 0
}

func (q *queue) clearCommands() {
	q.commands, q.kernels, q.accesses, q.load = q.commands[:0], q.kernels[:0], q.accesses[:0], load{}
}

func (q *queue) clear() {
	q.clearCommands()
	q.immediates = q.immediates[:0]
}

func (q *queue) record(ctx context.Context) (hal.Batch, error) {
	if err := q.exe.buildPipelines(ctx, q.kernels); err != nil {
		return nil, err
	}
	for i, k := range q.kernels {
		if k != noKernel {
			q.commands[i].Pipeline = q.exe.kernels[k].pipeline
		}
	}
	if len(q.immediates) > 0 {
		if err := q.immediatesBuffer.buffer.Write(0, q.immediates); err != nil {
			return nil, err
		}
	}
	return q.exe.device.backend.Record(q.commands, q.profile != nil)
}

// submit runs a batch, and prints what its kernels have printed, even if one has failed.
func (q *queue) submit(ctx context.Context, batch part) error {
	if q.prints.allocation == nil {
		return q.runChecked(ctx, batch)
	}
	if err := q.prints.ready(); err != nil {
		return err
	}
	err := q.runChecked(ctx, batch)
	if err != nil && errors.Is(err, ctx.Err()) || errors.Is(err, ErrDeviceLost) {
		return err
	}
	return cmp.Or(err, q.prints.drain(q.exe.out))
}

// runChecked runs a batch, and reports a failure of one of its kernels.
func (q *queue) runChecked(ctx context.Context, batch part) error {
	if q.status == nil {
		return q.runTimed(ctx, batch)
	}
	if err := q.clearStatus(); err != nil {
		return err
	}
	q.statusStale = true
	// A fault that the sanitizer finds may follow from a failure of an earlier kernel.
	err := q.runTimed(ctx, batch)
	if _, isFault := errors.AsType[*hal.Fault](err); err != nil && !isFault {
		return err
	}
	if unread := q.status.buffer.Read(0, q.statusBytes[:]); unread != nil {
		return cmp.Or(err, unread)
	}
	number := binary.LittleEndian.Uint32(q.statusBytes[:])
	if number == 0 {
		q.statusStale = false
		return err
	}
	if messages := q.exe.program.Messages; int64(number) <= int64(len(messages)) {
		return messageError(messages[number-1])
	}
	return fmt.Errorf("a kernel failed with the unknown status %d", number)
}

// runTimed runs a batch, and learns from its time.
func (q *queue) runTimed(ctx context.Context, batch part) error {
	d := q.exe.device
	if d.pace.PerSecond == 0 {
		return d.submit(ctx, batch.Batch)
	}
	start := time.Now()
	err := d.submit(ctx, batch.Batch)
	if k := batch.load.heaviest().kernel; k != nil && errors.Is(err, ErrDeviceLost) {
		return kernelError(k.Kernel, err)
	}
	if err == nil && batch.load.learn(time.Since(start)) {
		q.outdated = true
	}
	return err
}

func messageError(m program.Message) error {
	return located(m.Loc, hal.Mark(ErrAssertion, errors.New(m.Text)))
}

func (q *queue) addTimes(batch hal.Batch) error {
	times, err := batch.Times()
	if times == nil {
		times = make([]time.Duration, len(q.kernels))
	}
	for i, k := range q.kernels {
		if k != noKernel {
			total := &q.profile[q.exe.kernels[k].origin]
			total.Launches++
			total.Time += times[i]
		}
	}
	return err
}
