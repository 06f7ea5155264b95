package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Operand is a value that a body takes from memory at each point: an element, or what some ops decode from several.
//
//	w = sitofp(q[n, b, j]) * extf(scale[n, b]);   out[m, n] += x[m, b, j] * w
//
// Here x and w are the operands. As w does not move with m, a tile decodes it once for all its rows.
type Operand struct {
	Value *ir.Value
	// Sources are the elements that it takes, the one that moves with most loops first.
	Sources []*Access
	// Decoder has the ops that compute Value from them. It is empty for a plain element.
	Decoder []*ir.Op
	// Loops are those that it moves with.
	Loops []int
}

// maxDecoder bounds the ops of a decoder, and so the time spent on finding them.
const maxDecoder = 64

// Uses reports whether the value moves with a loop.
func (o *Operand) Uses(loop int) bool { return slices.Contains(o.Loops, loop) }

// Operands returns what a stage reads at linear addresses, but for the sums of a reduction. No two have a source in common.
func (k *Kernel) Operands(s *Stage) (operands []*Operand) {
	decoded := k.decoded(s)
	for _, a := range slices.Concat(s.Operands, s.loads) {
		if a == nil || !a.Read || a.Write && s.Reduces {
			continue
		}
		i := slices.IndexFunc(decoded, func(o *Operand) bool { return slices.Contains(o.Sources, a) })
		if i < 0 {
			operands = append(operands, plainOperand(a))
		} else if decoded[i].Sources[0] == a {
			operands = append(operands, decoded[i])
		}
	}
	return operands
}

func plainOperand(a *Access) *Operand {
	return &Operand{Value: a.Element, Sources: []*Access{a}, Loops: a.loops()}
}

func (a *Access) loops() (loops []int) {
	for loop := range a.Strides {
		if a.Uses(loop) {
			loops = append(loops, loop)
		}
	}
	return loops
}

// decoded finds the largest parts of a reduction's body that move with only some of its loops.
func (k *Kernel) decoded(s *Stage) (operands []*Operand) {
	if s.Kind < linalg.KindReduction {
		return nil
	}
	var loops []int
	for _, a := range s.Accesses() {
		loops = union(loops, a.loops())
	}
	found := k.candidates(s, len(loops)-1)
	for op := range s.Body().Ops() {
		if op.NumResults() != 1 {
			continue
		}
		if o := found[op.Result(0)]; o != nil && len(o.Decoder) > 0 && len(o.Sources) > 0 && o.selfContained() && o.last(found) {
			operands = append(operands, o)
		}
	}
	return operands
}

// candidates returns each value of a body that follows from what the kernel does not write, and is an element or moves with at most so many loops.
func (k *Kernel) candidates(s *Stage, loops int) map[*ir.Value]*Operand {
	found := map[*ir.Value]*Operand{}
	for _, a := range s.Accesses() {
		if !k.Writes(a.Root) {
			found[a.Element] = plainOperand(a)
		}
	}
	for op := range s.Body().Ops() {
		if o := s.extend(op, found); o != nil && len(o.Loops) <= loops && len(o.Decoder) <= maxDecoder {
			slices.SortStableFunc(o.Sources, func(a, b *Access) int { return len(b.loops()) - len(a.loops()) })
			found[o.Value] = o
		}
	}
	return found
}

// factor returns a value of a body as an operand, whatever loops it moves with, or nil if it is none.
func (k *Kernel) factor(s *Stage, v *ir.Value) *Operand {
	if o := k.candidates(s, len(k.Loops))[v]; o != nil && len(o.Sources) > 0 && o.selfContained() {
		return o
	}
	return nil
}

func inBlockOrder(x, y *ir.Op) int {
	if x.Before(y) {
		return -1
	}
	return 1
}

// extend returns the result of op as an operand, if op only computes on the operands found so far.
func (s *Stage) extend(op *ir.Op, found map[*ir.Value]*Operand) *Operand {
	if op.NumResults() != 1 || len(op.Regions()) > 0 || op.Effects() != ir.Pure {
		return nil
	}
	o := &Operand{Value: op.Result(0), Decoder: []*ir.Op{op}}
	if op.Is(linalg.Index) {
		o.Loops = s.Indices[op.IntAttr("dim")].loops()
	}
	for _, v := range op.Args() {
		switch part := found[v]; {
		case part != nil:
			o.Sources, o.Decoder, o.Loops = union(o.Sources, part.Sources), union(o.Decoder, part.Decoder), union(o.Loops, part.Loops)
		case s.uniform(v) == nil:
			return nil
		}
	}
	slices.Sort(o.Loops)
	return o
}

// uniform returns the value from outside the op that v stands for at every point, or nil.
func (s *Stage) uniform(v *ir.Value) *ir.Value {
	switch {
	case v.Block() != s.Body():
		return v
	case v.Op() == nil && v.Index() < len(s.Inputs) && !s.Inputs[v.Index()].Type().IsMemRef():
		return s.Inputs[v.Index()]
	}
	return nil
}

// selfContained reports whether the rest of the body sees the sources only through the operand's value.
func (o *Operand) selfContained() bool {
	inside := map[*ir.Value]bool{}
	for _, a := range o.Sources {
		inside[a.Element] = true
	}
	for _, op := range slices.SortedFunc(slices.Values(o.Decoder), inBlockOrder) {
		if slices.ContainsFunc(op.Args(), func(v *ir.Value) bool { return inside[v] }) {
			inside[op.Result(0)] = true
		}
	}
	for v := range inside {
		for use := range v.Uses() {
			if v != o.Value && !slices.Contains(o.Decoder, use.Op) {
				return false
			}
		}
	}
	return true
}

// last reports whether the value goes into no other candidate.
func (o *Operand) last(found map[*ir.Value]*Operand) bool {
	for use := range o.Value.Uses() {
		if use.Op.NumResults() == 1 && found[use.Op.Result(0)] != nil {
			return false
		}
	}
	return true
}

func union[T comparable](list, more []T) []T {
	for _, x := range more {
		if !slices.Contains(list, x) {
			list = append(list, x)
		}
	}
	return list
}
