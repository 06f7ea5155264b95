// Package tmtensor defines the tm_tensor ops, which torch-mlir leaves where linalg has none that fits, and IREE's spellings of them.
package tmtensor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

const (
	operands = "inputs:tensor... outputs:tensor..."
	results  = "results:tensor..."

	insAndOuts     = "{?} ins({inputs} : {type inputs}){/} outs({outputs} : {type outputs})"
	resultTypes    = "{?} -> {type results}{/}"
	regionAndTypes = " {region}" + resultTypes
)

// Attention is softmax(query · keyᵀ / √depth + mask) · value, over the last two dimensions of each.
// The mask is optional, and one of i1 is true where a key counts. A query that may see no key gives zeros.
var Attention = ir.Define(ir.OpDef{
	Name:     "tm_tensor.attention",
	Operands: operands,
	Results:  results,
	Traits:   ir.NoEffects,
	Syntax:   "{attrs}" + insAndOuts + resultTypes,
	Check:    checkAttention,
})

// Scan gives the running combination along a dimension, and the last value of each row.
// If it is not inclusive, a row starts with the second output's element and leaves out its last input.
var Scan = ir.Define(ir.OpDef{
	Name:     "tm_tensor.scan",
	Operands: operands,
	Results:  results,
	Regions:  1,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Syntax:   "dimension({int dimension i64}) inclusive({inclusive}) {attrs}" + insAndOuts + regionAndTypes,
	Fields:   boolField("inclusive"),
	Check:    checkScan,
})

// Scatter combines each of its updates, in order, with the slice of its output that starts at a row of its indices.
// The body takes the update, then the old element.
var Scatter = ir.Define(ir.OpDef{
	Name:     "tm_tensor.scatter",
	Operands: operands,
	Results:  results,
	Regions:  1,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Syntax:   "{attrs} unique_indices({unique_indices})" + insAndOuts + regionAndTypes,
	Fields:   boolField("unique_indices"),
	Props:    []string{"dimension_map"},
	Check:    checkScatter,
})

// Sort orders its outputs together along a dimension, and keeps ties as they were.
// The body takes two elements of each output, and says whether the first belongs before the second.
var Sort = ir.Define(ir.OpDef{
	Name:     "tm_tensor.sort",
	Operands: operands,
	Results:  results,
	Regions:  1,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Syntax:   "{attrs} dimension({int dimension i64})" + insAndOuts + regionAndTypes,
	Check:    checkSort,
})

// TopK gives the best values along a dimension, of its input and its output's old values, with their indices.
// The body says whether its first argument is the better. Of equal values, the one with the lower index wins.
var TopK = ir.Define(ir.OpDef{
	Name:     "tm_tensor.topk",
	Operands: operands,
	Results:  results,
	Regions:  1,
	Traits:   ir.NoEffects | ir.SingleBlock,
	Syntax:   "{attrs} dimension({int dimension i64})" + insAndOuts + regionAndTypes,
	Check:    checkTopK,
})

// Yield ends the body of a tm_tensor op.
var Yield = defineYield("tm_tensor")

func defineYield(dialect string) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name:     dialect + ".yield",
		Operands: "values:any...",
		Traits:   ir.NoEffects | ir.Terminator,
		Syntax:   "{attrs} {values}{?} : {type values}{/}",
		Check: func(op *ir.Op) error {
			if op.Parent() == nil || op.Parent().Def.Dialect() != dialect {
				return fmt.Errorf("must end the body of a %s op", dialect)
			}
			return nil
		},
	})
}

// Flag returns the value of a boolean attribute.
func Flag(op *ir.Op, name string) bool { return op.Attr(name) == ir.BoolAttr(true) }

// Dimension returns the dimension along which a scan, sort or topk works.
func Dimension(op *ir.Op) int { return int(op.IntAttr("dimension")) }

// IndexedDims returns the dimension of a scatter's output that each column of its indices is for.
func IndexedDims(op *ir.Op) []int64 {
	if dims := op.Attr("dimension_map"); dims != nil {
		return ir.Ints(dims)
	}
	// Older files have no map.
	dims := make([]int64, op.Arg(1).Type().Shape()[op.Arg(1).Type().Rank()-1])
	for i := range dims {
		dims[i] = int64(i)
	}
	return dims
}

func boolField(name string) map[string]ir.Field {
	return map[string]ir.Field{name: {
		Attrs: []string{name},
		Parse: func(p *ir.Parser, op *ir.Op) { op.SetAttr(name, ir.BoolAttr(p.OneOf("false", "true") == 1)) },
		Print: func(p *ir.Printer, op *ir.Op) { p.Printf("%s", strconv.FormatBool(Flag(op, name))) },
	}}
}

// checkOperands checks what all the ops have in common.
func checkOperands(op *ir.Op, fewestIns, mostIns, outs int) error {
	inputs, destinations := operandsOf(op)
	if n := len(inputs); n < fewestIns || n > mostIns {
		return fmt.Errorf("cannot have %d inputs", n)
	}
	outputs := ir.TypesOf(destinations)
	if len(outputs) != outs {
		return fmt.Errorf("cannot have %d outputs", len(outputs))
	}
	for _, t := range ir.TypesOf(op.Args()) {
		if t.IsUnranked() {
			return fmt.Errorf("needs ranked operands, not %v", t)
		}
		if t.IsVector() || t.IsMemRef() != outputs[0].IsMemRef() {
			return errors.New("needs operands that are all tensors or all memrefs")
		}
	}
	if outputs[0].IsMemRef() {
		outputs = nil
	}
	if got := ir.TypesOf(op.Results()); !slices.Equal(outputs, got) {
		return fmt.Errorf("needs the types of its outputs, %v, as results, not %v", outputs, got)
	}
	return nil
}

func checkDimension(op *ir.Op) error {
	if t, dim := op.Arg(0).Type(), op.IntAttr("dimension"); dim < 0 || dim >= int64(t.Rank()) {
		return fmt.Errorf("has no dimension %d in %v", dim, t)
	}
	return nil
}

func checkType(what string, got, want *ir.Type) error {
	if got.Elem() != want.Elem() || !slices.EqualFunc(got.Shape(), want.Shape(), shaped.Agree) {
		return fmt.Errorf("needs %v for its %s, not %v", want, what, got)
	}
	return nil
}

func checkBody(op *ir.Op, args []*ir.Type, result *ir.Type) error {
	return shaped.CheckBody(op.Body(0), args, op.Def.Dialect()+".yield", []*ir.Type{result})
}

func checkAttention(op *ir.Op) error {
	if err := checkOperands(op, 3, 4, 1); err != nil {
		return err
	}
	// An attribute of a later torch-mlir, such as a scale, would change the result.
	for _, a := range op.Attrs() {
		if a.Name != "operandSegmentSizes" && !strings.Contains(a.Name, ".") {
			return fmt.Errorf("is not supported with the attribute %s", a.Name)
		}
	}
	query, key, value := op.Arg(0).Type(), op.Arg(1).Type(), op.Arg(2).Type()
	row := query.Rank() - 2
	if row < 0 || key.Rank() != query.Rank() || value.Rank() != query.Rank() || !query.Elem().IsFloat() {
		return errors.New("needs a query, key and value of floats, with one rank of at least 2")
	}
	matrices := func(rows, columns int64) *ir.Type {
		return query.WithShape(append(query.Shape()[:row:row], rows, columns)...)
	}
	queries, depth, keys, width := query.Shape()[row], query.Shape()[row+1], key.Shape()[row], value.Shape()[row+1]
	err := cmp.Or(
		checkType("key", key, matrices(keys, depth)),
		checkType("value", value, matrices(keys, width)),
		checkType("output", op.Result(0).Type(), matrices(queries, width)))
	if err != nil || op.NumArgs() == 4 {
		return err
	}
	return checkMask(op.Arg(3).Type(), matrices(queries, keys))
}

// checkMask lets a mask leave out leading dimensions of the scores, and have size 1 in others.
func checkMask(mask, scores *ir.Type) error {
	missing := scores.Rank() - mask.Rank()
	fits := missing >= 0 && slices.EqualFunc(mask.Shape(), scores.Shape()[missing:], func(m, n int64) bool {
		return m == 1 || shaped.Agree(m, n)
	})
	if !fits || mask.Elem() != ir.I1 && !mask.Elem().IsFloat() {
		return fmt.Errorf("needs a mask of floats or i1 that broadcasts to %v, not %v", scores, mask)
	}
	return nil
}

func checkScan(op *ir.Op) error {
	if err := checkOperands(op, 1, 1, 2); err != nil {
		return err
	}
	if err := checkDimension(op); err != nil {
		return err
	}
	in, dim := op.Arg(0).Type(), Dimension(op)
	return cmp.Or(
		checkType("output", op.Arg(1).Type(), in),
		checkType("accumulator", op.Arg(2).Type(), in.WithShape(slices.Concat(in.Shape()[:dim], in.Shape()[dim+1:])...)),
		checkBody(op, []*ir.Type{in.Elem(), in.Elem()}, in.Elem()))
}

func checkScatter(op *ir.Op) error {
	if err := checkOperands(op, 2, 2, 1); err != nil {
		return err
	}
	return checkRows(op, op.Arg(0).Type(), op.Arg(1).Type())
}

// checkRows checks a scatter whose updates and indices have the given types, with a row for each update.
func checkRows(op *ir.Op, updates, indices *ir.Type) error {
	out := op.Arg(op.NumArgs() - 1).Type()
	if indices.Rank() != 2 || !indices.Elem().IsIntOrIndex() || indices.Shape()[1] == ir.Dynamic || indices.Shape()[1] > int64(out.Rank()) {
		return fmt.Errorf("needs a matrix of integers for its indices, with a static number of at most %d columns, not %v", out.Rank(), indices)
	}
	dims, missing := IndexedDims(op), out.Rank()-(updates.Rank()-1)
	if updates.Rank() == 0 || missing < 0 || updates.Elem() != out.Elem() || !shaped.Agree(updates.Shape()[0], indices.Shape()[0]) {
		return fmt.Errorf("needs a slice of %v for each row of %v as its updates, not %v", out, indices, updates)
	}
	if int64(len(dims)) != indices.Shape()[1] {
		return fmt.Errorf("needs one entry in its dimension_map for each column of %v", indices)
	}
	for i, dim := range dims {
		if dim < 0 || dim >= int64(out.Rank()) || slices.Contains(dims[:i], dim) {
			return fmt.Errorf("needs different dimensions of %v in its dimension_map", out)
		}
	}
	for dim, n := range out.Shape() {
		if dim < missing && !slices.Contains(dims, int64(dim)) {
			return fmt.Errorf("has neither an index nor a slice for dimension %d of %v", dim, out)
		}
		if dim >= missing && n != ir.Dynamic && updates.Shape()[dim-missing+1] > n {
			return fmt.Errorf("has updates %v that do not fit in dimension %d of %v", updates, dim, out)
		}
	}
	return checkBody(op, []*ir.Type{out.Elem(), out.Elem()}, out.Elem())
}

func checkSort(op *ir.Op) error {
	if err := checkOperands(op, 0, 0, max(op.NumArgs(), 1)); err != nil {
		return err
	}
	return checkKeys(op, op.Args())
}

func checkKeys(op *ir.Op, keys []*ir.Value) error {
	var args []*ir.Type
	for _, t := range ir.TypesOf(keys) {
		if err := checkType("output", t, op.Arg(0).Type().WithElem(t.Elem())); err != nil {
			return err
		}
		args = append(args, t.Elem(), t.Elem())
	}
	return cmp.Or(checkDimension(op), checkBody(op, args, ir.I1))
}

func checkTopK(op *ir.Op) error {
	if err := checkOperands(op, 1, 2, 2); err != nil {
		return err
	}
	if err := checkDimension(op); err != nil {
		return err
	}
	in, values, indices := op.Arg(0).Type(), op.Arg(op.NumArgs()-2).Type(), op.Arg(op.NumArgs()-1).Type()
	if !indices.Elem().IsIntOrIndex() {
		return fmt.Errorf("needs integers for its indices, not %v", indices)
	}
	if op.NumArgs() == 4 {
		if err := checkType("input indices", op.Arg(1).Type(), in.WithElem(indices.Elem())); err != nil {
			return err
		}
	}
	best := slices.Clone(in.Shape())
	best[Dimension(op)] = ir.Dynamic
	return cmp.Or(
		checkType("values", values, in.WithShape(best...)),
		checkType("indices", indices, values.WithElem(indices.Elem())),
		checkBody(op, []*ir.Type{in.Elem(), in.Elem()}, ir.I1))
}
