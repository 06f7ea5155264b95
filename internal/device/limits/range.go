package limits

import (
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// splitLargeBuffers binds each buffer of l that is over the binding range as several windows, among which every access chooses:
//
//	memref.load %table[%i]    =>    scf.if %i < N { memref.load %window0[%i] } else { memref.load %window1[%i - N] }
//
// Tiling has already given windows to the kernels that need only one at a time.
func splitLargeBuffers(l launch.Launch, t *target.Target) {
	limit, _ := launch.Windows(t)
	for _, b := range buffersOf(l) {
		count, size := b.root.Type().NumElements(), limit/int64(b.elem().Bytes())
		if count <= size || count >= 1<<31 || b.root.Op().Is(memref.View) || !b.has(func(op *ir.Op) bool { return !isTexel(op) }) {
			continue
		}
		if size == 0 || (count+size-1)/size > int64(t.MaxStorageBuffers) || b.has(func(op *ir.Op) bool { return op.Def.Dialect() == "gpu" }) {
			panic(l.Loc.Errorf("this kernel needs all of a buffer of %d bytes at once, and %s allows %d (maxStorageBufferRange) in each of %d bindings",
				count*int64(b.elem().Bytes()), t.Name, t.MaxBindingBytes, t.MaxStorageBuffers))
		}
		var windows []*ir.Value
		for start := int64(0); start < count; start += size {
			windows = append(windows, view.Window(l.Host().Builder, b.root, start, min(size, count-start)))
		}
		b.dropTexelView()
		for _, a := range b.accesses {
			for _, part := range withinWindows(a) {
				at := ir.Before(part.Op)
				results := chooseWindow(at, part, part.Index(), windows)
				if part.Op.Is(vector.Load) {
					results = []*ir.Value{vector.NewFromElements(at, results...)}
				}
				part.Op.ReplaceWith(results...)
			}
		}
	}
}

// withinWindows returns an access, or its elements if it is wide and could straddle two windows.
func withinWindows(a launch.Access) (parts []launch.Access) {
	op := a.Op
	if !op.Is(vector.Load, vector.Store) {
		return []launch.Access{a}
	}
	value := op.Arg(0)
	if op.Is(vector.Load) {
		value = op.Result(0)
	}
	count := value.Type().NumElements()
	if op.IntAttr("alignment") >= count*int64(value.Type().Elem().Bytes()) {
		return []launch.Access{a}
	}
	m, buffer := launch.Math{Builder: ir.Before(op)}, op.Arg(a.Operand)
	var elements []*ir.Value
	for i := range count {
		index := m.Add(a.Index(), m.Const(i))
		if op.Is(vector.Load) {
			elements = append(elements, memref.NewLoad(m.Builder, buffer, index))
		} else {
			memref.NewStore(m.Builder, vector.NewExtract(m.Builder, value, int(i)), buffer, index)
		}
		parts = append(parts, launch.Access{Op: op.Prev(), Operand: a.Operand})
	}
	if op.Is(vector.Load) {
		value.ReplaceUses(m.Value(vector.FromElements, value.Type(), elements...))
	}
	op.Erase()
	return parts
}

// chooseWindow builds the access at index, counted from the start of the first window, and returns its results.
// It returns a vector as its elements, since one of a narrow type cannot pass through control flow.
func chooseWindow(b *ir.Builder, a launch.Access, index *ir.Value, windows []*ir.Value) []*ir.Value {
	first := func(b *ir.Builder) []*ir.Value {
		copied := launch.Access{Op: b.Clone(a.Op, ir.Mapping{}), Operand: a.Operand}
		copied.Redirect(windows[0], index)
		if !a.Op.Is(vector.Load) {
			return copied.Op.Results()
		}
		return elementsOf(b, copied.Op.Result(0))
	}
	if len(windows) == 1 {
		return first(b)
	}
	size := arith.Idx(b, windows[0].Type().NumElements())
	return scf.NewIf(b, arith.Compare(b, arith.ULT, index, size), first, func(b *ir.Builder) []*ir.Value {
		return chooseWindow(b, a, arith.Binary(b, arith.SubI, index, size), windows[1:])
	}).Results()
}
