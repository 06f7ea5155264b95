package linalg

import (
	"errors"

	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// linalg.init_tensor is the old name of tensor.empty.
var _ = ir.Define(ir.OpDef{
	Name:    "linalg.init_tensor",
	Results: "result:tensor",
	Parse: func(p *ir.Parser, op *ir.Op) {
		sizes, _ := p.Mixed("[", "]")
		p.Attrs(op)
		p.Expect(":")
		op.Def = tensor.Empty
		op.AddArgs(p.ResolveAs(sizes, ir.Index)...)
		op.AddResults(p.Type())
	},
	Check: func(*ir.Op) error { return errors.New("is read only in its custom form; write tensor.empty") },
})
