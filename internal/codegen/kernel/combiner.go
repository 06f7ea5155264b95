package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Combiner says how a reduction may be regrouped. Each run of points comes down to a tuple of values, its state:
// [Combiner.Start] gives that of one point, and [Combiner.Merge] that of two runs.
type Combiner struct {
	// Terms are the values in the body that a point contributes, one for each output.
	Terms []*ir.Value
	// Ops has the associative and commutative op that updates each output, or nil where the contest decides.
	Ops []*ir.OpDef

	outputs []*ir.Type
	contest *contest
}

// combinerOf returns nil if the points of a reduction must be taken one by one.
func combinerOf(s *linalg.Structured) *Combiner {
	c := &Combiner{outputs: ir.TypesOf(s.Body().Last().Args())}
	for i := range s.Outputs {
		op, term := s.Combiner(i)
		c.Ops, c.Terms = append(c.Ops, op), append(c.Terms, term)
	}
	for i := range s.Outputs {
		if c.Terms[i] == nil && c.contest == nil {
			c.findContest(s, i)
		}
	}
	if slices.Contains(c.Terms, nil) {
		return nil
	}
	return c
}

// Ordered reports whether runs must be merged in their order.
func (c *Combiner) Ordered() bool { return c.contest != nil }

// identityMayWin reports whether merging the state of no points could change the outputs. Only floats have a lead that loses every tie.
func (c *Combiner) identityMayWin() bool {
	return c.contest != nil && c.contest.takesTies && c.contest.compare != arith.CmpF
}

// Identity returns the state of no points.
func (c *Combiner) Identity() (state []ir.Attr) {
	for i, op := range c.Ops {
		switch {
		case op != nil:
			state = append(state, arith.Identity(op, c.outputs[i]))
		case i == c.contest.key:
			state = append(state, c.contest.worst)
		case c.Terms[i].Type() == ir.Index && c.outputs[i] == ir.I64:
			state = append(state, ir.IntAttr(ir.I32, 0))
		default:
			state = append(state, ir.ScalarAttr{Type: c.outputs[i]})
		}
	}
	if c.contest != nil {
		state = append(state, c.contest.noLead())
	}
	return state
}

// Start returns the state of a point, given its terms.
func (c *Combiner) Start(b *ir.Builder, terms []*ir.Value) []*ir.Value {
	if c.contest == nil {
		return terms
	}
	state := append(slices.Clone(terms), terms[c.contest.key])
	for i, term := range terms {
		if term.Type() != c.outputs[i] {
			state[i] = b.Value(arith.IndexCast, ir.I32, term)
		}
	}
	return state
}

// Merge returns the state of two runs, one just after the other. Given the outputs as the earlier, it returns their new values.
func (c *Combiner) Merge(b *ir.Builder, earlier, later []*ir.Value) []*ir.Value {
	merged := make([]*ir.Value, len(earlier))
	var wins *ir.Value
	if c.contest != nil {
		wins = c.contest.beats(b, later[len(later)-1], earlier[c.contest.key])
	}
	for i, old := range earlier {
		switch {
		case i < len(c.Ops) && c.Ops[i] != nil:
			merged[i] = arith.Binary(b, c.Ops[i], old, later[i])
		case later[i].Type() != old.Type():
			merged[i] = arith.Choose(b, wins, b.Value(arith.ExtSI, old.Type(), later[i]), old)
		default:
			merged[i] = arith.Choose(b, wins, later[i], old)
		}
	}
	return merged
}
