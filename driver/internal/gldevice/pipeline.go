//go:build opengl

package gldevice

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/go-gl/gl/v4.5-core/gl"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/program"
)

// pipeline is a program object. It implements hal.Pipeline.
type pipeline struct {
	thread   *thread
	entry    string
	module   []uint32
	bindings []uint32 // in the order of a launch's ranges
	name     uint32   // 0 until it is linked
}

func (b *backend) NewPipeline(kernel *program.Kernel, module []uint32) (hal.Pipeline, error) {
	if err := checkModule(b.target, module); err != nil {
		return nil, err
	}
	var bindings []int
	for _, binding := range kernel.Bindings {
		bindings = append(bindings, binding.Binding)
	}
	if kernel.ParamBinding != nil {
		bindings = append(bindings, *kernel.ParamBinding)
	}
	p := &pipeline{thread: b.thread, entry: kernel.Name, module: module}
	for _, binding := range bindings {
		if binding < 0 || binding >= b.target.MaxStorageBuffers {
			return nil, fmt.Errorf("it uses binding %d, and %s has 0 to %d", binding, b.target.Name, b.target.MaxStorageBuffers-1)
		}
		p.bindings = append(p.bindings, uint32(binding))
	}
	// This is not the caller's goroutine, so on a borrowed context the linking is left to Record.
	if b.borrowed() {
		return p, nil
	}
	if err := b.do(p.link); err != nil {
		p.Release()
		return nil, err
	}
	return p, nil
}

func (p *pipeline) link() error {
	if p.name != 0 {
		return nil
	}
	shader := gl.CreateShader(gl.COMPUTE_SHADER)
	defer gl.DeleteShader(shader)
	gl.ShaderBinary(1, &shader, gl.SHADER_BINARY_FORMAT_SPIR_V_ARB, unsafe.Pointer(&p.module[0]), int32(4*len(p.module)))
	gl.SpecializeShaderARB(shader, gl.Str(p.entry+"\x00"), 0, nil, nil)
	if err := status(shader, gl.COMPILE_STATUS, gl.GetShaderiv, gl.GetShaderInfoLog); err != nil {
		return err
	}
	name := gl.CreateProgram()
	gl.AttachShader(name, shader)
	gl.LinkProgram(name)
	if err := status(name, gl.LINK_STATUS, gl.GetProgramiv, gl.GetProgramInfoLog); err != nil {
		gl.DeleteProgram(name)
		return err
	}
	p.name = name
	return nil
}

// status returns the log of a shader or a program as an error, unless the step succeeded.
func status(object, step uint32, get func(uint32, uint32, *int32), getLog func(uint32, int32, *int32, *uint8)) error {
	var succeeded, length int32
	if get(object, step, &succeeded); succeeded != 0 {
		return nil
	}
	log := make([]byte, 4096)
	getLog(object, int32(len(log)), &length, &log[0])
	return fmt.Errorf("the OpenGL driver refused it: %q", strings.TrimSpace(string(log[:length])))
}

func (p *pipeline) Release() {
	p.thread.release(func() { gl.DeleteProgram(p.name) })
}
