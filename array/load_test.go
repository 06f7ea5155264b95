package array

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// npzFile returns an archive whose members are given as a name and a spelling of an array, in turn.
func npzFile(t testing.TB, method uint16, members ...string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for i := 0; i < len(members); i += 2 {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: members[i], Method: method})
		require.NoError(t, err)
		require.NoError(t, mustParse(t, members[i+1]).WriteNPY(w))
	}
	require.NoError(t, archive.Close())
	return file.Bytes()
}

func readBytes(file []byte) ([]*Array, error) {
	return readArrays(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))), "")
}

func TestLoadNPZ(t *testing.T) {
	z, a := mustParse(t, "2x3xf32"), mustParse(t, "100000xi8=0")
	path := filepath.Join(t.TempDir(), "données.npz")
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		require.NoError(t, os.WriteFile(path, npzFile(t, method, "z.npy", "2x3xf32", "a.npy", "100000xi8=0"), 0o600))
		all, err := LoadAll(path)
		require.NoError(t, err)
		assert.Equal(t, []*Array{z, a}, all)
		assert.Equal(t, a, mustParse(t, "@"+path+":a"))
		assert.Equal(t, z, mustParse(t, "@"+path+":z.npy"))
	}
	_, err := Load(path)
	assert.ErrorContains(t, err, "holds 2 arrays; name one")
	_, err = Load(path + ":b")
	assert.EqualError(t, err, path+`: it has no array "b", only: z, a`)
}

// declaring returns an archive whose one member is only the header of an array of a gigabyte.
func declaring(t *testing.T, method uint16, packed, unpacked uint64) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	header := npyFile(1, "{'descr': '|i1', 'fortran_order': False, 'shape': (1000000000,)}")
	size := uint64(len(header))
	w, err := archive.CreateRaw(&zip.FileHeader{Name: "a.npy", Method: method, CompressedSize64: size + packed, UncompressedSize64: size + unpacked})
	require.NoError(t, err)
	_, err = w.Write(header)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return file.Bytes()
}

func TestBadArchivesAllocateNothing(t *testing.T) {
	good := npzFile(t, zip.Store, "a.npy", "4xi8=97,98,99,100")
	for _, c := range []struct {
		file []byte
		want string
	}{
		{good[:len(good)-9], "cut short"},
		{bytes.Replace(good, []byte("abcd"), []byte("abce"), 1), "checksum"},
		{npzFile(t, zip.Store, "model/data.pkl", "f32"), "not a .npz file"},
		{declaring(t, zip.Store, 0, 0), "takes 1000000000 bytes, but the file has 0"},
		{declaring(t, zip.Store, 0, 1e9), "too short"},
		{declaring(t, zip.Store, 1e9, 1e9), "too short"},
		{declaring(t, zip.Deflate, 0, 1e9), "too short"},
		{[]byte(npyMagic + "\x02\x00\xff\xff\xff\xff"), "over the limit"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readBytes(c.file)
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, c.want)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20), c.want)
	}
}

func FuzzReadArrays(f *testing.F) {
	f.Add(npyFile(1, "{'descr': '>i2', 'fortran_order': True, 'shape': (1, 2), }", 1, 2, 3, 4))
	f.Add(npyFile(3, "{'descr': '|b1', 'fortran_order': False, 'shape': (0, 9999999999), }"))
	f.Add(npzFile(f, zip.Store, "a.npy", "2x2xf16", "b.npy", "i1"))
	f.Add(npzFile(f, zip.Deflate, "a.npy", "30x40xbf16=1"))
	f.Fuzz(func(t *testing.T, file []byte) {
		arrays, _ := readBytes(file)
		for _, a := range arrays {
			require.NotEmpty(t, a.String())
			var saved bytes.Buffer
			require.NoError(t, a.WriteNPY(&saved))
			back, err := DecodeNPY(saved.Bytes())
			require.NoError(t, err)
			require.NoError(t, Compare(back, a, Tolerance{}))
		}
	})
}
