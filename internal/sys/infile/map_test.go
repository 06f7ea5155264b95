package infile

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMappedFileOutlivesItsName(t *testing.T) {
	for _, size := range []int{5, mapBytes + 5} {
		path, want := filepath.Join(t.TempDir(), "weights"), bytes.Repeat([]byte{7}, size)
		require.NoError(t, os.WriteFile(path, want, 0o600))
		mapped, err := Map(path)
		require.NoError(t, err)
		require.NoError(t, os.Remove(path))
		require.True(t, bytes.Equal(want, mapped.Content))
		mapped.Release()
		_, err = Map(path)
		require.ErrorIs(t, err, os.ErrNotExist)
	}
}
