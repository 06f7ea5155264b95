package limits

import (
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/ir"
)

// Embed gives l a copy of a constant buffer in its own code.
func Embed(l launch.Launch, root *ir.Value, value *ir.DenseAttr) {
	elem, count := root.Type().Elem(), root.Type().NumElements()
	var words *ir.Value
	load := func(m launch.Math, index *ir.Value) *ir.Value {
		if splat, ok := value.Splat(); ok {
			return arith.Const(m.Builder, splat)
		}
		if i, known := index.ConstantInt(); known && i >= 0 && i < count {
			return arith.Const(m.Builder, value.At(int(i)))
		}
		if words == nil {
			words = constantWords(l.Start().Builder, value.Data)
		}
		return loadPacked(m, words, m.Const(0), index, elem)
	}
	for _, a := range launch.Accesses(l.Op) {
		if a.Root() != root {
			continue
		}
		m := launch.Math{Builder: ir.Before(a.Op)}
		switch a.Op.Def {
		case memref.Load:
			a.Op.ReplaceWith(load(m, a.Index()))
		case vector.Load:
			elements := make([]*ir.Value, a.Op.Result(0).Type().NumElements())
			for i := range elements {
				elements[i] = load(m, m.Add(a.Index(), m.Const(int64(i))))
			}
			a.Op.ReplaceWith(vector.NewFromElements(m.Builder, elements...))
		default:
			panic(a.Op.Errorf("cannot use a constant in a standalone shader; pass it as an argument"))
		}
	}
}

// constantWords returns a private array of i32 that holds data.
func constantWords(b *ir.Builder, data []byte) *ir.Value {
	words := make([]uint64, max((len(data)+3)/4, 1))
	for i, v := range data {
		words[i/4] |= uint64(v) << (i % 4 * 8)
	}
	n := int64(len(words))
	array := memref.NewAlloca(b, ir.MemRefType(ir.I32, n))
	array.Op().SetAttr(launch.ContentAttr, ir.Dense(ir.TensorType(ir.I32, n), words...))
	return array
}
