package shader

import (
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
)

// Launch says how to run a compute shader.
type Launch struct {
	// Entry names the entry point. If empty it is main, or else the only compute entry point.
	Entry string
	// Grid is the number of workgroups on each axis. Zeros at its end are axes left out, and count as 1.
	Grid [3]int
	// Inputs has an array for each binding, in order of set and binding; its bytes are the buffer's,
	// except that the fields of a structured array go to the members of their names.
	// Those that Bind or Values give are passed over, and in a module with several entry points, those that this
	// one does not use. If nothing is given, seeded random ones are made, with an element for each invocation.
	//
	// An image has the shape [layers,] [depth,] [height,] width [, channels]. Each element of an array of descriptors
	// takes an input, as each level of an image does, and a sampler takes none. Inputs after the last are reached by [Address].
	Inputs []*array.Array
	// Bind gives bindings by name, or as "SET:BINDING". For a Pipeline they may be buffers on its device.
	// An element is named like "lights[1]", a level like "sky.level2", and input 3, if it has no binding, "&3".
	Bind map[string]driver.Value
	// Push gives push constants, by name or by position. A value is a number, or numbers
	// separated by commas for a vector, matrix or array.
	Push map[string]string
	// Values gives members of uniform blocks and push constants, by paths such as "scale", "params.scale" and
	// "lights[1].color". A value is a number or a bool; a slice, array or struct of them; or text as for Push.
	Values map[string]any
	// Spec overrides specialization constants, by name or by id.
	Spec map[string]string
	// Formats gives images and texel buffers a format, such as "rgba8_srgb", where neither the shader nor the input's type says it.
	Formats map[string]string
	// Samplers gives samplers their settings, such as "linear,repeat". The default is "nearest,clamp".
	Samplers map[string]string
	// Levels gives sampled images more mip levels than one.
	Levels map[string]int
	// Counts gives arrays of descriptors a length, where the shader leaves it open.
	Counts map[string]int
	// Zeros fills every binding, member and push constant that is not given.
	Zeros bool
}

func (l *Launch) grid() [3]int {
	grid := l.Grid
	for axis := len(grid) - 1; axis >= 0 && grid[axis] == 0; axis-- {
		grid[axis] = 1
	}
	return grid
}
