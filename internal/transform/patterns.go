package transform

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/ir"
)

// patternSet is the Info of an op that names a set of patterns.
type patternSet func(op *ir.Op) []rewrite.Pattern

// DefinePatterns registers transform.apply_patterns.NAME. Its syntax is options, if any, and then the attributes.
// patterns gets the op, to read those options.
func DefinePatterns(name, options string, patterns func(op *ir.Op) []rewrite.Pattern) *ir.OpDef {
	if options != "" {
		options += " "
	}
	return ir.Define(ir.OpDef{Name: "transform.apply_patterns." + name, Syntax: options + "{attrs}", Info: patternSet(patterns)})
}

// DefineChoice is [DefinePatterns] for a set whose first option is one of words. patterns gets that word, or otherwise.
func DefineChoice(name, option string, words []string, otherwise, more string, patterns func(choice string) []rewrite.Pattern) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:   "transform.apply_patterns." + name,
		Syntax: "{?}" + option + " = {choice}{/} " + more + "{attrs}",
		Fields: map[string]ir.Field{"choice": Word(option, ir.I32, 0, words...)},
		Check: func(op *ir.Op) error {
			if n := op.IntAttr(option); n < 0 || n >= int64(len(words)) {
				return op.Errorf("cannot have %d as its %s", n, option)
			}
			return nil
		},
		Info: patternSet(func(op *ir.Op) []rewrite.Pattern {
			return patterns(words[Number(op, option, int64(slices.Index(words, otherwise)))])
		}),
	})
}

// DefineSet is [DefinePatterns] for a set without options.
func DefineSet(name string, patterns func() []rewrite.Pattern) *ir.OpDef {
	return DefinePatterns(name, "", func(*ir.Op) []rewrite.Pattern { return patterns() })
}

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.apply_patterns", Operands: "target:ops", Regions: 1, Traits: ir.NoTerminator | ir.SingleBlock,
		Syntax: "to {target} {region} {attrs} : {type target}",
		Props:  []string{"apply_cse", "max_iterations", "max_num_rewrites"},
		Check: func(op *ir.Op) error {
			for inner := range op.Walk() {
				if _, ok := inner.Def.Info.(patternSet); !ok && inner != op {
					return inner.Errorf("is not a set of patterns, and so cannot be in transform.apply_patterns")
				}
			}
			return nil
		},
	},
	Each: func(c *Call, target *ir.Op) error {
		if err := c.Apart(target); err != nil {
			return err
		}
		var patterns []rewrite.Pattern
		for op := range c.Op.Walk() {
			if set, ok := op.Def.Info.(patternSet); ok {
				patterns = append(patterns, set(op)...)
			}
		}
		rewrite.Apply(target, patterns...)
		if c.Op.Attr("apply_cse") != nil {
			CSE(target)
			rewrite.Apply(target, patterns...)
		}
		return nil
	},
})

// Apart fails if target holds the running op, which rewriting all of target might change.
func (c *Call) Apart(target *ir.Op) error {
	if target.Contains(c.Op) {
		return c.Abort(target, "cannot apply transform to itself (or one of its ancestors)")
	}
	return nil
}
