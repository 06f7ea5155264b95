//go:build !opengl

package gldevice

import (
	"errors"

	"github.com/spvgen/spvgen/driver/internal/hal"
)

// Open fails.
func Open() (hal.Backend, error) {
	return nil, hal.Mark(hal.ErrNoDevice, errors.New("this build has no OpenGL: build it with `go build -tags opengl ./cmd/spvgen`, "+
		"which needs Linux, cgo, pkg-config and libGL's headers (Debian's libgl-dev)"))
}
