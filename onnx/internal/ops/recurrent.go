package ops

import (
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/file"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var recurrentOps = table{
	"RNN":  func(n *node) tensor { return recur(n, n.in(1), n.in(2), plainCell) },
	"GRU":  func(n *node) tensor { return recur(n, n.in(1), n.in(2), gruCell) },
	"LSTM": func(n *node) tensor { return recur(n, n.in(1), n.in(2), lstmCell) },
	microsoft + "DynamicQuantizeLSTM": func(n *node) tensor {
		weights := func(i, scale int) tensor {
			spread := func(x tensor) tensor { return x.Flat().Unflatten(0, n.in(i).Ranked(3).Shape[0]).Unsqueeze(1) }
			return quantity{n.in(i), spread(n.floats(scale, 1)), spread(n.in(scale + 1))}.real().Move(2, 1)
		}
		c := lstmCell
		c.quantizes = true
		return recur(n, weights(1, 8), weights(2, 10), c)
	},
}

// cell is a kind of recurrent layer.
type cell struct {
	gates, states int
	activations   []string
	// step returns the next states, given the product of the input with its weights.
	step func(l *layer, input tensor, state []tensor) []tensor
	// quantizes is set if the input, and the hidden state at each step, are rounded to 256 levels for their products.
	quantizes bool
}

var (
	plainCell = cell{gates: 1, states: 1, activations: []string{"Tanh"}, step: plainStep}
	gruCell   = cell{gates: 3, states: 1, activations: []string{"Sigmoid", "Tanh"}, step: gruStep}
	lstmCell  = cell{gates: 4, states: 2, activations: []string{"Sigmoid", "Tanh", "Tanh"}, step: lstmStep}

	activations = map[string]func(scalar) scalar{"sigmoid": sigmoid, "tanh": tanh, "relu": relu, "softsign": softsign, "softplus": softplus}
)

// layer is one direction of a recurrent op.
type layer struct {
	*node
	direction     int
	hidden        size.Size
	weights, bias tensor
	activations   []string
	quantizes     bool
}

// project multiplies x by weights that have a row for each result.
func (l *layer) project(x, weights tensor) tensor {
	if l.quantizes {
		x = l.quantizeDynamically(x).real()
	}
	return matMul(x, weights.Move(1, 0))
}

// gates returns some of those that lie along the last axis of x.
func (l *layer) gates(x tensor, first, count int) tensor {
	return x.Slice(x.Rank()-1, l.hidden.Times(first), l.hidden.Times(count))
}

func (l *layer) recurrence(h tensor, first, count int) tensor {
	return l.project(h, l.weights.Slice(0, l.hidden.Times(first), l.hidden.Times(count))).Apply(calc.Add, l.gates(l.bias, first, count))
}

func (l *layer) activate(which int, x tensor) tensor {
	f := activations[strings.ToLower(l.activations[which])]
	calc.Check(f != nil, "the activation %.200q is not supported", l.activations[which])
	return x.Map(func(e scalar) scalar {
		// The last of an LSTM applies to its cell, which is not clipped.
		if limit := l.float("clip", 0); l.has("clip") && which < 2 {
			e = e.Clamp(-limit, limit)
		}
		return f(e)
	})
}

func plainStep(l *layer, input tensor, state []tensor) []tensor {
	return []tensor{l.activate(0, input.Apply(calc.Add, l.recurrence(state[0], 0, 1)))}
}

func gruStep(l *layer, input tensor, state []tensor) []tensor {
	h := state[0]
	both := l.activate(0, l.gates(input, 0, 2).Apply(calc.Add, l.recurrence(h, 0, 2)))
	update, reset := l.gates(both, 0, 1), l.gates(both, 1, 1)
	recalled := l.recurrence(h.Apply(calc.Mul, reset), 2, 1)
	if l.flag("linear_before_reset", false) {
		recalled = l.recurrence(h, 2, 1).Apply(calc.Mul, reset)
	}
	fresh := l.activate(1, l.gates(input, 2, 1).Apply(calc.Add, recalled))
	return []tensor{calc.Map(func(e []scalar) scalar { return e[0].Like(1).Sub(e[0]).Mul(e[1]).Add(e[0].Mul(e[2])) }, update, fresh, h)}
}

func lstmStep(l *layer, input tensor, state []tensor) []tensor {
	l.only("input_forget", 0)
	sums := input.Apply(calc.Add, l.recurrence(state[0], 0, 4))
	gate := func(i int, c tensor) tensor {
		sum := l.gates(sums, i, 1)
		if peepholes := l.opt(7); peepholes != nil {
			sum = sum.Apply(calc.Add, c.Apply(calc.Mul, l.gates(peepholes.Ranked(2).To(c.Type).Row(0, size.Of(l.direction)), i, 1)))
		}
		return l.activate(0, sum)
	}
	c := gate(2, state[1]).Apply(calc.Mul, state[1]).Apply(calc.Add, gate(0, state[1]).Apply(calc.Mul, l.activate(1, l.gates(sums, 3, 1))))
	return []tensor{gate(1, c).Apply(calc.Mul, l.activate(2, c)), c}
}

func recur(n *node, w, r tensor, c cell) tensor {
	dtype, batchFirst := n.floats(0, 3).Type, n.flag("layout", false)
	swapped := func(x tensor) tensor {
		if batchFirst {
			return x.Ranked(3).Move(0, 1)
		}
		return x.Ranked(3)
	}
	x, direction, hidden, count := swapped(n.in(0)).Wide(), n.choice("direction", "forward", "reverse", "bidirectional"), r.Ranked(3).Shape[2], 1
	if direction == "bidirectional" {
		count = 2
	}
	if n.has("hidden_size") {
		hidden = n.Same(hidden, size.Of(n.count("hidden_size", 0)))
	}
	names := n.attr("activations", file.KindStrings).Strings
	if names == nil {
		names = slices.Repeat(c.activations, count)
	}
	calc.Check(len(names) >= count*len(c.activations), "it has too few activations")
	directions, width := size.Of(count), hidden.Times(c.gates)
	optional := func(i int, arrange func(tensor) tensor, dims ...size.Size) tensor {
		if given := n.opt(i); given != nil {
			return arrange(given).To(x.Type).As(dims...)
		}
		return n.Fill(x.Type, dims, 0)
	}
	w, r = w.To(x.Type).As(directions, width, x.Shape[2]), r.To(x.Type).As(directions, width, hidden)
	bias := optional(3, tensor.Wide, directions, width.Times(2))

	outputs := make([][]tensor, 1+c.states)
	for d := range count {
		own := func(x tensor) tensor { return x.Row(0, size.Of(d)) }
		l := &layer{n, d, hidden, own(r), own(bias).Slice(0, width, width), names[d*len(c.activations):], c.quantizes}
		var state []tensor
		for i := range c.states {
			state = append(state, own(optional(5+i, swapped, directions, x.Shape[1], hidden)))
		}
		inputs := l.project(x, own(w)).Apply(calc.Add, own(bias).Slice(0, zero, width))
		for i, y := range l.run(c, inputs, state, direction == "reverse" || d == 1) {
			outputs[i] = append(outputs[i], y.Unsqueeze(y.Rank()-2))
		}
	}
	for i := range c.states {
		n.set(1+i, swapped(calc.Concat(0, outputs[1+i]...)).To(dtype))
	}
	y := calc.Concat(1, outputs[0]...).To(dtype)
	if batchFirst {
		return y.Move(2, 0)
	}
	return y
}

// run returns the hidden state of every step, and then the last states. A step past the length of its sequence changes nothing,
// and an empty sequence ends in zeros.
func (l *layer) run(c cell, inputs tensor, state []tensor, backward bool) []tensor {
	steps, lengths := inputs.Shape[0], l.opt(4)
	longerThan := func(t size.Size) tensor {
		return lengths.As(inputs.Shape[1]).Map(func(length scalar) scalar { return length.To(array.I32).Greater(t) }).Unsqueeze(1)
	}
	orZero := func(live, h scalar) scalar { return live.Select(h, 0) }
	last, rows := l.Loop(steps, state, func(t size.Size, state []tensor) calc.Trip {
		if backward {
			t = steps.Plus(-1).Sub(t)
		}
		next := c.step(l, inputs.Row(0, t), state)
		row := next[0]
		if lengths != nil {
			live := longerThan(t)
			row = live.Zip(row, orZero)
			for i := range next {
				next[i] = calc.Map(func(e []scalar) scalar { return e[0].Select(e[1], e[2]) }, live, next[i], state[i])
			}
		}
		return calc.Trip{More: one, State: next, Rows: []tensor{row}}
	})
	if lengths != nil {
		for i, x := range last {
			last[i] = longerThan(zero).Zip(x, orZero)
		}
	}
	if backward {
		rows[0] = rows[0].Flip(0)
	}
	return append(rows, last...)
}
