// Package share compiles each distinct kernel once, and different ones in parallel.
//
// [Extract] moves each kernel op into a function, which equal kernels have in common:
//
//	{ linalg.generic ins(%x, %w1) outs(%y) ... }          call @kernel2(%x, %w1, %y)
//	{ linalg.generic ins(%y, %w2) outs(%z) ... }    =>    call @kernel2(%y, %w2, %z)
//
// [Each] then applies a pass to all functions at once, and [Inline] puts back the little that outlining leaves of them.
package share

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/sys/parallel"
	"github.com/spvgen/spvgen/ir"
)

// sharedAttr marks a function that [Extract] has made.
const sharedAttr = "spvgen.shared"

// maxCopied bounds the ops for sizes and views that are copied with a kernel.
const maxCopied = 256

// Extract replaces the kernels of module by calls. A kernel stays if its function could not know as much about
// its buffers as the caller does: if they may overlap, or their sizes come from control flow.
func Extract(module *ir.Op) {
	kernels := kernel.All(module, view.NewCache())
	if len(kernels) < 2 {
		return
	}
	symbols, prints, known := weights.NewTable(module), &rewrite.Fingerprints{}, map[string]*ir.Op{}
	readers := countReaders(kernels, symbols)
	for _, k := range kernels {
		if caller := k.Op.Enclosing(funcs.Func); caller == nil || caller.Parent() != module || caller.Attr(sharedAttr) != nil {
			continue
		}
		c := copier{kernel: k, symbols: symbols, readers: readers, copies: ir.Mapping{}}
		if !c.run() {
			c.fn.Erase()
			continue
		}
		key := prints.Of(c.fn) + assertPlaces(c.fn)
		if known[key] == nil {
			// The function may know less of the sizes than merging the stages took.
			if _, err := kernel.Of(c.fn.Body(0).Last().Prev(), view.NewCache()); err != nil {
				c.fn.Erase()
				continue
			}
			name := symbols.FreeName("kernel")
			module.Body(0).Insert(c.fn.SetAttr("sym_name", ir.StringAttr(name)), nil)
			known[key], symbols[name] = c.fn, c.fn
		}
		b := ir.Before(k.Op)
		b.Loc = c.fn.Loc
		b.New(funcs.Call, nil, c.operands...).SetAttr("callee", ir.SymbolAttr{Name: known[key].StringAttr("sym_name")})
		k.Op.Erase()
	}
	rewrite.RemoveDead(module)
}

// countReaders returns how many kernels use each global.
func countReaders(kernels []*kernel.Kernel, symbols weights.Table) map[*ir.Op]int {
	readers := map[*ir.Op]int{}
	for _, k := range kernels {
		used := map[*ir.Op]bool{}
		for _, root := range k.Roots() {
			used[symbols.Global(root)] = true
		}
		for global := range used {
			readers[global]++
		}
	}
	return readers
}

// assertPlaces keeps kernels apart that report failures at different lines.
func assertPlaces(fn *ir.Op) (places string) {
	for op := range fn.Walk() {
		if op.Is(cf.Assert) {
			places += fmt.Sprintln(op.Loc)
		}
	}
	return places
}

// copier makes the function for one kernel.
type copier struct {
	kernel  *kernel.Kernel
	symbols weights.Table
	readers map[*ir.Op]int

	fn       *ir.Op
	b        *ir.Builder
	copies   ir.Mapping
	copied   int
	operands []*ir.Value // of the call
	// constants and parameters are among the function's arguments.
	constants, parameters []*ir.Value
}

// run reports whether the function can stand for the kernel.
func (c *copier) run() bool {
	loc := c.kernel.Heaviest().Op.Loc
	c.fn = ir.NewOp(funcs.Func, loc, nil).SetAttr("sym_visibility", ir.StringAttr("private")).SetAttr(sharedAttr, ir.UnitAttr{})
	body := c.fn.AddRegion().AddBlock()
	c.b = ir.AtEnd(body, loc)
	for _, stage := range c.kernel.Stages {
		if !c.bringAll(slices.Concat(stage.Op.Args(), stage.Op.Captures())) {
			return false
		}
	}
	c.b.Clone(c.kernel.Op, c.copies)
	c.b.New(funcs.Return, nil)
	c.fn.SetAttr("function_type", ir.FuncType(ir.TypesOf(body.Args()), nil))
	weights.MarkConstants(c.fn, c.constants, c.parameters)
	return true
}

func (c *copier) bringAll(values []*ir.Value) bool {
	return !slices.ContainsFunc(values, func(v *ir.Value) bool { return !c.bring(v) })
}

// bring gives the function a value that stands for v, if it can.
func (c *copier) bring(v *ir.Value) bool {
	switch op := v.Op(); {
	case c.copies[v] != nil:
		return true
	case v.Type().IsMemRef() && view.Root(v) == v && !c.isTemporary(v):
		return c.bringRoot(v)
	// Of a number that the host has loaded, the caller too knows only the type.
	case op == nil && v.Block().Parent().Is(funcs.Func), op.Is(memref.Load) && v.Type().IsInt():
		c.copies[v] = c.pass(v)
		return true
	case op == nil || len(op.Regions()) > 0 || op.Effects() != ir.Pure && !op.Is(memref.Alloc):
		return false
	}
	if c.copied++; c.copied > maxCopied || !c.bringAll(v.Op().Args()) {
		return false
	}
	c.b.Clone(v.Op(), c.copies)
	return true
}

func (c *copier) isTemporary(root *ir.Value) bool {
	return slices.ContainsFunc(c.kernel.Accesses(), func(a *kernel.Access) bool { return a.Root == root }) && c.kernel.Temporary(root)
}

func (c *copier) bringRoot(root *ir.Value) bool {
	if slices.ContainsFunc(c.operands, func(other *ir.Value) bool { return other.Type().IsMemRef() && view.MayOverlap(root, other) }) {
		return false
	}
	arg := c.pass(root)
	c.copies[root] = arg
	// A weight that several kernels read would be stored twice if one of them packed it.
	switch {
	case c.readers[c.symbols.Global(root)] != 1:
	case c.symbols.Value(root) != nil:
		c.constants = append(c.constants, arg)
	case c.symbols.IsParameter(root):
		c.constants, c.parameters = append(c.constants, arg), append(c.parameters, arg)
	}
	if alloc := root.Op(); alloc.Is(memref.Alloc, memref.Alloca) && !root.Type().IsStatic() {
		sizes := alloc.Group("dynamicSizes")
		if !c.bringAll(sizes) {
			return false
		}
		c.copies[root] = view.Sized(c.b, arg, c.copies.GetAll(sizes))
	}
	return true
}

func (c *copier) pass(v *ir.Value) *ir.Value {
	c.operands = append(c.operands, v)
	return c.fn.Body(0).AddArg(v.Type())
}

// Each applies run to the functions of a module that has shared ones, in parallel, and otherwise to the module.
// It must change nothing outside the op that it is given.
func Each(module *ir.Op, run func(root *ir.Op) error) error {
	var functions []*ir.Op
	shared := false
	for op := range module.Body(0).Ops() {
		if op.Is(funcs.Func) {
			functions, shared = append(functions, op), shared || op.Attr(sharedAttr) != nil
		}
	}
	if !shared {
		return run(module)
	}
	return parallel.Each(len(functions), func(i int) error { return run(functions[i]) })
}

// Inline replaces each call of a shared function by its body, which gets the location of the call.
func Inline(module *ir.Op) {
	shared := map[ir.Attr]*ir.Op{}
	for op := range module.Body(0).Ops() {
		if op.Attr(sharedAttr) != nil {
			shared[ir.SymbolAttr{Name: op.StringAttr("sym_name")}] = op
			op.Detach()
		}
	}
	if len(shared) == 0 {
		return
	}
	for caller := range module.Body(0).Ops() {
		if caller.Is(funcs.Func) {
			inline(caller, shared)
		}
	}
}

func inline(caller *ir.Op, shared map[ir.Attr]*ir.Op) {
	for call := range caller.Walk() {
		fn := shared[call.Attr("callee")]
		if fn == nil || !call.Is(funcs.Call) {
			continue
		}
		b, body, copies := ir.Before(call), fn.Body(0), ir.Mapping{}
		copies.SetAll(body.Args(), call.Args())
		for op := body.First(); op != body.Last(); op = op.Next() {
			if op.NumResults() == 1 && view.IsSized(op.Result(0)) {
				copies[op.Result(0)] = copies.Get(op.Arg(0))
				continue
			}
			for inner := range b.Clone(op, copies).Walk() {
				inner.Loc = call.Loc
			}
		}
		call.Erase()
	}
	rewrite.CSE(caller)
	rewrite.RemoveDead(caller)
}
