package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spvgen/spvgen/tensor"
	"github.com/spvgen/spvgen/weights"
)

const embeddingName, slowingName = "token_embd.weight", "rope_freqs.weight"

// keys are those of a GGUF file, and the first fault that was found in them.
type keys struct {
	values map[string]any
	err    error
}

// setting returns the value of a key, or a default if the file has none.
func setting[T any](m *keys, key string, otherwise T) T {
	value, ok := m.values[key].(T)
	if m.values[key] == nil {
		return otherwise
	} else if !ok {
		m.err = cmp.Or(m.err, fmt.Errorf("%s has the type %T, not %T", key, m.values[key], value))
	}
	return value
}

func (m *keys) size(key string, otherwise int) int {
	n := int(setting(m, "llama."+key, uint32(otherwise)))
	if n < 1 || n > 1<<24 {
		m.err = cmp.Or(m.err, fmt.Errorf("llama.%s is missing or out of range", key))
		return 1
	}
	return n
}

// config has the sizes of a model. Its heads come in groups that share their keys and values.
type config struct {
	layers, width, hidden, heads, groups, depth, context int
	epsilon                                              float64
	// speeds has the angle by which each pair of a head turns from one position to the next.
	speeds []float64
	// embedding has a row for each token.
	embedding *weights.Tensor
}

func readConfig(file *weights.File) (c config, err error) {
	m := &keys{values: file.Metadata}
	if architecture := setting(m, "general.architecture", ""); architecture != "llama" {
		return c, fmt.Errorf("the architecture is %q, and this example knows only GGUF's \"llama\"", architecture)
	}
	c.layers, c.context = m.size("block_count", 0), m.size("context_length", 0)
	c.width, c.hidden, c.heads = m.size("embedding_length", 0), m.size("feed_forward_length", 0), m.size("attention.head_count", 0)
	c.groups, c.depth = m.size("attention.head_count_kv", c.heads), m.size("attention.key_length", c.width/c.heads)
	c.epsilon = float64(setting[float32](m, "llama.attention.layer_norm_rms_epsilon", 1e-5))
	scaling, turned := setting(m, "llama.rope.scaling.type", "linear"), m.size("rope.dimension_count", c.depth)
	base, factor := setting[float32](m, "llama.rope.freq_base", 1e4), float32(1)
	if scaling == "linear" {
		factor = cmp.Or(setting(m, "llama.rope.scaling.factor", setting[float32](m, "llama.rope.scale_linear", 0)), 1)
	}
	tokens := len(setting[[]string](m, "tokenizer.ggml.tokens", nil))
	switch c.embedding, err = file.Tensor(embeddingName); {
	case m.err != nil || err != nil:
		return c, cmp.Or(m.err, err)
	case len(c.embedding.Shape) != 2 || c.embedding.Shape[0] < tokens || c.embedding.Shape[1] != c.width:
		return c, fmt.Errorf("%s has the shape %v, for %d tokens of the width %d", embeddingName, c.embedding.Shape, tokens, c.width)
	case c.layers > len(file.Names()) || c.depth > c.width:
		return c, fmt.Errorf("the file cannot hold %d layers with heads of %d", c.layers, c.depth)
	case turned != c.depth || scaling != "linear" && scaling != "none":
		return c, fmt.Errorf("this example lacks the rotation of %d of %d dimensions with the scaling %q", turned, c.depth, scaling)
	}
	for i := range c.depth / 2 {
		c.speeds = append(c.speeds, math.Pow(float64(base), -2*float64(i)/float64(c.depth))/float64(factor))
	}
	// Llama 3.1 slows some pairs further.
	if t, err := file.Tensor(slowingName); err == nil {
		slowing, err := t.Array()
		if err != nil || slowing.Len() != len(c.speeds) || !slowing.DType.IsFloat() {
			return c, cmp.Or(err, fmt.Errorf("%s is not a list of %d floats", t.Name, len(c.speeds)))
		}
		for i := range c.speeds {
			c.speeds[i] /= slowing.Float(i)
		}
	}
	return c, tensor.Weight(c.embedding).Err() // which refuses a format that holds no floats
}
