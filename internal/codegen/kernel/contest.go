package kernel

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// contest is a reduction that keeps the best of some values, its key, and whatever goes with the winner. Argmax is one:
//
//	wins = v > best;   best = maximumf(v, best);   at = select(wins, i, at)
//
// Its state has one more value than it has outputs: the lead, which is the key of the last winner. The two differ
// once a NaN has spoilt the key, as nothing beats a NaN. That and ties are why the runs must keep their order.
type contest struct {
	// key is the output that the terms are compared with.
	key int
	ranking
	// worst loses to every number.
	worst ir.Attr
}

// ranking is a comparison of a term with the key, the same with its operands swapped, and the op that picks its winner.
type ranking struct {
	compare            *ir.OpDef
	predicate, swapped int64
	best               *ir.OpDef
	// takesTies is set if a term beats an equal key.
	takesTies bool
}

func rankings[P ~int64](compare, most, least *ir.OpDef, greater, less, atLeast, atMost P) []ranking {
	return []ranking{
		{compare, int64(greater), int64(less), most, false}, {compare, int64(atLeast), int64(atMost), most, true},
		{compare, int64(less), int64(greater), least, false}, {compare, int64(atMost), int64(atLeast), least, true},
	}
}

var allRankings = slices.Concat(
	rankings(arith.CmpF, arith.MaximumF, arith.MinimumF, arith.OGT, arith.OLT, arith.OGE, arith.OLE),
	rankings(arith.CmpI, arith.MaxSI, arith.MinSI, arith.SGT, arith.SLT, arith.SGE, arith.SLE),
	rankings(arith.CmpI, arith.MaxUI, arith.MinUI, arith.UGT, arith.ULT, arith.UGE, arith.ULE))

// findContest fills in the outputs of the contest whose key is the given output, if it is one.
func (c *Combiner) findContest(s *linalg.Structured, key int) {
	olds, news := s.Body().Args()[len(s.Inputs):], s.Body().Last().Args()
	update := news[key].Op()
	uses := slices.DeleteFunc(slices.Collect(olds[key].Uses()), func(use *ir.Use) bool { return use.Op == update })
	if len(uses) != 1 || update == nil || news[key].OnlyUse() == nil {
		return
	}
	compare, side := uses[0].Op, uses[0].Index
	at := slices.IndexFunc(allRankings, func(r ranking) bool {
		return compare.Is(r.compare) && compare.IntAttr("predicate") == [2]int64{r.swapped, r.predicate}[side]
	})
	if at < 0 {
		return
	}
	rank, term, wins := allRankings[at], compare.Arg(1-side), compare.Result(0)
	worst := arith.Identity(rank.best, term.Type())
	terms := slices.Clone(c.Terms)
	for use := range wins.Uses() {
		choice := use.Op
		if !choice.Is(arith.Select) || use.Index != 0 {
			return
		}
		i := slices.Index(news, choice.Result(0))
		if i < 0 || news[i].OnlyUse() == nil || choice.Arg(2) != olds[i] || i != key && olds[i].OnlyUse() == nil {
			return
		}
		terms[i] = position(choice.Arg(1))
	}
	picks := update.Is(rank.best) && slices.Contains(update.Args(), term) && slices.Contains(update.Args(), olds[key])
	if worst == nil || !arith.HasNaN(term.Type()) || !picks && terms[key] != term {
		return
	}
	if picks {
		c.Ops[key], terms[key] = rank.best, term
	}
	c.Terms, c.contest = terms, &contest{key, rank, worst}
}

// position returns the index that v widens to i64, or else v. Loops are shorter than 2^31, so the state can hold it in half the space.
func position(v *ir.Value) *ir.Value {
	if cast := v.DefinedBy(arith.IndexCast); cast != nil && v.Type() == ir.I64 && cast.Arg(0).DefinedBy(linalg.Index) != nil {
		return cast.Arg(0)
	}
	return v
}

// noLead is the lead of a run in which no point has won. Of integers, the first point wins wherever a tie would.
func (c *contest) noLead() ir.Attr {
	if c.compare == arith.CmpF {
		return ir.FloatAttr(arith.TypeOf(c.worst), math.NaN())
	}
	return c.worst
}

func (c *contest) beats(b *ir.Builder, lead, key *ir.Value) *ir.Value {
	if c.compare == arith.CmpF {
		return arith.CompareF(b, arith.FloatPredicate(c.predicate), lead, key)
	}
	return arith.Compare(b, arith.Predicate(c.predicate), lead, key)
}
