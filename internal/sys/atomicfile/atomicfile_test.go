package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFailureLeavesOldFiles(t *testing.T) {
	dir := t.TempDir()
	first, second := filepath.Join(dir, "first"), filepath.Join(dir, "second")
	require.NoError(t, Write(Bytes(first, []byte("old"))))

	err := Write(Bytes(first, []byte("new")), File{second, func(io.Writer) error { return errors.New("disk full") }})
	assert.EqualError(t, err, "cannot write "+second+": disk full")
	assertOnlyOldFirst(t, dir)
}

func assertOnlyOldFirst(t *testing.T, dir string) {
	content, err := os.ReadFile(filepath.Join(dir, "first"))
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestLinksAreFollowed(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	require.NoError(t, Write(Bytes(file, nil)))
	require.NoError(t, os.Symlink(file, link))
	require.NoError(t, Write(Bytes(link, []byte("new"))))
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))
}

func TestLinksToMissingFiles(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	require.NoError(t, os.Symlink("file", link))
	assert.ErrorContains(t, Write(Bytes(file, nil), Bytes(link, nil)), "which is another output")
	require.NoError(t, Write(Bytes(link, nil)))
	assert.FileExists(t, file)
}
