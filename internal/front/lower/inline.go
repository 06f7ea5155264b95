package lower

import (
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/lower/affine"
	"github.com/spvgen/spvgen/ir"
)

// maxInlinedOps bounds a function after inlining, as a short program can grow exponentially.
const maxInlinedOps = 1 << 20

// Inline replaces each call that entry reaches, kernels included, by its callee's body, and drops
// all that entry then does not need. Only calls to the host functions of MLIR's runner stay.
func Inline(module, entry *ir.Op) error {
	acc.NoteLocalScalars(module)
	in := inliner{symbols: symbols{}, sizes: map[*ir.Op]int{}}
	var roots []*ir.Op
	for _, op := range in.symbols.reach(entry) {
		if op == entry || !op.Is(funcs.Func) && len(op.Regions()) > 0 {
			roots = append(roots, op)
		}
	}
	for _, root := range roots {
		if _, err := in.measure(root); err != nil {
			return err
		}
	}
	for _, root := range roots {
		if err := in.expand(root); err != nil {
			return err
		}
	}
	dropUnreached(module, entry)
	return nil
}

// InlineCalls inlines each call under root that can be: its callee has a body, is not marked no_inline,
// and reaches no recursion. If root is a module, it then drops the private functions that nothing names.
func InlineCalls(root *ir.Op) error {
	acc.NoteLocalScalars(root)
	in := inliner{symbols: symbols{}, sizes: map[*ir.Op]int{}, lenient: true}
	added := 0
	for op := range root.Walk() {
		if op.Is(funcs.Call) && in.canInline(op) {
			callee, _ := in.callee(op)
			if added += in.sizes[callee]; added > maxInlinedOps {
				return op.Errorf("makes the module grow by more than %d ops when calls are inlined", maxInlinedOps)
			}
		}
	}
	if err := in.expand(root); err != nil {
		return err
	}
	if root.Is(ir.Module) {
		dropPrivateFunctions(root)
	}
	return nil
}

func (in *inliner) canInline(call *ir.Op) bool {
	callee, err := in.callee(call)
	if err != nil || callee.Body(0) == nil || callee.Attr("no_inline") != nil || call.Attr("no_inline") != nil {
		return false
	}
	size, err := in.measure(callee)
	return err == nil && size != inProgress
}

type inliner struct {
	symbols symbols
	// lenient leaves the calls that cannot be inlined, and keeps the module valid for MLIR's affine verifier.
	lenient bool
	// sizes holds the number of ops that each function will have, or inProgress.
	sizes map[*ir.Op]int
}

const inProgress = -1

func (in *inliner) callee(call *ir.Op) (*ir.Op, error) {
	symbol, _ := call.Attr("callee").(ir.SymbolAttr)
	fn := in.symbols.resolve(call, symbol)
	if !fn.Is(funcs.Func) {
		return nil, call.Errorf("calls %v, which is not a function", symbol)
	}
	return fn, nil
}

// measure returns the size of fn after inlining. It refuses recursion and runaway growth before anything is copied.
func (in *inliner) measure(fn *ir.Op) (int, error) {
	if size, ok := in.sizes[fn]; ok {
		return size, nil
	}
	in.sizes[fn] = inProgress
	own, added := 0, 0
	for op := range fn.Walk() {
		own++
		if !op.Is(funcs.Call) {
			continue
		}
		callee, err := in.callee(op)
		if err != nil {
			return 0, err
		}
		size, err := in.measure(callee)
		if err != nil {
			return 0, err
		}
		if size == inProgress {
			return 0, op.Errorf("to @%s is recursive, and SPIR-V has no recursion; write it as a loop", symbolName(callee))
		}
		if added += size; added > maxInlinedOps {
			return 0, op.Errorf("to @%s makes @%s grow by more than %d ops when calls are inlined",
				symbolName(callee), symbolName(fn), maxInlinedOps)
		}
	}
	in.sizes[fn] = own + added
	return own + added, nil
}

// expand inlines the calls under root, and those that they bring with them.
func (in *inliner) expand(root *ir.Op) error {
	for op := range root.WalkPost() {
		if !op.Is(funcs.Call) || in.lenient && !in.canInline(op) {
			continue
		}
		callee, err := in.callee(op)
		if err != nil {
			return err
		}
		if callee.Body(0) == nil {
			err = lowerHostCall(op, symbolName(callee))
		} else {
			err = in.inlineCall(op, callee)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *inliner) inlineCall(call, callee *ir.Op) error {
	b := ir.Before(call)
	holder := b.New(scf.ExecuteRegion, ir.TypesOf(call.Results()))
	region := holder.AddRegion()
	for _, block := range callee.Clone(ir.Mapping{}).Region(0).TakeBlocks() {
		region.Append(block)
		if last := block.Last(); last.Is(funcs.Return) {
			ir.Before(last).New(scf.Yield, nil, last.Args()...)
			last.Erase()
		}
	}
	body := holder.Body(0)
	for i := len(body.Args()) - 1; i >= 0; i-- {
		body.Arg(i).ReplaceUses(call.Arg(i))
		body.RemoveArg(i)
	}
	call.ReplaceWith(holder.Results()...)
	if err := in.expand(holder); err != nil {
		return err
	}
	// Only at the top of a function is every argument a valid affine symbol.
	if in.lenient && (!holder.Parent().Is(funcs.Func) || len(region.Blocks()) > 1) {
		affine.Lower(holder)
	}
	// A body with branches stays in its holder until they are structured.
	if len(region.Blocks()) == 1 && body.Last().Is(scf.Yield) {
		holder.ReplaceWith(ir.Before(holder).MoveBody(body)...)
	}
	return nil
}
