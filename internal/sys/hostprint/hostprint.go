// Package hostprint formats values as the runtime library of MLIR's runner does.
package hostprint

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/array"
)

// Element spells element i of a as vector.print does.
func Element(a *array.Array, i int) string {
	switch {
	case a.DType.IsComplex():
		return "(" + Element(a.Parts(), 2*i) + "," + Element(a.Parts(), 2*i+1) + ")"
	case a.DType.IsSigned():
		return strconv.FormatInt(a.Int(i), 10)
	case !a.DType.IsFloat():
		return strconv.FormatUint(a.Bits(i), 10)
	}
	switch v := a.Float(i); {
	case math.IsNaN(v):
		return "nan"
	case math.IsInf(v, 1):
		return "inf"
	case math.IsInf(v, -1):
		return "-inf"
	default:
		return strconv.FormatFloat(v, 'g', 6, 64)
	}
}

// View is a strided view of the elements of an array.
type View struct {
	Offset         int64
	Sizes, Strides []int64
}

// MemRef spells a view of data as printMemrefF32 and its kin do. The address is always 0, so that
// the output is the same from run to run.
func MemRef(data *array.Array, view View) (string, error) {
	var b strings.Builder
	fmt.Fprintf(&b, "Unranked Memref base@ = 0x0 rank = %d offset = %d sizes = %s strides = %s data = \n",
		len(view.Sizes), view.Offset, list(view.Sizes), list(view.Strides))
	if slices.ContainsFunc(view.Sizes, func(n int64) bool { return n <= 0 }) {
		return b.String() + "[]\n", nil
	}
	if len(view.Sizes) == 0 {
		view.Sizes, view.Strides = []int64{1}, []int64{1}
	}
	if err := view.print(&b, data, 0, view.Offset); err != nil {
		return "", err
	}
	return b.String() + "\n", nil
}

func list(values []int64) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

func (v View) print(b *strings.Builder, data *array.Array, dim int, at int64) error {
	if dim == len(v.Sizes) {
		if at < 0 || at >= int64(data.Len()) {
			return fmt.Errorf("the memref to print reaches element %d of a buffer of %d", at, data.Len())
		}
		b.WriteString(Element(data, int(at)))
		return nil
	}
	separator := ", "
	if dim < len(v.Sizes)-1 {
		separator += "\n"
	}
	separator += strings.Repeat(" ", dim+1)
	b.WriteByte('[')
	for i := range v.Sizes[dim] {
		if i > 0 {
			b.WriteString(separator)
		}
		if err := v.print(b, data, dim+1, at+i*v.Strides[dim]); err != nil {
			return err
		}
	}
	b.WriteByte(']')
	return nil
}
