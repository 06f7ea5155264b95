package transform

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Call is one run of an op of a script.
type Call struct {
	Op *ir.Op
	*interpreter
	results []*handle
}

// Ops returns the payload ops of a handle.
func (c *Call) Ops(v *ir.Value) []*ir.Op { return slices.Clone(c.get(v).ops) }

// Values returns the payload values of a handle.
func (c *Call) Values(v *ir.Value) []*ir.Value { return slices.Clone(c.get(v).values) }

// Params returns the attributes of a parameter.
func (c *Call) Params(v *ir.Value) []ir.Attr { return slices.Clone(c.get(v).params) }

// One returns the payload op of a handle, or a silenceable failure if there is not just one.
func (c *Call) One(v *ir.Value) (*ir.Op, error) {
	ops := c.get(v).ops
	if len(ops) != 1 {
		return nil, c.Fail(nil, "needs a handle to exactly one payload op, not %d", len(ops))
	}
	return ops[0], nil
}

// Ints returns the integers of a parameter, or a silenceable failure if it has anything else.
func (c *Call) Ints(v *ir.Value) ([]int64, error) {
	if KindOf(v.Type()) != Params {
		return nil, c.Fail(nil, "needs a parameter, not %v", v.Type())
	}
	var ints []int64
	for _, a := range c.get(v).params {
		s, ok := a.(ir.ScalarAttr)
		if !ok || !s.Type.IsIntOrIndex() {
			return nil, c.Fail(nil, "needs an integer parameter, not %v", a)
		}
		ints = append(ints, s.Int())
	}
	return ints, nil
}

// AddOps appends payload ops to a result. It leaves out those that are nil.
func (c *Call) AddOps(result int, ops ...*ir.Op) {
	for _, op := range ops {
		if op != nil {
			c.results[result].ops = append(c.results[result].ops, op)
		}
	}
}

// AddValues appends payload values to a result.
func (c *Call) AddValues(result int, values ...*ir.Value) {
	c.results[result].add(&handle{values: values})
}

// addParams appends attributes to a result.
func (c *Call) addParams(result int, params ...ir.Attr) {
	c.results[result].add(&handle{params: params})
}

// AddInts appends integers to a result, in the type that it asks for or else as i64.
func (c *Call) AddInts(result int, ints ...int64) {
	t := typeOf(c.Op.Result(result)).integer
	if t == nil {
		t = ir.I64
	}
	for _, n := range ints {
		c.addParams(result, ir.IntAttr(t, n))
	}
}

// Alive reports whether a payload op is still part of the program.
func (c *Call) Alive(op *ir.Op) bool { return c.alive(op) }

// Compiling reports whether the script runs as the first step of a compilation, whose entry function is then chosen.
func (c *Call) Compiling() bool { return c.Context.Entry != "" }
