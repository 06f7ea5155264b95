package limits

import (
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// bitsOf returns the integer type that holds the bits of a scalar of type t in a kernel.
func bitsOf(t *ir.Type) *ir.Type {
	if t == ir.Index {
		return ir.I32
	}
	return ir.IntType(t.Width(), ir.Signless)
}

// wordsOf returns the number of 32-bit words that a scalar of type t is kept in.
func wordsOf(t *ir.Type) int64 { return int64(bitsOf(t).Width()+31) / 32 }

// convert gives v the type t, keeping its low bits.
func convert(m launch.Math, v *ir.Value, t *ir.Type) *ir.Value {
	from := v.Type()
	switch {
	case from == t:
		return v
	case from == ir.Index || t == ir.Index:
		return m.Value(arith.IndexCast, t, v)
	case from.IsFloat() && t != bitsOf(from):
		return convert(m, convert(m, v, bitsOf(from)), t)
	case t.IsFloat() && from != bitsOf(t):
		return convert(m, convert(m, v, bitsOf(t)), t)
	case from.Width() < t.Width():
		return m.Value(arith.ExtUI, t, v)
	case from.Width() > t.Width():
		return m.Value(arith.TruncI, t, v)
	}
	return m.Value(arith.Bitcast, t, v)
}

// storeWords writes the scalar v to one or two words of a buffer of i32.
func storeWords(m launch.Math, v, buffer, word *ir.Value) {
	memref.NewStore(m.Builder, convert(m, v, ir.I32), buffer, word)
	if wordsOf(v.Type()) == 2 {
		high := arith.Binary(m.Builder, arith.ShRUI, convert(m, v, ir.I64), arith.Int(m.Builder, ir.I64, 32))
		memref.NewStore(m.Builder, convert(m, high, ir.I32), buffer, m.Add(word, m.Const(1)))
	}
}

// loadWords reads what storeWords has written.
func loadWords(m launch.Math, buffer, word *ir.Value, t *ir.Type) *ir.Value {
	v := memref.NewLoad(m.Builder, buffer, word)
	if wordsOf(t) == 2 {
		high := convert(m, memref.NewLoad(m.Builder, buffer, m.Add(word, m.Const(1))), ir.I64)
		high = arith.Binary(m.Builder, arith.ShLI, high, arith.Int(m.Builder, ir.I64, 32))
		v = arith.Binary(m.Builder, arith.OrI, high, convert(m, v, ir.I64))
	}
	return convert(m, v, t)
}
