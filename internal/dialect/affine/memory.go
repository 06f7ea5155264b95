package affine

import (
	"fmt"

	"github.com/spvgen/spvgen/ir"
)

// The accesses, whose subscripts are [Applied].
var (
	Load        = load("affine.load", "elem(memref)")
	VectorLoad  = load("affine.vector_load", "vector")
	Store       = store("affine.store", "elem(memref)")
	VectorStore = store("affine.vector_store", "vector")
)

// Prefetch is affine.prefetch, a hint with no effect on results.
var Prefetch = ir.Define(ir.OpDef{
	Name:     "affine.prefetch",
	Operands: "memref:memref indices:index...",
	Props:    []string{"map", "isWrite", "localityHint", "isDataCache"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		buffer, indices := parseSubscripts(p, op)
		p.Expect(",")
		op.SetAttr("isWrite", ir.BoolAttr(p.OneOf("read", "write") == 1))
		p.Expect(",", "locality", "<")
		op.SetAttr("localityHint", p.ScalarOf(ir.I32))
		p.Expect(">", ",")
		op.SetAttr("isDataCache", ir.BoolAttr(p.OneOf("instr", "data") == 1))
		p.Attrs(op)
		p.Expect(":")
		op.SetGroups([]*ir.Value{p.Resolve(buffer, p.Type())}, indices)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		printSubscripts(p, op)
		access := [...]string{"read", "write"}[op.IntAttr("isWrite")&1]
		cache := [...]string{"instr", "data"}[op.IntAttr("isDataCache")&1]
		p.Printf(", %s, locality<%d>, %s", access, op.IntAttr("localityHint"), cache)
		p.Attrs(op, op.Def.Props...)
		p.Printf(" : %v", op.Arg(0).Type())
	},
	Check: checkSubscripts,
})

func load(name, rule string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "memref:memref indices:index...",
		Results:  "result:" + rule,
		Traits:   ir.ReadOnly,
		Props:    []string{"map"},
		Parse: func(p *ir.Parser, op *ir.Op) {
			buffer, indices, t := parseAccess(p, op, rule)
			op.SetGroups([]*ir.Value{buffer}, indices)
			op.AddResults(t)
		},
		Print: func(p *ir.Printer, op *ir.Op) { printAccess(p, op, rule, op.Result(0)) },
		Check: func(op *ir.Op) error { return checkAccess(op, op.Result(0).Type()) },
	})
}

func store(name, rule string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     name,
		Operands: "value:" + rule + " memref:memref indices:index...",
		Props:    []string{"map"},
		Parse: func(p *ir.Parser, op *ir.Op) {
			value := p.Ref()
			p.Expect(",")
			buffer, indices, t := parseAccess(p, op, rule)
			op.SetGroups([]*ir.Value{p.Resolve(value, t), buffer}, indices)
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			p.Printf(" %v,", op.Arg(0))
			printAccess(p, op, rule, op.Arg(0))
		},
		Check: func(op *ir.Op) error { return checkAccess(op, op.Arg(0).Type()) },
	})
}

func parseSubscripts(p *ir.Parser, op *ir.Op) (buffer ir.Ref, indices []*ir.Value) {
	buffer = p.Ref()
	var m inlineMap
	p.List("[", "]", func() { m.parseResult(p) })
	return buffer, m.finish(p, op, "map")
}

func printSubscripts(p *ir.Printer, op *ir.Op) {
	m := mapOf(op)
	p.Printf(" %v[%s]", op.Group("memref"), inlineText(p, m.Results, m.Dims, op.Group("indices")))
}

func parseAccess(p *ir.Parser, op *ir.Op, rule string) (buffer *ir.Value, indices []*ir.Value, accessed *ir.Type) {
	ref, indices := parseSubscripts(p, op)
	p.Attrs(op)
	p.Expect(":")
	buffer = p.Resolve(ref, p.Type())
	if rule != "vector" {
		return buffer, indices, buffer.Type().Elem()
	}
	p.Expect(",")
	return buffer, indices, p.Type()
}

func printAccess(p *ir.Printer, op *ir.Op, rule string, accessed *ir.Value) {
	printSubscripts(p, op)
	p.Attrs(op, "map")
	p.Printf(" : %v", op.Group("memref")[0].Type())
	if rule == "vector" {
		p.Printf(", %v", accessed.Type())
	}
}

func checkSubscripts(op *ir.Op) error {
	if err := checkMap(op, "map", len(op.Group("indices"))); err != nil {
		return err
	}
	if t := op.Group("memref")[0].Type(); t.IsUnranked() || t.Rank() != len(mapOf(op).Results) {
		return fmt.Errorf("has %d subscripts for %v", len(mapOf(op).Results), t)
	}
	return nil
}

func checkAccess(op *ir.Op, accessed *ir.Type) error {
	if t := op.Group("memref")[0].Type(); t.Elem() != accessed && (t.Elem() != accessed.Elem() || t.Rank() < accessed.Rank()) {
		return fmt.Errorf("cannot access %v as %v", t, accessed)
	}
	return checkSubscripts(op)
}
