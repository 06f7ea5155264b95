//go:build opengl

package gldevice

import (
	"fmt"
	"strings"

	"github.com/go-gl/gl/v4.5-core/gl"

	"github.com/spvgen/spvgen/target"
)

// storageClassExtension is the one SPIR-V extension that kernels use.
const storageClassExtension = "SPV_KHR_storage_buffer_storage_class"

// describe returns the target of the current context, if that can run kernels.
func describe() (*target.Target, error) {
	renderer := gl.GoStr(gl.GetString(gl.RENDERER))
	if major, minor := integer(gl.MAJOR_VERSION), integer(gl.MINOR_VERSION); major < 4 || major == 4 && minor < 5 {
		return nil, fmt.Errorf("%s has OpenGL %s, and 4.5 is needed", renderer, gl.GoStr(gl.GetString(gl.VERSION)))
	}
	// The address of a function proves nothing: one is given for any name.
	has := map[string]bool{}
	addNames(has, gl.EXTENSIONS, gl.NUM_EXTENSIONS)
	if has["GL_ARB_spirv_extensions"] {
		addNames(has, gl.SPIR_V_EXTENSIONS, gl.NUM_SPIR_V_EXTENSIONS)
	}
	for _, name := range []string{"GL_ARB_gl_spirv", storageClassExtension} {
		if !has[name] {
			return nil, fmt.Errorf("%s lacks %s", renderer, name)
		}
	}

	t := target.OpenGL()
	t.Name = "OpenGL on " + renderer
	t.Float64, t.Int64 = true, has["GL_ARB_gpu_shader_int64"]
	if strings.Contains(renderer, "llvmpipe") {
		t.ExactDivision = true
	} else {
		t.LoopBudget = 0
	}
	t.Limits = target.Limits{
		MaxWorkgroupSize:        axes(gl.MAX_COMPUTE_WORK_GROUP_SIZE),
		MaxWorkgroupInvocations: integer(gl.MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
		MaxWorkgroupCount:       axes(gl.MAX_COMPUTE_WORK_GROUP_COUNT),
		MaxSharedBytes:          integer(gl.MAX_COMPUTE_SHARED_MEMORY_SIZE),
		MaxStorageBuffers:       min(integer(gl.MAX_COMPUTE_SHADER_STORAGE_BLOCKS), integer(gl.MAX_SHADER_STORAGE_BUFFER_BINDINGS)),
		MaxBindingBytes:         int64(integer(gl.MAX_SHADER_STORAGE_BLOCK_SIZE)),
		OffsetAlignment:         integer(gl.SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT),
	}
	return t, t.Validate()
}

func addNames(set map[string]bool, list, count uint32) {
	for i := range integer(count) {
		set[gl.GoStr(gl.GetStringi(list, uint32(i)))] = true
	}
}

func integer(name uint32) int {
	var n int64
	gl.GetInteger64v(name, &n)
	return int(n)
}

func axes(name uint32) (sizes [3]int) {
	for axis := range sizes {
		var n int32
		gl.GetIntegeri_v(name, uint32(axis), &n)
		sizes[axis] = int(n)
	}
	return sizes
}
