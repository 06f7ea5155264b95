//go:build !opengl

package auto

import (
	"errors"

	"github.com/spvgen/spvgen/driver"
)

func openOpenGL() (*driver.Device, error) {
	return nil, errors.New("this build has no OpenGL: build it with `go build -tags opengl ./cmd/spvgen`, " +
		"which needs Linux, cgo, pkg-config and libGL's headers (Debian's libgl-dev)")
}
