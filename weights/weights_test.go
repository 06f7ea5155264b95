package weights_test

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/weights"
)

func open(t *testing.T, path string) *weights.File {
	t.Helper()
	file, err := weights.Open(path)
	require.NoError(t, err)
	t.Cleanup(file.Close)
	return file
}

func find(t *testing.T, file *weights.File, name string) *weights.Tensor {
	t.Helper()
	found, err := file.Tensor(name)
	require.NoError(t, err)
	return found
}

func read(t *testing.T, file *weights.File, name string) *array.Array {
	t.Helper()
	a, err := find(t, file, name).Array()
	require.NoError(t, err)
	return a
}

func written(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o644))
	return path
}

func TestEveryFormatDecodesAsItsOwnPackageDoes(t *testing.T) {
	file, expected := open(t, "testdata/formats.gguf"), open(t, "testdata/expected.safetensors")
	for _, name := range slices.DeleteFunc(file.Names(), func(name string) bool { return name == "Q2_K" }) {
		got, want := read(t, file, name), read(t, expected, name)
		require.Equal(t, []int{3, 512}, got.Shape)
		assert.Equal(t, name, find(t, file, name).Format)
		row, err := find(t, file, name).Row(2)
		require.NoError(t, err)
		for i := range want.Len() {
			require.InDelta(t, want.Float(i), got.Float(i), 1e-5, "%s at %d", name, i)
		}
		assert.Equal(t, got.Data[len(got.Data)/3*2:], row.Data)
	}
	assert.Len(t, file.Names(), 11)
	_, err := find(t, file, "Q2_K").Array()
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	_, err = find(t, file, "Q4_0").Row(3)
	assert.ErrorContains(t, err, "no row 3")
	_, err = file.Tensor("absent")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestMetadataAndPlainTypes(t *testing.T) {
	assert.Equal(t, map[string]any{
		"general.architecture": "test", "general.alignment": uint32(64), "signed": int64(-5), "float": float32(0.5), "flag": true,
		"words": []string{"a", "", "é"}, "numbers": []int32{1, -2}, "nested": []any{[]int32{1}, []int32{2, 3}},
	}, open(t, "testdata/formats.gguf").Metadata)

	file := open(t, "testdata/expected.safetensors")
	assert.Equal(t, map[string]any{"by": "make.py"}, file.Metadata)
	assert.Equal(t, array.Of([]uint8{1, 2, 255}, 1, 3), read(t, file, "bytes"))
	assert.Equal(t, array.Of([]int64{-7}), read(t, file, "scalar"))
	assert.Equal(t, "0x2xf64", read(t, file, "empty").Type())
	file.Close()
	_, err := find(t, file, "bytes").Array()
	assert.ErrorIs(t, err, fs.ErrClosed)
}

func TestAFieldIsReadFromAnyOffset(t *testing.T) {
	file := open(t, "testdata/formats.gguf")
	dtype, shape, data, err := file.Parameter("Q4_K#Q4_K.mins")
	require.NoError(t, err)
	require.Equal(t, "3x2x4x2xui8", (&array.Array{DType: dtype, Shape: shape}).Type())
	whole, part := make([]byte, 49), make([]byte, 22)
	n, err := data.ReadAt(whole, 0)
	assert.Equal(t, []any{48, io.EOF}, []any{n, err})
	_, err = data.ReadAt(part, 13)
	require.NoError(t, err)
	assert.Equal(t, whole[13:35], part)

	_, _, _, err = file.Parameter("Q4_1#Q4_0.low")
	assert.ErrorContains(t, err, "its format is Q4_1")
	_, _, _, err = file.Parameter("Q4_1")
	assert.ErrorContains(t, err, "needs tensor.Weight")
}

func safetensors(header string, data int) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), make([]byte, data))
}

// gguf joins numbers and strings, after the start of a file with so many tensors and keys.
func gguf(tensors, keys uint64, parts ...any) []byte {
	content := []byte("GGUF\x03\x00\x00\x00")
	for _, part := range append([]any{tensors, keys}, parts...) {
		if text, ok := part.(string); ok {
			content, part = binary.LittleEndian.AppendUint64(content, uint64(len(text))), []byte(text)
		}
		content, _ = binary.Append(content, binary.LittleEndian, part)
	}
	return content
}

func TestBadFilesAreRefusedInLittleMemory(t *testing.T) {
	type u32 = uint32
	type u64 = uint64
	const entry = `{"dtype":"F32","shape":[2],"data_offsets":[0,8]}`
	nested := []any{"k", u32(9)}
	for range 20 {
		nested = append(nested, u32(9), u64(1))
	}
	for want, content := range map[string][]byte{
		"neither":                        nil,
		"Git LFS":                        []byte("version https://git-lfs.github.com/spec/v1\n"),
		"over the limit of 100 MiB":      []byte("\xff\xff\xff\xff\xff\xff\xff\xff{}"),
		"cut short, in its header":       safetensors(`{"a":`+entry+`}`, 0)[:20],
		"not JSON":                       safetensors(`{"a":`+strings.Repeat("[", 20000), 0),
		"ends 1 bytes past its end":      safetensors(`{"a":`+entry+`}`, 7),
		"used twice":                     safetensors(`{"a":`+entry+`,"a":`+entry+`}`, 8),
		`"b" overlaps`:                   safetensors(`{"a":`+entry+`,"b":`+entry+`}`, 16),
		"takes 12 bytes, not 8":          safetensors(`{"a":{"dtype":"F32","shape":[3],"data_offsets":[0,8]}}`, 8),
		"is not a dtype, a shape":        safetensors(`{"a":{"dtype":"F32","shape":[-2],"data_offsets":[0,8]}}`, 8),
		"from byte 8 to 0":               safetensors(`{"a":{"dtype":"F32","shape":[2],"data_offsets":[8,0]}}`, 8),
		"GiB for an array":               safetensors(`{"a":{"dtype":"U8","shape":[4294967296,4294967296],"data_offsets":[0,0]}}`, 0),
		"is not a string":                safetensors(`{"__metadata__":{"a":1}}`, 0),
		"has version 1":                  []byte("GGUF\x01\x00\x00\x00"),
		"big-endian":                     []byte("GGUF\x00\x00\x00\x03"),
		"of each":                        gguf(1<<60, 0),
		`key "": the file is cut short`:  gguf(0, 1, u64(1<<62)),
		`key "n": the file is cut short`: gguf(0, 1, "n", u32(9), u32(10), u64(1<<61)),
		`key "s": the file is cut short`: gguf(0, 1, "s", u32(9), u32(8), u64(1<<30)),
		"with the number 13":             gguf(0, 1, "k", u32(13)),
		"limited to a depth":             gguf(0, 1, nested...),
		"it comes twice":                 gguf(0, 2, "k", u32(7), true, "k", u32(7), false),
		"power of two":                   gguf(0, 1, "general.alignment", u32(4), u32(0)),
		"rank 1000":                      gguf(1, 0, "t", u32(1000)),
		"is too large":                   gguf(1, 0, "t", u32(1), u64(1<<63), u32(0), u64(0)),
		"not whole blocks of Q4_0":       gguf(1, 0, "t", u32(1), u64(33), u32(2), u64(0)),
		"cannot start at byte 4":         gguf(1, 0, "t", u32(1), u64(1), u32(0), u64(4)),
		"cannot start at byte 1844":      gguf(1, 0, "t", u32(1), u64(8), u32(0), u64(1<<64-32)),
		`cut short: tensor "t"`:          gguf(1, 0, "t", u32(1), u64(1<<30), u32(0), u64(0)),
	} {
		path := written(t, content)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := weights.Open(path)
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, path)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4<<20), want)
	}
}

func TestNoDamageToAHeaderPanics(t *testing.T) {
	for _, name := range []string{"formats.gguf", "expected.safetensors"} {
		content, err := os.ReadFile("testdata/" + name)
		require.NoError(t, err)
		path, refused := written(t, content), 0
		out, err := os.OpenFile(path, os.O_WRONLY, 0)
		require.NoError(t, err)
		for at := range int64(800) {
			_, err := out.WriteAt([]byte{content[at] ^ 1<<(at%8)}, at)
			require.NoError(t, err)
			if file, err := weights.Open(path); err != nil {
				refused++
			} else {
				for _, name := range file.Names() {
					_, _ = find(t, file, name).Row(0)
				}
			}
			_, err = out.WriteAt(content[at:at+1], at)
			require.NoError(t, err)
		}
		require.NoError(t, out.Close())
		assert.Greater(t, refused, 100)
	}
}

func TestAMappedFileThatIsCutShortGivesAnError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the file may not be mapped")
	}
	content := safetensors(`{"a":{"dtype":"U8","shape":[9000000],"data_offsets":[0,9000000]}}`, 9e6)
	content[len(content)-1] = 7
	path := written(t, content)
	file := open(t, path)
	assert.Equal(t, uint64(7), read(t, file, "a").Bits(9e6-1))
	require.NoError(t, os.Truncate(path, 100))
	_, err := find(t, file, "a").Array()
	assert.ErrorContains(t, err, "cut short while it was open")
}
