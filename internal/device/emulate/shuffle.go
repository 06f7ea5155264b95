package emulate

import (
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/ir"
)

// Shuffle replaces a gpu.shuffle by a read from one lane. Both lane and the number of lanes that its subgroup has are i32.
//
// Where MLIR leaves the value open, it is the same on every device: each run of width lanes shuffles
// as the first does, and a lane whose source is outside its run keeps its own value.
func Shuffle(op *ir.Op, lane, lanes val, read func(source val) val) {
	b := lane.B
	offset, width := b.Of(op.Arg(1)), b.Of(op.Arg(2)).Max(1)
	place, from := lane.Binary(arith.RemUI, width), offset
	switch gpu.ShuffleMode(op) {
	case "xor":
		from = place.Xor(offset)
	case "up":
		from = place.Sub(offset)
	case "down":
		from = place.Add(offset)
	}
	source := lane.Sub(place).Add(from)
	exists := from.Below(width).And(source.Below(lanes))
	op.ReplaceWith(read(exists.Select(source, lane)).Value, exists.And(lane.Below(width)).Value)
}
