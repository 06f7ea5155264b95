package ops

import (
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// These are the forms of attention that ONNX Runtime's own exporters write.

// positionsFrom returns [batch, position], counting on from the start of each batch.
func positionsFrom(starts tensor, count size.Size) tensor {
	return starts.To(array.I32).Unsqueeze(1).Apply(calc.Add, starts.G.Iota(shape{count}, 0))
}

func rotaryFromCache(n *node) tensor {
	x, ids, cos, sin := n.floats(0, 3), n.in(1), n.in(2).Ranked(2), n.in(3).Ranked(2)
	n.only("is_packed_batching", 0)
	calc.Check(n.float("scale", 1) == 1, "only a scale of 1 is supported")
	if rotated := n.int("rotary_embedding_dim", 0); rotated != 0 {
		n.Same(cos.Shape[1].Times(2), size.Of(rotated))
	}
	if x.Rank() == 3 && n.int("num_heads", 0) == 0 {
		x = x.Unflatten(2, x.Shape[2].FloorDiv(cos.Shape[1].Times(2))).Move(2, 1)
	}
	if x = n.heads(x, "num_heads"); ids.Rank() < 2 {
		ids = positionsFrom(ids.Reshape(one), x.Shape[2])
	}
	ids = ids.As(ids.Shape[0], x.Shape[2])
	return likeInput(rotate(x, gather(cos, 0, ids), gather(sin, 0, ids), n.flag("interleaved", false)), n.in(0))
}

func multiHeadAttention(n *node) tensor {
	var parts [3]tensor
	start := zero
	for i := range parts {
		x := n.floats(i, 3)
		if bias := n.opt(3); bias != nil {
			x, start = x.Ranked(3).Apply(calc.Add, bias.Ranked(1).Slice(0, start, x.Shape[2])), start.Add(x.Shape[2])
		}
		parts[i] = n.heads(x, "num_heads")
	}
	q, k, v, s := parts[0], parts[1], parts[2], sight{mask: n.opt(5), left: -1, right: -1}
	if n.opt(6) != nil {
		s.past, k, v = n.in(6).Ranked(4).Shape[2], calc.Concat(2, n.in(6), k), calc.Concat(2, n.in(7).Ranked(4), v)
	}
	if n.flag("unidirectional", false) {
		// ONNX Runtime's mask for other lengths is no causal one.
		n.Require(k.Shape[2].Equal(s.past.Add(q.Shape[2])), "it is unidirectional, and so needs as many new keys as queries")
		s.right = 0
	}
	n.float("mask_filter_value", 0) // it bears only on the padding mask, which is refused
	n.set(1, k)
	n.set(2, v)
	y, _ := n.attend(q.Wide(), k, v, s)
	return y.To(q.Type).Move(1, 2).Join(2)
}

func groupQueryAttention(n *node) tensor {
	x, queries, keys := n.floats(0, 3).Ranked(3), n.count("num_heads", 0), n.count("kv_num_heads", 0)
	var parts []tensor
	if n.opt(1) == nil {
		parts = cut(x.Unflatten(2, size.Of(queries+2*keys)).Move(2, 1), 1, calc.Dims(queries, keys, keys))
	} else {
		parts = []tensor{n.heads(x, "num_heads"), n.heads(n.in(1), "kv_num_heads"), n.heads(n.in(2), "kv_num_heads")}
	}
	n.only("local_window_size", -1)
	calc.Check(n.int("smooth_softmax", 0) <= 0, "a smooth softmax is not supported")
	count, total := x.Shape[1], n.in(6).Size()
	// The new keys end where each batch does. In a first prompt they start at 0, and any padding follows.
	starts := n.in(5).Reshape(x.Shape[0]).To(array.I32).Map(func(last scalar) scalar { return last.Add(1).Sub(count).Max(0) })
	if interleaved := n.flag("rotary_interleaved", false); n.flag("do_rotary", false) {
		ids := n.opt(9)
		if ids == nil {
			ids = positionsFrom(starts, count)
		}
		for i := range 2 {
			parts[i] = rotate(parts[i], gather(n.in(7).Ranked(2), 0, ids.Ranked(2)), gather(n.in(8).Ranked(2), 0, ids), interleaved)
		}
	}
	for i := 1; i < 3; i++ {
		fresh, cache := parts[i], n.opt(2+i)
		if cache == nil {
			cache = fresh.Slice(2, zero, zero)
		}
		cache = cache.Ranked(4).Resized(2, cache.Shape[2].Max(total), 0)
		parts[i] = cache.Scatter(calc.Op{}, fresh, shape{cache.Shape[0], cache.Shape[1], count}, 3, func(p point, at []scalar) []scalar {
			return calc.With(at, 2, position(p.At(starts, at[0]).Add(at[2].To(array.I32)), cache.Shape[2]))
		})
		n.set(i, parts[i])
	}
	s := sight{mask: n.opt(10), lengths: starts.Map(func(start scalar) scalar { return start.Add(count) }), left: -1}
	y, _ := n.attend(parts[0].Wide(), parts[1].Slice(2, zero, total), parts[2].Slice(2, zero, total), s)
	return likeInput(y.To(x.Type), x)
}
