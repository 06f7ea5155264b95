package affine

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// inlineMap collects a map that is written with values in place of its inputs: %i + symbol(%n).
type inlineMap struct {
	dims, symbols []ir.Ref
	results       []*ir.AffineExpr
}

// parseResult reads one more result.
func (m *inlineMap) parseResult(p *ir.Parser) {
	position := func(refs *[]ir.Ref) int {
		ref := p.Ref()
		if i := slices.IndexFunc(*refs, ref.Same); i >= 0 {
			return i
		}
		*refs = append(*refs, ref)
		return len(*refs) - 1
	}
	m.results = append(m.results, p.AffineExpr(func() *ir.AffineExpr {
		if !p.Accept("symbol") {
			return ir.Dim(position(&m.dims))
		}
		p.Expect("(")
		symbol := ir.Symbol(position(&m.symbols))
		p.Expect(")")
		return symbol
	}))
}

// finish stores the map in op's attribute name, and returns its operands.
func (m *inlineMap) finish(p *ir.Parser, op *ir.Op, name string) []*ir.Value {
	op.SetAttr(name, ir.Map(len(m.dims), len(m.symbols), m.results...))
	return p.ResolveAs(slices.Concat(m.dims, m.symbols), ir.Index)
}

// inlineText spells results of a map that has the given number of dimensions.
func inlineText(p *ir.Printer, results []*ir.AffineExpr, dims int, operands []*ir.Value) string {
	parts := make([]string, len(results))
	for i, e := range results {
		parts[i] = e.Format(func(leaf *ir.AffineExpr) string {
			if leaf.Kind == ir.AffineDim {
				return p.Name(operands[leaf.N])
			}
			return "symbol(" + p.Name(operands[dims+int(leaf.N)]) + ")"
		})
	}
	return strings.Join(parts, ", ")
}
