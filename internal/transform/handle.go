package transform

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// handle is what a value of a script stands for. It has only the list of its kind.
type handle struct {
	ops    []*ir.Op
	values []*ir.Value
	params []ir.Attr
	// consumer is the op of the script that made the handle invalid, and lost is the place of the payload that it took.
	consumer *ir.Op
	lost     ir.Loc
}

func (h *handle) len() int { return len(h.ops) + len(h.values) + len(h.params) }

func (h *handle) add(other *handle) {
	h.ops, h.values, h.params = append(h.ops, other.ops...), append(h.values, other.values...), append(h.params, other.params...)
}

// at returns a handle to entry i alone.
func (h *handle) at(i int) *handle {
	switch {
	case len(h.ops) > 0:
		return &handle{ops: []*ir.Op{h.ops[i]}}
	case len(h.values) > 0:
		return &handle{values: []*ir.Value{h.values[i]}}
	}
	return &handle{params: []ir.Attr{h.params[i]}}
}

func (h *handle) clone() *handle {
	copied := &handle{}
	copied.add(h)
	return copied
}

func (h *handle) deduplicate() {
	h.ops, h.values, h.params = distinct(h.ops), distinct(h.values), distinct(h.params)
}

func distinct[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(list), func(x T) bool {
		repeated := seen[x]
		seen[x] = true
		return repeated
	})
}

// get returns the handle of v, having followed the payload that was replaced and dropped what was erased.
func (in *interpreter) get(v *ir.Value) *handle { return in.refresh(in.frames[len(in.frames)-1][v]) }

func (in *interpreter) refresh(h *handle) *handle {
	if slices.ContainsFunc(h.ops, func(op *ir.Op) bool { return !in.alive(op) }) {
		var ops []*ir.Op
		for _, op := range h.ops {
			if op = in.current(op); op != nil {
				ops = append(ops, op)
			}
		}
		h.ops = ops
	}
	var values []*ir.Value
	for _, v := range h.values {
		if v = in.currentValue(v); v != nil {
			values = append(values, v)
		}
	}
	h.values = values
	return h
}

func (in *interpreter) alive(op *ir.Op) bool { return in.top.Contains(op) }

func (in *interpreter) currentValue(v *ir.Value) *ir.Value {
	for seen := map[*ir.Value]bool{}; v != nil && !seen[v]; v = v.Replacement() {
		if seen[v] = true; v.Block() != nil && in.alive(v.Block().Parent()) {
			return v
		}
	}
	return nil
}

// current returns op, or the op that has taken its place, or nil. That is the op of the same name whose results, perhaps cast or reshaped, have replaced those of op.
func (in *interpreter) current(op *ir.Op) *ir.Op {
	if in.alive(op) {
		return op
	}
	for _, v := range op.Results() {
		for v = in.currentValue(v); v != nil && v.Op() != nil; v = v.Op().Arg(0) {
			if v.Op().Def == op.Def || v.Op().Has(ir.ConstantLike) && op.Has(ir.ConstantLike) {
				return v.Op()
			}
			if !v.Op().Has(ir.ViewLike) {
				break
			}
		}
	}
	return nil
}

// checkUse refuses an operand of the call that is no longer valid.
func (c *Call) checkUse(v *ir.Value) error {
	h := c.frames[len(c.frames)-1][v]
	if h.consumer == nil {
		return nil
	}
	defined := v.Block().Parent().Loc
	if v.Op() != nil {
		defined = v.Op().Loc
	}
	f := c.Abort(nil, "uses a handle invalidated by a previously executed transform op").Note(defined, "the handle is defined here").
		Note(h.consumer.Loc, "it is invalidated by this op, which consumes its payload or an op around that")
	if h.lost != (ir.Loc{}) {
		return f.Note(h.lost, "the payload was here")
	}
	return f
}

// doomed returns the handles that become invalid when the payload of consumed does: those to the same ops and values,
// and to all that is nested in them. A value takes with it the op that defines it, or the ops of its block.
func (in *interpreter) doomed(consumed *handle) map[*handle]ir.Loc {
	ops, values := map[*ir.Op]bool{}, map[*ir.Value]bool{}
	for _, op := range consumed.ops {
		ops[op] = true
	}
	for _, v := range consumed.values {
		if values[v] = true; v.Op() != nil {
			ops[v.Op()] = true
			continue
		}
		for op := range v.Block().Ops() {
			ops[op] = true
		}
	}
	within := func(op *ir.Op) bool {
		for op != nil && !ops[op] {
			op = op.Parent()
		}
		return op != nil
	}
	doomed := map[*handle]ir.Loc{consumed: {}}
	for _, frame := range in.frames {
		for _, h := range frame {
			if h.consumer != nil {
				continue
			}
			if i := slices.IndexFunc(in.refresh(h).ops, within); i >= 0 {
				doomed[h] = h.ops[i].Loc
			}
			for _, v := range h.values {
				if values[v] || within(ownerOf(v)) {
					doomed[h] = ownerOf(v).Loc
				}
			}
		}
	}
	return doomed
}

// ownerOf returns the op that has v as a result, or as an argument of a block.
func ownerOf(v *ir.Value) *ir.Op {
	if v.Op() != nil {
		return v.Op()
	}
	return v.Block().Parent()
}

// bind gives v its handle, if the payload suits v's type.
func (c *Call) bind(v *ir.Value, h *handle) error {
	t := typeOf(v)
	c.frames[len(c.frames)-1][v] = h
	if h.len() > maxEntries {
		return c.Abort(nil, "makes a handle with more than the limit of %d entries", maxEntries)
	}
	for _, op := range h.ops {
		if t.op != "" && op.Name() != t.op {
			return c.Abort(op, "has an incompatible payload operation name: %v cannot hold %s", v.Type(), op.Name())
		}
	}
	for _, a := range h.params {
		if t.admits != nil && !t.admits(a) {
			return c.Abort(nil, "cannot give %v the parameter %v", v.Type(), a)
		}
	}
	return nil
}
