package kernel

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	mathops "github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
)

// MergeAll returns the state of some points in a row. It merges pairwise, which waits less on each result than a chain does.
func (c *Combiner) MergeAll(b *ir.Builder, points [][]*ir.Value) (state []*ir.Value) {
	points, firsts := c.fromFirst(b, points)
	if c.contest != nil && c.Ops[c.contest.key] != nil && c.outputs[c.contest.key] == ir.F32 && len(points) > 2 {
		state = c.tournament(b, points)
	} else {
		state = c.pairwise(b, points)
	}
	for i, first := range firsts {
		if first != nil {
			state[i] = arith.Binary(b, arith.AddI, state[i], first)
		}
	}
	return state
}

// fromFirst returns the points with each position that goes with the winner counted from that of the first point, where
// that makes constants of them. It also returns the positions of the first point, or nil for any other value.
func (c *Combiner) fromFirst(b *ir.Builder, points [][]*ir.Value) (shifted [][]*ir.Value, firsts []*ir.Value) {
	for _, point := range points {
		shifted = append(shifted, slices.Clone(point))
	}
	distance := func(v, first *ir.Value) (int64, bool) {
		if !v.Op().Is(arith.IndexCast) || !first.Op().Is(arith.IndexCast) || v.Type() != ir.I32 {
			return 0, false
		}
		d := linear.Of(v.Op().Arg(0)).Sub(linear.Of(first.Op().Arg(0)))
		return d.C, d.IsConst()
	}
	firsts = make([]*ir.Value, len(c.Ops))
	for i, first := range points[0][:len(c.Ops)] {
		varies := func(point []*ir.Value) bool { _, ok := distance(point[i], first); return !ok }
		if c.Ops[i] != nil || i == c.contest.key || slices.ContainsFunc(points, varies) {
			continue
		}
		for p, point := range points {
			d, _ := distance(point[i], first)
			shifted[p][i], firsts[i] = arith.Int(b, ir.I32, d), first
		}
	}
	return shifted, firsts
}

func (c *Combiner) pairwise(b *ir.Builder, points [][]*ir.Value) []*ir.Value {
	if half := len(points) / 2; half > 0 {
		return c.Merge(b, c.pairwise(b, points[:half]), c.pairwise(b, points[half:]))
	}
	state := points[0]
	// A key that only takes winners passes over a NaN, which must then not hide the points after it.
	if c.contest != nil && c.Ops[c.contest.key] == nil && c.contest.compare == arith.CmpF {
		key := &state[c.contest.key]
		*key = arith.Choose(b, arith.CompareF(b, arith.ORD, *key, *key), *key, arith.Const(b, c.contest.worst))
	}
	return state
}

// tournament is pairwise for a key that a NaN spoils, in half the instructions. Until that happens the key equals the lead,
// but for the sign of a zero, so only the lead is kept. A maximum is negative only if all values are.
func (c *Combiner) tournament(b *ir.Builder, points [][]*ir.Value) []*ir.Value {
	key, lead, signs := c.contest.key, len(c.Ops), arith.AndI
	if c.Ops[key] == arith.MinimumF {
		signs = arith.OrI
	}
	var play func(points [][]*ir.Value) (state []*ir.Value, clean, sign *ir.Value)
	play = func(points [][]*ir.Value) (state []*ir.Value, clean, sign *ir.Value) {
		if v := points[0][key]; len(points) == 1 {
			return points[0], arith.CompareF(b, arith.ORD, v, v), b.Value(arith.Bitcast, ir.I32, v)
		}
		state, clean, sign = play(points[:len(points)/2])
		later, laterClean, laterSign := play(points[len(points)/2:])
		wins := arith.Binary(b, arith.AndI, clean, c.contest.beats(b, later[lead], state[lead]))
		for i := range state {
			if i == lead || c.Ops[i] == nil {
				state[i] = arith.Choose(b, wins, later[i], state[i])
			} else if i != key {
				state[i] = arith.Binary(b, c.Ops[i], state[i], later[i])
			}
		}
		return state, arith.Binary(b, arith.AndI, clean, laterClean), arith.Binary(b, signs, sign, laterSign)
	}
	state, clean, sign := play(points)
	best := arith.Binary(b, mathops.CopySign, state[lead], b.Value(arith.Bitcast, ir.F32, sign))
	state[key] = arith.Choose(b, clean, best, arith.Float(b, ir.F32, math.NaN()))
	return state
}
