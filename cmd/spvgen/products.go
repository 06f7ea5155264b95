package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/sys/atomicfile"
	"github.com/spvgen/spvgen/internal/tools/wrap"
	"github.com/spvgen/spvgen/program"
)

// products are the files that compile writes. Any path may be empty.
type products struct{ module, header, golang, goPackage string }

func (p *products) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&p.module, "output", "o", "", "the module's `path`; a plan goes beside it, as .json")
	cmd.Flags().StringVar(&p.header, "header", "", "write a standalone shader, with its bindings, push struct and grid function, as C to this `path`")
	cmd.Flags().StringVar(&p.golang, "go", "", "write the program and a typed function that calls it, as Go to this `path`")
	cmd.Flags().StringVar(&p.goPackage, "go-package", "", "the `package` of that file (default that of its folder)")
}

// checkGiven refuses a command that would write nothing.
func (p *products) checkGiven() error {
	if len(p.paths()) == 0 {
		return errors.New(`required flag "output" not set; give -o, --header or --go`)
	}
	return nil
}

func (p *products) paths() []string {
	return slices.DeleteFunc([]string{p.module, p.header, p.golang}, func(path string) bool { return path == "" })
}

// check refuses paths that cannot be written, or that would overwrite an input or each other.
func (p *products) check(inputs []string, withPlan bool) error {
	paths := p.paths()
	if withPlan && p.module != "" && !isStream(p.module) {
		if err := checkProgramOutput(p.module, inputs); err != nil {
			return err
		}
		paths = append(paths, program.PlanPath(p.module), program.DataPath(p.module))
	}
	for i, path := range paths {
		same := func(other string) bool {
			a, _ := filepath.Abs(path)
			b, _ := filepath.Abs(other)
			return a == b || inputAt(path, []string{other}) != ""
		}
		if !atomicfile.IsStream(path) && slices.ContainsFunc(paths[:i], same) {
			return fmt.Errorf("two outputs would both be written to %s", path)
		}
	}
	return checkOutputs(inputs, p.paths()...)
}

// nameFor returns what the identifiers in a generated file start with: the file's own name, or else the function's.
func nameFor(path string, p *program.Program) string {
	if isStream(path) {
		return p.Entry
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// packageName returns the package that was asked for, or that of the other files in the folder, or else the folder's name.
func (p *products) packageName() string {
	folder, _ := filepath.Abs(filepath.Dir(p.golang))
	found, _ := build.ImportDir(folder, 0) // it has no name if there are no files
	name := strings.ToLower(strings.ReplaceAll(abi.Identifier(filepath.Base(folder), "main"), "_", ""))
	if token.IsKeyword(name) {
		name = "main"
	}
	return cmp.Or(p.goPackage, found.Name, name)
}

// writeShader writes all of the files or none, and then describes the shader.
func (p *products) writeShader(s *abi.Shader) error {
	contents := map[string][]byte{p.module: spvbin.Bytes(s.Program.SPIRV)}
	if p.header != "" {
		contents[p.header] = wrap.Header(s, nameFor(p.header, s.Program))
	}
	if p.golang != "" {
		var err error
		if contents[p.golang], err = wrap.GoShader(s, p.packageName(), nameFor(p.golang, s.Program)); err != nil {
			return err
		}
	}
	var files []atomicfile.File
	report := os.Stdout
	for _, path := range p.paths() {
		if isStream(path) && path != os.DevNull {
			report = os.Stderr
		}
		if path != standardStream {
			files = append(files, atomicfile.Bytes(path, contents[path]))
		}
	}
	stale := filesBeside(p.module)
	if err := atomicfile.Write(files...); err != nil {
		return err
	}
	for _, path := range stale {
		if contents[path] == nil {
			_ = os.Remove(path) // the shader is whole either way
		}
	}
	if data := contents[standardStream]; data != nil {
		if err := writeOutput(standardStream, data); err != nil {
			return err
		}
	}
	_, err := fmt.Fprint(report, s)
	return err
}

// filesBeside returns the plan and the data that belong to the module at path, and that are of no use once it is replaced.
func filesBeside(path string) (paths []string) {
	if path == "" || isStream(path) {
		return nil
	}
	old, err := program.Load(path)
	if err != nil {
		return nil
	}
	if files, err := old.Encode(); err == nil && len(files.Data) > 0 {
		paths = append(paths, program.DataPath(path))
	}
	return append(paths, program.PlanPath(path))
}

// writeProgram saves a program with its plan, and as Go.
func (p *products) writeProgram(f wrap.Function) (err error) {
	var source []byte
	if p.golang != "" {
		if source, err = wrap.Go(f, p.packageName(), nameFor(p.golang, f.Program)); err != nil {
			return err
		}
	}
	switch {
	case p.module == "":
	case isStream(p.module):
		var files program.Files
		if files, err = f.Encode(); err == nil {
			err = writeOutput(p.module, files.SPIRV)
		}
	default:
		err = f.Save(p.module)
	}
	if err != nil || source == nil {
		return err
	}
	return writeOutput(p.golang, source)
}
