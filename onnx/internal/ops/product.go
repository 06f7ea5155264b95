package ops

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/file"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var productOps = table{
	"MatMul": func(n *node) tensor { return matMul(n.ranked(0, 1), n.ranked(1, 1)) },
	"Gemm": func(n *node) tensor {
		x := n.in(0)
		scaled := func(x tensor, name string) tensor {
			factor := n.float(name, 1)
			if x == nil || factor == 0 && name == "beta" {
				return nil
			}
			calc.Check(x.Type.IsFloat() || factor == float64(int32(factor)), "its %s must be whole for integers", name)
			return x.Scale(factor)
		}
		product := scaled(matMul(n.flipped(x.Ranked(2), "transA"), n.flipped(n.in(1).Ranked(2), "transB")), "alpha")
		return product.Apply(calc.Add, scaled(n.opt(2), "beta")).As(product.Shape...)
	},
	microsoft + "FusedMatMul": func(n *node) tensor {
		n.only("transBatchA", 0)
		n.only("transBatchB", 0)
		return matMul(n.flipped(n.floats(0, 1), "transA"), n.flipped(n.floats(1, 1), "transB")).Scale(n.float("alpha", 1))
	},
	"Einsum": einsum,
}

// flipped swaps the last two axes if an attribute says so.
func (n *node) flipped(x tensor, name string) tensor {
	if n.flag(name, false) && x.Rank() > 1 {
		return x.Move(x.Rank()-1, x.Rank()-2)
	}
	return x
}

// term is a tensor whose axes have labels: letters, or for axes that are broadcast negative numbers, -1 for the last.
type term struct {
	x      tensor
	labels []int
}

func matMul(a, b tensor) tensor {
	side := func(x tensor, labels ...int) term {
		if x.Rank() == 1 {
			return term{x, []int{'k'}}
		}
		return term{x, append(calc.Span(2-x.Rank(), 0), labels...)}
	}
	out := calc.Span(2-max(a.Rank(), b.Rank()), 0)
	if a.Rank() > 1 {
		out = append(out, 'm')
	}
	if b.Rank() > 1 {
		out = append(out, 'n')
	}
	return contract(out, side(a, 'm', 'k'), side(b, 'k', 'n'))
}

// contract multiplies terms, and sums over the labels that out lacks.
func contract(out []int, terms ...term) tensor {
	g, order, sizes := terms[0].x.G, slices.Clone(out), map[int]size.Size{}
	for _, t := range terms {
		for axis, label := range t.labels {
			switch have, ok := sizes[label]; {
			case !ok:
				sizes[label] = t.x.Shape[axis]
			case label < 0:
				sizes[label] = have.Broadcast(t.x.Shape[axis])
			default:
				sizes[label] = g.Same(have, t.x.Shape[axis])
			}
			if !slices.Contains(order, label) {
				order = append(order, label)
			}
		}
	}
	loops := make(shape, len(order))
	for i, label := range order {
		loops[i] = sizes[label]
	}
	return g.Reduce(loops[:len(out)], loops[len(out):], calc.Add, func(p point) (product scalar) {
		for i, t := range terms {
			var at []scalar
			for _, label := range t.labels {
				at = append(at, slices.Concat(p.Out, p.Over)[slices.Index(order, label)])
			}
			if factor := p.Spread(t.x, at...); i == 0 {
				product = factor
			} else {
				product = product.Mul(factor)
			}
		}
		return product
	})
}

// labelsOf reads the letters of one tensor. An ellipsis stands for rest axes.
func labelsOf(text string, rest int) (labels []int) {
	before, after, ellipsis := strings.Cut(text, "...")
	for _, r := range before + after {
		calc.Check(r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z', "its equation has %q, which is not a letter", r)
		labels = append(labels, int(r))
	}
	if ellipsis {
		labels = slices.Insert(labels, len(before), calc.Span(-rest, 0)...)
	}
	return labels
}

// withoutStretched drops each axis of size 1 whose letter has another size elsewhere, which broadcasts it as numpy does.
func withoutStretched(terms []term) (kept []term) {
	long := map[int]bool{}
	for _, t := range terms {
		for axis, label := range t.labels {
			long[label] = long[label] || !t.x.Shape[axis].Is(1)
		}
	}
	for _, t := range terms {
		stretched := slices.DeleteFunc(t.x.Others(), func(axis int) bool { return !t.x.Shape[axis].Is(1) || !long[t.labels[axis]] })
		kept = append(kept, term{t.x.Squeeze(stretched...), calc.Pick(t.labels, t.x.Others(stretched...))})
	}
	return kept
}

func einsum(n *node) tensor {
	equation := strings.ReplaceAll(single(n, "equation", n.attr("equation", file.KindString).Strings, ""), " ", "")
	inputs, output, explicit := strings.Cut(equation, "->")
	xs, parts := n.from(0, 1), strings.Split(inputs, ",")
	calc.Check(len(parts) == len(xs) && len(xs) <= file.MaxDepth, "%.200q does not fit %d inputs", equation, len(xs))
	var terms []term
	uses, batch := map[int]int{}, 0
	for i, x := range xs {
		rest := max(0, x.Rank()-len(labelsOf(parts[i], 0)))
		t := term{x, labelsOf(parts[i], rest)}
		calc.Check(len(t.labels) == x.Rank(), "%.200q does not fit %v", parts[i], x)
		for _, label := range t.labels {
			uses[label]++
		}
		terms, batch = append(terms, t), max(batch, rest)
	}
	out := labelsOf(output, batch)
	if !explicit {
		out = slices.DeleteFunc(calc.Span(-batch, 'z'+1), func(label int) bool { return label >= 0 && uses[label] != 1 })
	}
	for i, label := range out {
		calc.Check(uses[label] > 0 && !slices.Contains(out[:i], label), "%q must be in an input, and once in the result", rune(label))
	}
	terms = withoutStretched(terms)
	for len(terms) > 2 {
		kept := slices.DeleteFunc(calc.Span(-batch, 'z'+1), func(label int) bool {
			has := func(t term) bool { return slices.Contains(t.labels, label) }
			return !slices.ContainsFunc(terms[:2], has) || !slices.Contains(out, label) && !slices.ContainsFunc(terms[2:], has)
		})
		terms = append([]term{{contract(kept, terms[:2]...), kept}}, terms[2:]...)
	}
	return contract(out, terms...)
}
