package bufferize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/ir"
)

// A tensor that is loaded from a global or a memref starts as a snapshot, which is updated and copied back.
// This file removes each snapshot whose original can take its place with no op seeing a difference:
//
//	%s = memref.alloc()
//	copy %g to %s
//	write a row of %s    =>    write a row of %g
//	copy %s to %g              read %g
//	read %s

// elider removes the snapshots of one function.
type elider struct {
	spans  map[*ir.Op]span
	usages usages
	// asserts are the program's own, outside kernels. One that fails shows the caller every global and argument.
	asserts []access
	// alone is set if no other function can reach the arguments and globals while this one runs.
	alone bool
}

// elideSnapshots considers the copies for which made is true. The function must hold no tensors.
func elideSnapshots(fn *ir.Op, called bool, made func(*ir.Op) bool) {
	times := &liveness{spans: map[*ir.Op]span{}}
	times.number(fn, 0)
	e := &elider{spans: times.spans, usages: findUsages(fn, times.spans), alone: !called}
	var copies []*ir.Op
	for op := range fn.Walk() {
		switch _, _, isCopy := asCopy(op); {
		case isCopy && made(op) && !inKernel(op):
			copies = append(copies, op)
		case op.Is(cf.Assert) && op.Attr(cf.CheckAttr) == nil && !inKernel(op):
			e.asserts = append(e.asserts, access{op: op, time: e.spans[op].start})
		case op.Is(funcs.Call) && e.alone:
			callee := funcs.Callee(op)
			e.alone = callee != nil && callee.Body(0) == nil
		}
	}
	// A snapshot of a snapshot, such as a scatter makes, must go before the first one can.
	for before := -1; before != len(copies); {
		before = len(copies)
		copies = slices.DeleteFunc(copies, func(op *ir.Op) bool { return op.Block() == nil || e.elide(op) })
	}
}

// elide removes the target of a copy, if that is a snapshot and can go.
func (e *elider) elide(copyIn *ir.Op) bool {
	source, buffer, _ := asCopy(copyIn)
	for hasLayout(source) && source.Op().Is(memref.Cast) {
		source = source.Op().Arg(0)
	}
	block, root := copyIn.Block(), wholeOf(source)
	s := &snapshot{elider: e, copy: e.usages[buffer], original: e.usages[root], outside: !root.Op().Is(memref.Alloc)}
	if !buffer.Op().Is(memref.Alloc) || buffer.Block() != block || s.original == nil || s.original == s.copy ||
		s.copy.escapes || s.original.escapes || s.outside && !e.alone || !canStandFor(source, buffer) {
		return false
	}
	for use := range buffer.Uses() {
		if block.Ancestor(use.Op).Before(copyIn) {
			return false
		}
	}
	last := block.Ancestor(s.copy.accesses[len(s.copy.accesses)-1].op)
	life := span{e.spans[copyIn].start, e.spans[last].end}
	from, to := between(s.original.accesses, life)
	ahead := s.follow(block, s.events(life), false)
	// The original may be left changed only if nothing sees it again.
	if s.differs || ahead && (s.outside || root.Block() != block || to < len(s.original.accesses)) {
		return false
	}

	merged := slices.Concat(s.original.accesses[from:to], s.copy.accesses)
	gone := map[*ir.Op]bool{copyIn: true}
	for _, a := range s.copy.accesses {
		if s.copiesBack(a.op) {
			gone[a.op] = true
		}
	}
	merged = slices.DeleteFunc(merged, func(a access) bool { return gone[a.op] })
	slices.SortFunc(merged, byTime)
	s.original.accesses = slices.Replace(s.original.accesses, from, to, merged...)
	buffer.Op().ReplaceWith(shaped.CastTo(ir.Before(copyIn), source, buffer.Type()))
	for op := range gone {
		op.Erase()
	}
	return true
}

// canStandFor reports whether source differs from buffer at most in which sizes are static.
func canStandFor(source, buffer *ir.Value) bool {
	from, to := source.Type(), buffer.Type()
	return !hasLayout(source) && shaped.Compatible(from, to) && from.WithShape(to.Shape()...) == to
}

// snapshot follows a copy and its original through the ops that touch either.
// The copy is ahead from when it is written until it is copied back.
type snapshot struct {
	*elider
	copy, original *usage
	// outside is set if the original outlives the call.
	outside bool
	// differs is set once an op is found that could tell the two apart.
	differs bool
}

// event is an access to the copy or to the original.
type event struct {
	access
	ofCopy bool
}

// events returns what happens in the life of the copy, after it is filled.
func (s *snapshot) events(life span) (list []event) {
	life.start++
	add := func(accesses []access, ofCopy bool) {
		from, to := between(accesses, life)
		for _, a := range accesses[from:to] {
			list = append(list, event{a, ofCopy})
		}
	}
	add(s.copy.accesses, true)
	add(s.original.accesses, false)
	if s.outside {
		add(s.asserts, false)
	}
	slices.SortFunc(list, func(x, y event) int { return byTime(x.access, y.access) })
	return list
}

func (s *snapshot) copiesBack(op *ir.Op) bool {
	from, to, ok := asCopy(op)
	return ok && s.usages[wholeOf(from)] == s.copy && s.usages[wholeOf(to)] == s.original && !inKernel(op)
}

// follow reports whether the copy may be ahead after block, given the events of the op that holds it.
func (s *snapshot) follow(block *ir.Block, events []event, ahead bool) bool {
	for len(events) > 0 && !s.differs {
		n, op := 1, block.Ancestor(events[0].op)
		if op != nil {
			for n < len(events) && events[n].time <= s.spans[op].end {
				n++
			}
			ahead = s.step(op, events[:n], ahead)
		}
		events = events[n:]
	}
	return ahead
}

// step is follow for one op and the events in it.
func (s *snapshot) step(op *ir.Op, events []event, ahead bool) bool {
	switch {
	case op.Is(scf.If):
		then := s.follow(op.Body(0), events, ahead)
		if op.Body(1) != nil {
			ahead = s.follow(op.Body(1), events, ahead)
		}
		return then || ahead
	case op.Is(scf.For, scf.While):
		for {
			end := s.follow(op.Body(0), events, ahead)
			exit := ahead || end
			if op.Is(scf.While) {
				exit, end = end, s.follow(op.Body(1), events, end)
			}
			if ahead || !end {
				return exit
			}
			ahead = true
		}
	case s.copiesBack(op):
		return false
	}
	// Within any other op there is no order to rely on.
	ahead = ahead || slices.ContainsFunc(events, func(e event) bool { return e.ofCopy && e.write })
	s.differs = s.differs || slices.ContainsFunc(events, func(e event) bool { return !e.ofCopy && (e.write || ahead) })
	return ahead
}
