package standalone

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/device/plan"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// Declare gives the outlined kernel the whole interface as its arguments, in order, with the attributes that place and name them.
func (b *Build) Declare(*ir.Op) {
	ops := slices.Collect(b.entry.Body(0).Ops())
	call := ops[slices.IndexFunc(ops, func(op *ir.Op) bool { return op.Is(gpu.LaunchFunc) })]
	old, given, host := gpu.Kernel(call), call.Group("kernelOperands"), launch.Math{Builder: ir.Before(call)}

	var args []*ir.Value
	var dicts []ir.Attr
	add := func(v *ir.Value, attrs ...ir.NamedAttr) {
		args, dicts = append(args, v), append(dicts, ir.Dict(attrs...))
	}
	named := func(name string) ir.NamedAttr { return ir.NamedAttr{Name: launch.NameAttr, Value: ir.StringAttr(name)} }
	// find returns the operand that stands for the same as v, or else v.
	find := func(v *ir.Value) *ir.Value {
		if at := slices.IndexFunc(given, func(w *ir.Value) bool { return isSame(v, w) }); at >= 0 {
			return given[at]
		}
		return v
	}
	for i, buffer := range b.Shader.Buffers {
		slot := launch.Slot{Set: buffer.Set, Binding: buffer.Binding.Binding}
		add(find(host.Flat(b.roots[i])), named(buffer.Name), ir.NamedAttr{Name: launch.SlotAttr, Value: slot.Attr()})
	}
	offset := 0
	for _, s := range b.Shader.Passed(abi.Pushed) {
		if s.At > offset { // naga closes any gap between members
			add(arith.Zero(host.Builder, ir.I32), named(fmt.Sprintf("padding%d_", offset)))
		}
		add(find(b.hostValue(host.Builder, s)), named(s.Name))
		offset = s.At + max(s.DType.Size(), 4)
	}
	for _, s := range b.Shader.Passed(abi.Specialized) {
		add(find(b.hostValue(host.Builder, s)), named(s.Name), ir.NamedAttr{Name: launch.SpecIDAttr, Value: ir.IntAttr(ir.I32, int64(s.At))},
			ir.NamedAttr{Name: launch.DefaultAttr, Value: ir.IntAttr(ir.I32, int64(int32(s.Default)))})
	}

	fn := gpu.NewFunc(ir.Before(old), old.StringAttr("sym_name"), ir.TypesOf(args))
	fn.SetAttr("arg_attrs", ir.List(dicts...)).SetAttr(launch.StandaloneAttr, ir.UnitAttr{}).SetAttr(gpu.KnownBlockSize, old.Attr(gpu.KnownBlockSize))
	for i, v := range given {
		old.Body(0).Arg(i).ReplaceUses(fn.Body(0).Arg(slices.Index(args, v)))
	}
	for op := range old.Body(0).Ops() {
		fn.Body(0).Insert(op, nil)
	}
	old.Erase()
	grid, threads := gpu.Sizes(call)
	gpu.NewLaunchFunc(host.Builder, fn, grid, threads, args...)
	call.Erase()
	if b.Version != 0 {
		b.entry.SetAttr(plan.VersionAttr, ir.IntAttr(ir.I32, int64(b.Version)))
	}
}

// isSame reports whether two values of the host are one scalar of the interface, or show one buffer.
func isSame(v, w *ir.Value) bool {
	x, y := v.DefinedBy(memref.Dim), w.DefinedBy(memref.Dim)
	if x != nil && y != nil {
		return x.Arg(0) == y.Arg(0) && x.Arg(1).Constant() == y.Arg(1).Constant()
	}
	return v == w || v.Type().IsMemRef() && w.Type().IsMemRef() && view.Root(v) == view.Root(w)
}
