package hal

import "errors"

// The kinds of errors that backends report. Package driver exports and describes them.
var (
	ErrNoDevice    = errors.New("no such device")
	ErrArgument    = errors.New("bad argument")
	ErrOutOfMemory = errors.New("out of memory")
	ErrDeviceLost  = errors.New("the device was lost")
)

// Mark returns an error that reads as err does, and that errors.Is matches with kind too.
func Mark(kind, err error) error {
	if err == nil {
		return nil
	}
	return &marked{err, kind}
}

type marked struct {
	error
	kind error
}

func (m *marked) Unwrap() []error { return []error{m.error, m.kind} }

// Fault is a failure of a kernel that a backend can trace to a place in the source.
type Fault struct {
	Loc, Text string
}

func (f *Fault) Error() string { return f.Text }
