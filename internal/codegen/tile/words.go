package tile

import (
	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// packWords returns a word for each four bytes, the first of them lowest.
func packWords(b *ir.Builder, bytes []*ir.Value) (words []*ir.Value) {
	for i, v := range bytes {
		if v = b.Value(arith.ExtUI, ir.I32, v); i%4 == 0 {
			words = append(words, v)
		} else {
			words[i/4] = arith.Binary(b, arith.OrI, words[i/4], arith.Binary(b, arith.ShLI, v, arith.Int(b, ir.I32, int64(i%4*8))))
		}
	}
	return words
}

// steps returns the values of a factor that one element of its panel holds. The products of those in two words later become one instruction.
func (p *panel) steps(b *ir.Builder, element *ir.Value) (values []*ir.Value) {
	if !p.block.Words {
		return []*ir.Value{element}
	}
	down := arith.ShRSI
	if isUnsigned(p.factor) {
		down = arith.ShRUI
	}
	for up := int64(24); up >= 0; up -= 8 {
		top := element
		if up > 0 {
			top = arith.Binary(b, arith.ShLI, element, arith.Int(b, ir.I32, up))
		}
		values = append(values, arith.Binary(b, down, top, arith.Int(b, ir.I32, 24)))
	}
	return values
}

func isUnsigned(f kernel.Factor) bool {
	_, cast := f.Narrow()
	return cast == arith.ExtUI
}
