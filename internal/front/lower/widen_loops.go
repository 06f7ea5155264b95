package lower

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// chunk is how many trips of a dimension a very long parallel loop takes at once.
const chunk = 1 << 30

// wideDimensions returns those of an scf.parallel whose bounds or number of trips may not fit in 32 bits.
func wideDimensions(loop *ir.Op, r *linear.Ranges) (dims []int) {
	rank := len(loop.Body(0).Args())
	for d := range rank {
		lo, hi, step := loop.Arg(d), loop.Arg(rank+d), loop.Arg(2*rank+d)
		if !r.Of(lo).Fits32() || !r.Of(hi).Fits32() || !r.Of(step).Fits32() || r.Span(lo, hi) > linear.MaxSize {
			dims = append(dims, d)
		}
	}
	return dims
}

// countInChunks makes dimension d of an scf.parallel count from 0 to a number that fits in 32 bits,
// since a grid has no wider type. The loop over chunks is left out if one is known to be enough.
//
//	scf.for %first = 0 to %trips step chunk {
//	  scf.parallel (%n) = (0) to (min(%trips - %first, chunk)) {
//	    %i = %lo + (%first + %n) * %step
func countInChunks(loop *ir.Op, d int, r *linear.Ranges) {
	rank, b := len(loop.Body(0).Args()), ir.Before(loop)
	lo, hi, step := loop.Arg(d), loop.Arg(rank+d), loop.Arg(2*rank+d)
	zero, one, left := arith.Idx(b, 0), arith.Idx(b, 1), linear.Trips(b, lo, hi, step)
	most := r.Span(lo, hi)
	if n, ok := left.ConstantInt(); ok {
		most = n
	}
	if most > linear.MaxSize {
		most = chunk
		outer := scf.NewFor(b, zero, left, arith.Idx(b, chunk), loop.Args()[3*rank:],
			func(_ *ir.Builder, _ *ir.Value, carried []*ir.Value) []*ir.Value { return carried })
		body := outer.Body(0)
		for i, result := range loop.Results() {
			result.ReplaceUses(outer.Result(i))
			loop.SetArg(3*rank+i, body.Arg(1+i))
		}
		loop.MoveBefore(body.Last())
		body.Last().SetArgs(loop.Results()...)
		b = ir.Before(loop)
		left = arith.Binary(b, arith.SubI, left, body.Arg(0))
		lo = arith.Binary(b, arith.AddI, lo, arith.Binary(b, arith.MulI, body.Arg(0), step))
	}
	linear.Rebase(loop.Body(0).Arg(d), lo, step)
	loop.SetArg(d, zero)
	loop.SetArg(rank+d, arith.Binary(b, arith.MinUI, left, arith.Idx(b, most)))
	loop.SetArg(2*rank+d, one)
}
