package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
)

// Bodies is [Run], but functions go on taking and returning tensors, which are converted at the boundary.
func Bodies(module *ir.Op) error {
	types, sources := map[*ir.Op]*ir.Type{}, map[*ir.Op]ir.Attr{}
	for fn := range module.Body(0).Ops() {
		if fn.Is(funcs.Func) {
			types[fn], sources[fn] = funcs.Type(fn), fn.Attr(funcs.SourceTypeAttr)
		}
	}
	if err := Run(module); err != nil {
		return err
	}
	for op := range module.WalkPost() {
		switch {
		case op.Is(funcs.Call) && types[funcs.Callee(op)] != nil:
			t := types[funcs.Callee(op)]
			sendTensors(op, t.Inputs())
			receiveTensors(ir.After(op), op.Results(), t.Outputs())
		case op.Is(funcs.Return) && types[op.Parent()] != nil:
			sendTensors(op, types[op.Parent()].Outputs())
		case types[op] != nil:
			t, now := types[op], funcs.Type(op)
			if body := op.Body(0); body != nil {
				receiveTensors(ir.AtStart(body, op.Loc), body.Args(), t.Inputs())
			}
			op.SetAttr(funcs.SourceTypeAttr, sources[op])
			op.SetAttr("function_type", ir.FuncType(withTensors(now.Inputs(), t.Inputs()), withTensors(now.Outputs(), t.Outputs())))
		}
	}
	return nil
}

// withTensors returns types with the tensors of before back in their places.
func withTensors(types, before []*ir.Type) []*ir.Type {
	types = slices.Clone(types)
	for i, t := range before {
		if t.IsTensor() {
			types[i] = t
		}
	}
	return types
}

func sendTensors(op *ir.Op, types []*ir.Type) {
	for i, t := range types {
		if t.IsTensor() {
			op.SetArg(i, ir.Before(op).New(bufferization.ToTensor, []*ir.Type{t}, op.Arg(i)).SetAttr("restrict", ir.UnitAttr{}).Result(0))
		}
	}
}

func receiveTensors(b *ir.Builder, values []*ir.Value, types []*ir.Type) {
	for i, t := range types {
		if !t.IsTensor() {
			continue
		}
		v := values[i]
		buffer := b.New(bufferization.ToBuffer, []*ir.Type{v.Type()})
		if v.Op() == nil {
			// A function never writes a tensor argument.
			buffer.SetAttr("read_only", ir.UnitAttr{})
		}
		v.ReplaceUses(buffer.Result(0))
		v.SetType(t)
		buffer.AddArgs(v)
	}
}
