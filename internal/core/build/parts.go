package build

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Parts says how one element is held in several.
type Parts interface {
	// Join returns the value of type t that has the given parts.
	Join(b *ir.Builder, parts []*ir.Value, t *ir.Type) *ir.Value
	// Split returns the parts of v, which have the given types.
	Split(b *ir.Builder, v *ir.Value, types []*ir.Type) []*ir.Value
}

// InParts creates a linalg.generic like s that has, in place of each operand, some of the same shape. It takes the body of s.
func InParts(b *ir.Builder, s *linalg.Structured, operands [][]*ir.Value, how Parts) *ir.Op {
	var maps []*ir.AffineMap
	for i, parts := range operands {
		maps = append(maps, slices.Repeat(s.Maps[i:i+1], len(parts))...)
	}
	ins, outs := operands[:len(s.Inputs)], operands[len(s.Inputs):]
	return linalg.NewGeneric(b, slices.Concat(ins...), slices.Concat(outs...), maps, s.Iterators, func(b *ir.Builder, args []*ir.Value) (yields []*ir.Value) {
		wholes, types := make([]*ir.Value, len(operands)), make([][]*ir.Type, len(operands))
		for i, parts := range operands {
			wholes[i], types[i] = args[0], ir.TypesOf(args[:len(parts)])
			if t := s.Body().Arg(i).Type(); s.Reads(i) && t != types[i][0] {
				wholes[i] = how.Join(b, args[:len(parts)], t)
			}
			args = args[len(parts):]
		}
		for i, v := range b.MoveBody(s.Body(), wholes...) {
			if parts := types[len(ins)+i]; s.Body().Arg(len(ins)+i).Type() != parts[0] {
				yields = append(yields, how.Split(b, v, parts)...)
			} else {
				yields = append(yields, v)
			}
		}
		return yields
	})
}
