package golang

import (
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/packages"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
)

// maxSteps bounds the work on one kernel, since inlining can make a short program grow exponentially.
const maxSteps = 1 << 21

// Module translates the kernel. The module has one function, of the kernel's name. What cannot be translated is an *ir.Error.
func (k *Kernel) Module() (module *ir.Op, err error) {
	defer pass.Recover("go", &err)
	return k.pkg.translate(func(t *translator) { t.kernel(k) }), nil
}

// translate makes attempts at a module, until one learns nothing. It panics with any error.
func (p *Package) translate(emit func(t *translator)) (module *ir.Op) {
	root, steps := &site{}, 0
	for module == nil {
		t := &translator{Package: p, root: root, steps: &steps, constants: map[ir.ScalarAttr]*ir.Value{},
			globals: map[any]*variable{}, singles: map[*ir.Value]func() *ir.Value{}}
		module = t.attempt(emit)
	}
	rewrite.RemoveDead(module)
	if err := ir.Verify(module); err != nil {
		panic(err.Error())
	}
	return module
}

// begin starts the module, and returns its one function.
func (t *translator) begin(in *packages.Package, name string, loc ir.Loc) *ir.Op {
	t.module = ir.NewModule(loc)
	fn := ir.AtEnd(t.module.Body(0), loc).New(funcs.Func, nil).SetAttr("sym_name", ir.StringAttr(name)).SetAttr(pass.GoAttr, ir.UnitAttr{})
	t.b, t.top = ir.AtEnd(fn.AddRegion().AddBlock(), loc), &region{}
	t.start, t.region = arith.Idx(t.b, 0).Op(), t.top
	t.frame = &frame{Package: in, site: t.root, vars: map[types.Object]*variable{}, ahead: map[ast.Expr]value{}}
	return fn
}

// translator makes one attempt at a kernel.
type translator struct {
	*Package
	root  *site
	steps *int
	// learnt is set once a site has a new fact, which makes this attempt void.
	learnt bool

	b      *ir.Builder
	frame  *frame
	region *region
	// variables are all that have been declared in the open regions.
	variables []*variable
	group     group

	module *ir.Op
	// start stands where package variables are computed, and top is the region of the whole function.
	start     *ir.Op
	top       *region
	constants map[ir.ScalarAttr]*ir.Value
	// globals are the package variables and strings so far, and statics those with all that their values took.
	globals map[any]*variable
	statics []*variable
	// onHost is set for code that the reference interpreter runs, which has float64.
	onHost bool
	// singles says how to compute in float32 a float64 that is then rounded.
	singles map[*ir.Value]func() *ir.Value
	// size counts the ops so far, and known the constant indices into variables, which unrolling may have made so.
	size, known int
}

// site is a place in the source, as one chain of calls reaches it. It keeps what earlier attempts have learnt.
type site struct {
	inner map[any]*site
	// spilled is set if the variable that is declared here must be in memory.
	spilled bool
	// rolled is set if the loop here cannot be unrolled, and carries has the cells that it changes.
	rolled  bool
	carries map[slot]bool
	// adopts says which variable a reference that is nil before the loop refers to in it.
	adopts map[slot]*site
}

// slot names a cell in a way that lasts from one attempt to the next.
type slot struct {
	site  *site
	index int
}

func (s *site) at(key any) *site {
	if s.inner[key] == nil {
		if s.inner == nil {
			s.inner = map[any]*site{}
		}
		s.inner[key] = &site{carries: map[slot]bool{}, adopts: map[slot]*site{}}
	}
	return s.inner[key]
}

// frame is one call of a function.
type frame struct {
	*packages.Package
	caller *frame
	body   ast.Node
	site   *site
	// library names the function of a library that the user's code called, if this frame is inside that call.
	library  string
	typeArgs map[*types.TypeParam]types.Type
	vars     map[types.Object]*variable
	results  []*variable
	// exits are the places that a jump can go to from here, the innermost last.
	exits []*exit
	// ahead has the values of calls that were made before the expressions round them.
	ahead map[ast.Expr]value
}

// attempt returns the module, or nil if it has learnt something. An error may then be the result of not having known that.
func (t *translator) attempt(emit func(t *translator)) (module *ir.Op) {
	defer func() {
		if t.learnt && *t.steps <= maxSteps {
			if r := recover(); r != nil {
				if _, ok := r.(*ir.Error); !ok {
					panic(r)
				}
			}
			module = nil
		}
	}()
	emit(t)
	return t.module
}

func (t *translator) learn(fact *bool) {
	t.learnt = t.learnt || !*fact
	*fact = true
}

// at makes node the place of the ops and errors that follow.
func (t *translator) at(node ast.Node) {
	if t.frame.library == "" {
		t.b.Loc = t.loc(t.frame.Package, node.Pos())
	}
	t.spend(1)
}

func (t *translator) spend(steps int) {
	if *t.steps += steps; *t.steps > maxSteps {
		panic(t.b.Loc.Errorf("the kernel is too large once its calls are inlined; call functions from fewer places, or split the kernel"))
	}
}

// refuse returns the error to panic with.
func (t *translator) refuse(format string, args ...any) *ir.Error {
	if t.frame.library != "" {
		return t.b.Loc.Errorf("%s cannot be called in a kernel; do that before or after the kernel. In it: %s", t.frame.library, fmt.Sprintf(format, args...))
	}
	return t.b.Loc.Errorf(format, args...)
}

// unsupported returns the error for something that a GPU cannot do.
func (t *translator) unsupported(what, instead string) *ir.Error {
	if t.frame.library != "" {
		return t.b.Loc.Errorf("a kernel cannot call %s, which uses %s; do that before or after the kernel", t.frame.library, what)
	}
	return t.b.Loc.Errorf("a kernel cannot use %s; %s", what, instead)
}
