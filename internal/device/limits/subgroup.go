package limits

import (
	"cmp"

	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// fitSubgroups gives l subgroups of [gpu.Lanes] consecutive invocations. Where the device's own will
// not do, values pass between the lanes through workgroup memory.
func fitSubgroups(l launch.Launch, t *target.Target) {
	var ops []*ir.Op
	var matrix *ir.Op
	for op := range l.Walk() {
		if op.Is(gpu.Shuffle, gpu.SubgroupReduce, gpu.LaneID, gpu.SubgroupID, gpu.SubgroupSize, gpu.NumSubgroups) {
			ops = append(ops, op)
		} else if op.Is(gpu.SubgroupMmaLoadMatrix, gpu.SubgroupMmaConstantMatrix) {
			matrix = op
		}
	}
	if len(ops) == 0 {
		return
	}
	lanes := gpu.Lanes(l.Op, t.SubgroupSize)
	var misfit *ir.Op
	for _, op := range ops {
		if !isNative(op, lanes, t) {
			misfit = cmp.Or(misfit, op)
		}
		assertWidth(op)
	}
	// Lavapipe starts a new subgroup with each row of a workgroup. A GPU promises full subgroups only in rows of whole ones.
	row := l.WorkgroupSize()[0]
	ragged := row%lanes != 0 && (row < l.Invocations() || !t.CPU)
	switch {
	case misfit != nil && matrix != nil:
		panic(misfit.Errorf("needs subgroups of %d lanes, which %s has only through workgroup memory; that rules out the cooperative matrix at %v",
			lanes, t.Name, matrix.Loc))
	case misfit != nil || ragged && matrix == nil:
		emulateSubgroups(l, lanes)
	}
}

// isNative reports whether the subgroups of t serve for op, in a kernel that is to see the given number of lanes.
func isNative(op *ir.Op, lanes int64, t *target.Target) bool {
	span, known := gpu.Span(op)
	if t.SubgroupSize == 0 {
		return false // a driver that varies the size may even report another than it uses
	}
	fits := span <= int64(t.SubgroupSize) && (known || lanes == int64(t.SubgroupSize))
	switch op.Def {
	case gpu.Shuffle:
		return t.SubgroupShuffle && fits
	case gpu.SubgroupReduce:
		return t.SubgroupArithmetic && fits && (t.SubgroupShuffle || span == 0 && op.Arg(0).Type().Width() <= 32)
	}
	return t.SubgroupBasic
}

func isSubgroupSize(v *ir.Value) bool {
	return v.Op().Is(arith.IndexCast, arith.IndexCastUI) && v.Op().Arg(0).Op().Is(gpu.SubgroupSize)
}

// assertWidth checks at run time a width that is not constant.
func assertWidth(op *ir.Op) {
	if _, known := gpu.Span(op); known || isSubgroupSize(op.Arg(2)) {
		return
	}
	b := ir.Before(op)
	fits := arith.Compare(b, arith.SLE, op.Arg(2), b.Value(arith.IndexCast, ir.I32, b.Value(gpu.SubgroupSize, ir.Index)))
	b.New(cf.Assert, nil, fits).SetAttr("msg", ir.StringAttr("the width of gpu.shuffle is more than the subgroup size; make it a constant"))
}

// subgroups stands in for those of the device.
type subgroups struct {
	l     launch.Launch
	b     *formula.Builder
	lanes int64
	// self is the number of the invocation in its workgroup, as an i32.
	self formula.Val
	// scratch has, for each type, an array with an element for each invocation.
	scratch map[*ir.Type]*ir.Value
}

func emulateSubgroups(l launch.Launch, lanes int64) {
	together := newLockstep(l)
	s := &subgroups{l: l, b: together.b, lanes: lanes, scratch: map[*ir.Type]*ir.Value{}}
	s.b.Before(l.Body(0).First())
	s.self = s.b.Of(launch.Math{Builder: s.b.Builder}.Linear(l.ThreadIDs(), l.Threads())).Signed(ir.I32)
	together.run(s.exchange)
	for op := range l.Walk() {
		if op.Is(gpu.LaneID, gpu.SubgroupID, gpu.SubgroupSize, gpu.NumSubgroups) {
			s.b.Before(op)
			op.ReplaceWith(s.id(op.Def).Signed(ir.Index).Value)
		}
	}
}

func (s *subgroups) id(def *ir.OpDef) formula.Val {
	switch def {
	case gpu.LaneID:
		return s.self.And(s.lanes - 1)
	case gpu.SubgroupID:
		return s.self.Binary(arith.DivUI, s.lanes)
	case gpu.SubgroupSize:
		return s.self.Like(s.lanes)
	}
	return s.self.Like((s.l.Invocations() + s.lanes - 1) / s.lanes)
}

// exchange replaces a shuffle or a reduction that all invocations reach. Unless it is nil, active tells those that take part.
func (s *subgroups) exchange(op *ir.Op, active *ir.Value) {
	x := s.b.Of(op.Arg(0))
	if op.Is(gpu.SubgroupReduce) {
		op.ReplaceWith(s.reduce(op, x, active).Cast(arith.IndexCast, x.Type()).Value)
		return
	}
	lane := s.id(gpu.LaneID)
	first := s.self.Sub(lane)
	emulate.Shuffle(op, lane, first.From(s.l.Invocations()).Min(s.lanes), func(source formula.Val) formula.Val {
		return s.read(x, first.Add(source))
	})
}

// read returns the x of another invocation.
func (s *subgroups) read(x, invocation formula.Val) formula.Val {
	t := x.Type()
	if s.scratch[t] == nil {
		s.scratch[t] = memref.NewAlloca(ir.AtStart(s.l.Body(0), s.b.Loc), ir.MemRefType(t, s.l.Invocations()).WithSpace(gpu.WorkgroupSpace))
	}
	memref.NewStore(s.b.Builder, x.Value, s.scratch[t], s.self.Signed(ir.Index).Value)
	s.b.New(gpu.Barrier, nil)
	other := memref.NewLoad(s.b.Builder, s.scratch[t], invocation.Signed(ir.Index).Value)
	s.b.New(gpu.Barrier, nil)
	return s.b.Of(other)
}

// reduce doubles at each step the block of lanes that hold one result. It reads the first lane of
// the other half, which the last subgroup has if it has any.
func (s *subgroups) reduce(op *ir.Op, x formula.Val, active *ir.Value) formula.Val {
	combiner := vector.Combiner(gpu.ReduceKind(op), x.Type())
	if active != nil {
		if x.Type() == ir.Index {
			x = x.Signed(ir.I64) // which has extremes
		}
		x = s.b.Of(active).Select(x, s.b.Of(arith.Const(s.b.Builder, arith.Identity(combiner, x.Type()))))
	}
	stride, count := max(op.IntAttr("cluster_stride"), 1), s.l.Invocations()
	span, _ := gpu.Span(op)
	for offset := stride; offset < min(cmp.Or(span, s.lanes), count); offset *= 2 {
		other := s.self.Xor(offset).And(^(offset - stride))
		exists := other.Below(count)
		x = exists.Select(x.Binary(combiner, s.read(x, exists.Select(other, s.self))), x)
	}
	return x
}
