// Package simplify holds the clean-ups that run between the steps of the compiler.
package simplify

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/ir"
)

// Canonicalize folds constants, sizes and decided control flow, and removes what is unused.
func Canonicalize(root *ir.Op) { rewrite.Apply(root, Patterns()...) }

// Patterns returns those of [Canonicalize].
func Patterns() []rewrite.Pattern {
	return slices.Concat(controlPatterns(), shapePatterns(), indexPatterns(), exportedPatterns())
}

// SizePatterns returns those that ask the op which made a tensor or memref for its sizes.
func SizePatterns() []rewrite.Pattern { return shapePatterns() }

// Clean canonicalizes and removes common subexpressions, each of which can enable the other.
func Clean(root *ir.Op) {
	Canonicalize(root)
	rewrite.CSE(root)
	Canonicalize(root)
}
