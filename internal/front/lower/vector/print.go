package vector

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// print writes ( ( 1, 2 ), ( 3, 4 ) ), as MLIR's runner does.
func (l *lowering) print(b *ir.Builder, op *ir.Op) {
	source := op.Arg(0)
	shape := source.Type().Shape()
	if len(shape) == 0 {
		shape = []int64{1}
	}
	mark := func(b *ir.Builder, c condition, punctuation string) {
		c.guard(b, func(b *ir.Builder) []*ir.Value { return vector.NewPrint(b, punctuation).Results() }, keep(nil))
	}
	l.repeat(b, shape, nil, func(b *ir.Builder, at point, _ []*ir.Value) []*ir.Value {
		var first, last condition
		for _, i := range slices.Backward(at) {
			first = first.and(b, less(b, i, linear.Const(1)))
			mark(b, first, "open")
		}
		vector.NewPrint(b, "no_punctuation", l.read(b, source, at[:source.Type().Rank()]))
		for d, i := range slices.Backward(at) {
			end := linear.Const(shape[d] - 1)
			mark(b, last.and(b, less(b, i, end)), "comma")
			last = last.and(b, less(b, end, i.Plus(1)))
			mark(b, last, "close")
		}
		return nil
	})
	if punctuation := vector.Punctuation(op); punctuation != "no_punctuation" {
		vector.NewPrint(b, punctuation)
	}
}
