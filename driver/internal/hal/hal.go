// Package hal is the interface between package driver and the backends that do its work on a device.
package hal

import (
	"context"
	"time"

	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// Backend is a graphics API on one device. The driver checks every size, range and count against
// the backend's Target before it passes them on. Only NewPipeline is called concurrently, and what [Overlapper] allows.
type Backend interface {
	Target() *target.Target
	// NewBuffer allocates size bytes. A shared buffer is small, and the host reads or writes it often.
	NewBuffer(size int64, shared bool) (Buffer, error)
	// NewPipeline compiles a module that holds the one kernel.
	NewPipeline(kernel *program.Kernel, module []uint32) (Pipeline, error)
	// Record prepares commands for submission. A timed batch runs them one after another, and
	// measures each.
	Record(commands []Command, timed bool) (Batch, error)
	// Wait returns once a batch whose Submit was cancelled is over. Nothing else is called until then.
	Wait() error
	// Close is called once everything that the backend made has been released.
	Close() error
}

// Buffer is device memory. It is read and written only while no batch runs.
type Buffer interface {
	Write(offset int64, data []byte) error
	Read(offset int64, data []byte) error
	Release()
}

// Pipeline is a kernel that is ready to launch.
type Pipeline interface {
	Release()
}

// Batch is a recorded list of commands, which may be submitted many times.
type Batch interface {
	// Submit runs the commands and waits until they are done. If ctx ends first it returns the
	// context's error, and may leave them running.
	Submit(ctx context.Context) error
	// Times returns the time that each command of a timed batch took, or nil if the device cannot tell.
	Times() ([]time.Duration, error)
	Release()
}

// Range is a part of a buffer, in bytes.
type Range struct {
	Buffer       Buffer
	Offset, Size int64
}

// Outside is a range of a buffer that belongs to the application.
type Outside struct {
	Range
	// Handle is the same for all ranges of one buffer.
	Handle uint64
	// Kinds are the ways in which the buffer may be bound.
	Kinds []program.BindingKind
}

// CommandKind says what a Command does.
type CommandKind int

// The kinds of commands.
const (
	// Launch runs Pipeline. Ranges are the kernel's Bindings, and then its ParamBinding if it has one.
	Launch CommandKind = iota
	// Copy copies Ranges[1] to Ranges[0]. They do not overlap.
	Copy
	// Zero clears Ranges[0], whose offset and size are multiples of 4.
	Zero
)

// Command is a unit of work for the device. Its ranges and its grid are never empty.
type Command struct {
	Kind CommandKind
	// Barrier is set if the command must wait for those before it.
	Barrier bool
	Ranges  []Range

	Pipeline      Pipeline
	Groups        [3]uint32
	PushConstants []uint32
	// Unpadded has the size that each of a launch's Bindings had before it was padded.
	Unpadded []int64
}
