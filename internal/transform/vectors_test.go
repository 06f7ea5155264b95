package transform_test

import (
	"strings"
	"testing"
)

// onVectors returns a function that computes %r, of the given shape, from %x: 2x3x4, %y: 3x4, %z: 2x4, %w: 2x3 and %row: 4.
func onVectors(body, shape string) string {
	return strings.NewReplacer("SHAPE", shape, "AT", strings.Repeat(", %c0", strings.Count(shape, "x"))).Replace(`
func.func @main(%m: memref<5x6x7xf32>, %t: tensor<5x1x7xf32>, %n: index, %out: memref<SHAPExf32>) -> tensor<5x1x7xf32> {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c2 = arith.constant 2 : index
%pad = arith.constant 0.5 : f32
%x = vector.load %m[%c0, %c0, %c0] : memref<5x6x7xf32>, vector<2x3x4xf32>
%y = vector.load %m[%c2, %c0, %c1] : memref<5x6x7xf32>, vector<3x4xf32>
%z = vector.load %m[%c2, %c2, %c2] : memref<5x6x7xf32>, vector<2x4xf32>
%w = vector.load %m[%c1, %c2, %c0] : memref<5x6x7xf32>, vector<2x3xf32>
%row = vector.load %m[%c1, %c1, %c1] : memref<5x6x7xf32>, vector<4xf32>
` + body + `
vector.store %r, %out[%c0AT] : memref<SHAPExf32>, vector<SHAPExf32>
return ` + map[bool]string{true: "%u", false: "%t"}[strings.Contains(body, "%u =")] + ` : tensor<5x1x7xf32>
}`)
}

func TestVectorPatterns(t *testing.T) {
	const matmul = `vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
		iterator_types = ["parallel", "parallel", "reduction"]} %w, %y, %z : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>`
	const matvec = `%r = vector.contract {indexing_maps = [affine_map<(k, j) -> (k)>, affine_map<(k, j) -> (k, j)>, affine_map<(k, j) -> (j)>],
		iterator_types = ["reduction", "parallel"]} %v, %y, %row : vector<3xf32>, vector<3x4xf32> into vector<4xf32>`
	const maskedMatmul = "%k = vector.create_mask %c1, %n, %n : vector<2x4x3xi1>\n%r = vector.mask %k { " + matmul + " } : vector<2x4x3xi1> -> vector<2x4xf32>"
	const maximum = "%k = vector.create_mask %n, %n, %n : vector<2x3x4xi1>\n" +
		"%r = vector.mask %k { vector.multi_reduction <maximumf>, %x, %row [0, 1] : vector<2x3x4xf32> to vector<4xf32> } : vector<2x3x4xi1> -> vector<4xf32>"
	const products = `%p = vector.broadcast %w : vector<2x3xf32> to vector<4x2x3xf32>
		%q = vector.transpose %p, [1, 2, 0] : vector<4x2x3xf32> to vector<2x3x4xf32>
		%s = vector.broadcast %y : vector<3x4xf32> to vector<2x3x4xf32>
		%terms = arith.mulf %q, %s : vector<2x3x4xf32>
		%r = vector.multi_reduction <add>, %terms, %z [1] : vector<2x3x4xf32> to vector<2x4xf32>`
	const turned = `%k = vector.create_mask %n, %c2 : vector<4x2xi1>
		%r = vector.mask %k { vector.transfer_read %m[%c2, %n, %n], %pad {permutation_map = affine_map<(a, b, c) -> (c, 0, b)>, in_bounds = [false, true, false]}
		  : memref<5x6x7xf32>, vector<2x3x4xf32> } : vector<4x2xi1> -> vector<2x3x4xf32>
		%u = vector.transfer_write %z, %t[%n, %c0, %n] {permutation_map = affine_map<(a, b, c) -> (c, a)>} : vector<2x4xf32>, tensor<5x1x7xf32>`
	const ragged = `%r = vector.transfer_read %m[%n, %n, %n], %pad : memref<5x6x7xf32>, vector<2x3x4xf32>
		vector.transfer_write %x, %m[%n, %c1, %n] : vector<2x3x4xf32>, memref<5x6x7xf32>`
	const units = `%p = vector.transfer_read %t[%c1, %c0, %n], %pad {in_bounds = [true, true, false]} : tensor<5x1x7xf32>, vector<1x1x4xf32>
		%r = arith.negf %p : vector<1x1x4xf32>
		%u = vector.transfer_write %r, %t[%c2, %c0, %n] {in_bounds = [true, true, false]} : vector<1x1x4xf32>, tensor<5x1x7xf32>`
	const column = `%s = memref.subview %m[1, 0, 2] [1, 6, 1] [1, 1, 1] : memref<5x6x7xf32> to memref<1x6x1xf32, strided<[42, 7, 1], offset: 44>>
		%r = vector.transfer_read %s[%c0, %n, %c0], %pad : memref<1x6x1xf32, strided<[42, 7, 1], offset: 44>>, vector<4x1xf32>`
	const selected = "%k = vector.create_mask %c1, %n, %n : vector<2x3x4xi1>\n%p = arith.negf %x : vector<2x3x4xf32>\n" +
		"%q = arith.select %k, %x, %p : vector<2x3x4xi1>, vector<2x3x4xf32>\n%j = vector.constant_mask [2, 1, 3] : vector<2x3x4xi1>\n" +
		"%r = arith.select %j, %p, %q : vector<2x3x4xi1>, vector<2x3x4xf32>"
	strategy := func(name string) string { return ` lowering_strategy = "` + name + `"` }
	var cases []rewriting
	for _, c := range []struct {
		body, shape string
		sets        []string
		gone        string
	}{
		{"%r = " + matmul, "2x4", []string{"lower_contraction"}, "vector.contract|arith.mulf"},
		{"%r = " + matmul, "2x4", []string{"lower_contraction", "lower_outerproduct"}, "vector.contract|vector.outerproduct"},
		{"%r = " + matmul, "2x4", []string{"lower_contraction" + strategy("dot")}, "vector.contract|vector.outerproduct"},
		{"%r = " + matmul, "2x4", []string{"lower_contraction" + strategy("parallelarith")}, "vector.contract|vector.reduction"},
		{"%v = vector.extract %w[1] : vector<3xf32> from vector<2x3xf32>\n" + matvec, "4", []string{"lower_contraction", "lower_outerproduct"}, "vector.contract"},
		{maskedMatmul, "2x4", []string{"lower_contraction"}, "vector.contract"},
		{maskedMatmul, "2x4", []string{"lower_contraction" + strategy("dot")}, "vector.contract"},
		{maximum, "4", []string{"lower_multi_reduction"}, "reduction"},
		{maximum, "4", []string{"lower_multi_reduction" + strategy("innerreduction")}, "multi_reduction"},
		{products, "2x4", []string{"reduction_to_contract"}, "multi_reduction|vector.broadcast|vector.transpose"},
		{products, "2x4", []string{"lower_broadcast", "lower_transpose"}, "vector.broadcast|vector.transpose"},
		{products, "2x4", []string{"lower_transpose" + strategy("shuffle_1d"), "lower_shape_cast"}, "vector.transpose|shape_cast"},
		{turned, "2x3x4", []string{"lower_masked_transfers", "transfer_permutation_patterns"}, "vector.mask|(d2, "},
		{turned, "2x3x4", []string{"lower_masked_transfers", "transfer_permutation_patterns", "transfer_to_scf", "materialize_masks", "lower_transfer"}, "transfer_read"},
		{ragged, "2x3x4", []string{"transfer_to_scf full_unroll = true"}, "scf.for|f32>, vector<2x3x4xf32> {in"},
		{ragged, "2x3x4", []string{`split_transfer_full_partial split_transfer_strategy = "vector-transfer"`}, "memref.copy"},
		{ragged, "2x3x4", []string{"split_transfer_full_partial", "lower_transfer max_transfer_rank = 3"}, "vector.transfer"},
		{units, "1x1x4", []string{"cast_away_vector_leading_one_dim"}, "f32>, vector<1x1x4xf32> {in|[true, true"},
		{units, "1x1x4", []string{"drop_unit_dims_with_shape_cast"}, "[true, true"},
		{column, "4x1", []string{"rank_reducing_subview_patterns"}, "44>>, vector<4x1xf32>"},
		{column, "4x1", []string{"drop_inner_most_unit_dims_from_xfer_ops"}, "44>>, vector<4x1xf32>"},
		{selected, "2x3x4", []string{"lower_masks", "materialize_masks"}, "_mask"},
		{"%p = vector.broadcast %row : vector<4xf32> to vector<3x4xf32>\n%q = arith.mulf %p, %p : vector<3x4xf32>\n%s = arith.addf %q, %y : vector<3x4xf32>\n" +
			"%r = vector.extract %s[2] : vector<4xf32> from vector<3x4xf32>", "4", []string{"sink_ops", "sink_mem_ops"}, "f32>, vector<3x4xf32>"},
		{"%h = arith.fptosi %x : vector<2x3x4xf32> to vector<2x3x4xi8>\n%p = vector.bitcast %h : vector<2x3x4xi8> to vector<2x3x8xi4>\n" +
			"%q = arith.extsi %p : vector<2x3x8xi4> to vector<2x3x8xi32>\n%r = arith.sitofp %q : vector<2x3x8xi32> to vector<2x3x8xf32>",
			"2x3x8", []string{"rewrite_narrow_types"}, "xi4> to vector<2x3x8xi32>"},
	} {
		want := map[string]int{}
		for part := range strings.SplitSeq(c.gone, "|") {
			want[part] = 0
		}
		var inputs, sets []string
		for _, n := range []string{"0", "2", "4"} {
			inputs = append(inputs, "5x6x7xf32 5x1x7xf32 i64="+n+" "+c.shape+"xf32")
		}
		for _, set := range c.sets {
			sets = append(sets, "vector."+set)
		}
		cases = append(cases, rewriting{strings.Join(c.sets, " "), onVectors(c.body, c.shape), patterns(sets...), inputs, want})
	}
	checkRewritings(t, cases)
}
