// Package outputs names what a call produces, and compares it with the reference interpreter's.
package outputs

import (
	"context"
	"fmt"
	"math"
	"math/cmplx"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"

	_ "github.com/spvgen/spvgen/internal/dialect/all" // the ops that a source may use
)

// Output is a result, named result<i>, or a memref argument after the call, named arg<i>.
type Output struct {
	Name string
	*array.Array
}

// Names returns the names of the outputs of p.
func Names(p *program.Program) (names []string) {
	for _, o := range Of(p, make([]*array.Array, len(p.Args)), make([]*array.Array, len(p.Results))) {
		names = append(names, o.Name)
	}
	return names
}

// Of lists the outputs of a call of p.
func Of(p *program.Program, args, results []*array.Array) []Output {
	var list []Output
	for i, a := range results {
		list = append(list, Output{fmt.Sprint("result", i), a})
	}
	for i, t := range p.Args {
		if t.Kind == program.MemRef {
			list = append(list, Output{fmt.Sprint("arg", i), args[i]})
		}
	}
	return list
}

// CloneAll copies arguments, so that a call does not change the originals.
func CloneAll(args []*array.Array) []*array.Array {
	copies := make([]*array.Array, len(args))
	for i, a := range args {
		copies[i] = a.Clone()
	}
	return copies
}

// Reference is Interpret for MLIR text.
func Reference(ctx context.Context, name string, source []byte, p *program.Program, args []*array.Array) ([]Output, error) {
	module, err := ir.Parse(name, source)
	if err != nil {
		return nil, err
	}
	return Interpret(ctx, module, p, args)
}

// Interpret runs the function of module that p was compiled from in the reference interpreter. It leaves args as they are.
func Interpret(ctx context.Context, module *ir.Op, p *program.Program, args []*array.Array) ([]Output, error) {
	args = CloneAll(args)
	results, err := interp.Run(interp.WithSubgroupSize(ctx, p.Target.SubgroupSize), module.Lookup(p.Entry), args, nil)
	if err != nil {
		return nil, err
	}
	return Of(p, args, results), nil
}

// Compare returns an error that names the first output that is not within tolerance of the expected one.
func Compare(got, want []Output, tolerance func(want *array.Array) array.Tolerance) error {
	if len(got) != len(want) {
		return fmt.Errorf("there are %d outputs, expected %d", len(got), len(want))
	}
	for i, w := range want {
		if err := array.Compare(got[i].Array, w.Array, tolerance(w.Array)); err != nil {
			return fmt.Errorf("%s: %w", w.Name, err)
		}
	}
	return nil
}

// ReorderedSums is the tolerance for a program whose sums may be reordered. The error of a sum follows
// the size of its terms and not that of its result, and the mean size in the array stands in for it.
func ReorderedSums(want *array.Array) array.Tolerance {
	relative := 1e-4
	switch want.DType {
	case array.F16:
		relative = 1e-2
	case array.BF16:
		relative = 5e-2
	}
	if want.DType.IsSmallFloat() {
		// A sum that is near a tie may round either way, and the neighbours of a number are this far from it.
		return array.Tolerance{Abs: neighbour(want.DType, 0), Rel: neighbour(want.DType, 1)}
	}
	mean := 0.0
	for i := range want.Len() {
		if size := cmplx.Abs(want.Complex(i)); size <= math.MaxFloat64 {
			mean += size / float64(want.Len())
		}
	}
	return array.Tolerance{Abs: relative * mean, Rel: relative}
}

// neighbour returns the distance from x to the next greater float of a type.
func neighbour(dtype array.DType, x float64) float64 {
	a := array.FromBits(dtype, 0)
	a.SetFloat(0, x)
	return array.FromBits(dtype, a.Bits(0)+1).Float(0) - x
}
