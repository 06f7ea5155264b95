// Package all defines every dialect that a program may use, when it is imported.
package all

import (
	_ "github.com/spvgen/spvgen/internal/dialect/acc"
	_ "github.com/spvgen/spvgen/internal/dialect/affine"
	_ "github.com/spvgen/spvgen/internal/dialect/arith"
	_ "github.com/spvgen/spvgen/internal/dialect/bufferization"
	_ "github.com/spvgen/spvgen/internal/dialect/builtin"
	_ "github.com/spvgen/spvgen/internal/dialect/cf"
	_ "github.com/spvgen/spvgen/internal/dialect/cplx"
	_ "github.com/spvgen/spvgen/internal/dialect/funcs"
	_ "github.com/spvgen/spvgen/internal/dialect/gpu"
	_ "github.com/spvgen/spvgen/internal/dialect/index"
	_ "github.com/spvgen/spvgen/internal/dialect/math"
	_ "github.com/spvgen/spvgen/internal/dialect/memref"
	_ "github.com/spvgen/spvgen/internal/dialect/mlprogram"
	_ "github.com/spvgen/spvgen/internal/dialect/scf"
	_ "github.com/spvgen/spvgen/internal/dialect/tensor"
	_ "github.com/spvgen/spvgen/internal/dialect/tmtensor"
	_ "github.com/spvgen/spvgen/internal/dialect/ub"
	_ "github.com/spvgen/spvgen/internal/dialect/vector"
	_ "github.com/spvgen/spvgen/linalg"
)
