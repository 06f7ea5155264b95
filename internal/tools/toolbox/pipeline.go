// Package toolbox offers the compiler's transforms as passes that work alone, with the names, options and
// pipeline syntax of mlir-opt.
package toolbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// Pipeline is a list of passes whose options have been checked.
type Pipeline []step

// step is a pass, or a pipeline for the ops called anchor that are directly in the current one.
type step struct {
	tool     *tool
	settings settings
	anchor   string
	nested   Pipeline
}

// anyOp is the anchor that stands for every op that a pipeline can run on.
const anyOp = "any"

var anchors = []string{"builtin.module", "func.func", "gpu.module", "gpu.func", "spirv.module", anyOp}

// Run parses a pipeline and applies it to module.
func Run(c *pass.Context, module *ir.Op, pipeline string) error {
	p, err := Parse(pipeline)
	if err != nil {
		return err
	}
	return p.Run(c, module)
}

// Parse reads a pipeline such as "builtin.module(inline,func.func(linalg-tile{tile-sizes=8,8},cse))".
// The outermost builtin.module may be left out.
func Parse(pipeline string) (Pipeline, error) {
	p, err := parseList(pipeline, ir.Module.Name)
	if len(p) == 1 && (p[0].anchor == ir.Module.Name || p[0].anchor == anyOp) {
		return p[0].nested, nil
	}
	return p, err
}

func parseList(list, anchor string) (p Pipeline, err error) {
	items, err := splitOutside(list, ",")
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		s, err := parseStep(item)
		if err != nil {
			return nil, err
		}
		if s.tool != nil && s.tool.wholeModule && anchor != ir.Module.Name && anchor != anyOp {
			return nil, fmt.Errorf("pass %s runs on builtin.module, not on %s", s.tool.name, anchor)
		}
		p = append(p, s)
	}
	return p, nil
}

func parseStep(item string) (step, error) {
	open := strings.IndexAny(item, "({")
	if open < 0 {
		return newStep(item, "")
	}
	name, inside := strings.TrimSpace(item[:open]), item[open+1:len(item)-1]
	switch brackets := string([]byte{item[open], item[len(item)-1]}); {
	case brackets == "{}":
		return newStep(name, inside)
	case brackets != "()":
		return step{}, fmt.Errorf("a comma is missing in %q", item)
	case !slices.Contains(anchors, name):
		return step{}, fmt.Errorf("passes cannot be nested in %q, only in %s", name, strings.Join(anchors, ", "))
	}
	nested, err := parseList(inside, name)
	return step{anchor: name, nested: nested}, err
}

// Has reports whether there is a pass of that name.
func Has(name string) bool { return lookup(name) != nil }

func newStep(name, options string) (step, error) {
	t := lookup(name)
	if t == nil {
		return step{}, fmt.Errorf("there is no pass %q", name)
	}
	s, err := t.parseSettings(options)
	if err == nil && t.check != nil {
		err = t.check(s)
	}
	if err != nil {
		return step{}, fmt.Errorf("pass %s: %w", name, err)
	}
	return step{tool: t, settings: s}, nil
}

// Run applies the passes to op. A context without a target gets the portable one.
func (p Pipeline) Run(c *pass.Context, op *ir.Op) error {
	if c.Target == nil {
		c.Target = target.Portable()
	}
	for _, s := range p {
		if err := s.run(c, op); err != nil {
			return err
		}
	}
	return nil
}

func (s step) run(c *pass.Context, op *ir.Op) error {
	if s.tool != nil {
		if s.tool.wholeModule && !op.Is(ir.Module) {
			return op.Errorf("is not a builtin.module, on which pass %s runs", s.tool.name)
		}
		run := func(c *pass.Context, op *ir.Op) error { return s.tool.run(c, op, s.settings) }
		return pass.Run(c, op, pass.Pass{Name: s.tool.name, Run: run})
	}
	if len(op.Regions()) == 0 || op.Body(0) == nil {
		return nil
	}
	for inner := range op.Body(0).Ops() {
		if inner.Name() == s.anchor || s.anchor == anyOp && inner.Has(ir.Isolated) {
			if err := s.nested.Run(c, inner); err != nil {
				return err
			}
		}
	}
	return nil
}
