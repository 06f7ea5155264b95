package ops

import (
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/onnx/internal/calc"
	"github.com/spvgen/spvgen/onnx/internal/size"
)

// maxItems bounds the tensors of a sequence, each of which has ops of its own.
const maxItems = 4096

// A sequence exists only while compiling, so its length and the positions in it must be known then.
var sequenceOps = table{
	"SequenceEmpty": func(n *node) tensor {
		n.dtype("dtype", array.F32)
		return n.sequence(nil)
	},
	"SequenceConstruct": func(n *node) tensor { return n.sequence(n.from(0, 1)) },
	"SequenceLength":    func(n *node) tensor { return n.Number(array.I64, float64(len(n.items()))) },
	"SequenceAt":        func(n *node) tensor { return n.items()[n.item(1, len(n.items())-1)] },
	"SequenceErase":     func(n *node) tensor { return n.sequence(calc.With(n.items(), n.item(1, len(n.items())-1))) },
	"SequenceInsert": func(n *node) tensor {
		return n.sequence(slices.Insert(slices.Clone(n.items()), n.item(2, len(n.items())), n.in(1)))
	},
	"ConcatFromSequence": func(n *node) tensor {
		items := slices.Clone(n.items())
		calc.Check(len(items) > 0 && n.has("axis"), "it needs an axis, and a tensor to join")
		if n.flag("new_axis", false) {
			for i, x := range items {
				items[i] = x.Unsqueeze(axisOf(int64(n.int("axis", 0)), x.Rank()+1))
			}
		}
		return calc.Concat(n.axis("axis", 0, items[0]), items...)
	},
	"SplitToSequence": splitToSequence,
}

func (n *node) sequence(items []tensor) tensor {
	calc.Check(len(items) <= maxItems, "a sequence is over the limit of %d tensors", maxItems)
	x := n.Number(array.Bool, 0)
	n.notes[x] = note{isSequence: true, items: items}
	return x
}

func (n *node) items() []tensor {
	s := n.notes[n.raw(0)]
	calc.Check(s.isSequence, "its input 0 must be a sequence")
	return s.items
}

// item returns the position that an input gives, or else the last that is allowed.
func (n *node) item(input, last int) int {
	at := last
	if given := n.opt(input); given != nil {
		if at = small("position", given.Only().Ints("position")[0]); at < 0 {
			at += len(n.items())
		}
	}
	calc.Check(at >= 0 && at <= last, "the position is outside a sequence of %d tensors", len(n.items()))
	return at
}

func splitToSequence(n *node) tensor {
	x, given, keep := n.in(0), n.opt(1), n.flag("keepdims", true)
	axis, length := n.axis("axis", 0, x), one
	if given != nil && given.Rank() > 0 {
		return n.sequence(cut(x, axis, given.Sizes()))
	}
	if given != nil {
		length, keep = given.Size(), true
	}
	count := calc.Static(x.Shape[axis].CeilDiv(size.Of(max(calc.Static(length), 1))))
	calc.Check(count > 0 && count <= maxItems, "it must give from 1 to %d tensors", maxItems)
	parts := cut(x, axis, evenly(x.Shape[axis], length, count))
	for i := range parts {
		if !keep {
			parts[i] = parts[i].Squeeze(axis)
		}
	}
	return n.sequence(parts)
}
