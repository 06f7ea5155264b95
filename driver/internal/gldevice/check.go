//go:build opengl

package gldevice

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// checkModule refuses what is valid for Vulkan and not for OpenGL. The plan's word is not taken for
// it, since Mesa kills the process on a module that it cannot translate.
func checkModule(t *target.Target, words []uint32) error {
	m, unfit, err := spvbin.DecodeWords(words)
	if err = cmp.Or(err, unfit); err != nil {
		return err
	}
	if m.Version != spec.V1_0 {
		return errors.New("OpenGL takes only SPIR-V 1.0, and the module is of a later version")
	}
	bufferBlocks, buffers := map[uint32]bool{}, 0
	for i := range m.Insts {
		switch in := &m.Insts[i]; in.Op {
		case spec.OpCapability:
			if c := spec.Capability(in.Args[0]); !offers(t, c) {
				return fmt.Errorf("the capability %v is not available on %s", c, t.Name)
			}
		case spec.OpExtension:
			if name := in.Text(in.Operands[0]); name != storageClassExtension {
				return fmt.Errorf("the extension %s is not available on %s", name, t.Name)
			}
		case spec.OpDecorate:
			if spec.Decoration(in.Args[1]) == spec.DecorationBufferBlock {
				bufferBlocks[in.Args[0]] = true
			}
		case spec.OpVariable:
			isBuffer, err := checkVariable(spec.StorageClass(in.Args[0]), bufferBlocks[m.Pointee(in.Type).Result])
			if err != nil {
				return err
			}
			if isBuffer {
				buffers++
			}
		}
	}
	// Unlike Vulkan, OpenGL counts each of the variables that share a binding.
	if buffers > t.MaxStorageBuffers {
		return fmt.Errorf("it declares %d storage blocks, and %s allows %d (GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS)",
			buffers, t.Name, t.MaxStorageBuffers)
	}
	return nil
}

func offers(t *target.Target, c spec.Capability) bool {
	switch c {
	case spec.CapabilityInt64:
		return t.Int64
	case spec.CapabilityFloat64:
		return t.Float64
	}
	return c == spec.CapabilityShader || c == spec.CapabilityMatrix
}

func checkVariable(class spec.StorageClass, bufferBlock bool) (isBuffer bool, err error) {
	switch class {
	case spec.StorageClassInput, spec.StorageClassWorkgroup, spec.StorageClassPrivate, spec.StorageClassFunction:
		return false, nil
	case spec.StorageClassPushConstant:
		return false, errors.New("it uses push constants, which OpenGL lacks")
	}
	if class == spec.StorageClassStorageBuffer || class == spec.StorageClassUniform && bufferBlock {
		return true, nil
	}
	return false, fmt.Errorf("it has a variable of the class %v, and on OpenGL only storage buffers are bound", class)
}
