package randprog

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// product prepares the operands of a sum of n products of x and a value with the sizes other. It also returns the bound of the sum.
func (g *generator) product(x *value, other, result []size, n int64) (lhs, rhs, out *value, bound float64) {
	elem := x.elem()
	if elem == ir.I1 {
		elem = ir.I8
	}
	t, limit := g.summand(elem, n)
	lhs = g.conform(x, elem, max(limit/smallBound, 1))
	limit = max(math.Floor(limit/min(lhs.bound, capacity(elem))), 1)
	if elem.Width() == 32 && g.chance(0.35) {
		rhs = g.decoded(elem, other, limit)
	} else {
		rhs = g.operand(elem, other, limit, nil)
	}
	return lhs, rhs, g.start(t, result), lhs.bound*rhs.bound*float64(n) + smallBound
}

// decoded returns narrow weights, widened to elem by an op of their own, which may also shift them and scale them along one dimension.
func (g *generator) decoded(elem *ir.Type, sizes []size, limit float64) *value {
	narrow := ir.I8
	if elem.IsFloat() {
		narrow = oneOf(g, ir.F16, ir.F16, ir.BF16, ir.I8)
	}
	ins := []access{whole(g.operand(narrow, sizes, limit, nil))}
	if len(sizes) > 0 && g.chance(0.3) {
		along := g.IntN(len(sizes))
		ins = append(ins, access{g.operand(elem, sizes[along:along+1], smallBound, nil), []int{along}})
	}
	return g.generic(len(sizes), ins, []access{whole(g.empty(elem, sizes, 1))}, func(args []scalar) []scalar {
		s := g.tame(g.convert(args[0], elem), 1<<12)
		if g.chance(0.2) {
			s = g.apply(byType(elem, "arith.subf", "arith.subi"), s.bound+2, s, g.constant(elem, 2))
		}
		if len(ins) > 1 {
			s = g.apply(byType(elem, "arith.mulf", "arith.muli"), s.bound*args[1].bound, s, args[1])
		}
		return []scalar{g.tame(s, limit)}
	})[0]
}

// contract writes a contraction with any batch dimensions and transpositions.
func (g *generator) contract(x *value) *value {
	var right, result []int
	terms := int64(1)
	for loop, s := range x.sizes {
		switch {
		case loop == x.rank()-1 && terms == 1 || g.chance(0.25):
			right, terms = append(right, loop), terms*max(s.n, 1)
		case g.chance(0.25):
			right, result = append(right, loop), append(result, loop)
		default:
			result = append(result, loop)
		}
	}
	ranges := slices.Clone(x.sizes)
	if len(result) < 4 && len(right) < 4 && g.chance(0.85) {
		widest := max(count(pickAll(ranges, result)), count(pickAll(ranges, right)))
		ranges = append(ranges, g.anySize(min(g.maxWork/count(ranges), g.maxElements/widest)))
		right, result = append(right, x.rank()), append(result, x.rank())
	}
	right, result = g.order(right), g.order(result)
	lhs, rhs, out, bound := g.product(x, pickAll(ranges, right), pickAll(ranges, result), terms)
	ins := pickAll([]access{whole(lhs), {rhs, right}}, g.Perm(2))
	return g.generic(len(ranges), ins, []access{{out, result}}, func(args []scalar) []scalar {
		t := out.elem()
		term := g.apply(byType(t, "arith.mulf", "arith.muli"), bound, g.convert(args[0], t), g.convert(args[1], t))
		return []scalar{g.apply(byType(t, "arith.addf", "arith.addi"), bound, args[2], term)}
	})[0]
}

func (g *generator) matmul(x *value) *value {
	if x.rank() == 0 || x.rank() > 3 {
		return nil
	}
	rows, k := x.sizes[:x.rank()-1], x.sizes[x.rank()-1]
	n := g.anySize(min(g.maxWork/count(x.sizes), g.maxElements/count(rows), g.maxElements/count([]size{k, x.sizes[0]})))
	op, other, result := [...]string{"vecmat", "matmul", "batch_matmul"}[x.rank()-1], []size{k, n}, append(slices.Clone(rows), n)
	switch {
	case x.rank() == 3:
		other = []size{rows[0], k, n}
	case g.chance(0.2):
		op, other, result = [...]string{"dot", "matvec"}[x.rank()-1], []size{k}, rows
	}
	lhs, rhs, out, bound := g.product(x, other, result, max(k.n, 1))
	return g.namedOp(op, bound, typed(lhs, rhs), out)
}

// window writes a convolution or a pooling in two dimensions.
func (g *generator) window(x *value) *value {
	first := g.chance(0.4) // the channels come before the rows and columns
	layout := func(batch, rows, columns, channels size) []size {
		if first {
			return []size{batch, channels, rows, columns}
		}
		return []size{batch, rows, columns, channels}
	}
	if x.rank() != 4 || x.isEmpty() {
		sizes := []size{g.size(2)}
		for _, limit := range []int64{20, 17, 36} {
			sizes = append(sizes, g.size(min(limit, g.maxElements/count(sizes))))
		}
		x = g.argument(g.elem(), layout(sizes[0], sizes[1], sizes[3], sizes[2]), smallBound)
	}
	if !g.memrefs && count(x.sizes) <= g.maxElements/2 && g.chance(0.4) {
		x = g.pad(x)
	}
	image, channels := x.sizes[1:3], x.sizes[3]
	if first {
		image, channels = x.sizes[2:], x.sizes[1]
	}
	var kernel, result [2]size
	var strides, dilations [2]int64
	for i, s := range image {
		strides[i], dilations[i] = oneOf[int64](g, 1, 1, 2, 3), oneOf[int64](g, 1, 1, 1, 2)
		kernel[i].n = min(oneOf[int64](g, 1, 2, 3, 3, 5), (s.n-1)/dilations[i]+1)
		result[i] = size{(s.n-1-(kernel[i].n-1)*dilations[i])/strides[i] + 1, s.dynamic}
	}
	taps, sizes := count(kernel[:]), layout(x.sizes[0], result[0], result[1], channels)
	var op string
	var other []size
	switch g.IntN(4) {
	case 0:
		op, other = either(first, "pooling_nchw_", "pooling_nhwc_")+oneOf(g, "max", "sum"), kernel[:]
	case 1:
		op = either(first, "depthwise_conv_2d_nchw_chw", "depthwise_conv_2d_nhwc_hwc")
		other = layout(size{}, kernel[0], kernel[1], channels)[1:]
	default:
		filters := g.size(min(4*g.maxWork/(count(sizes)*taps), g.maxElements*channels.n/count(sizes)))
		op, other = "conv_2d_nhwc_hwcf", []size{kernel[0], kernel[1], channels, filters}
		if first || g.chance(0.3) {
			op, other = either(first, "conv_2d_nchw_fchw", "conv_2d_nhwc_fhwc"), layout(filters, kernel[0], kernel[1], channels)
		}
		taps, sizes = taps*channels.n, layout(x.sizes[0], result[0], result[1], filters)
	}
	lhs, rhs, out, bound := g.product(x, other, sizes, taps)
	head := fmt.Sprintf("%s {strides = dense<[%s]> : tensor<2xi64>, dilations = dense<[%s]> : tensor<2xi64>}", op, commas(strides[:]), commas(dilations[:]))
	return g.namedOp(head, bound, typed(lhs, rhs), out)
}
