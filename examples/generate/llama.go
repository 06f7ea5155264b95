package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/tensor"
	"github.com/spvgen/spvgen/weights"
)

const embeddingName, slowingName = "token_embd.weight", "rope_freqs.weight"

// config has the sizes of a model. Its heads come in groups that share their keys and values.
type config struct {
	layers, width, heads, groups, depth, context int
	epsilon                                      float64
	// speeds has the angle by which each pair of a head turns from one position to the next.
	speeds []float64
}

// setting returns the value of a key, or a default if the file has none of that type.
func setting[T any](metadata map[string]any, key string, otherwise T) T {
	if value, ok := metadata[key].(T); ok {
		return value
	}
	return otherwise
}

func readConfig(file *weights.File) (c config, err error) {
	m := file.Metadata
	if architecture := setting(m, "general.architecture", ""); architecture != "llama" {
		return c, fmt.Errorf("the architecture is %q, and this example knows only GGUF's \"llama\"", architecture)
	}
	size := func(key string, otherwise int) int {
		n := int(setting(m, "llama."+key, uint32(otherwise)))
		if n < 1 || n > 1<<24 {
			err = cmp.Or(err, fmt.Errorf("llama.%s is missing or out of range", key))
			return 1
		}
		return n
	}
	c = config{layers: size("block_count", 0), width: size("embedding_length", 0), heads: size("attention.head_count", 0), context: size("context_length", 0)}
	c.groups, c.depth = size("attention.head_count_kv", c.heads), size("attention.key_length", c.width/c.heads)
	c.epsilon = float64(setting[float32](m, "llama.attention.layer_norm_rms_epsilon", 1e-5))
	scaling := setting(m, "llama.rope.scaling.type", "linear")
	switch turned := size("rope.dimension_count", c.depth); {
	case err != nil:
		return c, err
	case c.layers > len(file.Names()) || c.depth > c.width:
		return c, fmt.Errorf("the file cannot hold %d layers with heads of %d", c.layers, c.depth)
	case turned != c.depth || scaling != "linear" && scaling != "none":
		return c, fmt.Errorf("this example lacks the rotation of %d of %d dimensions with the scaling %q", turned, c.depth, scaling)
	}
	base, factor := setting[float32](m, "llama.rope.freq_base", 1e4), float32(1)
	if scaling == "linear" {
		factor = cmp.Or(setting(m, "llama.rope.scaling.factor", setting[float32](m, "llama.rope.scale_linear", 0)), 1)
	}
	for i := range c.depth / 2 {
		c.speeds = append(c.speeds, math.Pow(float64(base), -2*float64(i)/float64(c.depth))/float64(factor))
	}
	// Llama 3.1 slows some pairs further.
	if t, err := file.Tensor(slowingName); err == nil {
		slowing, err := t.Array()
		if err != nil || slowing.Len() != len(c.speeds) {
			return c, cmp.Or(err, fmt.Errorf("%s has the shape %v", t.Name, t.Shape))
		}
		for i := range c.speeds {
			c.speeds[i] /= slowing.Float(i)
		}
	}
	return c, nil
}

type floats = tensor.Expr[float32]

// builder takes the weights from a file, and notes which it has not.
type builder struct {
	config
	file   *weights.File
	unused []string
	err    error
}

func (b *builder) weight(name string) floats {
	t, err := b.file.Tensor(name + ".weight")
	b.err = cmp.Or(b.err, err)
	b.unused = slices.DeleteFunc(b.unused, func(other string) bool { return other == name+".weight" })
	return tensor.Weight(t)
}

func (b *builder) project(x floats, name string) floats {
	return tensor.Einsum("mk,nk->mn", x, b.weight(name))
}

func (b *builder) normalize(x floats, name string) floats {
	return x.RMSNorm(b.epsilon).Mul(b.weight(name))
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
		query, key, value := b.project(h, layer+"attn_q"), b.project(h, layer+"attn_k"), b.project(h, layer+"attn_v")
		mixed := tensor.Attention(rotate(query).Transpose(1, 0, 2), remember(rotate(key)), remember(heads(value)), tensor.AttentionOptions{Causal: true})
		x = x.Add(b.project(mixed.Transpose(1, 0, 2).Reshape(tensor.Keep, -1), layer+"attn_output"))

		h = b.normalize(x, layer+"ffn_norm")
		gate, up := b.project(h, layer+"ffn_gate"), b.project(h, layer+"ffn_up")
		x = x.Add(b.project(gate.Mul(gate.Sigmoid()).Mul(up), layer+"ffn_down"))
	}
	output := "output"
	if _, err := file.Tensor("output.weight"); err != nil {
		output = "token_embd"
	}
	logits := b.project(b.normalize(x.Slice(0, -1, tensor.End), "output_norm"), output)

	// To pass over a bias or an expert would give plausible nonsense.
	if left := slices.DeleteFunc(b.unused, func(name string) bool { return name == embeddingName || name == slowingName }); len(left) > 0 {
		b.err = cmp.Or(b.err, fmt.Errorf("this example has no use for the model's %s", strings.Join(left[:min(len(left), 3)], ", ")))
	}
	return tensor.Func(args...).Returns(append([]tensor.Any{logits}, caches...)...), cmp.Or(b.err, logits.Err())
}
