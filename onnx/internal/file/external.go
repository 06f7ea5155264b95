package file

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/internal/sys/pages"
)

// Folder holds the files of one model open.
type Folder struct {
	// Paths lists the model's file, then those of its external data.
	Paths    []string
	contents map[string][]byte
	releases []func()
}

// Map returns the content of a file, which stays valid until Close.
func (f *Folder) Map(path string) ([]byte, error) {
	if content, ok := f.contents[path]; ok {
		return content, nil
	}
	mapped, err := infile.Map(path)
	if err != nil {
		return nil, err
	}
	if f.contents == nil {
		f.contents = map[string][]byte{}
	}
	f.Paths, f.contents[path] = append(f.Paths, path), mapped.Content
	f.releases = append(f.releases, pages.Track(mapped.Content, mapped.Forget), mapped.Release)
	return mapped.Content, nil
}

// Close releases the files.
func (f *Folder) Close() {
	for _, release := range f.releases {
		release()
	}
	f.releases = nil
}

// Attach gives their data to the tensors of m that keep it in other files.
func (f *Folder) Attach(m *Model) error {
	located := map[string][]byte{}
	for _, t := range m.tensors {
		if t.external == nil {
			continue
		}
		location := t.external["location"]
		var err error
		if _, ok := located[location]; !ok {
			located[location], err = f.locate(location)
		}
		if err == nil {
			err = t.take(located[location])
		}
		if err != nil {
			return fmt.Errorf("the data of %.200q, in %.200q: %w", t.Name, location, err)
		}
	}
	return nil
}

// locate returns the content of a file in the model's folder. If the model is a link, as in the cache of a model hub,
// links may also lead to the folder that it leads to.
func (f *Folder) locate(location string) ([]byte, error) {
	if len(f.Paths) == 0 {
		return nil, errors.New("a model that was not opened by its path has no folder to read it from")
	}
	outside := errors.New("external data must be a file in the model's own folder")
	if !filepath.IsLocal(location) {
		return nil, outside
	}
	folder, _ := filepath.Split(f.Paths[0])
	path, pathErr := realPath(folder + location)
	model, modelErr := realPath(f.Paths[0])
	folder, folderErr := realPath(folder + ".")
	if err := cmp.Or(pathErr, modelErr, folderErr); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !holds(folder, path) && filepath.Dir(model) != filepath.Dir(path) {
		return nil, cmp.Or(err, outside)
	}
	return f.Map(path)
}

func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = here + string(filepath.Separator) + path // Join would drop a ".." that follows a link
	}
	return filepath.EvalSymlinks(path)
}

func holds(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func (t *Tensor) take(content []byte) error {
	size, sizeErr := t.byteSize()
	offset, offsetErr := strconv.ParseInt(cmp.Or(t.external["offset"], "0"), 10, 64)
	length, lengthErr := strconv.ParseInt(cmp.Or(t.external["length"], strconv.FormatInt(size, 10)), 10, 64)
	if err := cmp.Or(sizeErr, offsetErr, lengthErr); err != nil {
		return err
	}
	if offset < 0 || length < 0 || length > int64(len(content))-offset {
		return fmt.Errorf("the file has %d bytes, and not %d from offset %d", len(content), length, offset)
	}
	t.Data = content[offset : offset+length : offset+length]
	return t.check()
}
