// Package all defines the ops that a transform script may use, when it is imported. Those that run passes are in package toolbox.
package all

import (
	_ "github.com/spvgen/spvgen/internal/transform/calls"
	_ "github.com/spvgen/spvgen/internal/transform/cleanup"
	_ "github.com/spvgen/spvgen/internal/transform/gpumap"
	_ "github.com/spvgen/spvgen/internal/transform/loops"
	_ "github.com/spvgen/spvgen/internal/transform/memory"
	_ "github.com/spvgen/spvgen/internal/transform/structured"
	_ "github.com/spvgen/spvgen/internal/transform/vectors"
)
