package ops

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/file"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

var controlOps = table{
	"If": func(n *node) tensor {
		then, otherwise := n.body("then_branch"), n.body("else_branch")
		return n.setAll(n.If(n.in(0).To(array.Bool).Size(), func() []tensor { return then() }, func() []tensor { return otherwise() }))
	},
	"Loop": loop, "Scan": scan,
	// A tensor is an optional that is present.
	"OptionalGetElement": func(n *node) tensor { return n.in(0) },
	"OptionalHasElement": func(n *node) tensor { return n.Constant(array.Of([]bool{n.raw(0) != nil})) },
}

// body returns what translates a graph that the node holds.
func (n *node) body(name string) func(args ...tensor) []tensor {
	g := n.attr(name, file.KindGraph).Graph
	calc.Check(g != nil, "it lacks its %s", name)
	return func(args ...tensor) []tensor { return n.tensors(n.graph(g, args)) }
}

func (n *node) setAll(results []tensor) tensor {
	for i, x := range results {
		n.set(i, x)
	}
	return nil
}

func loop(n *node) tensor {
	body, trips, state := n.body("body"), calc.Forever, n.from(2, 0)
	if most := n.opt(0); most != nil {
		trips = most.Size()
	}
	if cond := n.opt(1); cond != nil {
		trips = cond.To(array.Bool).Size().Select(trips, zero)
	}
	last, stacked := n.Loop(trips, state, func(trip size.Size, state []tensor) calc.Trip {
		results := body(slices.Concat([]tensor{n.FromSizes(array.I64, shape{trip}), n.Number(array.Bool, 1)}, state)...)
		calc.Check(len(results) > len(state), "its body gives too few results")
		// The body can end a loop that was given no condition. The standard says otherwise, but models are made for ONNX Runtime.
		more := results[0].To(array.Bool).Size()
		calc.Check(trips != calc.Forever || !more.Is(1), "it never ends")
		return calc.Trip{More: more, State: results[1:][:len(state)], Rows: results[1+len(state):]}
	})
	return n.setAll(append(last, stacked...))
}

func scan(n *node) tensor {
	body, inputs, count := n.body("body"), n.from(0, 1), n.count("num_scan_inputs", 0)
	calc.Check(count <= len(inputs), "it has too few inputs")
	state, scanned := inputs[:len(inputs)-count], inputs[len(inputs)-count:]
	axisAt := func(name string, i, rank int) int {
		if axes := n.ints(name); i < len(axes) {
			return axisOf(axes[i], rank)
		}
		return axisOf(0, rank)
	}
	directed := func(name string, i int, x tensor) tensor {
		if directions := n.ints(name); i < len(directions) && directions[i] != 0 {
			return x.Flip(0)
		}
		return x
	}
	for i, x := range scanned {
		scanned[i] = directed("scan_input_directions", i, x.Move(axisAt("scan_input_axes", i, x.Rank()), 0))
		n.Same(scanned[0].Shape[0], scanned[i].Shape[0])
	}
	last, stacked := n.Loop(scanned[0].Shape[0], state, func(trip size.Size, state []tensor) calc.Trip {
		args := slices.Clone(state)
		for _, x := range scanned {
			args = append(args, x.Row(0, trip))
		}
		results := body(args...)
		calc.Check(len(results) >= len(state), "its body gives too few results")
		return calc.Trip{More: one, State: results[:len(state)], Rows: results[len(state):]}
	})
	for i, x := range stacked {
		stacked[i] = directed("scan_output_directions", i, x).Move(0, axisAt("scan_output_axes", i, x.Rank()))
	}
	return n.setAll(append(last, stacked...))
}
