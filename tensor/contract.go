package tensor

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// MatMul returns the matrix product over the last two axes. The axes before them are a batch, and are
// broadcast. As in numpy, x may be a row vector, and y a column vector, whose axis the result lacks.
func (x Expr[T]) MatMul(y Expr[T]) Expr[T] {
	return apply[T]("MatMul", func(c *call) *node {
		switch {
		case x.n.rank() == 0 || y.n.rank() == 0:
			c.fail("a scalar is not a matrix; Mul takes one")
		case y.n.rank() == 1:
			return c.einsum("...k,k->...")
		case x.n.rank() == 1:
			return c.einsum("k,...kj->...j")
		}
		return c.einsum("...ik,...kj->...ij")
	}, x, y)
}

// Einsum sums products in Einstein's notation, as numpy's einsum does: "bij,bjk->bik". A letter stands for
// an axis, and those missing after "->" are summed over. Without "->" the result has the letters that appear
// once, in alphabetical order. Only the axes that "..." stands for are broadcast.
// The operands are multiplied in pairs, from left to right.
func Einsum[T array.Element](formula string, operands ...Expr[T]) Expr[T] {
	return apply[T]("Einsum", func(c *call) *node { return c.einsum(formula) }, anys(operands)...)
}

// label names an axis: a letter, or for the axes of an ellipsis a negative number, -1 for the last.
type label = int

// term is a tensor whose axes have labels.
type term struct {
	x      *node
	labels []label
}

func (c *call) einsum(formula string) *node {
	terms, out := c.parseEinsum(formula)
	for len(terms) > 2 {
		needed := slices.Concat(out, labelsOf(terms[2:]))
		kept := slices.DeleteFunc(distinct(labelsOf(terms[:2])), func(l label) bool { return !slices.Contains(needed, l) })
		terms = append([]term{{c.contract(terms[:2], kept), kept}}, terms[2:]...)
	}
	return c.cast(c.contract(terms, out), c.operands[0].dtype)
}

func (c *call) parseEinsum(formula string) (terms []term, out []label) {
	inputs, output, explicit := strings.Cut(strings.ReplaceAll(formula, " ", ""), "->")
	parts := strings.Split(inputs, ",")
	if len(parts) != len(c.operands) {
		c.fail("%q is for %d operands, but there are %d", formula, len(parts), len(c.operands))
	}
	batch := 0
	for i, x := range c.operands {
		rest := max(0, x.rank()-len(c.parseLabels(parts[i], 0)))
		labels := c.parseLabels(parts[i], rest)
		if len(labels) != x.rank() {
			c.fail("%q does not fit operand %d, which has %d axes", parts[i], i, x.rank())
		}
		terms, batch = append(terms, term{c.widen(x), labels}), max(batch, rest)
	}
	all := labelsOf(terms)
	if !explicit {
		out = slices.DeleteFunc(distinct(all), func(l label) bool {
			return l > 0 && slices.Contains(all[slices.Index(all, l)+1:], l)
		})
		slices.Sort(out)
		return terms, out
	}
	if batch > 0 && !strings.Contains(output, "...") {
		c.fail(`%q needs "..." in its result`, formula)
	}
	out = c.parseLabels(output, batch)
	for i, l := range out {
		if !slices.Contains(all, l) || slices.Contains(out[:i], l) {
			c.fail("in %q, %q must be in an operand, and once in the result", formula, rune(l))
		}
	}
	return terms, out
}

// parseLabels reads the letters of one tensor. An ellipsis stands for rest axes.
func (c *call) parseLabels(text string, rest int) []label {
	letters := func(part string) (labels []label) {
		for _, r := range part {
			if (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') {
				c.fail("%q has %q, which is not a letter", text, r)
			}
			labels = append(labels, label(r))
		}
		return labels
	}
	before, after, ellipsis := strings.Cut(text, "...")
	if !ellipsis {
		return letters(text)
	}
	return slices.Concat(letters(before), span(-rest, 0), letters(after))
}

func labelsOf(terms []term) (all []label) {
	for _, t := range terms {
		all = append(all, t.labels...)
	}
	return all
}

func distinct(labels []label) (once []label) {
	for _, l := range labels {
		if !slices.Contains(once, l) {
			once = append(once, l)
		}
	}
	return once
}

// contract multiplies one or two terms, and sums over the labels that out lacks.
func (c *call) contract(terms []term, out []label) *node {
	batch := slices.DeleteFunc(slices.Clone(out), func(l label) bool { return l > 0 })
	order := distinct(slices.Concat(batch, out, labelsOf(terms)))
	loops := func(labels []label) []int {
		found := make([]int, len(labels))
		for i, l := range labels {
			found[i] = slices.Index(order, l)
		}
		return found
	}
	n := c.nest(len(order))
	n.broadcast = len(batch)
	for _, t := range terms {
		n.read(t.x, loops(t.labels)...)
	}
	dtype, element := terms[0].x.dtype, first
	if len(terms) == 2 {
		element = c.product(dtype)
	}
	return n.yield(dtype, loops(out), c.choose(add, dtype), element)
}

// product returns the body that multiplies two operands.
func (c *call) product(dtype array.DType) body {
	def := c.choose(multiply, dtype)
	return func(b *ir.Builder, e []*ir.Value) *ir.Value { return arith.Binary(b, def, e[0], e[1]) }
}
