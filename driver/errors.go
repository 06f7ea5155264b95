package driver

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/driver/internal/hal"
)

// The kinds of errors, for errors.Is. Besides these, a program or a size that is beyond a device's
// features or limits gives errors.ErrUnsupported, and a cancelled call gives its context's error.
var (
	// ErrNoDevice means that the device that was asked for is not there.
	ErrNoDevice = hal.ErrNoDevice
	// ErrArgument means that an argument, a result or a buffer is not what the operation takes.
	ErrArgument = hal.ErrArgument
	// ErrAssertion means that an assertion of the program failed, such as a check of dynamic sizes.
	ErrAssertion = errors.New("assertion failed")
	// ErrOutOfMemory means that an allocation failed. The device remains usable.
	ErrOutOfMemory = hal.ErrOutOfMemory
	// ErrDeviceLost means that the device has failed for good. All that is left is to close it.
	ErrDeviceLost = hal.ErrDeviceLost
	// ErrClosed means that a device, an executable, a call or a buffer was used after its Close.
	ErrClosed = errors.New("use after Close")
)

// Error is a failure at a known place in the source of a program, such as a failed assertion.
type Error struct {
	Loc  string // FILE:LINE:COL
	Text string

	cause error
}

func (e *Error) Error() string { return e.Loc + ": error: " + e.Text }

// Unwrap lets errors.Is find the kind of the failure.
func (e *Error) Unwrap() error { return e.cause }

// located gives err a place, unless it has one.
func located(loc string, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil || loc == "" {
		return err
	}
	return &Error{Loc: loc, Text: err.Error(), cause: err}
}

func badArgument(format string, args ...any) error {
	return hal.Mark(ErrArgument, fmt.Errorf(format, args...))
}

func unsupported(format string, args ...any) error {
	return hal.Mark(errors.ErrUnsupported, fmt.Errorf(format, args...))
}
