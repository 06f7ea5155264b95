package weights

import (
	"github.com/spvgen/spvgen/internal/sys/pages"
	"github.com/spvgen/spvgen/internal/sys/strided"
	"github.com/spvgen/spvgen/ir"
)

// Layout picks elements of a constant.
type Layout strided.Layout

// Apply returns the elements that l picks of a constant that is [Movable]. If they are consecutive, the two share their bytes.
func (l Layout) Apply(from *ir.DenseAttr) *ir.DenseAttr {
	to := &ir.DenseAttr{Type: ir.TensorType(from.Type.Elem(), l.Sizes...)}
	size, count := int64(from.Type.Elem().Bytes()), to.Type.NumElements()
	if strided.Layout(l).Consecutive(int64(len(from.Data)) / size) {
		to.Data = from.Data[l.Offset*size : (l.Offset+count)*size]
		return to
	}
	to.Data = make([]byte, count*size)
	strided.Layout(l).Gather(to.Data, from.Data, int(size))
	pages.Done(from.Data)
	return to
}
