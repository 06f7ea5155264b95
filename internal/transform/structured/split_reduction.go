package structured

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/core/perm"
	"github.com/spvgen/spvgen/internal/dialect/bufferization"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var _ = define(rewriter{
	name: "split_reduction", results: "init_or_alloc_op:ops fill_op:ops split_linalg_op:ops combining_linalg_op:ops",
	ints: "split_factor insert_split_dimension", attrs: "inner_parallel use_scaling_algorithm use_alloc",
	run: (*step).splitReduction,
})

// splitReduction makes two loops of the first reduction loop, of which one is parallel, and reduces along that afterwards.
func (s *step) splitReduction() error {
	op, err := s.onTensors()
	if err != nil {
		return err
	}
	loop, factor, at := slices.Index(op.Iterators, linalg.Reduction), s.Op.IntAttr("split_factor"), int(s.Op.IntAttr("insert_split_dimension"))
	if loop < 0 || len(op.Outputs) != 1 || op.Maps[len(op.Inputs)].UsesDim(loop) {
		return errors.New("needs an op with a reduction loop and one output")
	}
	out, n := op.Outputs[0], op.Range(s.b, loop).Static
	switch {
	case factor <= 1 || n <= 0 || n%factor != 0:
		return fmt.Errorf("needs a split_factor above 1 that divides the static range of loop %d", loop)
	case at < 0 || at > min(out.Type().Rank(), op.Loops()):
		return fmt.Errorf("cannot insert dimension %d in %v", at, out.Type())
	}
	if err := checkRegroups(op); err != nil {
		return err
	}
	// The halves are the outer and the inner part of the loop. The new loop, number at, is the parallel one.
	loops := slices.Delete(slices.Clone(ir.IdentityMap(op.Loops()+1).Results), at, at+1)
	scaling, halves, sizes, parallel := s.flag("use_scaling_algorithm"), []*ir.AffineExpr{ir.Dim(at), loops[loop]}, []int64{factor, n / factor}, 0
	if scaling || s.flag("inner_parallel") {
		slices.Reverse(sizes)
	}
	if !scaling && s.flag("inner_parallel") {
		slices.Reverse(halves)
		parallel = 1
	}
	loops[loop] = halves[0].Mul(sizes[1]).Add(halves[1])
	like := &linalg.Structured{Iterators: slices.Insert(slices.Clone(op.Iterators), at, linalg.Parallel)}
	for i, v := range op.Inputs {
		m := substituted(op.Maps[i], like.Loops(), loops)
		if dims := bareDims(op.Maps[i], loop); !scaling && dims != nil {
			v, m = splitDims(s.b, v, m, dims, halves, sizes)
		}
		like.Inputs, like.Maps = append(like.Inputs, v), append(like.Maps, m)
	}
	if scaling {
		// No subscript is one of the halves alone, so an empty tensor gives them their ranges.
		like.Inputs = append(like.Inputs, tensor.EmptyOf(s.b, ir.I1, shaped.Statics(sizes...)))
		like.Maps = append(like.Maps, ir.Map(like.Loops(), 0, halves...))
	}
	empty := tensor.EmptyOf(s.b, out.Type().Elem(), slices.Insert(linalg.Sizes(s.b, out), at, shaped.Static(sizes[parallel])))
	if s.flag("use_alloc") {
		empty = s.b.NewGrouped(bufferization.AllocTensor, []*ir.Type{empty.Type()}, empty.Op().Args(), nil, nil).Result(0)
	}
	fill, subscripts := newIdentity(s.b, op, 0, empty), slices.Clone(substituted(op.Maps[len(op.Inputs)], like.Loops(), loops).Results)
	like.Outputs, like.Maps = fill.Results(), append(like.Maps, ir.Map(like.Loops(), 0, slices.Insert(subscripts, at, ir.Dim(at))...))
	split := inherit(op.Over(s.b, like, loops), s.target)

	rank := empty.Type().Rank()
	its := slices.Insert(make([]linalg.Iterator, rank-1), at, linalg.Reduction)
	maps := []*ir.AffineMap{ir.IdentityMap(rank), ir.Projection(rank, slices.Delete(perm.UpTo(rank), at, at+1)...)}
	merge := linalg.NewGeneric(s.b, split.Results(), op.Outputs, maps, its, func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{combine(b, op, 0, args[0], args[1])}
	})
	s.target.ReplaceWith(merge.Results()...)
	for i, made := range []*ir.Op{empty.Op(), fill, split, merge} {
		s.AddOps(i, made)
	}
	return nil
}

// splitDims expands some dimensions of v into two, and gives those the subscripts halves.
func splitDims(b *ir.Builder, v *ir.Value, m *ir.AffineMap, dims []int, halves []*ir.AffineExpr, parts []int64) (*ir.Value, *ir.AffineMap) {
	sizes, subscripts, lengths := linalg.Sizes(b, v), slices.Clone(m.Results), slices.Repeat([]int{1}, v.Type().Rank())
	for _, dim := range slices.Backward(dims) {
		sizes, subscripts = slices.Replace(sizes, dim, dim+1, shaped.Statics(parts...)...), slices.Replace(subscripts, dim, dim+1, halves...)
		lengths[dim] = 2
	}
	return expand(b, v, consecutive(lengths...), sizes), ir.Map(m.Dims, 0, subscripts...)
}
