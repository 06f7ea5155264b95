package tensor

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	tensorop "github.com/spvgen/spvgen/internal/dialect/tensor"
	"github.com/spvgen/spvgen/ir"
)

// Variable is a pointer to an Expr of any element type.
type Variable interface{ slot() **node }

func (x *Expr[T]) slot() **node {
	if x == nil {
		return new(*node)
	}
	return &x.n
}

// Loop repeats a step count times when the function is called, with i from 0. The count is a scalar, and may be 0 or less.
//
// Loop itself calls step once, to build it. The step assigns new values to the carried variables, of the shapes that they had.
// Afterwards those hold the values after the last trip. Nothing else that depends on a trip can be used outside.
//
//	tensor.Loop(n, func(i tensor.Expr[int32]) { a, b = b, a.Add(b) }, &a, &b)
func Loop(count Expr[int32], step func(i Expr[int32]), carried ...Variable) {
	operands, slots := []Any{count}, []**node{}
	for _, v := range carried {
		slot := new(*node)
		if v != nil {
			slot = v.slot()
		}
		operands, slots = append(operands, Expr[bool]{*slot}), append(slots, slot)
	}
	outcome := apply[bool]("Loop", func(c *call) *node {
		c.needScalar(count.n)
		if step == nil {
			c.fail("the step is nil")
		}
		inits, args := c.operands[1:], []*node{c.node(array.I32, nil, nil)}
		for i, slot := range slots {
			if slices.Contains(slots[:i], slot) {
				c.fail("variable %d is named twice", i)
			}
			*slot = c.node(inits[i].dtype, inits[i].shape, nil)
			args = append(args, *slot)
		}
		step(Expr[int32]{args[0]})
		nexts := make([]*node, len(slots))
		for i, slot := range slots {
			nexts[i] = c.carry(*slot, inits[i])
		}
		if len(slots) == 0 {
			return count.n
		}
		loop := c.loop(args, nexts)
		for i, slot := range slots {
			*slot = c.result(loop, i, inits[i].dtype, inits[i].shape)
		}
		return loop
	}, operands...)
	if outcome.n.err != nil {
		for _, slot := range slots {
			*slot = outcome.n
		}
	}
}

// carry returns the next value of a variable, in the type of its first.
func (c *call) carry(next, init *node) *node {
	switch {
	case next == nil:
		c.fail("the step leaves a variable unset")
	case next.err != nil:
		panic(next.err)
	case next.rank() != init.rank():
		c.fail("the step changes the shape %s to %s", formatShape(init.shape), formatShape(next.shape))
	}
	for axis, size := range init.shape {
		if size != Dynamic {
			next = c.withSize(next, axis, size)
		}
	}
	return next
}

// loop returns the first result of a loop. Its operands are those of the call, and then all that the step takes from outside.
func (c *call) loop(args, nexts []*node) *node {
	outer, inits := invariants(args, nexts), c.operands[1:]
	return c.node(inits[0].dtype, inits[0].shape, func(b *ir.Builder, in []*ir.Value) *ir.Value {
		count, starts, captured := hostIndex(b, in[0]), in[1:len(c.operands)], in[len(c.operands):]
		return scf.NewFor(b, arith.Idx(b, 0), count, arith.Idx(b, 1), starts, func(b *ir.Builder, i *ir.Value, carried []*ir.Value) []*ir.Value {
			trip := b.Value(tensorop.FromElements, tensorType(array.I32, nil), b.Value(arith.IndexCast, ir.I32, i))
			w := writer{block: i.Block(), values: map[*node]*ir.Value{}}
			values := slices.Concat([]*ir.Value{trip}, carried, captured)
			for j, x := range slices.Concat(args, outer) {
				w.values[x] = values[j]
			}
			results, _ := w.write(nexts) // every input has its value
			for j, v := range results {
				results[j] = castTo(b, v, carried[j].Type())
			}
			return results
		}).Result(0)
	}, slices.Concat(c.operands, outer)...)
}

// invariants returns the nodes that do not depend on args, and that are results or the operands of nodes that do.
func invariants(args, results []*node) (found []*node) {
	varies, listed := map[*node]bool{}, map[*node]bool{}
	for _, x := range args {
		varies[x] = true
	}
	list := func(nodes []*node) {
		for _, x := range nodes {
			if !varies[x] && !listed[x] {
				found, listed[x] = append(found, x), true
			}
		}
	}
	var visit func(nodes []*node) (some bool)
	visit = func(nodes []*node) (some bool) {
		for _, x := range nodes {
			if _, seen := varies[x]; !seen {
				if varies[x] = visit(x.operands); varies[x] {
					list(x.operands)
				}
			}
			some = some || varies[x]
		}
		return some
	}
	visit(results)
	list(results)
	return found
}
