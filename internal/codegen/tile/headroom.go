package tile

import (
	gomath "math"
	"math/bits"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// shrinkTerms divides the terms of a body's large sums by the headroom. In one pass each weight may be 1, however
// small it is in the end, so that a sum could overflow where that of the program does not.
func (e *emitter) shrinkTerms(body *body, stage *kernel.Stage, online *kernel.Online) {
	for i, a := range stage.Operands[len(stage.Inputs):] {
		sum := online.Sums[a]
		if sum == nil || !sum.Large {
			continue
		}
		if e.headroom == nil {
			e.findHeadroom(ir.Before(e.k.Op))
		}
		user, at := body.Body().Last(), i
		if !body.termwise {
			user, at = user.Arg(i).Op(), 0
			if user.Arg(0) == body.Body().Arg(len(body.Body().Args())-len(stage.Outputs)+i) {
				at = 1
			}
		}
		b, term := ir.Before(user), user.Arg(at)
		product := term.DefinedBy(arith.MulF)
		if product == nil {
			user.SetArg(at, arith.Binary(b, arith.MulF, term, e.shrink))
			continue
		}
		// All the values of a key then share one multiplication.
		weight := arith.Binary(b, arith.MulF, product.Arg(sum.Side), e.shrink)
		if user.SetArg(at, arith.Binary(b, arith.MulF, weight, product.Arg(1-sum.Side))); term.Unused() {
			product.Erase()
		}
	}
}

// findHeadroom takes a power of two above twice the length of a row.
func (e *emitter) findHeadroom(b *ir.Builder) {
	size := e.k.Loops[e.k.Inner()[0]].Size
	if size.IsConst() {
		n := bits.Len64(uint64(size.C)) + 1
		e.headroom, e.shrink = arith.Float(b, ir.F32, gomath.Ldexp(1, n)), arith.Float(b, ir.F32, gomath.Ldexp(1, -n))
		return
	}
	const exponentBits, reciprocals = 0x7F800000, 0x7F000000
	length := b.Value(arith.SIToFP, ir.F32, b.Value(arith.IndexCast, ir.I32, size.Emit(b)))
	power := b.Value(arith.Bitcast, ir.I32, arith.Binary(b, arith.MulF, length, arith.Float(b, ir.F32, 4)))
	power = arith.Binary(b, arith.AndI, power, arith.Int(b, ir.I32, exponentBits))
	e.headroom = b.Value(arith.Bitcast, ir.F32, power)
	e.shrink = b.Value(arith.Bitcast, ir.F32, arith.Binary(b, arith.SubI, arith.Int(b, ir.I32, reciprocals), power))
}
