package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// varying returns the values of l that may differ between the invocations of a workgroup.
func varying(l launch.Launch) map[*ir.Value]bool {
	varies := map[*ir.Value]bool{}
	mark := func(values ...*ir.Value) {
		for _, v := range values {
			varies[v] = true
		}
	}
	flow := func(from, to []*ir.Value) {
		for i, v := range from {
			if varies[v] {
				mark(to[i])
			}
		}
	}
	some := func(values ...*ir.Value) bool {
		return slices.ContainsFunc(values, func(v *ir.Value) bool { return varies[v] })
	}
	mark(l.ThreadIDs()...)
	for known := 0; known < len(varies); {
		known = len(varies)
		for op := range l.Walk() {
			switch {
			case op.Is(scf.For):
				body := op.Body(0)
				if some(op.Args()[:3]...) {
					mark(body.Args()...)
				}
				flow(op.Args()[3:], body.Args()[1:])
				flow(body.Last().Args(), body.Args()[1:])
				flow(body.Args()[1:], op.Results())
			case op.Is(scf.While):
				before, after := op.Body(0), op.Body(1)
				if some(before.Last().Arg(0)) {
					mark(after.Args()...)
				}
				flow(op.Args(), before.Args())
				flow(after.Last().Args(), before.Args())
				flow(before.Last().Args()[1:], after.Args())
				flow(after.Args(), op.Results())
			case op.Is(scf.Yield) && op.Parent().Is(scf.If):
				flow(op.Args(), op.Parent().Results())
			case op.Is(memref.Alloca) && gpu.IsShared(op.Result(0).Type()):
			case op.Is(memref.Alloca) || op.Def.Dialect() == "gpu" || some(op.Args()...),
				!op.Is(scf.If) && op.Effects() == ir.Writes:
				mark(op.Results()...)
			}
		}
	}
	return varies
}

// decider returns the values that say how often the regions of op run.
func decider(op *ir.Op) []*ir.Value {
	switch op.Def {
	case scf.For:
		return op.Args()[:3]
	case scf.While:
		return op.Body(0).Last().Args()[:1]
	}
	return op.Args()
}
