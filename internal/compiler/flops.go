package compiler

import (
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/plan"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// countFlops notes on the entry function how many floating-point operations its linalg ops do, if their number is static.
// A math function counts as one, and a change of width as none.
func countFlops(c *pass.Context, module *ir.Op) error {
	entry, flops := module.Lookup(c.Entry), 0.0
	if entry == nil {
		return module.Loc.Errorf("there is no entry function to count in; run --inline first")
	}
	if entry.Attr(pass.ScriptedAttr) != nil {
		return nil // counted before the script ran
	}
	for op := range entry.Walk() {
		s, ok := linalg.AsStructured(op)
		if !ok {
			continue
		}
		points := 1.0
		for _, n := range s.StaticRanges() {
			if points *= float64(n); n == ir.Dynamic {
				return nil
			}
		}
		if op.Parent() != entry {
			return nil
		}
		for inner := range s.Body().Ops() {
			if inner.Def.Eval != nil && !inner.Is(arith.Select, arith.ExtF, arith.TruncF) && inner.Result(0).Type().IsFloat() {
				flops += points
			}
		}
	}
	entry.SetAttr(plan.FlopsAttr, ir.IntAttr(ir.I64, int64(min(flops, 1<<62))))
	return nil
}
