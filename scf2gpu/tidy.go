package scf2gpu

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// tidyKernel leaves a launch with nothing but accesses to flat buffers: sizes and globals come from
// the host, and copies are loops.
func tidyKernel(l launch.Launch) {
	useLaunchArgs(l)
	hoisted := map[ir.Attr]*ir.Value{}
	for op := range l.Walk() {
		switch {
		case isHostCall(op) || op != l.Op && op.Is(gpu.Launch):
			panic(op.Errorf("cannot run inside a kernel"))
		case isControl(op) && slices.ContainsFunc(op.Results(), isMemRef):
			panic(op.Errorf("chooses between buffers inside a kernel, which Vulkan cannot do"))
		case op.Is(memref.GetGlobal) && hoisted[op.Attr("name")] != nil:
			op.ReplaceWith(hoisted[op.Attr("name")])
		case op.Is(memref.GetGlobal):
			hoisted[op.Attr("name")] = op.Result(0)
			op.MoveBefore(l.Op)
		case op.Is(memref.Dim) && !op.Arg(0).DefinedIn(l.Op) && op.Arg(1).Constant() != nil:
			d, _ := op.Arg(1).ConstantInt()
			op.ReplaceWith(memref.Size(l.Host().Builder, op.Arg(0), int(d)))
		case op.Is(memref.Copy):
			views := view.NewCache()
			m := launch.Math{Builder: ir.Before(op)}
			from, to := views.Flat(view.Root(op.Arg(0))), views.Flat(view.Root(op.Arg(1)))
			count := linear.Product(m.Builder, views.Of(op.Arg(0)).Sizes).Emit(m.Builder)
			m, i := launch.For(m.Builder, m.Const(0), count, m.Const(1))
			memref.NewStore(m.Builder, memref.NewLoad(m.Builder, from, i), to, i)
			op.Erase()
		}
	}
}

// copyReturnedViews gives each result of fn that is a strided view a dense buffer of its own.
func copyReturnedViews(fn *ir.Op, t *target.Target) {
	ret := fn.Body(0).Last()
	for i, v := range ret.Args() {
		if !isMemRef(v) || v.Type().IsUnranked() || isDense(v) {
			continue
		}
		m := launch.Math{Builder: ir.Before(ret)}
		strided := view.Of(m.Builder, v)
		sizes := linear.EmitAll(m.Builder, strided.Sizes)
		var dynamic []*ir.Value
		for d, n := range v.Type().Shape() {
			if n == ir.Dynamic {
				dynamic = append(dynamic, sizes[d])
			}
		}
		dense := memref.NewAlloc(m.Builder, v.Type().WithLayout(nil), dynamic...)
		from, to := m.Flat(strided.Root), m.Flat(dense)
		l, m := newLoop(m, sequential, m.Mul(sizes...))
		l.SetAttr(launch.NameAttr, ir.StringAttr("copy"))
		id := l.Body(0).Arg(0)
		address := strided.Address(m.Builder, linear.OfAll(m.Delinearize(id, sizes)))
		memref.NewStore(m.Builder, memref.NewLoad(m.Builder, from, address.Emit(m.Builder)), to, id)
		tile(l, t)
		ret.SetArg(i, dense)
		funcs.UpdateType(fn)
	}
}

// isDense reports whether the memref v is known to be row-major from the start of its buffer.
func isDense(v *ir.Value) bool {
	for v.Op().Is(memref.Cast) {
		v = v.Op().Arg(0)
	}
	return v.Type().Layout() == nil || view.Root(v) == v
}
