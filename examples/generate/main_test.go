package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/weights"
)

const tiny = "testdata/tiny.gguf"

func continuation(t *testing.T, o options, prompt string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, run(t.Context(), o, prompt, &out, io.Discard))
	text, ok := strings.CutPrefix(out.String(), prompt)
	require.True(t, ok)
	return text
}

// The texts are llama.cpp's: see testdata/make.py.
func TestItWritesWhatLlamaCppDoes(t *testing.T) {
	o := options{model: tiny, device: "go", tokens: 24}
	assert.Equal(t, " onnonkudoonuqvq tczlaaa satjelggaaa\n", continuation(t, o, "the cat sat"))
	// This takes two batches, between which the caches grow.
	assert.Equal(t, " onkdfaitccccccccccc satnf t tg\n", continuation(t, o, strings.Repeat("a cat on a mat. ", 13)))
}

func TestWhatItLacksIsRefused(t *testing.T) {
	content, err := os.ReadFile(tiny)
	require.NoError(t, err)
	for want, change := range map[string][2]string{
		`the architecture is "mamba"`:         {"\x00llama", "\x00mamba"},
		"block_count is missing":              {"block_count", "block_xxxxx"},
		`no tensor "blk.1.ffn_up.weight"`:     {"blk.1.ffn_up", "blk.1.ffn_xx"},
		"no use for the model's rope_xxxxx":   {"rope_freqs", "rope_xxxxx"},
		"freq_base has the type uint32":       {"freq_base\x06", "freq_base\x04"},
		"the model gives NaN":                 {"freq_base\x06\x00\x00\x00\x00\x00\xfa\x43", "freq_base\x06\x00\x00\x00\x00\x00\xfa\xc3"},
		"has the shape [1], not [32]":         {"output_norm.weight\x01\x00\x00\x00\x20", "output_norm.weight\x01\x00\x00\x00\x01"},
		"has the shape [44 32], for 300":      {"embd.weight\x02\x00\x00\x00\x20\x00\x00\x00\x00\x00\x00\x00\x2c\x01", "embd.weight\x02\x00\x00\x00\x20\x00\x00\x00\x00\x00\x00\x00\x2c\x00"},
		`lacks the tokenizer "" with the pre`: {"ggml.model", "ggml.xxxxx"},
	} {
		path := filepath.Join(t.TempDir(), "changed.gguf")
		require.NoError(t, os.WriteFile(path, bytes.Replace(content, []byte(change[0]), []byte(change[1]), 1), 0o644))
		assert.ErrorContains(t, run(t.Context(), options{model: path, device: "go", tokens: 1}, "a", io.Discard, io.Discard), want)
	}
	assert.ErrorContains(t, run(t.Context(), options{model: tiny, context: 3}, "the cat sat", io.Discard, io.Discard), "has 4 tokens")
}

func TestSentencePiece(t *testing.T) {
	file, err := weights.Open(tiny)
	require.NoError(t, err)
	defer file.Close()
	words, err := newTokenizer(file.Metadata)
	require.NoError(t, err)
	ids, err := words.encode("  aaaaa É</s>on<s> the")
	require.NoError(t, err)
	assert.Equal(t, []int{1, 272, 273, 270, 271, 273, 198, 140, 2, 269, 1, 273, 261}, ids)
	assert.Equal(t, "aaa É", words.decode(271)+words.decode(273)+words.decode(198)+words.decode(140)+words.decode(2))
}

func TestBytePairs(t *testing.T) {
	pieces := []string{"<|s|>", "a", "b", "Ġ", "Ã", "©", "ab", "Ġa", "Ġab", "ba"}
	metadata := map[string]any{
		"tokenizer.ggml.model": "gpt2", "tokenizer.ggml.tokens": pieces, "tokenizer.ggml.token_type": []int32{3, 1, 1, 1, 1, 1, 1, 1, 1, 1},
		"tokenizer.ggml.merges": []string{"a b", "Ġ a", "Ġ ab"}, "tokenizer.ggml.bos_token_id": uint32(0),
	}
	// Llama 3 starts a text with a token, and takes a word whole if it can.
	for pre, want := range map[string][]int{"gpt-2": {2, 1, 8, 0, 4, 5}, "llama-bpe": {0, 9, 8, 0, 4, 5}} {
		metadata["tokenizer.ggml.pre"] = pre
		words, err := newTokenizer(metadata)
		require.NoError(t, err)
		ids, err := words.encode("ba ab<|s|>é")
		require.NoError(t, err)
		assert.Equal(t, want, ids)
		assert.Equal(t, " abé", words.decode(8)+words.decode(4)+words.decode(5))
		_, err = words.encode("z")
		assert.ErrorContains(t, err, "no token")
	}
	for pre, want := range map[string]string{
		"gpt-2":     "It|'s| | 1234|'|S|!|\n\n|\u00a0|x|  ",
		"smollm":    "It|'s|  |1|2|3|4|'|S|!|\n\n|\u00a0|x|  ",
		"llama-bpe": "It|'s| | |123|4|'S|!\n\n|\u00a0x|  ",
	} {
		assert.Equal(t, want, strings.Join(splittings[pre].split("It's  1234'S!\n\n\u00a0x  "), "|"))
	}
}
