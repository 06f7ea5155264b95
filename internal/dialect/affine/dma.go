package affine

import (
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// DMAStart and DMAWait are those of the memref dialect, with maps for subscripts; see [Places].
var (
	DMAStart = dma("affine.dma_start", "src_map", "dst_map", "tag_map")
	DMAWait  = dma("affine.dma_wait", "tag_map")
)

// Subscripted is a memref and the subscripts of an element.
type Subscripted struct {
	Buffer *ir.Value
	Bound
}

// Places returns the source, the destination and the tag of a DMAStart, or the tag of a DMAWait, and the counts after those.
func Places(op *ir.Op) (places []Subscripted, counts []*ir.Value, err error) {
	counts = op.Args()
	for _, name := range op.Def.Info.([]string) {
		m, ok := op.Attr(name).(*ir.AffineMap)
		if !ok || m.Dims+m.Symbols >= len(counts) {
			return nil, nil, fmt.Errorf("needs a memref, and the operands of the affine map %s", name)
		}
		if t := counts[0].Type(); !t.IsMemRef() || t.IsUnranked() || t.Rank() != len(m.Results) {
			return nil, nil, fmt.Errorf("has %d subscripts for %v", len(m.Results), t)
		}
		end := 1 + m.Dims + m.Symbols
		places, counts = append(places, Subscripted{counts[0], boundOf(m, counts[1:end])}), counts[end:]
	}
	return places, counts, nil
}

func dma(name string, maps ...string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "operands:any...",
		Info:     maps,
		Parse: func(p *ir.Parser, op *ir.Op) {
			buffers, operands := make([]ir.Ref, len(maps)), make([][]*ir.Value, len(maps))
			for i, name := range maps {
				var m inlineMap
				buffers[i] = p.Ref()
				p.List("[", "]", func() { m.parseResult(p) })
				operands[i] = m.finish(p, op, name)
				p.Expect(",")
			}
			counts := p.ResolveAs(p.Refs(), ir.Index)
			p.Attrs(op)
			for i, buffer := range buffers {
				p.Expect([]string{":", ",", ","}[i])
				op.AddArgs(p.Resolve(buffer, p.Type()))
				op.AddArgs(operands[i]...)
			}
			op.AddArgs(counts...)
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			places, counts, _ := Places(op)
			var types []*ir.Type
			for _, place := range places {
				p.Printf(" %v[%s],", place.Buffer, inlineText(p, place.Exprs, len(place.Dims), place.operands()))
				types = append(types, place.Buffer.Type())
			}
			p.Printf(" %v", counts)
			p.Attrs(op, maps...)
			p.Printf(" : %v", types)
		},
		Check: checkDMA,
	})
}

func (s Subscripted) operands() []*ir.Value {
	return append(s.Dims[:len(s.Dims):len(s.Dims)], s.Symbols...)
}

func checkDMA(op *ir.Op) error {
	places, counts, err := Places(op)
	if err != nil {
		return err
	}
	if len(counts) == 0 || len(places) == 1 && len(counts) > 1 {
		return errors.New("needs a number of elements")
	}
	var all [3]memref.Place
	for i := range all {
		place := places[min(i, len(places)-1)]
		if err := checkDivisors(place.Exprs...); err != nil {
			return err
		}
		all[i] = memref.Place{Buffer: place.Buffer, At: place.operands()}
	}
	return memref.Transfer{From: all[0], To: all[1], Tag: all[2], Count: counts[0], Strided: counts[1:]}.Check()
}
