package interp

import (
	"context"
	"slices"

	"github.com/spvgen/spvgen/internal/core/sum"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

type subgroupSizeKey struct{}

// WithSubgroupSize makes kernels run as on a device whose subgroups have that size; see [gpu.Lanes].
func WithSubgroupSize(ctx context.Context, size int) context.Context {
	return context.WithValue(ctx, subgroupSizeKey{}, size)
}

func init() {
	register(map[*ir.OpDef]handler{
		gpu.ThreadID:     kernelID(func(in *invocation, axis int) int64 { return in.threadID()[axis] }),
		gpu.BlockID:      kernelID(func(in *invocation, axis int) int64 { return in.blockID[axis] }),
		gpu.GridDim:      kernelID(func(in *invocation, axis int) int64 { return in.sizes[axis] }),
		gpu.BlockDim:     kernelID(func(in *invocation, axis int) int64 { return in.sizes[3+axis] }),
		gpu.GlobalID:     kernelID(func(in *invocation, axis int) int64 { return in.blockID[axis]*in.sizes[3+axis] + in.threadID()[axis] }),
		gpu.LaneID:       kernelID(func(in *invocation, _ int) int64 { return in.number % in.lanes }),
		gpu.SubgroupID:   kernelID(func(in *invocation, _ int) int64 { return in.number / in.lanes }),
		gpu.SubgroupSize: kernelID(func(in *invocation, _ int) int64 { return in.lanes }),
		gpu.NumSubgroups: kernelID(func(in *invocation, _ int) int64 { return (in.workgroupSize() + in.lanes - 1) / in.lanes }),

		gpu.Barrier:        (*machine).wait,
		gpu.Shuffle:        (*machine).wait,
		gpu.SubgroupReduce: (*machine).wait,
		gpu.AllReduce:      (*machine).wait,
	})
}

func (m *machine) inKernel(op *ir.Op) *invocation {
	if m.invocation == nil {
		panic(op.Errorf("is not in a kernel"))
	}
	return m.invocation
}

func kernelID(id func(in *invocation, axis int) int64) handler {
	return func(m *machine, op *ir.Op) step {
		in, axis, result := m.inKernel(op), gpu.Axis(op), m.cell(op.Result(0))
		return func() { result.bits = uint64(id(in, axis)) }
	}
}

// wait suspends the invocation. The op is done for all who take part by [launch.meet].
func (m *machine) wait(op *ir.Op) step {
	in := m.inKernel(op)
	in.meets = true
	return func() {
		if in.waitsAt = op; !in.suspend(struct{}{}) {
			panic(abandoned{})
		}
	}
}

// polling makes an atomic in a kernel give the other invocations a turn now and then, since it may be waiting for one of them.
func (m *machine) polling(op *ir.Op, atomic step) step {
	if m.invocation == nil {
		return atomic
	}
	pause, polls := m.wait(op), 0
	return func() {
		if polls++; polls%1024 == 0 {
			pause()
		}
		atomic()
	}
}

func (in *invocation) polls() bool { return in.waitsAt.Is(memref.AtomicRMW, memref.GenericAtomicRMW) }

// meet does one op for a group of invocations that wait at it, and returns them. Subgroups go first,
// then those who poll, and the workgroup last.
func (l *launch) meet(all []*invocation) []*invocation {
	waiting := slices.DeleteFunc(slices.Clone(all), func(in *invocation) bool { return in.waitsAt == nil })
	if len(waiting) == 0 {
		return nil
	}
	polling := slices.DeleteFunc(slices.Clone(waiting), func(in *invocation) bool { return !in.polls() })
	var first *invocation
	for _, in := range waiting {
		if slices.ContainsFunc(polling, func(other *invocation) bool { return other.number/l.lanes == in.number/l.lanes }) {
			continue
		}
		if in.waitsAt.Is(gpu.Shuffle, gpu.SubgroupReduce) && (first == nil || comesBefore(in.waitsAt, first.waitsAt)) {
			first = in
		}
	}
	if first != nil {
		waiting = slices.DeleteFunc(waiting, func(in *invocation) bool {
			return in.waitsAt != first.waitsAt || in.number/l.lanes != first.number/l.lanes
		})
	} else if len(polling) > 0 {
		return polling
	}
	op := waiting[0].waitsAt
	if slices.ContainsFunc(waiting, func(in *invocation) bool { return in.waitsAt != op }) {
		panic(op.Errorf("is reached by only some invocations of the workgroup"))
	}
	switch op.Def {
	case gpu.Shuffle:
		shuffleLanes(op, waiting)
	case gpu.SubgroupReduce, gpu.AllReduce:
		reduceLanes(op, waiting)
	}
	return waiting
}

// comesBefore orders ops as the text does, so that lanes which took a branch catch up with those which did not.
func comesBefore(op, other *ir.Op) bool {
	for ; op.Block() != nil; op = op.Parent() {
		if sibling := op.Block().Ancestor(other); sibling != nil {
			return op.Before(sibling)
		}
	}
	return false
}

// shuffleLanes treats each run of width lanes as a subgroup of its own, though only the first has valid results.
func shuffleLanes(op *ir.Op, group []*invocation) {
	for _, in := range group {
		args, results := in.machine.cells(op.Args()), in.machine.cells(op.Results())
		offset, width := ir.I32.IntValue(args[1].bits), max(ir.I32.IntValue(args[2].bits), 1)
		if width > in.lanes {
			panic(op.Errorf("has the width %d, which is more than the subgroup size %d", width, in.lanes))
		}
		lane := in.number % in.lanes % width
		from := map[string]int64{"xor": lane ^ offset, "up": lane - offset, "down": lane + offset, "idx": offset}[gpu.ShuffleMode(op)]
		i := slices.IndexFunc(group, func(other *invocation) bool { return other.number == in.number-lane+from })
		*results[0], results[1].bits = *args[0], 0
		if 0 <= from && from < width && i >= 0 {
			*results[0] = *group[i].machine.cell(op.Arg(0))
			if in.number%in.lanes < width {
				results[1].bits = 1
			}
		}
	}
}

func reduceLanes(op *ir.Op, group []*invocation) {
	t := op.Arg(0).Type().Elem()
	wide := t
	if sum.AcrossLanes(op) {
		wide = ir.F32
	}
	combine := group[0].machine.laneCombiner(op, wide)
	size, stride := op.IntAttr("cluster_size"), max(op.IntAttr("cluster_stride"), 1)
	cluster := func(in *invocation) int64 {
		if size == 0 {
			return 0
		}
		return in.number - in.number/stride%size*stride
	}
	sums := map[int64]cell{}
	for _, in := range group {
		value := convertCell(op, *in.machine.cell(op.Arg(0)), t, wide)
		if total, ok := sums[cluster(in)]; ok {
			value = combine(total, value)
		}
		sums[cluster(in)] = value
	}
	for _, in := range group {
		*in.machine.cell(op.Result(0)) = convertCell(op, sums[cluster(in)], wide, t)
	}
}

// laneCombiner returns the function that combines two values with elements of type t.
func (m *machine) laneCombiner(op *ir.Op, t *ir.Type) func(x, y cell) cell {
	kind := gpu.ReduceKind(op)
	if sum.AcrossLanes(op) {
		kind = "add"
	}
	if kind == "" {
		var result cell
		args, body := m.cells(op.Body(0).Args()), m.region(op.Region(0), []*cell{&result})
		return func(x, y cell) cell {
			*args[0], *args[1] = x, y
			body()
			return result
		}
	}
	f := scalarFunc(op, vector.Combiner(kind, t), t)
	return func(x, y cell) cell {
		if x.view != nil {
			return cell{view: mapElements(op, t, f, [3]*cell{&x, &y, {}})}
		}
		return cell{bits: f(x.bits, y.bits, 0)}
	}
}
