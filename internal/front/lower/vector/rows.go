package vector

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// In a function that a transform script has scheduled, the elements of a transfer are accessed in the order of memory,
// and a run of them that is all inside its mask and bounds under one branch. Package wide then joins each run again.

// runBytes is the size of a run.
const runBytes = 16

// runs returns the distinct elements of what op loads or stores, in runs along the last dimension of its base.
// It returns nil if op is not to be taken in runs.
func (l *lowering) runs(op *ir.Op, t *ir.Type) (runs [][]point) {
	if !l.scripted || !l.small(t.Shape()) || t.Rank() == 0 || !t.Elem().IsScalar() || op.Is(vector.Gather, vector.Scatter, vector.ExpandLoad, vector.CompressStore) {
		return nil
	}
	order := perm.UpTo(t.Rank())
	if op.Is(vector.TransferRead, vector.TransferWrite) {
		transfer := vector.TransferOf(op)
		if order = transfer.MaskDims(); len(order) == 0 || len(transfer.Dims) != t.Rank() {
			return nil
		}
	}
	shape := perm.Pick(t.Shape(), order)
	var all []point
	for _, sorted := range points(shape) {
		at := make(point, t.Rank())
		for i, d := range order {
			at[d] = sorted[i]
		}
		all = append(all, at)
	}
	for row := range slices.Chunk(all, int(shape[len(shape)-1])) {
		runs = slices.AppendSeq(runs, slices.Chunk(row, max(runBytes/max(t.Elem().Bytes(), 1), 1)))
	}
	return runs
}

// inRun accesses the elements of a run, passing values from one access to the next: without further tests if all are active.
func inRun(b *ir.Builder, run []point, locate locator, carried []*ir.Value,
	access func(b *ir.Builder, at, place point, active condition, carried []*ir.Value) []*ir.Value) []*ir.Value {
	var all condition
	places, actives := make([]point, len(run)), make([]condition, len(run))
	for i, at := range run {
		places[i], actives[i] = locate(b, at)
		all = all.and(b, actives[i])
	}
	under := func(actives []condition) func(b *ir.Builder) []*ir.Value {
		return func(b *ir.Builder) []*ir.Value {
			values := slices.Clone(carried)
			for i, at := range run {
				values = access(b, at, places[i], actives[i], values)
			}
			return values
		}
	}
	if len(run) == 1 {
		return under(actives)(b)
	}
	return all.guard(b, under(make([]condition, len(run))), under(actives))
}

// distinct returns the position, in row-major order, of the first element of a loaded vector that is the same as that at a point.
func distinct(op *ir.Op, at point) (position int64) {
	for d, n := range op.Result(0).Type().Shape() {
		if position *= n; !op.Is(vector.TransferRead) || vector.TransferOf(op).Dims[d] != vector.Repeated {
			position += at[d].C
		}
	}
	return position
}
