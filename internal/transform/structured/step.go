// Package structured has the ops of a script that rewrite linalg and tensor ops, and the pattern sets for those.
//
// Each rewrite checks first and then edits. It keeps what the payload computes, up to the order in which an
// associative and commutative reduction is taken, or refuses with a silenceable failure.
package structured

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/shaped"
	"github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// rewriter defines an op of a script that rewrites each payload op of its first operand, "target".
type rewriter struct {
	// name follows "transform.structured.", unless it starts with "transform." itself.
	name string
	// operands follow the target. results and syntax default to one handle and [transform.OnOps].
	operands, results, syntax string
	fields                    map[string]ir.Field
	// parse, if set, reads what syntax only prints.
	parse func(p *ir.Parser, op *ir.Op)
	// ints and lists name the attributes that are an integer and a list of integers, and attrs any others.
	ints, lists, attrs string
	// reads is set if the target is not consumed, and consumes names the other operands that are.
	reads    bool
	consumes string
	check    func(op *ir.Op) error
	// run returns a plain error to refuse, having left the payload's meaning as it was.
	run func(s *step) error
	// measures is set if the results point to new sizes, which nothing uses yet.
	measures bool
	// finish, if set, runs after the last target.
	finish func(s *step)
}

// step is the turn of one payload op.
type step struct {
	*transform.Call
	target *ir.Op
	// b inserts before the target.
	b           *ir.Builder
	turn, turns int
	// later holds payload ops for the rewriter's finish.
	later []*ir.Op
}

// noResults stands for an empty list of results.
const noResults = " "

func define(r rewriter) *ir.OpDef {
	if !strings.HasPrefix(r.name, "transform.") {
		r.name = "transform.structured." + r.name
	}
	if !r.reads {
		r.consumes += " target"
	}
	return transform.Define(transform.Def{
		OpDef: ir.OpDef{
			Name: r.name, Operands: strings.TrimSpace("target:ops " + r.operands), Results: strings.TrimSpace(cmp.Or(r.results, "transformed:ops")),
			Syntax: cmp.Or(r.syntax, transform.OnOps), Fields: r.fields, Parse: r.parse,
			Props: strings.Fields(r.ints + " " + r.lists + " " + r.attrs), Check: r.checkAttrs,
		},
		Consumes: r.consumes,
		Apply:    r.apply,
	})
}

func isInt(a ir.Attr) bool {
	s, ok := a.(ir.ScalarAttr)
	return ok && s.Type.IsIntOrIndex()
}

func (r rewriter) checkAttrs(op *ir.Op) error {
	for name := range strings.FieldsSeq(r.ints) {
		if a := op.Attr(name); a != nil && !isInt(a) {
			return fmt.Errorf("needs an integer for %s, not %v", name, a)
		}
	}
	for name := range strings.FieldsSeq(r.lists) {
		switch a := op.Attr(name).(type) {
		case nil, *ir.ArrayAttr:
		default:
			if list, ok := a.(*ir.ListAttr); !ok || len(ir.Ints(a)) != len(list.Elems) {
				return fmt.Errorf("needs a list of integers for %s, not %v", name, a)
			}
		}
	}
	for _, a := range op.Attrs() {
		if a.Name != "padding_values" && slices.ContainsFunc(ir.Ints(a.Value), func(n int64) bool { return n > linear.MaxSize }) {
			return fmt.Errorf("cannot have more than %d in its %s", linear.MaxSize, a.Name)
		}
	}
	if slices.ContainsFunc(ir.Ints(op.Attr("scalable_sizes")), func(n int64) bool { return n != 0 }) {
		return errors.New("cannot have scalable sizes")
	}
	if r.check == nil {
		return nil
	}
	return r.check(op)
}

func (r rewriter) apply(c *transform.Call) (first error) {
	targets := c.Ops(c.Op.Arg(0))
	s := &step{Call: c, turns: len(targets)}
	for s.turn, s.target = range targets {
		if !c.Alive(s.target) {
			return c.Abort(s.target, "has erased a payload op before its turn")
		}
		if err := c.Apart(s.target); err != nil {
			return err
		}
		scope := scopeOf(s.target)
		if s.b = nil; s.target.Block() != nil {
			s.b = ir.Before(s.target)
		}
		old := opsIn(scope)
		if err := r.run(s); err != nil {
			first = cmp.Or[error](first, c.Fail(s.target, "%v", err))
		}
		if !r.measures {
			sweep(scope, old)
		}
	}
	if r.finish != nil {
		r.finish(s)
	}
	return first
}

// scopeOf returns the function or module outside which a rewrite of op changes nothing.
func scopeOf(op *ir.Op) *ir.Op {
	for op.Parent() != nil && !op.Has(ir.Isolated) {
		op = op.Parent()
	}
	return op
}

func opsIn(root *ir.Op) map[*ir.Op]bool {
	ops := map[*ir.Op]bool{}
	for op := range root.Walk() {
		ops[op] = true
	}
	return ops
}

// sweep erases the sizes and views that a rewrite has made and not needed. What was dead before stays, as handles may point to it.
func sweep(root *ir.Op, old map[*ir.Op]bool) {
	for _, op := range slices.Backward(slices.Collect(root.Walk())) {
		if old[op] || op.NumResults() == 0 || !op.Unused() || op.Effects() == ir.Writes {
			continue
		}
		if t := op.Result(0).Type(); !t.IsTensor() || op.Has(ir.ViewLike) || op.Is(tensor.Empty) {
			op.Erase()
		}
	}
}

func (s *step) flag(name string) bool { return transform.Flag(s.Op, name, false) }

func (s *step) list(name string) []int64 { return ir.Ints(s.Op.Attr(name)) }

func (s *step) structured() (*linalg.Structured, error) {
	if op, ok := linalg.AsStructured(s.target); ok {
		return op, nil
	}
	return nil, errors.New("needs a structured linalg op")
}

// onTensors is structured, for an op with results.
func (s *step) onTensors() (*linalg.Structured, error) {
	op, err := s.structured()
	if err == nil && s.target.NumResults() == 0 {
		return nil, errors.New("needs an op on tensors")
	}
	return op, err
}

func (s *step) tileable() (linalg.Tileable, error) {
	if t, ok := linalg.AsTileable(s.target); ok {
		return t, nil
	}
	return nil, errors.New("needs an op that can be tiled: a structured linalg op, a pad, a pack, an unpack, a softmax or a Winograd transform")
}

// sizes returns a list whose numbers are in the attribute attr, and whose other entries come from the handles in group.
// Such a handle has one entry, or one for each target.
func (s *step) sizes(group, attr string) ([]shaped.Mixed, error) {
	list := shaped.List(s.Op, group, attr)
	for i, m := range list {
		if m.Value == nil {
			continue
		}
		entries, err := s.entries(m.Value, s.turn)
		if err != nil {
			return nil, err
		}
		list[i] = entries[0]
	}
	if slices.ContainsFunc(list, isNegative) {
		return nil, errors.New("cannot have a negative size")
	}
	return list, nil
}

func isNegative(m shaped.Mixed) bool { return m.Value == nil && m.Static < 0 }

// everyEntry makes [step.entries] return all that a handle has.
const everyEntry = -1

// entries returns the size that a handle has for a turn: a parameter, or an index that the payload has computed.
func (s *step) entries(handle *ir.Value, turn int) (sizes []shaped.Mixed, err error) {
	for _, a := range s.Params(handle) {
		if !isInt(a) {
			return nil, fmt.Errorf("needs an integer parameter, not %v", a)
		}
		sizes = append(sizes, shaped.Static(max(a.(ir.ScalarAttr).Int(), -1)))
	}
	values := s.Values(handle)
	for _, op := range s.Ops(handle) {
		if op.NumResults() != 1 {
			return nil, fmt.Errorf("needs a size from an op with one result, not from %s", op.Name())
		}
		values = append(values, op.Result(0))
	}
	for _, v := range values {
		if v.Type() != ir.Index {
			return nil, fmt.Errorf("needs an index as a size, not %v", v.Type())
		}
		sizes = append(sizes, shaped.Of(v))
	}
	switch {
	case turn == everyEntry || len(sizes) == 1:
	case len(sizes) == s.turns:
		sizes = sizes[turn:][:1]
	default:
		return nil, fmt.Errorf("needs one size, or one for each of its %d targets, not %d", s.turns, len(sizes))
	}
	for _, m := range sizes {
		if isNegative(m) || m.Static > linear.MaxSize {
			return nil, fmt.Errorf("needs sizes from 0 to %d", linear.MaxSize)
		}
		if m.Value != nil && !transform.Available(m.Value, s.target) {
			return nil, errors.New("needs sizes that are computed before the op")
		}
	}
	return sizes, nil
}
