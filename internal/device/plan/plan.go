// Package plan makes a program from a host function and the kernels that it launches.
package plan

import (
	"fmt"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// Build serializes the kernels that the function entry launches, and writes the function as a plan.
// The module must have been through all the passes.
func Build(module, entry *ir.Op, t *target.Target) (_ *program.Program, err error) {
	defer pass.Recover("plan", &err)
	p := &program.Program{
		Entry: entry.StringAttr("sym_name"), Target: t,
		Flops: entry.IntAttr(FlopsAttr), Messages: launch.Messages(module),
	}
	signature, ok := entry.Attr(funcs.SourceTypeAttr).(*ir.Type)
	if !ok {
		signature = funcs.Type(entry)
	}
	p.Args = typesOf(entry, signature.Inputs())
	p.Results = typesOf(entry, signature.Outputs())

	kernels, err := serializeKernels(module, entry, p)
	if err != nil {
		return nil, err
	}
	newWriter(p, entry, kernels).function(entry)
	if err := p.Validate(); err != nil {
		return nil, fmt.Errorf("internal error: the plan is invalid: %w", err)
	}
	return p, nil
}

func typesOf(entry *ir.Op, types []*ir.Type) []program.Type {
	converted := make([]program.Type, len(types))
	for i, t := range types {
		kind := program.Scalar
		switch {
		case t.IsUnranked():
			panic(entry.Errorf("takes or returns %v; the entry function needs ranked types", t))
		case t.IsMemRef():
			kind = program.MemRef
		case t.IsShaped() || t.IsComplex(): // a register is too narrow for a complex number
			kind = program.Tensor
		}
		converted[i] = program.Type{Kind: kind, DType: DTypeOf(entry, t.Elem())}
		for _, n := range t.Shape() {
			converted[i].Shape = append(converted[i].Shape, int(max(n, program.Dynamic)))
		}
	}
	return converted
}

// DTypeOf returns the type of array that holds elements of type t, for op.
func DTypeOf(op *ir.Op, t *ir.Type) array.DType {
	switch {
	case t == ir.Index:
		t = ir.I64
	case t.IsInt() && t.Signedness() == ir.Signed:
		t = ir.IntType(t.Width(), ir.Signless)
	}
	dtype, err := array.ParseDType(t.String())
	if err != nil {
		panic(op.Errorf("passes values of type %v between host and device, which is not supported", t))
	}
	return dtype
}
