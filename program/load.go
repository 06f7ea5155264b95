package program

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"

	"github.com/spvgen/spvgen/internal/sys/infile"
)

// PlanPath returns the path of the plan that goes with a .spv file.
func PlanPath(spvPath string) string { return strings.TrimSuffix(spvPath, ".spv") + ".json" }

// DataPath returns the path of the large constants that go with a .spv file.
func DataPath(spvPath string) string { return strings.TrimSuffix(spvPath, ".spv") + ".data" }

// Load reads the files that Save wrote. A large .data file is mapped rather than read: it may be replaced, but not
// changed in place, and the Data of a global is valid only while the program's Globals are reachable.
func Load(spvPath string) (*Program, error) {
	release := func() {}
	p, err := load(func(name string) ([]byte, error) {
		if name != DataPath(spvPath) {
			return infile.Read(name, infile.MaxSmall)
		}
		mapped, err := infile.Map(name)
		release = mapped.Release
		return mapped.Content, err
	}, spvPath)
	if err == nil && len(p.Globals) > 0 {
		runtime.AddCleanup(&p.Globals[0], func(release func()) { release() }, release)
	} else {
		release()
	}
	return p, err
}

// LoadFS is Load from a file system, such as an embed.FS.
func LoadFS(fsys fs.FS, spvPath string) (*Program, error) {
	return load(func(name string) ([]byte, error) { return fs.ReadFile(fsys, name) }, spvPath)
}

func load(read func(name string) ([]byte, error), spvPath string) (*Program, error) {
	var files Files
	var err error
	if files.SPIRV, err = read(spvPath); err != nil {
		return nil, err
	}
	if files.Plan, err = read(PlanPath(spvPath)); err != nil {
		return nil, fmt.Errorf("%s needs its launch plan: %w", spvPath, err)
	}
	if files.Data, err = read(DataPath(spvPath)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	p, err := Decode(files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", PlanPath(spvPath), err)
	}
	return p, nil
}
