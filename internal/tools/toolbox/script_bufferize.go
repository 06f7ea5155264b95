package toolbox

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/internal/transform/vectors"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = transform.Define(transform.Def{
	OpDef: ir.OpDef{
		Name: "transform.bufferization.one_shot_bufferize", Operands: "target:ops", Results: "transformed:ops",
		Syntax: "{?}layout{map}{/} " + transform.OnOps,
		Fields: map[string]ir.Field{"map": transform.Braced(transform.Word("function_boundary_type_conversion", ir.I32, 0,
			"InferLayoutMap", "IdentityLayoutMap", "FullyDynamicLayoutMap"))},
		Props: []string{"allow_return_allocs_from_loops", "allow_unknown_ops", "bufferize_function_boundaries", "dump_alias_sets",
			"test_analysis_only", "print_conflicts", "check_parallel_regions", "memcpy_op"},
		Check: func(op *ir.Op) error {
			if !slices.Contains([]string{"", "memref.copy", "linalg.copy"}, op.StringAttr("memcpy_op")) {
				return op.Errorf("has an unsupported memcpy_op; it may be memref.copy or linalg.copy")
			}
			return nil
		},
	},
	Consumes: "target",
	Each:     bufferizeTarget,
})

func bufferizeTarget(c *transform.Call, target *ir.Op) error {
	module, boundaries := target, transform.Flag(c.Op, "bufferize_function_boundaries", false)
	switch {
	case transform.Flag(c.Op, "test_analysis_only", false):
		return c.Abort(nil, "has no test_analysis_only")
	case target.Is(funcs.Func) && !boundaries:
		module = target.Parent()
	case !target.Is(ir.Module):
		return c.Fail(target, "expected a module, or without bufferize_function_boundaries a function")
	}
	before := map[*ir.Op]bool{}
	for op := range target.Walk() {
		before[op] = true
	}
	rewrite.Apply(target, vectors.UnmaskTransfers()...)
	defer hideOthers(module, target)()
	s := settings{}
	if boundaries {
		s["bufferize-function-boundaries"] = "true"
	}
	if err := oneShotBufferize(c.Context, module, s); err != nil {
		return err
	}
	for op := range target.Walk() {
		if s, ok := linalg.AsStructured(op); ok && !before[op] && isPlainCopy(s) {
			if c.Op.StringAttr("memcpy_op") == "linalg.copy" {
				linalg.NewNamed(ir.Before(op), "copy", s.Inputs, s.Outputs[0])
			} else {
				ir.Before(op).New(memref.Copy, nil, op.Args()...)
			}
			op.Erase()
		}
	}
	c.AddOps(0, target)
	return nil
}

// hideOthers takes the scripts out of a module, and the bodies off the functions that are not in target, until restore is called.
func hideOthers(module, target *ir.Op) (restore func()) {
	var undo []func()
	for op := range module.Body(0).Ops() {
		if op.Is(funcs.Func) && !target.Contains(op) || len(transform.Outermost(op)) > 0 || op.Def.Dialect() == "transform" {
			standIn := op.Clone(ir.Mapping{})
			if op.Is(funcs.Func) {
				standIn.Region(0).TakeBlocks()
			} else {
				standIn = ir.NewModule(op.Loc)
			}
			// As a public symbol it stays where it is.
			ir.Before(op).Insert(standIn.SetAttr("sym_visibility", nil))
			op.Detach()
			undo = append(undo, func() {
				op.MoveBefore(standIn)
				standIn.Erase()
			})
		}
	}
	return func() {
		for _, f := range undo {
			f()
		}
	}
}

func isPlainCopy(s *linalg.Structured) bool {
	return s.Op.NumArgs() == 2 && s.Op.Arg(0).Type().IsMemRef() && s.Maps[0].IsIdentity() && s.Maps[1].IsIdentity() &&
		s.Body().First() == s.Body().Last() && s.Body().Last().Arg(0) == s.Body().Arg(0)
}
