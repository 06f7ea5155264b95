package fold

import (
	"context"

	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// rearrange returns the result of an op that only moves the elements of a constant, at the speed of a copy. It gives nil for any other.
func rearrange(s *linalg.Structured) []*ir.DenseAttr {
	if s.Kind() != linalg.KindCopy {
		return nil
	}
	operand := s.Body().Last().Arg(0).Index()
	from := s.Op.Arg(operand)
	for from.Op().Is(tensor.Cast, tensor.CollapseShape, tensor.ExpandShape) {
		from = from.Op().Arg(0)
	}
	dense, isDense := from.Constant().(*ir.DenseAttr)
	loops, projected := s.Maps[len(s.Inputs)].Projected()
	if !isDense || !weights.Movable(dense) || !projected || len(loops) != len(s.Iterators) {
		return nil
	}
	l := weights.Layout{Sizes: s.Outputs[0].Type().Shape(), Strides: make([]int64, len(loops))}
	shape, stride := s.Op.Arg(operand).Type().Shape(), int64(1)
	for d := len(shape) - 1; d >= 0; d-- {
		factors, constant, linear := s.Maps[operand].Results[d].Linear(len(loops))
		if !linear {
			return nil
		}
		for i, loop := range loops {
			l.Strides[i] += factors[loop] * stride
		}
		l.Offset, stride = l.Offset+constant*stride, stride*shape[d]
	}
	return []*ir.DenseAttr{l.Apply(dense)}
}

// interpret returns the results of an op that depends on constants alone, or nil if computing them fails.
func interpret(op *ir.Op) (values []*ir.DenseAttr) {
	types := ir.TypesOf(op.Results())
	fn := ir.AtEnd(ir.NewModule(op.Loc).Body(0), op.Loc).New(funcs.Func, nil).
		SetAttr("sym_name", ir.StringAttr("constant")).SetAttr("function_type", ir.FuncType(nil, types))
	b, copies := ir.AtEnd(fn.AddRegion().AddBlock(), op.Loc), ir.Mapping{}
	var bring func(op *ir.Op)
	bring = func(op *ir.Op) {
		for _, v := range op.Inputs() {
			if copies[v] == nil {
				bring(v.Op())
			}
		}
		b.Clone(op, copies)
	}
	bring(op)
	b.New(funcs.Return, nil, copies.GetAll(op.Results())...)
	results, err := interp.Run(context.Background(), fn, nil, nil)
	if err != nil {
		return nil
	}
	for i, result := range results {
		if int64(len(result.Data)) != sizeOf(types[i]) {
			return nil // arrays hold elements of odd widths in another way
		}
		values = append(values, &ir.DenseAttr{Type: types[i], Data: result.Data})
	}
	return values
}
