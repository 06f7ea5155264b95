// Package exports lists the Go names that the manual promises.
package exports

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/spvgen/spvgen"

// listed is a package as `go list` describes it.
type listed struct {
	ImportPath, Name, Dir, Export string
	GoFiles, CgoFiles             []string
}

// List returns a line for each constant, variable, function, type, field and method that the tables of page name.
// The names of parameters are left out, since no caller depends on them.
func List(t testing.TB, page string) (lines []string) {
	promised := readPromises(page)
	var public []listed
	// Listing needs no C compiler, so it can take in the package that is behind a tag.
	for _, p := range goList(t, "CGO_ENABLED=1", "-tags", "opengl", module+"/...") {
		path := p.ImportPath + "/"
		if p.Name != "main" && !strings.Contains(path, "/internal/") && !strings.Contains(path, "/examples/") {
			public = append(public, p)
		}
	}
	files := token.NewFileSet()
	config := types.Config{
		Importer: compiledPackages(t, files, public), IgnoreFuncBodies: true, FakeImportC: true,
		Error: func(error) {}, // the imports that need cgo are missing; a type that this hides is caught below
	}
	for _, p := range public {
		var syntax []*ast.File
		for _, name := range append(p.GoFiles, p.CgoFiles...) {
			file, err := parser.ParseFile(files, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			syntax = append(syntax, file)
		}
		pkg, _ := config.Check(p.ImportPath, files, syntax, nil)
		short := strings.TrimPrefix(strings.TrimPrefix(p.ImportPath, "github.com/spvgen/"), "spvgen/")
		for _, line := range describe(pkg, func(owner, name string) bool { return promised.has(short, owner, name) }) {
			require.NotContains(t, line, "invalid type", p.ImportPath)
			lines = append(lines, strings.TrimPrefix(p.ImportPath, module+"/")+": "+line)
		}
	}
	require.Empty(t, promised.unmet(), "the manual names these, but the code lacks them")
	return lines
}

func goList(t testing.TB, env string, args ...string) (packages []listed) {
	cmd := exec.Command("go", append([]string{"list", "-e", "-json=ImportPath,Name,Dir,Export,GoFiles,CgoFiles"}, args...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env), os.Stderr
	out, err := cmd.Output()
	require.NoError(t, err)
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		require.NoError(t, decoder.Decode(&p))
		packages = append(packages, p)
	}
	return packages
}

// compiledPackages imports the dependencies of packages from the build cache.
func compiledPackages(t testing.TB, files *token.FileSet, packages []listed) types.Importer {
	args := []string{"-export", "-deps"}
	for _, p := range packages {
		args = append(args, p.ImportPath)
	}
	archives := map[string]string{}
	for _, p := range goList(t, "CGO_ENABLED=0", args...) {
		archives[p.ImportPath] = p.Export
	}
	return importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(archives[path]) })
}

// describer gathers the lines of one package.
type describer struct {
	pkg   *types.Package
	lines []string
	// wanted takes a name, and the type that it is a member of, if any.
	wanted func(owner, name string) bool
}

func describe(pkg *types.Package, wanted func(owner, name string) bool) []string {
	d := &describer{pkg: pkg, wanted: wanted}
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) || !wanted("", name) {
			continue
		}
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			d.add("const %s %s = %s", name, d.text(object.Type()), object.Val().ExactString())
		case *types.Var:
			d.add("var %s %s", name, d.text(object.Type()))
		case *types.Func:
			d.add("func %s%s", name, d.signature(object.Signature()))
		case *types.TypeName:
			d.named(name, types.Unalias(object.Type()))
		}
	}
	return d.lines
}

func (d *describer) add(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

func (d *describer) named(name string, t types.Type) {
	declared := name
	if named, ok := t.(*types.Named); ok {
		declared += d.typeParams(named.TypeParams())
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		d.add("type %s struct", declared)
		d.fields(name, u)
	case *types.Interface:
		// A new method breaks implementations, so all are on one line.
		var parts []string
		for method := range u.Methods() {
			parts = append(parts, method.Name()+d.signature(method.Signature()))
		}
		if !u.IsMethodSet() {
			parts = []string{d.text(u)}
		}
		d.add("type %s interface { %s }", declared, strings.Join(parts, "; "))
		return
	default:
		d.add("type %s %s", declared, d.text(u))
	}
	onValue := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		method, receiver := selection.Obj().(*types.Func), name
		if onValue.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + name
		}
		if method.Exported() && d.wanted(name, method.Name()) {
			d.add("method (%s) %s%s", receiver, method.Name(), d.signature(method.Signature()))
		}
	}
}

// fields includes tags, which spell what commands print as JSON.
func (d *describer) fields(owner string, s *types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch {
		case field.Exported() && d.wanted(owner, field.Name()):
			d.add("field %s.%s %s", owner, field.Name(), strings.TrimSpace(d.text(field.Type())+" "+s.Tag(i)))
		case !field.Exported() && field.Embedded() && isStruct:
			d.fields(owner, inner)
		}
	}
}

func (d *describer) signature(s *types.Signature) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var list []*types.Var
		for v := range tuple.Variables() {
			list = append(list, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(list...)
	}
	bare := types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
	return d.typeParams(s.TypeParams()) + strings.TrimPrefix(d.text(bare), "func")
}

func (d *describer) typeParams(params *types.TypeParamList) string {
	if params.Len() == 0 {
		return ""
	}
	var parts []string
	for p := range params.TypeParams() {
		parts = append(parts, p.Obj().Name()+" "+d.text(p.Constraint()))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (d *describer) text(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other.Path() == d.pkg.Path() {
			return ""
		}
		return strings.TrimPrefix(other.Path(), module+"/")
	})
}
