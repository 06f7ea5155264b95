package openacc

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/acc"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/ir"
)

// compute makes a construct use the device's copy of each memref that is present.
// Any other would be copied in and out, which is the same as using the host's.
func (t *table) compute(op *ir.Op) {
	var uses []*ir.Use
	for _, v := range op.Captures() {
		if v.Type().IsMemRef() && !acc.IsEntry(v.Op()) {
			uses = append(uses, slices.DeleteFunc(usesIn(op, v), func(u *ir.Use) bool { return u.Op.Is(acc.Private) })...)
		}
	}
	for _, entry := range acc.Privates(op) {
		if entry.Is(acc.Reduction) {
			uses = append(uses, usesBy(entry, entry.Arg(0))...)
		} else {
			t.noteAccesses(entry)
		}
	}
	// One value for each variable, ahead of the construct's own clauses.
	first := op
	for _, entry := range acc.Privates(op) {
		entry.MoveBefore(first)
		first = entry
	}
	l, chosen := logic{ir.Before(first)}, ir.Mapping{}
	cond := condition(l, op)
	for _, use := range uses {
		host := t.toHost.get(use.Op.Arg(use.Index))
		if chosen[host] == nil {
			chosen[host] = t.side(l, op, host, cond, writtenBy(op, func(v *ir.Value) bool { return shareOrigin(t.toHost.get(v), host) }))
		}
		use.Set(chosen[host])
	}
}

// side returns the memref that a compute construct uses for one of the host.
func (t *table) side(l logic, op *ir.Op, host *ir.Value, cond truth, written bool) *ir.Value {
	present := no
	if slices.ContainsFunc(t.records, func(r record) bool { return shareOrigin(r.variable, host) }) {
		s := t.section(l, op, host, nil)
		var all truth
		present, all = t.presence(l, s, nil)
		// A construct may name all of a variable, and use only the part that is present.
		for _, r := range t.records {
			_, covers := t.relate(l, s, r.section)
			all = l.or(all, l.and(r.live, covers))
		}
		l.demand(op, s, l.and(cond, present), all, partly)
	}
	if acc.NeedsPresent(op) && host.Type().Rank() > 0 {
		l.require(op, l.or(l.not(cond), present), "has a default clause, and uses a variable that is not present on the device")
	}
	used := l.and(cond, present)
	if used != present {
		t.noteAccess(host, written)
	}
	if used == no {
		if present == no && written && acc.IsLocalScalar(op, host) {
			b := ir.AtStart(op.Body(0), op.Loc)
			own := memref.NewAlloca(b, host.Type())
			memref.NewStore(b, memref.NewLoad(b, host), own)
			return own
		}
		return host
	}
	device := t.device(host)
	t.noteAccess(device, written)
	if used == yes {
		return device
	}
	return l.Value(arith.Select, host.Type(), used.v, device, host)
}
