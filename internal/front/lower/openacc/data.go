package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/build"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// record is one count of OpenACC's reference counters: a reason for which a section is on the device.
type record struct {
	section
	live truth
	// entry is the op that made it. A structured record ends with that op's exit, and any other with an acc.exit_data.
	entry      *ir.Op
	structured bool
}

// table is OpenACC's table of present data, kept while compiling. What it cannot decide becomes conditions of the program.
type table struct {
	*sides
	fn      *ir.Op
	views   *view.Cache
	records []record
	named   map[*ir.Op]section // by entry op
}

// lowerData replaces the data clauses and directives of fn by copies, and makes compute constructs use the device's buffers.
func lowerData(fn *ir.Op) {
	t := &table{sides: newSides(), fn: fn, views: view.NewCache(), named: map[*ir.Op]section{}}
	var clauses []*ir.Op
	for op := range fn.Walk() {
		if isClause(op) {
			clauses = append(clauses, op)
			t.resolve(op)
		}
	}
	t.block(fn.Body(0))
	for _, r := range t.records {
		t.each(r.variable, func(p *pair) { p.lost = true })
	}
	for op := range fn.WalkPost() {
		switch {
		case acc.IsExit(op) || acc.IsDirective(op) && len(op.Regions()) == 0:
			op.Erase()
		case acc.IsDirective(op) && !acc.IsCompute(op):
			dissolve(op)
		}
	}
	for _, op := range slices.Backward(clauses) {
		op.ReplaceWith(op.Arg(0))
	}
	t.unite()
}

func isClause(op *ir.Op) bool { return acc.IsEntry(op) && !acc.IsPrivate(op) }

func inCompute(op *ir.Op) bool { return op.Enclosing(acc.Parallel, acc.Kernels, acc.Serial) != nil }

// resolve gives the memory that an entry op stands for to the ops that use its elements.
func (t *table) resolve(entry *ir.Op) {
	if len(entry.Group("varPtrPtr")) > 0 {
		panic(entry.Errorf("is not supported with varPtrPtr: buffers hold no pointers"))
	}
	v := entry.Arg(0)
	if !inCompute(entry) && !entry.Is(acc.NoCreate, acc.DevicePtr, acc.Cache) {
		v = t.device(t.toHost.get(v))
	}
	for use := range entry.Result(0).Uses() {
		if !acc.IsDirective(use.Op) && (!acc.IsExit(use.Op) || use.Index > 0) {
			use.Set(v)
		}
	}
	// The clause acts only if the condition of its directive holds, which may be computed after it.
	if d := acc.DirectiveOf(entry); d != nil && len(acc.Group(d, "if"))+len(acc.Group(d, "self")) > 0 {
		entry.MoveBefore(d)
	}
}

// condition returns whether a directive, which may be nil, acts on the device.
func condition(l logic, directive *ir.Op) truth {
	if directive == nil {
		return yes
	}
	acts := truth{known: directive.Attr("selfAttr") == nil}
	for _, v := range acc.Group(directive, "if") {
		acts = l.and(acts, truthOf(v))
	}
	for _, v := range acc.Group(directive, "self") {
		acts = l.and(acts, l.not(truthOf(v)))
	}
	return acts
}

func (t *table) block(block *ir.Block) {
	for op := range block.Ops() {
		switch {
		case isClause(op):
			t.enter(op)
		case acc.IsExit(op):
			if !acc.IsExit(op.Prev()) {
				t.leave(op)
			}
		case acc.IsCompute(op):
			t.compute(op)
		case acc.IsDirective(op):
			if len(op.Regions()) > 0 && op.Body(0) != nil {
				t.block(op.Body(0))
			}
		default:
			t.noteAccesses(op)
			t.controlFlow(op)
		}
		if acc.IsDirective(op) {
			t.endUnpaired(op)
		}
	}
}

// presence returns whether any of a section is on the device, and whether all of it is, by the records that counts picks.
func (t *table) presence(l logic, s section, counts func(record) bool) (some, all truth) {
	records := slices.DeleteFunc(slices.Clone(t.records), func(r record) bool { return counts != nil && !counts(r) })
	// Buffers that a loop swaps are usually all present, and then it does not matter which is which.
	if !slices.ContainsFunc(origins(s.variable), func(buffer *ir.Value) bool {
		return !slices.ContainsFunc(records, func(r record) bool { return r.live == yes && r.whole && base(r.variable) == buffer })
	}) {
		return yes, yes
	}
	for _, r := range records {
		meet, covers := t.relate(l, r.section, s)
		some, all = l.or(some, l.and(r.live, meet)), l.or(all, l.and(r.live, covers))
	}
	return some, all
}

// demand requires, where cond holds, that a section is on the device unless it is empty.
func (l logic) demand(op *ir.Op, s section, cond, present truth, fault string) {
	if ok := l.or(l.not(cond), present); ok != yes {
		empty := l.less(s.count, linear.Const(1))
		if ok == no && empty != yes {
			empty = no // a size that might be 0 is no reason to wait for the run
		}
		l.require(op, l.or(ok, empty), fault)
	}
}

const (
	absent = "needs its variable to be present on the device"
	partly = "has a variable that is only partly present on the device"
)

func (t *table) enter(op *ir.Op) {
	l, directive := logic{ir.Before(op)}, acc.DirectiveOf(op)
	s, cond := t.section(l, op, t.toHost.get(op.Arg(0)), op.Group("bounds")), condition(l, directive)
	t.named[op] = s
	// The clauses of one directive act together: create(x) does not keep copyin(x) from copying.
	some, all := t.presence(l, s, func(r record) bool { return directive == nil || acc.DirectiveOf(r.entry) != directive })
	switch op.Def {
	case acc.UpdateDevice, acc.UseDevice:
		if directive == nil || directive.Attr("ifPresent") == nil {
			l.demand(op, s, cond, all, absent)
		} else if op.Is(acc.UseDevice) && all != yes {
			panic(op.Errorf("is not supported with ifPresent on a variable that may be absent"))
		}
		if op.Is(acc.UseDevice) && cond != yes {
			panic(op.Errorf("is not supported under an if clause"))
		} else if op.Is(acc.UpdateDevice) {
			t.transfer(l, l.and(cond, all), s, toDevice)
			t.each(s.variable, func(p *pair) { p.hostRead = true })
		}
		return
	case acc.GetDevicePtr, acc.DevicePtr, acc.Cache:
		return
	case acc.Present:
		_, all = t.presence(l, s, nil)
		l.demand(op, s, cond, all, absent)
	case acc.NoCreate:
		cond = l.and(cond, all)
	default:
		l.demand(op, s, l.and(cond, some), all, partly)
		switch fresh := l.and(cond, l.not(some)); {
		case op.Is(acc.Copyin) && acc.Modified(op, "alwaysin"):
			t.transfer(l, cond, s, toDevice)
			t.each(s.variable, func(p *pair) { p.hostRead = p.hostRead || some != no })
		case op.Is(acc.Copyin):
			t.transfer(l, fresh, s, toDevice)
		case acc.Modified(op, "zero"):
			when(l, fresh, func(b *ir.Builder) {
				build.Elementwise(b, nil, s.of(b, t.device(s.variable)), func(b *ir.Builder, _ []*ir.Value) *ir.Value {
					return arith.Zero(b, s.variable.Type().Elem())
				})
			})
			t.each(s.variable, func(p *pair) { p.deviceWritten = true })
		}
	}
	t.records = append(t.records, record{s, cond, op, !acc.IsDynamic(op)})
}

const toDevice, toHost = true, false

func (t *table) transfer(l logic, cond truth, s section, inwards bool) {
	op := when(l, cond, func(b *ir.Builder) {
		from, to := s.of(b, t.device(s.variable)), s.of(b, s.variable)
		if inwards {
			from, to = to, from
		}
		b.New(memref.Copy, nil, from, to)
	})
	if op != nil {
		t.each(s.variable, func(p *pair) { p.copies = append(p.copies, op) })
	}
}

// leave does a run of exit ops. They all give up their counts first, so that delete(x) after copyout(x) loses nothing.
func (t *table) leave(first *ir.Op) {
	type exit struct {
		op    *ir.Op
		s     section
		acts  truth
		ended []record
	}
	var exits []exit
	l := logic{ir.Before(first)}
	for op := first; acc.IsExit(op); op = op.Next() {
		entry := op.Arg(0).Op()
		s, ok := t.named[entry]
		if !ok {
			panic(op.Errorf("needs the result of a data clause, such as acc.copyin or acc.getdeviceptr"))
		}
		if !op.Is(acc.Delete) && !t.views.Of(t.toHost.get(op.Arg(1))).Equal(t.views.Of(s.variable)) {
			panic(op.Errorf("must copy to the variable that its '%s' took", entry.Name()))
		}
		if bounds := op.Group("bounds"); len(bounds) > 0 && !slices.Equal(bounds, entry.Group("bounds")) {
			s = t.section(l, op, s.variable, bounds)
		}
		e := exit{op: op, s: s}
		if op.Is(acc.UpdateHost) {
			var update *ir.Op
			if listing := acc.Listing(entry, acc.Update); listing != nil {
				update = listing[0]
			}
			_, all := t.presence(l, s, nil)
			if e.acts = condition(l, update); update == nil || update.Attr("ifPresent") == nil {
				l.demand(op, s, e.acts, all, absent)
			}
			e.acts = l.and(e.acts, all)
		} else {
			e.acts, e.ended = t.release(l, entry, s)
		}
		exits = append(exits, e)
	}
	for _, e := range exits {
		if e.op.Is(acc.Copyout) && !acc.Modified(e.op, "alwaysout") {
			some, _ := t.presence(l, e.s, nil)
			e.acts = l.and(e.acts, l.not(some))
		}
		if !e.op.Is(acc.Delete) {
			t.transfer(l, e.acts, e.s, toHost)
		}
		for _, r := range e.ended {
			t.noteEnd(l, r, e.op.Is(acc.Copyout) && r.equal(e.s))
		}
	}
}

// release gives up the count of an entry op, or else a dynamic count of s. It returns whether there was one, and the records that may have ended.
func (t *table) release(l logic, entry *ir.Op, s section) (acts truth, ended []record) {
	own := func(r record) bool { return r.entry == entry && r.structured }
	if i := slices.IndexFunc(t.records, own); i >= 0 {
		r := t.records[i]
		t.records = slices.Delete(t.records, i, i+1)
		return r.live, []record{r}
	}
	var directive *ir.Op
	if listing := acc.Listing(entry, acc.ExitData); listing != nil {
		directive = listing[0]
	} else if !entry.Is(acc.GetDevicePtr) && !slices.ContainsFunc(t.records, func(r record) bool { return r.entry == entry }) {
		return no, nil
	}
	pending := condition(l, directive)
	_, all := t.presence(l, s, nil)
	acts = l.and(pending, all)
	for i, r := range slices.Backward(t.records) {
		if r.structured {
			continue
		}
		meet, _ := t.relate(l, r.section, s)
		hit := l.and(pending, l.and(r.live, meet))
		if t.records[i].live = l.and(r.live, l.not(hit)); hit != no {
			ended = append(ended, r)
		}
		if directive == nil || directive.Attr("finalize") == nil {
			pending = l.and(pending, l.not(hit))
		}
	}
	t.records = slices.DeleteFunc(t.records, func(r record) bool { return r.live == no })
	return acts, ended
}

// noteEnd notes whether what the device wrote may be lost when a record ends.
func (t *table) noteEnd(l logic, r record, copiedOut bool) {
	some, all := t.presence(l, r.section, nil)
	if kept := all == yes || all == r.live || copiedOut && some == all; !kept {
		t.each(r.variable, func(p *pair) { p.lost = true })
	}
}

// endUnpaired ends the clauses of a directive that have no exit op.
func (t *table) endUnpaired(directive *ir.Op) {
	for _, entry := range acc.Unpaired(directive) {
		l := logic{ir.After(directive)}
		_, ended := t.release(l, entry, t.named[entry])
		for _, r := range ended {
			t.noteEnd(l, r, false)
		}
	}
}

// controlFlow goes through the regions of an op of the host.
func (t *table) controlFlow(op *ir.Op) {
	before := t.records
	same := func(r, q record) bool { return r.equal(q.section) && r.live == q.live && r.structured == q.structured }
	after := make([][]record, len(op.Regions()))
	for i := range after {
		if t.records = slices.Clone(before); op.Body(i) != nil {
			t.block(op.Body(i))
		}
		after[i] = t.records
	}
	t.records = before
	if !slices.ContainsFunc(after, func(records []record) bool { return !slices.EqualFunc(records, before, same) }) {
		return
	}
	if !op.Is(scf.If) {
		panic(op.Errorf("is not supported around an 'acc.enter_data' or 'acc.exit_data' that it does not undo in the same trip"))
	}
	l := logic{ir.After(op)}
	t.records = nil
	for side, cond := range []truth{truthOf(op.Arg(0)), l.not(truthOf(op.Arg(0)))} {
		for _, r := range after[side] {
			if r.definedIn(op) || r.live.v != nil && r.live.v.DefinedIn(op) {
				panic(r.entry.Errorf("is not supported in a branch that it outlasts, unless its variable and bounds are defined before the branch"))
			}
			if side == 0 {
				if i := slices.IndexFunc(after[1], func(q record) bool { return same(r, q) }); i >= 0 {
					t.records, after[1] = append(t.records, r), slices.Delete(after[1], i, i+1)
					continue
				}
			}
			r.live = l.and(cond, r.live)
			t.records = append(t.records, r)
		}
	}
}

// noteAccesses notes which side op reads and writes.
func (t *table) noteAccesses(op *ir.Op) {
	for i, v := range op.Args() {
		if v.Type().IsMemRef() && (touches(op) || op.Parent() == t.fn && op.Has(ir.Terminator)) {
			t.noteAccess(v, writes(op, i))
		}
	}
}

func (t *table) noteAccess(v *ir.Value, written bool) {
	for _, buffer := range origins(v) {
		switch p := t.pairs[buffer]; {
		case p == nil:
		case buffer != p.host:
			p.deviceWritten = p.deviceWritten || written
		case slices.ContainsFunc(t.records, func(r record) bool { return slices.Contains(origins(r.variable), buffer) }):
			p.hostRead, p.hostWritten = true, p.hostWritten || written
		}
	}
}
