// Package golang turns kernels that are written in Go into modules. docs/go-kernels.md has the language.
//
// It runs a function on symbols. Calls are inlined, and what is known while compiling, such as the function that a
// variable holds, costs nothing. Variables stay out of memory unless they must be indexed, and loops are unrolled
// if they are short. Whether they must and are shows only later, so the function is run again until nothing new is learnt.
package golang

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/spvgen/spvgen/ir"
)

// Marker is the comment above a kernel.
const Marker = "//spvgen:kernel"

// Package is a Go package, with all that it imports.
type Package struct {
	// Name is the one in its package clause.
	Name string
	// Kernels are its marked functions, in the order of the source.
	Kernels []*Kernel

	root *packages.Package
	// prefix is what the names of the package's own files start with.
	prefix   string
	packages map[*types.Package]*packages.Package
	files    map[*token.File]ir.File
	layouts  layouts
	// computed has the scalars of the package variables and strings that kernels have used.
	computed map[any][]ir.ScalarAttr
}

// Kernel is a marked function.
type Kernel struct {
	Name string
	// File is the name that locations give its file.
	File string
	Func *types.Func

	pkg  *Package
	decl *ast.FuncDecl
}

// Load reads the package in a folder, with the go command. Locations name its files under prefix, and those of other
// packages under their import paths. A type error counts only in code that a kernel reaches, since the rest may use what has yet to be generated.
func Load(folder, prefix string) (*Package, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not the folder of a Go package", folder)
	}
	// cgo would put files of its own in place of the package's.
	config := &packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: folder, Env: append(os.Environ(), "CGO_ENABLED=0")}
	loaded, err := packages.Load(config, ".")
	if err != nil || len(loaded) == 0 {
		said := strings.Split(fmt.Sprint(cmp.Or(err, errors.New("there is none"))), "stderr: ")
		return nil, fmt.Errorf("cannot load the Go package in %s: %s", folder, strings.TrimSpace(said[len(said)-1]))
	}
	p := &Package{Name: loaded[0].Name, root: loaded[0], prefix: prefix, packages: map[*types.Package]*packages.Package{}, files: map[*token.File]ir.File{},
		computed: map[any][]ir.ScalarAttr{}}
	for each := range packages.Postorder(loaded) {
		p.packages[each.Types] = each
		if err := p.loadError(each); err != nil {
			return nil, err
		}
	}
	for _, file := range p.root.Syntax {
		if err := p.findKernels(file); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// loadError returns why a package could not be read, or nil. A syntax error in a generated file does not count, since that is written anew.
func (p *Package) loadError(in *packages.Package) error {
	for _, e := range in.Errors {
		if e.Kind == packages.ListError && len(in.Syntax)+len(in.IgnoredFiles) == 0 {
			return errors.New(strings.TrimPrefix(e.Error(), "-: "))
		}
	}
	if !slices.ContainsFunc(in.Errors, func(e packages.Error) bool { return e.Kind == packages.ParseError }) {
		return nil
	}
	for _, file := range in.Syntax {
		_, err := parser.ParseFile(token.NewFileSet(), in.Fset.File(file.FileStart).Name(), nil, 0)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok && !ast.IsGenerated(file) {
			return p.loc(in, file.FileStart+token.Pos(list[0].Pos.Offset)).Errorf("%s", list[0].Msg)
		}
	}
	return nil
}

func (p *Package) findKernels(file *ast.File) error {
	marked := map[*ast.CommentGroup]*ast.FuncDecl{}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			marked[fn.Doc] = fn
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			text := strings.TrimSpace(strings.TrimPrefix(comment.Text, "//"))
			if !strings.HasPrefix(comment.Text, "//spvgen:") && "//"+text != Marker {
				continue
			}
			at, decl := p.loc(p.root, comment.Pos()), marked[group]
			switch {
			case "//"+text != Marker:
				return at.Errorf("unknown directive; a kernel is marked with %s", Marker)
			case decl == nil || decl.Body == nil:
				return at.Errorf("%s must stand directly above a function", Marker)
			case decl.Recv != nil || decl.Type.TypeParams != nil || decl.Name.Name == "_" || decl.Name.Name == "init":
				return at.Errorf("a kernel cannot be a method, generic or without a name; mark a plain function that calls this one")
			}
			fn, _ := p.root.TypesInfo.Defs[decl.Name].(*types.Func)
			if fn == nil || p.root.Types.Scope().Lookup(fn.Name()) != fn {
				return at.Errorf("%s is declared twice", decl.Name.Name)
			}
			if !slices.ContainsFunc(p.Kernels, func(k *Kernel) bool { return k.Func == fn }) {
				name, _, _ := at.Position()
				p.Kernels = append(p.Kernels, &Kernel{fn.Name(), name, fn, p, decl})
			}
		}
	}
	return nil
}

// loc returns the place of pos, which lies in the package in.
func (p *Package) loc(in *packages.Package, pos token.Pos) ir.Loc {
	file := in.Fset.File(pos)
	if _, ok := p.files[file]; !ok {
		folder := filepath.ToSlash(p.prefix)
		if in != p.root {
			folder = in.PkgPath
		}
		text, _ := os.ReadFile(file.Name()) // it was just parsed, and is only for showing
		p.files[file] = ir.NewFile(path.Join(folder, filepath.Base(file.Name())), text)
	}
	return p.files[file].At(file.Offset(pos))
}

// declarationIn returns the syntax of a function, or nil if the package has no body for it.
func declarationIn(in *packages.Package, fn *types.Func) *ast.FuncDecl {
	for _, file := range in.Syntax {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Name.Pos() == fn.Pos() && decl.Body != nil {
				return decl
			}
		}
	}
	return nil
}

// checkTypes stops at the first type error in a node.
func (p *Package) checkTypes(in *packages.Package, node ast.Node) {
	for _, e := range in.TypeErrors {
		if node.Pos() <= e.Pos && e.Pos < node.End() {
			panic(p.loc(in, e.Pos).Errorf("%s", e.Msg))
		}
	}
}

// isLibrary reports whether a package's lines mean nothing to users, so that errors name the call instead.
func (p *Package) isLibrary(in *packages.Package) bool {
	return in != p.root && (in.Module == nil || in.PkgPath == gpuPath)
}

// Choose returns the kernel called name. Without a name it is the only one in the file, if one is given.
func (p *Package) Choose(name, file string) (*Kernel, error) {
	var all []string
	var found []*Kernel
	for _, k := range p.Kernels {
		if all = append(all, k.Name); k.Name == name || name == "" && path.Base(k.File) == filepath.Base(file) {
			found = append(found, k)
		}
	}
	switch list := strings.Join(all, ", "); {
	case len(found) == 1:
		return found[0], nil
	case len(all) == 0:
		return nil, p.NoKernel()
	case name == "":
		return nil, fmt.Errorf("%s has %d kernels; choose one with --entry: %s", file, len(found), list)
	default:
		return nil, fmt.Errorf("package %s has no kernel %s; it has: %s", p.Name, name, list)
	}
}

// NoKernel is the error for a package that has none.
func (p *Package) NoKernel() error {
	return fmt.Errorf("package %s has no kernel; put the line %s above a function, in a file that is no test and needs neither cgo nor a build tag", p.Name, Marker)
}

// Types returns what the package declares.
func (p *Package) Types() *types.Package { return p.root.Types }

// FileOf returns the path of the file that declares something.
func (p *Package) FileOf(obj types.Object) string { return p.root.Fset.File(obj.Pos()).Name() }

// Errorf returns an error at the kernel's name.
func (k *Kernel) Errorf(format string, args ...any) error {
	return k.pkg.loc(k.pkg.root, k.decl.Name.Pos()).Errorf(format, args...)
}
