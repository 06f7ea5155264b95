// Package cleanup has the ops of a script that tidy the payload, and the patterns of canonicalization.
//
// Those go further than the compiler's own: what comes next in a script, such as vectorization, needs static types.
package cleanup

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// Canonical returns the patterns of transform.apply_patterns.canonicalization.
func Canonical() []rewrite.Pattern {
	return slices.Concat(simplify.Patterns(), boundPatterns(), shapePatterns(), loopPatterns(), vectorPatterns())
}

var (
	_ = transform.DefineSet("canonicalization", Canonical)
	_ = transform.DefineSet("scf.for_loop_canonicalization", func() []rewrite.Pattern { return slices.Concat(boundPatterns(), carriedSizePatterns()) })
	_ = transform.DefineSet("memref.resolve_ranked_shaped_type_result_dims", simplify.SizePatterns)
	_ = whole("transform.apply_cse", transform.CSE)
	_ = whole("transform.apply_dce", rewrite.RemoveDead)
)

func whole(name string, run func(root *ir.Op)) *ir.OpDef {
	return transform.Define(transform.Def{
		OpDef: ir.OpDef{Name: name, Operands: "target:ops", Syntax: "to " + transform.InPlace},
		Each: func(c *transform.Call, target *ir.Op) error {
			err := c.Apart(target)
			if err == nil {
				run(target)
			}
			return err
		},
	})
}
