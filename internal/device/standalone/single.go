package standalone

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/hostop"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/device/limits"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// isHostWork reports whether op is about sizes and buffers, or is arithmetic that an application could do.
func isHostWork(op *ir.Op) bool {
	if op.Is(scf.If) {
		return !slices.ContainsFunc(slices.Collect(op.Walk()), func(inner *ir.Op) bool {
			return !inner.Is(scf.If, scf.Yield, memref.Dim, cf.Assert) && !hostop.IsScalar(inner)
		})
	}
	return hostop.IsScalar(op) || op.Has(ir.ViewLike) ||
		op.Is(arith.Constant, cf.Assert, funcs.Return, memref.Dim, memref.Alloc, memref.Alloca, memref.Dealloc, memref.GetGlobal)
}

// writtenBy returns the buffers that op may write.
func writtenBy(op *ir.Op) (roots []*ir.Value) {
	for _, a := range launch.Accesses(op) {
		if root := a.Root(); a.Op.Effects() == ir.Writes && !root.DefinedIn(op) && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// touches reports whether op accesses one of some buffers.
func touches(op *ir.Op, roots []*ir.Value) bool {
	return slices.ContainsFunc(launch.Accesses(op), func(a launch.Access) bool {
		return !a.Root().DefinedIn(op) && slices.ContainsFunc(roots, func(root *ir.Value) bool { return view.MayOverlap(root, a.Root()) })
	})
}

func conflict(x, y *ir.Op) bool { return touches(x, writtenBy(y)) || touches(y, writtenBy(x)) }

// join makes one of all the launches, if none depends on another or on the code between them.
func (b *Build) join() {
	all := launch.All(b.entry)
	if len(all) < 2 || len(all) > maxJoined || slices.ContainsFunc(all, func(l launch.Launch) bool { return l.Parent() != b.entry }) {
		return
	}
	last := all[len(all)-1]
	for _, l := range all {
		for op := l.Next(); op != last.Next(); op = op.Next() {
			if !isHostWork(op) && conflict(l.Op, op) {
				return
			}
		}
	}
	limits.Join(all, b.target)
}

// maxJoined bounds the launches that become one.
const maxJoined = 64

// SinkScalars moves the scalar code before the launch into it, if every invocation can repeat that. It would
// otherwise be a launch of its own.
func (b *Build) SinkScalars(*ir.Op) {
	rewrite.RemoveDead(b.entry)
	b.join()
	all := launch.All(b.entry)
	if len(all) != 1 || all[0].Parent() != b.entry {
		return
	}
	l, written := all[0], writtenBy(all[0].Op)
	var ops []*ir.Op
	onDevice := map[*ir.Op]bool{}
	for op := b.entry.Body(0).First(); op != l.Op; op = op.Next() {
		if isHostWork(op) && !slices.ContainsFunc(op.Inputs(), func(v *ir.Value) bool { return onDevice[v.Op()] }) {
			continue
		}
		for inner := range op.Walk() {
			if inner.Is(scf.For, scf.While, memref.Alloc, memref.Alloca) || len(inner.Regions()) == 0 && inner.Effects() == ir.Writes && !inner.Is(cf.Assert) {
				return
			}
		}
		if touches(op, written) {
			return
		}
		ops, onDevice[op] = append(ops, op), true
	}
	for _, op := range ops {
		for _, v := range op.Results() {
			for use := range v.Uses() {
				if user := b.entry.Body(0).Ancestor(use.Op); use.Op == l.Op || user != l.Op && !onDevice[user] {
					return
				}
			}
		}
	}
	start := l.Start()
	for _, op := range ops {
		start.Insert(op)
	}
}

// onlyLaunch returns the one launch of the function, or refuses it with what stands in the way.
func (b *Build) onlyLaunch() launch.Launch {
	name := "@" + b.entry.StringAttr("sym_name")
	b.join()
	all := launch.All(b.entry)
	for op := range b.entry.Walk() {
		if op.Is(funcs.Call, vector.Print, gpu.Printf) {
			panic(op.Errorf("needs a host, which a standalone shader does not have"))
		}
	}
	for _, l := range all {
		if control := b.entry.Body(0).Ancestor(l.Op); control != l.Op {
			panic(control.Loc.Errorf("%s is not one dispatch: %s decides whether and how often %s runs", name, b.describe(control), b.describe(l.Op)))
		}
	}
	if len(all) > 1 {
		panic(all[1].Loc.Errorf("%s needs %d dispatches, and a standalone shader is one: %s. Split the function there, or compile it with a plan",
			name, len(all), b.partings(all)))
	}
	for op := range b.entry.Body(0).Ops() {
		switch {
		case op.Is(gpu.Launch) || isHostWork(op):
		case op.Is(memref.Load):
			panic(op.Loc.Errorf("%s is not one dispatch: a size or a check depends on what %s reads from a buffer", name, b.describe(op)))
		default:
			panic(op.Loc.Errorf("%s is not one dispatch: %s needs a step on the host", name, b.describe(op)))
		}
	}
	if len(all) == 0 {
		panic(b.entry.Errorf("computes nothing, so there is no shader to make"))
	}
	return all[0]
}

// describe names the op of the source that op came from.
func (b *Build) describe(op *ir.Op) string {
	if b.entry.Attr(pass.GoAttr) != nil {
		return fmt.Sprintf("the code at %v", op.Loc)
	}
	return fmt.Sprintf("the %s at %v", cmp.Or(b.source[op.Loc], op.Name()), op.Loc)
}

// partings names the first few launches that depend on an earlier one.
func (b *Build) partings(all []launch.Launch) string {
	const most = 4
	var reasons []string
	for i, l := range all {
		for _, earlier := range slices.Backward(all[:i]) {
			if !conflict(l.Op, earlier.Op) {
				continue
			}
			reason := fmt.Sprintf("%s must wait for all of %s", b.describe(l.Op), b.describe(earlier.Op))
			if l.Loc == earlier.Loc {
				reason = b.describe(l.Op) + " has steps that wait for each other"
			}
			if len(reasons) == most {
				return strings.Join(reasons, "; ") + "; and so on"
			} else if !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
			break
		}
	}
	return cmp.Or(strings.Join(reasons, "; "), fmt.Sprintf("%s and %s cannot share a grid", b.describe(all[0].Op), b.describe(all[len(all)-1].Op)))
}
