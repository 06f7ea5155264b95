package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// work is an op that is on its way to becoming a launch, with what has gone into it.
type work struct {
	op *ir.Op
	// place is kept apart, as it is needed after op has been erased.
	place place
	order int
	// from has the places in the source of the ops that this one computes.
	from map[ir.Loc]bool
	// producers made the tensors that op reads.
	producers []*work
	// callee is the work in the function that op calls, which equal kernels share.
	callee []*work
	// schedule is JSON, and loops are those that it speaks of.
	schedule string
	loops    []loop
}

// place is a location within one function.
type place struct {
	function *ir.Op
	loc      ir.Loc
}

// loop is a loop of a scheduled kernel. Its size is ir.Dynamic if that is not known.
type loop struct {
	size    int64
	reduces bool
	// local is set for the size of a head, in attention.
	local bool
}

// tracer follows work through the passes by comparing the module before and after each, so that
// they need keep no records. An op has only one location, which cannot tell what was fused into it.
type tracer struct {
	works []*work
	// parsed describes the ops of the source.
	parsed map[ir.Loc]sourceOp
}

// sourceOp is an op as written, on the lines from first to last.
type sourceOp struct {
	name        string
	first, last int
}

func newTracer(module *ir.Op, file string, lines []string) *tracer {
	t := &tracer{parsed: map[ir.Loc]sourceOp{}}
	for op := range module.Walk() {
		if _, implicit := t.parsed[op.Loc]; implicit || op == module || op.Is(arith.Constant) {
			continue
		}
		s := sourceOp{name: op.Name(), first: lineOf(op)}
		s.last = s.first
		if fn := op.Enclosing(funcs.Func); fn != nil && fn.Attr(pass.GoAttr) != nil {
			// Its ops follow the calls, to other lines and other files.
			if own, _, _ := op.Loc.Position(); own == file {
				t.parsed[op.Loc] = s
			}
			continue
		}
		// A loop's own lines are only its first: those of its body may go to other kernels.
		whole := len(op.Regions()) == 0 || isWork(op) || op.Def.Dialect() == "tensor"
		if whole && op.Next() != nil {
			s.last = max(s.first, lineOf(op.Next())-1)
		}
		for s.last > s.first && s.last <= len(lines) && isBlank(lines[s.last-1]) {
			s.last--
		}
		t.parsed[op.Loc] = s
	}
	return t
}

func lineOf(op *ir.Op) int {
	_, line, _ := op.Loc.Position()
	return line
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "//")
}

func isWork(op *ir.Op) bool {
	return op.Def.Dialect() == "linalg" || op.Is(scf.Parallel, gpu.Launch, gpu.LaunchFunc) || op.Is(funcs.Call) && op.NumResults() == 0
}

// findWork appends the outermost work under root.
func findWork(works []*work, root *ir.Op) []*work {
	if isWork(root) {
		at := place{root.Enclosing(funcs.Func), root.Loc}
		return append(works, &work{op: root, place: at, order: len(works), from: map[ir.Loc]bool{}})
	}
	if root.Is(gpu.Module) {
		return works
	}
	for _, region := range root.Regions() {
		for _, block := range region.Blocks() {
			for op := range block.Ops() {
				works = findWork(works, op)
			}
		}
	}
	return works
}

func byOp(works []*work) map[*ir.Op]*work {
	m := make(map[*ir.Op]*work, len(works))
	for _, w := range works {
		m[w.op] = w
	}
	return m
}

// follow brings the tracer up to date after a pass.
func (t *tracer) follow(module *ir.Op) {
	works := findWork(nil, module)
	before, after := byOp(t.works), byOp(works)
	for _, w := range works {
		w.findProducers(after)
	}
	forebears := match(t.works, works, before, after)
	heirs := map[*work]int{}
	for _, old := range forebears {
		heirs[old]++
	}
	for i, w := range works {
		old := forebears[i]
		if old == nil {
			w.addBody(before, true)
			continue
		}
		w.schedule, w.loops = old.schedule, old.loops
		replaced := old.op != w.op
		// A folded producer is gone, or lives on for other readers while the one replacement of this reader does without it.
		w.inherit(old, func(p *work) bool {
			kept := after[p.op]
			return heirs[p] == 0 || kept != nil && replaced && heirs[old] == 1 && !slices.Contains(w.producers, kept)
		}, map[*work]bool{})
		if replaced {
			w.addBody(before, old.op.Is(gpu.LaunchFunc)) // a hand-written kernel has come to its launch
		}
	}
	// Kernel ops in the source are unwrapped unchecked, so they need not be valid.
	if len(t.works) > 0 {
		works = mergeKernels(module, works)
	}
	t.works = works
	linkCalls(t.works)
}

func linkCalls(works []*work) {
	inside := map[ir.Attr][]*work{}
	for _, w := range works {
		if fn := w.place.function; fn != nil {
			symbol := ir.SymbolAttr{Name: fn.StringAttr("sym_name")}
			inside[symbol] = append(inside[symbol], w)
		}
	}
	for _, w := range works {
		if w.op.Is(funcs.Call) {
			w.callee = inside[w.op.Attr("callee")]
		}
	}
}

// inlined returns what w stands for once it is gone: itself, or for a call, a copy for each work in the callee.
func (w *work) inlined() (parts []*work) {
	if len(w.callee) == 0 {
		return []*work{w}
	}
	for _, inner := range w.callee {
		part := *w
		part.schedule, part.loops = inner.schedule, inner.loops
		parts = append(parts, &part)
	}
	return parts
}

func (w *work) findProducers(works map[*ir.Op]*work) {
	s, structured := linalg.AsStructured(w.op)
	for i, v := range w.op.Args() {
		if !v.Type().IsShaped() || v.Type().IsMemRef() || structured && !s.Reads(i) {
			continue
		}
		op := v.Op()
		for op != nil && op.Def.Dialect() == "tensor" && op.NumArgs() > 0 && op.Arg(0).Type().IsShaped() {
			op = op.Arg(0).Op()
		}
		if p := works[op]; p != nil {
			w.producers = append(w.producers, p)
		}
	}
}

// match returns, for each of works, the one of olds that it continues: the same op, or at the same place
// one that is gone, or else a launch of which it is a version. Inlining repeats locations, and then the order of the ops decides.
func match(olds, works []*work, before, after map[*ir.Op]*work) []*work {
	gone, copied := map[place][]*work{}, map[place][]*work{}
	added, seen := map[place]int{}, map[place]int{}
	for _, old := range olds {
		if after[old.op] == nil {
			gone[old.place] = append(gone[old.place], old.inlined()...)
		} else if old.op.Is(gpu.Launch) {
			copied[old.place] = append(copied[old.place], old)
		}
	}
	for _, w := range works {
		if before[w.op] == nil {
			added[w.place]++
		}
	}
	forebears, reached := make([]*work, len(works)), 0
	for i, w := range works {
		candidates := gone[w.place]
		if candidates == nil {
			candidates = copied[w.place]
		}
		switch {
		case before[w.op] != nil:
			forebears[i] = before[w.op]
		case len(candidates) == 0:
			continue
		case added[w.place]%len(candidates) == 0:
			forebears[i] = candidates[seen[w.place]*len(candidates)/added[w.place]]
			seen[w.place]++
		default:
			next, _ := slices.BinarySearchFunc(candidates, reached, func(c *work, order int) int { return c.order - order })
			forebears[i] = candidates[min(next, len(candidates)-1)]
		}
		reached = forebears[i].order
	}
	return forebears
}

// inherit gives w the sources of old, and of those of its producers that were folded into it.
func (w *work) inherit(old *work, folded func(producer *work) bool, seen map[*work]bool) {
	seen[old] = true
	maps.Copy(w.from, old.from)
	for _, p := range old.producers {
		if !seen[p] && folded(p) {
			w.inherit(p, folded, seen)
		}
	}
}

// addBody adds the sources of earlier work that is now inside w, and if w is fresh, those of all its ops.
// Later the body's locations mislead, as kernels share index arithmetic.
func (w *work) addBody(before map[*ir.Op]*work, fresh bool) {
	for op := range w.op.Walk() {
		if old := before[op]; old != nil {
			maps.Copy(w.from, old.from)
		} else if fresh {
			w.from[op.Loc] = true
		}
	}
}

// mergeKernels leaves one work for each kernel op: that of the stage whose
// location the kernel will have. It also notes their schedules.
func mergeKernels(module *ir.Op, works []*work) []*work {
	if !slices.ContainsFunc(works, func(w *work) bool { return kernel.IsOp(w.op.Parent()) }) {
		return works
	}
	// Finding kernels adds ops for their sizes, so it is done in a copy.
	module = module.Clone(ir.Mapping{})
	original := map[*ir.Op]*work{}
	for i, w := range findWork(nil, module) {
		original[w.op] = works[i]
	}
	merged := map[*work]bool{}
	for _, k := range kernel.All(module, view.NewCache()) {
		main := original[k.Heaviest().Op]
		if main == nil {
			continue
		}
		main.schedule, main.loops = k.Op.StringAttr(kernel.ScheduleAttr), nil
		for _, l := range k.Loops {
			size := int64(ir.Dynamic)
			if l.Size.IsConst() {
				size = l.Size.C
			}
			main.loops = append(main.loops, loop{size, l.Inner, l.Local})
		}
		for _, stage := range k.Stages {
			if w := original[stage.Op]; w != nil && w != main {
				maps.Copy(main.from, w.from)
				merged[w] = true
			}
		}
	}
	return slices.DeleteFunc(works, func(w *work) bool { return merged[w] })
}

// origin is what the IR knows of a launch and the plan does not.
type origin struct {
	// ops are those of the source that it computes, in order, less those inside another.
	ops      []sourceOp
	schedule string
	loops    []loop
	// buffers has the type of each buffer that it takes.
	buffers []*ir.Type
}

// launches returns the origins of the launches at each FILE:LINE:COL, in order.
func (t *tracer) launches() map[string][]origin {
	origins := map[string][]origin{}
	for _, w := range t.works {
		if !w.op.Is(gpu.LaunchFunc) {
			continue
		}
		o := origin{ops: t.sourceOps(w.from), schedule: w.schedule, loops: w.loops}
		for _, v := range w.op.Group("kernelOperands") {
			if v.Type().IsMemRef() {
				o.buffers = append(o.buffers, view.Root(v).Type())
			}
		}
		loc := w.op.Loc.String()
		origins[loc] = append(origins[loc], o)
	}
	return origins
}

func (t *tracer) sourceOps(locs map[ir.Loc]bool) (ops []sourceOp) {
	inOrder := slices.SortedFunc(maps.Keys(locs), func(a, b ir.Loc) int {
		_, lineA, columnA := a.Position()
		_, lineB, columnB := b.Position()
		return cmp.Or(lineA-lineB, columnA-columnB)
	})
	for _, loc := range inOrder {
		if s, ok := t.parsed[loc]; ok && (len(ops) == 0 || s.last > ops[len(ops)-1].last) {
			ops = append(ops, s)
		}
	}
	return ops
}
