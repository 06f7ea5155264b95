package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// forall makes the iterations write their slices into the buffers of the shared outputs, which the loop then no longer has.
func (c *converter) forall(op *ir.Op) {
	b, body := ir.Before(op), op.Body(0)
	rank, first := len(body.Args())-op.NumResults(), op.NumArgs()-op.NumResults()
	for i, result := range op.Results() {
		p := c.writable(b, op, first+i)
		c.place(body.Arg(rank+i), &placement{buffer: p.buffer, memories: []*memory{{writable: true}}})
		c.place(result, p)
	}
	end := body.Last()
	for inner := range body.Ops() {
		if inner != end {
			c.op(inner)
		}
	}
	c.parallelInserts(end)
	c.obsolete = append(c.obsolete, slices.Collect(end.Body(0).Ops())...)
	c.cleanups = append(c.cleanups, func() {
		op.SetGroups(op.Group("dynamicLowerBound"), op.Group("dynamicUpperBound"), op.Group("dynamicStep"), nil)
		for i := op.NumResults() - 1; i >= 0; i-- {
			op.RemoveResult(i)
			body.RemoveArg(rank + i)
		}
	})
}

func (c *converter) parallelInserts(end *ir.Op) {
	b := ir.Before(end)
	var moves [][2]*ir.Value
	for insert := range end.Body(0).Ops() {
		if !insert.Is(tensor.ParallelInsertSlice) {
			panic(insert.Errorf("is not supported in 'scf.forall.in_parallel'"))
		}
		source, dest := c.tensors[insert.Arg(0)], c.tensors[insert.Arg(1)]
		if source.fills(insert.Arg(1), insert) {
			continue
		}
		// A source in a shared output could be overwritten by one of the moves.
		for _, arg := range end.Block().Args() {
			if shared := c.tensors[arg]; shared != nil && source.overlaps(shared) {
				source = c.copyOf(b, source)
			}
		}
		moves = append(moves, [2]*ir.Value{source.buffer, subView(b, dest.buffer, insert)})
	}
	for _, move := range moves {
		build.Copy(b, move[0], move[1])
	}
}

// readSharedFromInit makes a forall read the initial tensor wherever it reads more of a shared
// output than the slice that it replaces, since other iterations are writing the rest.
func readSharedFromInit(op *ir.Op) {
	body := op.Body(0)
	for i, init := range op.Group("outputs") {
		shared := body.Arg(len(body.Args()) - op.NumResults() + i)
		var inserts []*ir.Op
		for use := range shared.Uses() {
			if use.Op.Is(tensor.ParallelInsertSlice) && use.Index == 1 {
				inserts = append(inserts, use.Op)
			}
		}
		for use := range shared.Uses() {
			own := use.Op.Is(tensor.ParallelInsertSlice) && use.Index == 1
			for _, insert := range inserts {
				own = own || use.Op.Is(tensor.ExtractSlice) && sameSlice(use.Op, insert)
			}
			if !own {
				use.Set(init)
			}
		}
	}
}
