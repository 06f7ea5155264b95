package ops

import (
	gomath "math"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var attentionOps = table{
	"Attention": attention, "LinearAttention": linearAttention,
	microsoft + "GroupQueryAttention": groupQueryAttention, microsoft + "MultiHeadAttention": multiHeadAttention, microsoft + "RotaryEmbedding": rotaryFromCache,
	"RotaryEmbedding": func(n *node) tensor {
		cos, sin := n.in(1), n.in(2)
		if ids := n.opt(3); ids != nil {
			cos, sin = gather(cos.Ranked(2), 0, ids), gather(sin.Ranked(2), 0, ids)
		}
		x := n.heads(n.floats(0, 3), "num_heads")
		half := cos.Ranked(3).Shape[2]
		if rotated := n.int("rotary_embedding_dim", 0); rotated != 0 {
			n.Same(half.Times(2), size.Of(rotated))
		} else {
			n.Same(half.Times(2), x.Shape[3])
		}
		return likeInput(rotate(x, cos, sin, n.flag("interleaved", false)), n.in(0))
	},
}

// heads returns [batch, head, position, element]. An attribute says how many heads an x of 3 axes holds.
func (n *node) heads(x tensor, name string) tensor {
	if x.Rank() == 3 {
		return x.Unflatten(2, size.Of(n.count(name, 0))).Move(2, 1)
	}
	if count := n.int(name, 0); count != 0 {
		n.Same(x.Ranked(4).Shape[1], size.Of(count))
	}
	return x.Ranked(4)
}

// likeInput joins the heads of y if those of x were.
func likeInput(y, x tensor) tensor {
	if x.Rank() == 3 {
		return y.Move(1, 2).Join(2)
	}
	return y
}

// forQueries repeats each head of x for the queries that share it.
func forQueries(x, queries tensor) tensor {
	return repeat(x, 2, 1, queries.Shape[1].FloorDiv(x.Shape[1]))
}

// rotate turns pairs of the first elements of each head by angles, whose cos and sin are [batch, position, pair].
func rotate(x, cos, sin tensor, interleaved bool) tensor {
	half, side, pair := cos.Shape[2], 3, 4
	pairs := x.Slice(3, zero, half.Times(2)).Unflatten(3, size.Of(2))
	if interleaved {
		pairs, side, pair = x.Slice(3, zero, half.Times(2)).Unflatten(3, half), 4, 3
	}
	turned := x.G.Generate(pairs.Shape, func(p point) scalar {
		angle := []scalar{p.Out[0], p.Out[2], p.Out[pair]}
		other := p.At(pairs, calc.With(p.Out, side, p.Index(1).Sub(p.Out[side]))...).Wide().Mul(p.Spread(sin, angle...).Wide())
		return p.At(pairs, p.Out...).Wide().Mul(p.Spread(cos, angle...).Wide()).Add(p.Out[side].Equal(0).Select(other.Neg(), other)).To(x.Type)
	}).Join(3)
	return calc.Concat(3, turned, x.Slice(3, half.Times(2), x.Shape[3].Sub(half.Times(2))))
}

func (n *node) attentionScale(q tensor) func(scalar) scalar {
	given := n.float("scale", 0)
	return func(score scalar) scalar {
		if given != 0 {
			return score.Mul(given)
		}
		return score.Mul(score.Like(q.Shape[3]).Math(math.Rsqrt))
	}
}

func attention(n *node) tensor {
	q, k, v := n.heads(n.floats(0, 3), "q_num_heads"), n.heads(n.floats(1, 3), "kv_num_heads"), n.heads(n.floats(2, 3), "kv_num_heads")
	calc.Check(n.float("scale", 1) != 0, "a scale of 0 is not supported")
	past, lengths := zero, n.opt(6)
	if n.opt(4) != nil || n.opt(5) != nil {
		calc.Check(lengths == nil, "it has both a cache and the lengths of one")
		past, k, v = n.in(4).Ranked(4).Shape[2], calc.Concat(2, n.in(4), k), calc.Concat(2, n.in(5).Ranked(4), v)
	}
	n.set(1, k)
	n.set(2, v)
	sight := sight{mask: n.opt(3), past: past, lengths: lengths, left: n.int("left_window_size", -1), right: n.int("right_window_size", -1)}
	if n.flag("is_causal", false) {
		sight.right = 0
	}
	y, stages := n.attend(q.To(n.precision("softmax_precision", q.Type)), k, v, sight)
	mode := n.int("qk_matmul_output_mode", 0)
	calc.Check(mode >= 0 && mode < len(stages), "its qk_matmul_output_mode is out of range")
	n.set(3, stages[mode].To(q.Type))
	return likeInput(y.To(q.Type), n.in(0))
}

// attend also returns the scores when they are scaled, capped and masked, and then the weights.
func (n *node) attend(q, k, v tensor, s sight) (y tensor, stages [4]tensor) {
	stages[0] = matMul(q, forQueries(k, q).To(q.Type).Move(3, 2)).Map(n.attentionScale(q))
	stages[1] = stages[0]
	if limit := n.float("softcap", 0); limit > 0 {
		stages[1] = stages[0].Map(func(e scalar) scalar { return tanh(e.Div(limit)).Mul(limit) })
	}
	stages[2] = s.masked(stages[1])
	weights, _ := softmax(stages[2], 3)
	// A query that may see no key gives zeros.
	stages[3] = weights.Zip(stages[2].Reduce(calc.Max, 3), func(w, top scalar) scalar { return top.Equal(gomath.Inf(-1)).Select(0, w) })
	return matMul(stages[3], forQueries(v, q).To(q.Type)), stages
}

// sight says which keys a query sees. The queries follow past keys, or with lengths are the last of that many.
type sight struct {
	mask, lengths tensor
	past          size.Size
	// left and right bound the distance of a key, unless they are negative.
	left, right int
}

// masked adds a mask to scores, and gives -inf to the keys that a query may not see.
func (s sight) masked(scores tensor) tensor {
	g, mask := scores.G, s.mask
	if mask != nil && mask.Type == array.Bool {
		mask = mask.Map(func(sees scalar) scalar { return sees.Select(sees.P.Of(scores.Type, 0), gomath.Inf(-1)) })
	}
	if mask != nil && mask.Rank() > 0 {
		last := mask.Rank() - 1
		g.Require(mask.Shape[last].AtMost(scores.Shape[3]), "its mask is longer than its keys")
		mask = mask.To(scores.Type).Resized(last, scores.Shape[3], gomath.Inf(-1))
	}
	return g.Generate(scores.Shape, func(p point) scalar {
		score, key := p.At(scores, p.Out...), p.Out[3].To(array.I32)
		if mask != nil {
			score = score.Add(p.Spread(mask, p.Out...).To(scores.Type))
		}
		hide := func(hidden scalar) { score = hidden.Select(gomath.Inf(-1), score) }
		query := p.Out[2].Add(s.past).To(array.I32)
		if s.lengths != nil {
			length := p.At(s.lengths, p.Out[0]).To(array.I32)
			query = query.Add(length).Sub(scores.Shape[2])
			hide(key.AtLeast(length))
		}
		if s.left >= 0 {
			hide(query.Sub(key).Greater(s.left))
		}
		if s.right >= 0 {
			hide(key.Sub(query).Greater(s.right))
		}
		return score
	})
}

func linearAttention(n *node) tensor {
	input := func(i int, name string) tensor { return n.heads(n.floats(i, 3).Ranked(3).Wide(), name) }
	q, k, v := input(0, "q_num_heads"), input(1, "kv_num_heads"), input(2, "kv_num_heads")
	n.int("chunk_size", 0) // a hint
	var decay, beta tensor
	rule := n.choice("update_rule", "gated_delta", "linear", "gated", "delta")
	if rule == "gated" || rule == "gated_delta" {
		decay = input(4, "kv_num_heads").Map(func(e scalar) scalar { return e.Math(math.Exp) })
	}
	if rule == "delta" || rule == "gated_delta" {
		beta = n.floats(5, 3).Ranked(3).Wide().Unsqueeze(3).Move(2, 1)
	}
	dims, stateType := shape{k.Shape[0], k.Shape[1], k.Shape[3], v.Shape[3]}, n.in(0).Type
	state := n.Fill(q.Type, dims, 0)
	if given := n.opt(3); given != nil {
		state, stateType = given.As(dims...).To(q.Type), given.Type
	}
	last, rows := n.Loop(q.Shape[2], []tensor{state}, func(t size.Size, state []tensor) calc.Trip {
		now := func(x tensor) tensor { return x.Slice(2, t, one) }
		s, value := state[0], now(v)
		if decay != nil {
			s = s.Apply(calc.Mul, now(decay).Move(3, 2))
		}
		if beta != nil {
			value = value.Apply(calc.Sub, matMul(now(k), s)).Apply(calc.Mul, now(beta))
		}
		s = s.Apply(calc.Add, now(k).Move(3, 2).Apply(calc.Mul, value)).As(dims...)
		return calc.Trip{More: one, State: []tensor{s}, Rows: []tensor{matMul(now(q), forQueries(s, q)).Squeeze(2)}}
	})
	n.set(1, last[0].To(stateType))
	return rows[0].Map(n.attentionScale(q)).Move(0, 1).Join(2).To(n.in(0).Type)
}
