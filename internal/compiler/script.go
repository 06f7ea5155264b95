package compiler

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/distribute"
	"github.com/spvgen/spvgen/internal/device/plan"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/internal/transform"
	_ "github.com/spvgen/spvgen/internal/transform/all" // the ops that a script may use
	"github.com/spvgen/spvgen/ir"
)

// applyScript runs the script that was given or that the module holds, removes it, and marks the loops that it made.
func applyScript(c *pass.Context, module *ir.Op) error {
	entries := transform.Entries(transform.Main, append(slices.Clip(c.Scripts), module)...)
	if entries == nil && len(c.Scripts) > 0 {
		return c.Scripts[0].Loc.Errorf("neither this script nor the program has a @%s", transform.Main)
	}
	if entries == nil {
		if unused := transform.Outermost(module); len(unused) > 0 && c.Remark != nil {
			c.Remark(unused[0].Loc, "the script is not applied: it has no @"+transform.Main)
		}
		transform.Erase(module)
		return nil
	}
	entry, err := lower.SelectEntry(module, c.Entry)
	if err != nil {
		return err
	}
	c.Entry = entry.StringAttr("sym_name")
	plain, before := withoutScript(*c, module), map[*ir.Op]bool{}
	for op := range module.Walk() {
		before[op] = true
	}
	if err := transform.Run(c, module, entries...); err != nil {
		return err
	}
	transform.Erase(module)
	if err := ir.Verify(module); err != nil {
		return err
	}
	if entry, err = lower.SelectEntry(module, c.Entry); err != nil {
		return err
	}
	for op := range module.Walk() {
		if op == entry || !before[op] && op.Is(scf.For, scf.Forall, scf.Parallel, gpu.Launch) {
			op.SetAttr(pass.ScriptedAttr, ir.UnitAttr{})
		}
	}
	if plain != nil {
		entry.SetAttr(plan.FlopsAttr, plain.Attr(plan.FlopsAttr))
		copySizeChecks(plain, entry)
	}
	return nil
}

// withoutScript returns a copy of the entry function as the first passes leave it, or nil if they cannot take it.
// Its ops still show what tiles hide: how much work there is, and which sizes must agree.
func withoutScript(c pass.Context, module *ir.Op) *ir.Op {
	module = module.Clone(ir.Mapping{})
	transform.Erase(module)
	passes := normalizing()
	after := func(name string) int {
		return 1 + slices.IndexFunc(passes, func(p pass.Pass) bool { return p.Name == name })
	}
	passes = passes[after("apply-script"):after("count-flops")]
	c.After, c.Remark, c.Verify, c.NoOpt = nil, nil, false, true
	if pass.Run(&c, module, passes...) != nil {
		return nil
	}
	return module.Lookup(c.Entry)
}

// copySizeChecks puts at the start of a function those assertions of its other version that need only the sizes of arguments.
func copySizeChecks(from, to *ir.Op) {
	b, copies := ir.AtStart(to.Body(0), to.Loc), ir.Mapping{}
	for op := range from.Body(0).Ops() {
		b.Loc = op.Loc
		switch {
		case op.Is(tensor.Dim, memref.Dim):
			d, constant := op.Arg(1).ConstantInt()
			if arg := op.Arg(0); constant && arg.Op() == nil && d >= 0 && d < int64(to.Body(0).Arg(arg.Index()).Type().Rank()) {
				copies[op.Result(0)] = shaped.SizeOf(b, to.Body(0).Arg(arg.Index()), int(d))
			}
		case slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return copies[v] == nil }):
		case op.Is(cf.Assert), op.NumResults() == 1 && op.Result(0).Type().IsIntOrIndex() && (op.Def.Eval != nil || op.Has(ir.ConstantLike)):
			b.Clone(op, copies)
		}
	}
}

func distributeLoops(c *pass.Context, module *ir.Op) error {
	if distribute.Directed(module) {
		simplify.Clean(module) // for the bounds of tiles
	}
	return distribute.Run(c, module)
}
