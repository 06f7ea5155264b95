package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// hostIndex returns the element of a scalar tensor of i32, as an index.
func hostIndex(b *ir.Builder, v *ir.Value) *ir.Value {
	return b.Value(arith.IndexCast, ir.Index, hostScalars{}.of(b, v))
}

// hostScalars has the elements of scalar tensors. Their integer arithmetic is done again on the host, which would else wait for the device.
type hostScalars map[*ir.Value]*ir.Value

func (known hostScalars) of(b *ir.Builder, v *ir.Value) *ir.Value {
	if known[v] != nil {
		return known[v]
	}
	switch s, isGeneric := linalg.AsStructured(v.DefinedBy(linalg.Generic)); {
	case v.DefinedBy(tensorop.FromElements) != nil:
		known[v] = v.Op().Arg(0)
	case isGeneric && suitsHost(s):
		args := make([]*ir.Value, s.Op.NumArgs())
		for i, in := range s.Inputs {
			args[i] = known.of(b, in)
		}
		known[v] = s.Inline(b, args, nil)[0]
	case v.Op() == nil:
		// At the start of its block, nothing is under way on the device yet.
		start := ir.AtStart(v.Block(), b.Loc)
		known[v] = tensorop.NewExtract(start, v)
	default:
		known[v] = tensorop.NewExtract(b, v)
	}
	return known[v]
}

func suitsHost(s *linalg.Structured) bool {
	for op := range s.Body().Ops() {
		if !op.Is(arith.AddI, arith.SubI, arith.MulI, arith.MinSI, arith.MaxSI, arith.AndI, linalg.Yield) {
			return false
		}
	}
	return len(s.Iterators) == 0 && !slices.ContainsFunc(s.Inputs, func(v *ir.Value) bool { return v.Type().Rank() > 0 })
}
