package gpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

const warpExecute = "gpu.warp_execute_on_lane_0"

// WarpExecute is gpu.warp_execute_on_lane_0. One lane of warp_size runs its body, which takes and yields whole vectors.
// Outside, each lane has its share of those; see shareCounts.
var WarpExecute = ir.Define(ir.OpDef{
	Name:     warpExecute,
	Operands: "laneid:index args:any...",
	Results:  "results:any...",
	Regions:  1,
	Traits:   ir.SingleBlock,
	Yield:    Yield,
	Props:    []string{"warp_size"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		p.Expect("(")
		op.AddArgs(p.Resolve(p.Ref(), ir.Index))
		p.Expect(")", "[")
		op.SetAttr("warp_size", ir.IntAttr(ir.I64, p.Int()))
		if p.Expect("]"); p.Accept("args") {
			p.Expect("(")
			op.AddArgs(p.TypedValues()...)
			p.Expect(")")
		}
		if p.Accept("->") {
			op.AddResults(p.ResultTypes()...)
		}
		p.Region(op, nil)
		p.Attrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf("(%v)[%d]", op.Arg(0), op.IntAttr("warp_size"))
		if args := op.Args()[1:]; len(args) > 0 {
			p.Printf(" args(%v : %v)", args, ir.TypesOf(args))
		}
		if op.NumResults() > 0 {
			p.Printf(" -> (%v)", ir.TypesOf(op.Results()))
		}
		p.Region(op.Region(0), 0)
		p.Attrs(op, "warp_size")
	},
	Check: func(op *ir.Op) error {
		body := op.Body(0)
		if op.IntAttr("warp_size") < 1 || body == nil || !body.Last().Is(Yield) || len(body.Args()) != op.NumArgs()-1 || body.Last().NumArgs() != op.NumResults() {
			return errors.New("needs a positive warp_size, and a body that takes its args and yields its results")
		}
		shares := slices.Concat(op.Args()[1:], op.Results())
		for i, whole := range slices.Concat(body.Args(), body.Last().Args()) {
			if t := shares[i].Type(); t != whole.Type() && shareCounts(whole.Type(), t, op.IntAttr("warp_size")) == nil {
				return fmt.Errorf("cannot deal %v out to %d lanes as %v", whole.Type(), op.IntAttr("warp_size"), t)
			}
		}
		return nil
	},
})

// shareCounts returns into how many shares each dimension of a whole vector is cut, or nil unless that makes one for each of lanes.
// The lanes take them in row-major order.
func shareCounts(whole, share *ir.Type, lanes int64) (counts []int64) {
	if !whole.IsVector() || !share.IsVector() || whole.Elem() != share.Elem() || whole.Rank() != share.Rank() {
		return nil
	}
	for dim, n := range share.Shape() {
		count := whole.Shape()[dim] / n
		if count*n != whole.Shape()[dim] || lanes%count != 0 {
			return nil
		}
		counts, lanes = append(counts, count), lanes/count
	}
	if lanes != 1 {
		return nil
	}
	return counts
}
