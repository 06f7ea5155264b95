package scf2gpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/sys/parallel"
	"github.com/spvgen/spvgen/ir"
)

// Outline replaces each gpu.launch in module with a gpu.launch_func of a new gpu.func, which takes what the
// body uses: flat buffers and scalars, if accesses have been flattened. Launches with equal bodies share one.
func Outline(module *ir.Op) (err error) {
	defer pass.Recover("outline", &err)
	o := outliner{module: module, known: map[kernelKey]*ir.Op{}, names: map[string]bool{}}
	functions := slices.Collect(module.Body(0).Ops())
	if slices.ContainsFunc(functions, func(op *ir.Op) bool { return !op.Has(ir.Isolated) && op.Attr("sym_name") == nil }) {
		functions = []*ir.Op{module} // its ops share values
	}
	isolated := make([][]isolatedLaunch, len(functions))
	err = parallel.Each(len(functions), func(i int) (err error) {
		defer pass.Recover("outline", &err)
		for _, l := range launch.All(functions[i]) {
			isolated[i] = append(isolated[i], isolate(l))
		}
		return nil
	})
	if err != nil {
		return err
	}
	launches := slices.Concat(isolated...)
	addFingerprints(launches)
	for _, l := range launches {
		o.outline(l)
	}
	for _, fn := range functions {
		rewrite.RemoveDead(fn)
	}
	return nil
}

type outliner struct {
	module, kernels *ir.Op
	known           map[kernelKey]*ir.Op
	names           map[string]bool
}

// isolatedLaunch is a launch whose body has moved to a function that is not yet in the module.
type isolatedLaunch struct {
	launch.Launch
	fn   *ir.Op
	args []*ir.Value
	key  kernelKey
}

// kernelKey is the same for equal kernels only.
type kernelKey struct {
	ops         int
	fingerprint string // empty if no other kernel has as many ops
}

func addFingerprints(launches []isolatedLaunch) {
	withOps := map[int]int{}
	for _, l := range launches {
		withOps[l.key.ops]++
	}
	var prints rewrite.Fingerprints
	parallel.Ranges(len(launches), 1, func(i, _ int) {
		if l := &launches[i]; withOps[l.key.ops] > 1 {
			l.key.fingerprint = prints.Of(l.fn)
		}
	})
}

func isolate(l launch.Launch) isolatedLaunch {
	slots := l.Slots()
	aliased := bindsBufferTwice(l)
	if usesFlatBuffers(l) {
		bindBuffers(l)
	}
	rewrite.RemoveDead(l.Op)
	sink(l)
	readIDs(l)
	args := l.Captures()

	fn := gpu.NewFunc(ir.AtEnd(ir.NewBlock(), l.Loc), "", ir.TypesOf(args))
	if !slices.ContainsFunc(l.Threads(), func(v *ir.Value) bool { return v.Constant() == nil }) {
		fn.SetAttr(gpu.KnownBlockSize, ir.Array(ir.I32, l.WorkgroupSize()...))
	}
	if aliased {
		fn.SetAttr(launch.AliasedAttr, ir.UnitAttr{})
	}
	declareSlots(fn, args, slots)
	body := fn.Body(0)
	params := ir.Mapping{}
	params.SetAll(args, body.Args())
	b := ir.AtEnd(body, l.Loc)
	launch.MoveFrom(b, l.Body(0).First())
	b.New(gpu.Return, nil)
	ops := 0
	for op := range fn.Walk() {
		ops++
		for i := range op.NumArgs() {
			if param, ok := params[op.Arg(i)]; ok {
				op.SetArg(i, param)
			}
		}
	}
	return isolatedLaunch{l, fn, args, kernelKey{ops: ops}}
}

// declareSlots gives each slot to the first of args that shows its buffer. Those that are windows of one buffer cannot all have it.
func declareSlots(fn *ir.Op, args []*ir.Value, slots map[*ir.Value]launch.Slot) {
	if len(slots) == 0 {
		return
	}
	dicts, taken := slices.Repeat([]ir.Attr{ir.Dict()}, len(args)), map[launch.Slot]bool{}
	for i, arg := range args {
		if !isMemRef(arg) {
			continue
		}
		if slot, ok := slots[view.Root(arg)]; ok && !taken[slot] {
			dicts[i], taken[slot] = ir.Dict(ir.NamedAttr{Name: launch.SlotAttr, Value: slot.Attr()}), true
		}
	}
	fn.SetAttr("arg_attrs", ir.List(dicts...))
}

func (o *outliner) outline(l isolatedLaunch) {
	if o.known[l.key] == nil {
		o.known[l.key] = l.fn.SetAttr("sym_name", ir.StringAttr(o.name(l.Launch)))
		o.kernelModule().Body(0).Insert(l.fn, nil)
	}
	grid, threads := gpu.Sizes(l.Op)
	gpu.NewLaunchFunc(ir.Before(l.Op), o.known[l.key], grid, threads, l.args...)
	l.Erase()
}

func (o *outliner) kernelModule() *ir.Op {
	if o.kernels == nil {
		name := unique("kernels", func(name string) bool { return o.module.Lookup(name) != nil })
		o.kernels = gpu.NewModule(ir.AtEnd(o.module.Body(0), o.module.Loc), name)
	}
	return o.kernels
}

// name returns a new name for the kernel of l.
func (o *outliner) name(l launch.Launch) string {
	name := unique(strings.Map(identifierRune, l.KernelName()), func(name string) bool { return o.names[name] })
	o.names[name] = true
	return name
}

func identifierRune(r rune) rune {
	if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
		return r
	}
	return '_'
}

func unique(base string, taken func(name string) bool) string {
	name := base
	for i := 1; taken(name); i++ {
		name = fmt.Sprintf("%s_%d", base, i)
	}
	return name
}

// bindsBufferTwice reports whether a buffer that l writes may also reach it as another argument.
func bindsBufferTwice(l launch.Launch) bool {
	var roots []*ir.Value
	written := map[*ir.Value]bool{}
	for _, a := range launch.Accesses(l.Op) {
		// The parts that the compiler cuts a buffer into do not overlap.
		root, _ := view.Owner(a.Root())
		if root.DefinedIn(l.Op) || root.Op().Is(memref.View) {
			continue
		}
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
		written[root] = written[root] || !a.Op.Has(ir.ReadOnly)
	}
	return slices.ContainsFunc(roots, func(x *ir.Value) bool {
		return written[x] && slices.ContainsFunc(roots, func(y *ir.Value) bool { return x != y && view.MayOverlap(x, y) })
	})
}

// usesFlatBuffers reports whether l reaches the host's buffers only by one index into a flat view.
func usesFlatBuffers(l launch.Launch) bool {
	for _, a := range launch.Accesses(l.Op) {
		t := a.Op.Arg(a.Operand).Type()
		if !a.Root().DefinedIn(l.Op) && (!a.Op.Has(ir.Indexed) || t.Rank() > 1 || t.Layout() != nil) {
			return false
		}
	}
	return true
}

// bindBuffers makes all accesses to one buffer of the host go through one flat view of it.
func bindBuffers(l launch.Launch) {
	flat := ir.Mapping{}
	for _, a := range launch.Accesses(l.Op) {
		root := a.Root()
		if root.DefinedIn(l.Op) {
			continue
		}
		if flat[root] == nil {
			flat[root] = l.Host().Flat(root)
		}
		a.Redirect(flat[root], a.Index())
	}
}

// sink copies into l the constants that it uses, and the index arithmetic that it can redo from
// values that it takes anyway.
func sink(l launch.Launch) {
	captures := l.Captures()
	taken := map[*ir.Value]bool{}
	for _, v := range captures {
		taken[v] = true
	}
	b, copies := l.Start(), ir.Mapping{}
	var visit func(v *ir.Value)
	visit = func(v *ir.Value) {
		op := v.Op()
		cheap := op.Is(arith.AddI, arith.SubI, arith.MulI) && v.Type() == ir.Index &&
			!slices.ContainsFunc(op.Args(), func(arg *ir.Value) bool { return !taken[arg] && arg.Constant() == nil })
		if copies[v] != nil || !cheap && v.Constant() == nil {
			return
		}
		for _, arg := range op.Args() {
			visit(arg)
		}
		b.Clone(op, copies)
	}
	for _, v := range captures {
		visit(v)
	}
	for op := range l.Walk() {
		for i := range op.NumArgs() {
			if copied, ok := copies[op.Arg(i)]; ok && op != l.Op {
				op.SetArg(i, copied)
			}
		}
	}
}

// readIDs replaces the arguments of l's body with the ops that read them.
func readIDs(l launch.Launch) {
	b, defs := l.Start(), [...]*ir.OpDef{gpu.BlockID, gpu.ThreadID, gpu.GridDim, gpu.BlockDim}
	for i, arg := range l.Body(0).Args() {
		if !arg.Unused() {
			arg.ReplaceUses(gpu.NewID(b.Builder, defs[i/3], i%3))
		}
	}
}
