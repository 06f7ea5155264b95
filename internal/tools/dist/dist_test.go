package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArchivesReadBack(t *testing.T) {
	members := []member{{"spvgen", 0o755, []byte("code")}}
	data, err := zipped("release", members)
	require.NoError(t, err)
	zipFile, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	content, err := fs.ReadFile(zipFile, "release/spvgen")
	require.NoError(t, err)
	assert.Equal(t, "code", string(content))

	data, err = tarred("release", members)
	require.NoError(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	require.NoError(t, err)
	tarFile := tar.NewReader(unpacked)
	header, err := tarFile.Next()
	require.NoError(t, err)
	assert.Equal(t, "release/spvgen", header.Name)
	assert.EqualValues(t, 0o755, header.Mode)
	content, err = io.ReadAll(tarFile)
	require.NoError(t, err)
	assert.Equal(t, "code", string(content))
}

func TestLicencesAreGathered(t *testing.T) {
	t.Chdir("../../..")
	m, err := build{goos: "linux", goarch: "arm64"}.licences()
	require.NoError(t, err)
	for _, name := range []string{"Go ", "github.com/ebitengine/purego v", "github.com/spf13/cobra v", "golang.org/x/text v"} {
		assert.Contains(t, string(m.data), "==== "+name)
	}
	assert.NotContains(t, string(m.data), "testify")
	documents, err := readDocuments()
	require.NoError(t, err)
	assert.Contains(t, string(documents[0].data), "Apache License")
}
