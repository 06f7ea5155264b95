package limits

import (
	"fmt"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/ir"
)

// assertMatrixStarts checks that each cooperative matrix in memory starts where Vulkan demands: at a multiple
// of 16 bytes, or of one of its lines if that is shorter. Buffers must be flat.
func assertMatrixStarts(l launch.Launch) {
	for op := range l.Walk() {
		if !op.Is(gpu.SubgroupMmaLoadMatrix, gpu.SubgroupMmaStoreMatrix) || op.Attr(launch.InBoundsAttr) != nil {
			continue
		}
		buffer, start := op.Arg(op.NumArgs()-2).Type(), op.Arg(op.NumArgs()-1)
		if !buffer.IsMemRef() {
			continue
		}
		_, line := gpu.MatrixLines(op)
		bytes := min(line, 16)
		elements := max(bytes/int64(buffer.Elem().Bytes()), 1)
		if linear.Of(start).MultipleOf(elements) {
			continue
		}
		b := ir.Before(op)
		aligned := arith.Compare(b, arith.EQ, arith.Binary(b, arith.RemUI, start, arith.Idx(b, elements)), arith.Idx(b, 0))
		b.New(cf.Assert, nil, aligned).SetAttr("msg", ir.StringAttr(fmt.Sprintf("a cooperative matrix must start at a multiple of %d bytes", bytes)))
	}
}
