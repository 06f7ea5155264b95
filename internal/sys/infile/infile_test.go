package infile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestText(t *testing.T) {
	for data, want := range map[string]string{
		"":                                      "",
		"\ufeffaé":                              "aé",
		"\xFF\xFEa\x00\xE9\x00\x3D\xD8\x00\xDE": "aé😀",
		"\xFE\xFF\x00a\x00\xE9\xD8\x3D\xDE\x00": "aé😀",
		"\xFF\xFE\x3D\xD8\n\x00a":               "\ufffd\n\ufffd",
	} {
		assert.Equal(t, want, string(Text([]byte(data))))
	}
	marked := []byte("\ufeffabc")
	assert.Same(t, &marked[3], &Text(marked)[0])
}

func TestExpect(t *testing.T) {
	for _, c := range []struct {
		data  string
		want  Kind
		error string
	}{
		{"ML\xEFR\x0d", MLIR, "this is MLIR bytecode, not MLIR text; turn it into text with mlir-opt"},
		{"\x03\x02\x23\x07", MLIR, "this is a SPIR-V binary, not MLIR text; 'spvgen deserialize'"},
		{"\ufeff; SPIR-V\r\n; Version: 1.0", SPIRV, "SPIR-V assembly, not a SPIR-V binary; assemble it"},
		{"\n     OpCapability Shader\n", SPIRV, "SPIR-V assembly"},
		{"// A shader.\n#version 450\n", SPIRV, "GLSL"},
		{"\xFF\xFE\x03\x00\x02\x00\x23\x00\x07\x00", SPIRV, "saved as text"},
		{"m\x00o\x00d\x00u\x00", MLIR, "no byte order mark"},
		{"func.func @f()", JSON, "this is MLIR text, not JSON"},
		{"{\n", MLIR, "this is JSON, not MLIR text"},
		{"GGUF\x03\x00\x00\x00", MLIR, "this is a GGUF file, not MLIR text; it holds weights"},
		{"version https://git-lfs.github.com/spec/v1\n", NPY, "git lfs pull"},
	} {
		assert.ErrorContains(t, Expect([]byte(c.data), c.want), c.error)
	}
	for _, text := range []string{"", "// #version 450", "#version = 4", "{-# #-}", "module {}", "!t = f32"} {
		assert.NoError(t, Expect([]byte(text), MLIR))
	}
}

func TestReadIsBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte("1234"), 0o600))
	data, err := Read(path, 4)
	require.NoError(t, err)
	assert.Equal(t, "1234", string(data))
	_, err = Read(path, 3)
	assert.ErrorContains(t, err, "over the limit")

	r, w, err := os.Pipe()
	require.NoError(t, err)
	_, err = w.WriteString("1234")
	require.NoError(t, err)
	_, err = ReadOpen(r, 3) // the pipe has no end yet
	assert.ErrorContains(t, err, "over the limit")
	assert.NoError(t, w.Close())
	assert.NoError(t, r.Close())
}

func TestDecodeJSONGivesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                  "line 1: unexpected end of JSON input",
		"[1,\r\n2,\r\n]":    "line 3: invalid character ']' looking for beginning of value",
		"\ufeff[1,\n8.0\n]": "line 2: expected int, not a JSON number 8.0",
	} {
		assert.EqualError(t, DecodeJSON([]byte(text), new([]int)), want)
	}
}
