package spvgen

import (
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/tools/wrap"
	"github.com/spvgen/spvgen/program"
)

// ShaderOptions choose the interface of a standalone shader. The zero value is valid, and leaves it to the source's attributes.
type ShaderOptions struct {
	// EntryPoint names the entry point. The default is main.
	EntryPoint string
	// WorkgroupSize is the compiler's choice if it is all zeros. Otherwise a zero means 1.
	WorkgroupSize [3]int
	// Vulkan is the version whose SPIR-V to write, "1.0" to "1.4". The default is the oldest that serves.
	Vulkan string
	// Spec makes specialization constants of scalar arguments and dynamic sizes. Each is NAME or NAME=DEFAULT.
	Spec []string
	// TexelBuffers lets arguments be bound as texel buffers, on a target that reads those faster.
	TexelBuffers bool
}

// Shader is a function as one compute shader, which any Vulkan application can dispatch. docs/standalone.md has its interface.
type Shader struct {
	SPIRV         []uint32
	EntryPoint    string
	WorkgroupSize [3]int
	// Program runs the shader through package driver.
	Program *program.Program

	abi *abi.Shader
}

// CompileShader compiles a function, or a gpu.func that no function launches, to a shader that needs no plan.
// A function that needs more than one dispatch is an *ir.Error, which names the ops that part it.
func CompileShader(source Source, options Options, shader ShaderOptions) (*Shader, error) {
	settings, err := options.settings()
	if err != nil {
		return nil, err
	}
	module, err := source.Module()
	if err != nil {
		return nil, err
	}
	s, err := compiler.Standalone(module, settings, standalone.Options(shader))
	if err != nil {
		return nil, err
	}
	return &Shader{s.Program.SPIRV, s.Kernel().Name, s.Kernel().WorkgroupSize, s.Program, s}, nil
}

// String lists the bindings, the constants, the grid and the limits, as the command does.
func (s *Shader) String() string { return s.abi.String() }

// Header returns the C header that holds the shader. Its identifiers start with name.
func (s *Shader) Header(name string) []byte { return wrap.Header(s.abi, name) }

// Go returns the file of package pkg that holds the shader. Its identifiers start with name.
func (s *Shader) Go(pkg, name string) ([]byte, error) { return wrap.GoShader(s.abi, pkg, name) }

// Dispatch is what an application must bind, push and dispatch for one call.
type Dispatch struct {
	// Buffers has the arguments, then the results, then any scratch buffers.
	Buffers []ShaderBuffer
	Push    []byte
	Grid    [3]int
}

// ShaderBuffer is a dense, row-major array at a binding.
type ShaderBuffer struct {
	Name         string
	Set, Binding int
	// DescriptorType is a VkDescriptorType.
	DescriptorType int
	Read, Written  bool
	DType          array.DType
	Shape          []int
	// Bytes is the least range to bind.
	Bytes int64
}

// Dispatch works out a call with the given arguments, of which only the scalars need Data. It refuses those that break a limit.
func (s *Shader) Dispatch(args ...*array.Array) (*Dispatch, error) {
	call, err := s.abi.Dispatch(args)
	if err != nil {
		return nil, err
	}
	d := &Dispatch{Push: call.Push, Grid: call.Grid}
	for _, b := range s.abi.Buffers {
		buffer := ShaderBuffer{Name: b.Name, Set: b.Set, Binding: b.Binding.Binding, DescriptorType: b.DescriptorType(),
			Read: b.Read, Written: b.Write, DType: b.DType, Bytes: b.Bytes.Eval(call.Values)}
		for _, size := range b.Shape {
			buffer.Shape = append(buffer.Shape, int(size.Eval(call.Values)))
		}
		d.Buffers = append(d.Buffers, buffer)
	}
	return d, nil
}
