package vector

import (
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/ir"
)

// collective repeats a gpu op that moves or reduces a vector across invocations for each element.
func (l *lowering) collective(b *ir.Builder, op *ir.Op) {
	t := op.Arg(0).Type()
	if !l.small(t.Shape()) || op.Is(gpu.AllReduce) && op.Body(0) != nil {
		panic(op.Errorf("on %v needs at most %d elements, and no body", t, l.limit))
	}
	for _, part := range l.partsOf(op, op.Arg(0)) {
		scalar := b.Clone(op, ir.Mapping{op.Arg(0): part})
		scalar.Result(0).SetType(t.Elem())
		l.parts[op.Result(0)] = append(l.parts[op.Result(0)], scalar.Result(0))
		if op.NumResults() > 1 {
			op.Result(1).ReplaceUses(scalar.Result(1))
		}
	}
}
