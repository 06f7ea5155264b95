//go:build opengl

package spvgen

import (
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/opengl"
)

func openOpenGL() (*driver.Device, error) { return opengl.Open() }
