//go:build opengl

package auto

import (
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/opengl"
)

func openOpenGL() (*driver.Device, error) { return opengl.Open() }
