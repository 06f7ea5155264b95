// Package generate compiles the kernels of a Go package, and writes the files through which that package calls them.
package generate

import (
	"bytes"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/front/golang"
	"github.com/spvgen/spvgen/internal/sys/atomicfile"
	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// The Go file, and the folder of programs beside it.
const (
	goFile    = "spvgen.go"
	spvFolder = "spv"
)

// compiled is a kernel, and the paths of its modules in the order in which they are tried.
type compiled struct {
	*golang.Kernel
	modules []string
}

// Package writes all of the files for the package in a folder, or none. It returns notes on kernels that some devices cannot run.
func Package(folder string, options compiler.Options, targets []*target.Target) (notes []string, err error) {
	pkg, err := golang.Load(folder, "")
	if err != nil {
		return nil, err
	}
	old, err := oldFiles(folder)
	if err != nil {
		return nil, err
	}
	switch {
	case len(pkg.Kernels) == 0 && old == nil:
		return nil, pkg.NoKernel()
	case len(pkg.Kernels) == 0:
		return []string{"the package has no kernel any more, so the generated files were removed"}, replace(folder, old, nil)
	}
	contents := map[string][]byte{}
	var kernels []compiled
	names := abi.Namer{}
	for _, k := range pkg.Kernels {
		if !isAlwaysBuilt(pkg.FileOf(k.Func)) {
			return nil, k.Errorf("the generated code is built on every system, and this file is not; move the kernel to a file without a build constraint")
		}
		module, err := k.Module()
		if err != nil {
			return nil, err
		}
		forms, err := Compile(module, options, targets)
		if err != nil {
			return nil, err
		}
		if last := forms[len(forms)-1].Target; len(targets) == 0 && last.Float64 {
			notes = append(notes, k.Name+" computes in float64, which SwiftShader and some GPUs lack; to run it there, use float32, or add --demote-f64")
		} else if len(targets) == 0 && last.Int64 {
			notes = append(notes, k.Name+" needs a device with integers of 64 bits, which SwiftShader and some GPUs lack")
		}
		c := compiled{Kernel: k}
		for _, p := range forms {
			files, err := p.Encode()
			if err != nil {
				return nil, err
			}
			module := path.Join(spvFolder, strings.ToLower(names.Name(k.Name+"_"+p.Target.Name, "kernel"))+".spv")
			c.modules, contents[module], contents[program.PlanPath(module)] = append(c.modules, module), files.SPIRV, files.Plan
			if len(files.Data) > 0 {
				contents[program.DataPath(module)] = files.Data
			}
		}
		kernels = append(kernels, c)
	}
	if contents[goFile], err = source(pkg, kernels, slices.Sorted(maps.Keys(contents))); err != nil {
		return nil, err
	}
	return notes, replace(folder, old, contents)
}

func isAlwaysBuilt(path string) bool {
	for _, system := range [][2]string{{"linux", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}} {
		context := build.Context{GOOS: system[0], GOARCH: system[1], Compiler: "gc", ReleaseTags: build.Default.ReleaseTags}
		if matches, _ := context.MatchFile(filepath.Split(path)); !matches {
			return false
		}
	}
	return true
}

// oldFiles returns the paths that an earlier run has written, which its Go file lists.
func oldFiles(folder string) (paths []string, err error) {
	text, err := os.ReadFile(filepath.Join(folder, goFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !bytes.HasPrefix(text, []byte(header)) {
		return nil, nil
	}
	for line := range strings.Lines(string(text)) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "//go:embed "); ok && path.Dir(name) == spvFolder {
			paths = append(paths, name)
		}
	}
	return append(paths, goFile), nil
}

// replace writes the new files, and removes those old ones that are of no more use.
func replace(folder string, old []string, contents map[string][]byte) error {
	var files []atomicfile.File
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		at := filepath.Join(folder, name)
		if !slices.Contains(old, name) && infile.HasContent(at) && !isProgramFile(at) {
			return fmt.Errorf("cannot write %s: spvgen did not make the file that is there; move it", at)
		}
		files = append(files, atomicfile.Bytes(at, contents[name]))
	}
	if err := os.MkdirAll(filepath.Join(folder, spvFolder), 0o777); err != nil {
		return err
	}
	if err := atomicfile.Write(files...); err != nil {
		return err
	}
	for _, name := range old {
		if contents[name] == nil {
			_ = os.Remove(filepath.Join(folder, name)) // the new files are whole either way
		}
	}
	return nil
}

// isProgramFile reports whether a file is part of a compiled program, as after the Go file alone was deleted.
func isProgramFile(path string) bool {
	_, err := program.Load(strings.TrimSuffix(path, filepath.Ext(path)) + ".spv")
	return err == nil && filepath.Ext(path) != ".go"
}
