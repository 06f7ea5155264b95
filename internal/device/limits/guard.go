package limits

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// guardAccesses does for the accesses to buffers that the driver may not check what it does for the others:
// outside the buffer they write nothing, and read zero.
func guardAccesses(l launch.Launch, t *target.Target) {
	if t.Sanitized {
		return
	}
	lengths := map[*ir.Value]*ir.Value{}
	for _, a := range launch.Accesses(l.Op) {
		count := uncheckedElements(a, t)
		if count == 0 || a.Op.Attr(launch.InBoundsAttr) != nil || a.Root().DefinedIn(l.Op) {
			continue
		}
		root, m := a.Root(), launch.Math{Builder: ir.Before(a.Op)}
		if root.Type().IsStatic() && linear.Atom(a.Index()).Bounds().Within(0, root.Type().NumElements()-count) {
			continue
		}
		if host := l.Host(); lengths[root] == nil {
			lengths[root] = host.Min(host.Len(root), host.Const(math.MaxInt32))
		}
		places := lengths[root]
		if count > 1 {
			places = m.Max(m.Sub(places, m.Const(count-1)), m.Const(0))
		}
		// An address has only its low bits, and a comparison of indices would ask for all.
		low := func(v *ir.Value) *ir.Value { return m.Value(arith.IndexCast, ir.I32, v) }
		runIf(a.Op, arith.Compare(m.Builder, arith.ULT, low(a.Index()), low(places)))
	}
}

// uncheckedElements returns how many elements from its index on must be inside the buffer for an access to be safe on t.
func uncheckedElements(a launch.Access, t *target.Target) int64 {
	bytes := int64(a.Op.Arg(a.Operand).Type().Elem().Bytes())
	switch op := a.Op; {
	case op.Is(gpu.SubgroupMmaLoadMatrix, gpu.SubgroupMmaStoreMatrix):
		lines, line := gpu.MatrixLines(op)
		return min(max((lines-1)*op.IntAttr("leadDimension")+line/bytes, 1), math.MaxInt32)
	case t.RobustAtomics:
	case op.Is(memref.AtomicRMW, memref.GenericAtomicRMW),
		op.Is(memref.Store, vector.Store) && bytes < 4: // which becomes atomics on a word
		return 1
	}
	return 0
}

// runIf makes op run only where condition holds. Elsewhere its results are zero.
func runIf(op *ir.Op, condition *ir.Value) {
	b, used := ir.Before(op), slices.DeleteFunc(slices.Clone(op.Results()), (*ir.Value).Unused)
	if op.Is(vector.Load) && len(used) == 1 {
		runLoadIf(op, condition)
		return
	}
	otherwise := zeros(b, used)
	yield := func(*ir.Builder) []*ir.Value { return otherwise }
	guard := scf.NewIf(b, condition, yield, yield)
	for i, v := range used {
		v.ReplaceUses(guard.Result(i))
	}
	end := guard.Body(0).Last()
	op.MoveBefore(end)
	end.SetArgs(used...)
}

// runLoadIf passes on the elements of a vector, since one of a narrow type cannot pass through control flow.
func runLoadIf(load *ir.Op, condition *ir.Value) {
	b, t := ir.Before(load), load.Result(0).Type()
	guard := scf.NewIf(b, condition, func(b *ir.Builder) []*ir.Value { return elementsOf(b, b.Clone(load, ir.Mapping{}).Result(0)) },
		func(b *ir.Builder) []*ir.Value {
			return slices.Repeat([]*ir.Value{arith.Zero(b, t.Elem())}, int(t.NumElements()))
		})
	load.ReplaceWith(vector.NewFromElements(b, guard.Results()...))
}

func elementsOf(b *ir.Builder, v *ir.Value) []*ir.Value {
	elements := make([]*ir.Value, v.Type().NumElements())
	for i := range elements {
		elements[i] = vector.NewExtract(b, v, i)
	}
	return elements
}

// zeros returns a zero of the type of each value.
func zeros(b *ir.Builder, like []*ir.Value) []*ir.Value {
	list := make([]*ir.Value, len(like))
	for i, v := range like {
		if elem := gpu.MatrixOf(v).Elem; elem != nil {
			list[i] = b.Value(gpu.SubgroupMmaConstantMatrix, v.Type(), arith.Zero(b, elem))
		} else {
			list[i] = arith.Zero(b, v.Type())
		}
	}
	return list
}
