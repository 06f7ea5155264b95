package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/tensor"
	"github.com/spvgen/spvgen/weights"
)

type floats = tensor.Expr[float32]

// builder takes the weights from a file, and notes which it has not.
type builder struct {
	config
	file   *weights.File
	unused []string
	err    error
}

// weight checks the shape itself, since an axis of size 1 would be broadcast.
func (b *builder) weight(name string, shape ...int) floats {
	t, err := b.file.Tensor(name + ".weight")
	if err == nil && !slices.Equal(t.Shape, shape) {
		err = fmt.Errorf("%s has the shape %v, not %v", t.Name, t.Shape, shape)
	}
	b.err = cmp.Or(b.err, err)
	b.unused = slices.DeleteFunc(b.unused, func(other string) bool { return other == name+".weight" })
	return tensor.Weight(t)
}

func (b *builder) project(x floats, name string, from, to int) floats {
	return tensor.Einsum("mk,nk->mn", x, b.weight(name, to, from))
}

func (b *builder) normalize(x floats, name string) floats {
	return x.RMSNorm(b.epsilon).Mul(b.weight(name, b.width))
}

// forward builds the function for so many new tokens, which may be tensor.Dynamic. It takes their embeddings, a 2×2 rotation for each pair
// of a head at each of their positions, the number of earlier tokens, and the caches: each layer's keys, and then its values.
// It returns the logits of the next token, and the caches with the new tokens in them.
func forward(file *weights.File, c config, tokens int) (*tensor.Function, error) {
	b := &builder{config: c, file: file, unused: file.Names()}
	x, turns, past := tensor.Input[float32](tokens, c.width), tensor.Input[float32](tokens, c.depth/2, 2, 2), tensor.Input[int32]()
	args, caches, total := []tensor.Any{x, turns, past}, []tensor.Any{}, past.Add(x.Size(0))

	heads := func(x floats) floats { return x.Reshape(tensor.Keep, -1, c.depth) }
	rotate := func(x floats) floats {
		pairs := x.Reshape(tensor.Keep, -1, c.depth/2, 2)
		return heads(tensor.Einsum("mhps,mpst->mhpt", pairs, turns))
	}
	// remember adds rows to a cache, and returns the part that is in use, by heads. So the room that is left costs no time.
	remember := func(rows floats) floats {
		cache := tensor.Input[float32](tensor.Dynamic, c.groups, c.depth)
		updated := cache.Update(0, past, rows)
		args, caches = append(args, cache), append(caches, updated)
		return updated.SliceBetween(0, tensor.Scalar[int32](0), total).Transpose(1, 0, 2)
	}
	for i := range c.layers {
		layer := fmt.Sprintf("blk.%d.", i)
		h := b.normalize(x, layer+"attn_norm")
		query := b.project(h, layer+"attn_q", c.width, c.heads*c.depth)
		key, value := b.project(h, layer+"attn_k", c.width, c.groups*c.depth), b.project(h, layer+"attn_v", c.width, c.groups*c.depth)
		mixed := tensor.Attention(rotate(query).Transpose(1, 0, 2), remember(rotate(key)), remember(heads(value)), tensor.AttentionOptions{Causal: true})
		x = x.Add(b.project(mixed.Transpose(1, 0, 2).Reshape(tensor.Keep, -1), layer+"attn_output", c.heads*c.depth, c.width))

		h = b.normalize(x, layer+"ffn_norm")
		gate, up := b.project(h, layer+"ffn_gate", c.width, c.hidden), b.project(h, layer+"ffn_up", c.width, c.hidden)
		x = x.Add(b.project(gate.Mul(gate.Sigmoid()).Mul(up), layer+"ffn_down", c.hidden, c.width))
	}
	output := "output"
	if _, err := file.Tensor("output.weight"); err != nil {
		output = "token_embd"
	}
	logits := b.project(b.normalize(x.Slice(0, -1, tensor.End), "output_norm"), output, c.width, c.embedding.Shape[0])

	// To pass over a bias or an expert would give plausible nonsense.
	if left := slices.DeleteFunc(b.unused, func(name string) bool { return name == embeddingName || name == slowingName }); len(left) > 0 {
		b.err = cmp.Or(b.err, fmt.Errorf("this example has no use for the model's %s", strings.Join(left[:min(len(left), 3)], ", ")))
	}
	return tensor.Func(args...).Returns(append([]tensor.Any{logits}, caches...)...), cmp.Or(b.err, logits.Err())
}
