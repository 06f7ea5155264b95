package kernel

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/math"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// Online says how a chain with a softmax can run all its stages in one pass over the inner loop, so that no row of scores is kept:
//
//	m = max(x[j]);   l = sum(exp(x[j] - m));   out = sum(exp(x[j] - m) / l * v[j])
//
// Here m is the peak, and a weight is exp(x - m) times anything. The pass takes the peak so far for m, and rescales
// the sums of weights when that rises. The division by l is a step that waits for the whole sum.
type Online struct {
	// Peak is the output that holds the maximum.
	Peak *Access
	// Sums has the outputs that add up weights. Total is the first that takes them as they are, or nil.
	Sums  map[*Access]*Sum
	Total *Access
	// Early has the stages outside the inner loop that can run before it. The others follow it.
	Early map[*Stage]bool

	// waiting has each step, by its result.
	waiting map[*ir.Value]Step
}

// Sum says what happens to a weight on its way into a sum.
type Sum struct {
	Steps []Step
	// Large is set if a factor may be so large that the sum overflows before it is rescaled or divided.
	Large bool
	// Side is the place of the weight in the last product.
	Side int
}

// Zeroes reports whether a step may set the weights of a row to zero.
func (s *Sum) Zeroes() bool { return slices.ContainsFunc(s.Steps, Step.Zeroes) }

// Step is an op that scales a weight by what is known only at the end of the row.
type Step struct {
	Stage          *Stage
	Weight, Result *ir.Value
}

// Zeroes reports whether the step chooses between the weight and zero.
func (s Step) Zeroes() bool { return s.Result.Op().Is(arith.Select) }

// standIn returns what takes the place of the step in the loop. A choice of zero hides a NaN of the weights but none of
// the values, so there a weight is made finite, and [Online.Total] keeps its NaN. No number below 2 has the bit that is cleared.
func (s Step) standIn(b *ir.Builder, weight *ir.Value) *ir.Value {
	if !s.Zeroes() {
		return weight
	}
	return b.Value(arith.Bitcast, ir.F32, arith.Binary(b, arith.AndI, b.Value(arith.Bitcast, ir.I32, weight), arith.Int(b, ir.I32, 0x3FFFFFFF)))
}

// Excerpt is [Stage.Excerpt] without the steps.
func (o *Online) Excerpt(s *Stage, given, results []*ir.Value) *linalg.Structured {
	return s.excerpt(given, results, true, o.waiting)
}

// role is what a value has to do with the results of the reductions. A weight's is the last that can be used.
type role uint8

const (
	free    role = iota // nothing
	total               // it follows from them, and is the same for the whole row
	peak                // it is the maximum
	shifted             // x - m
	weight
	unknown
)

// fact is what is known of a value.
type fact struct {
	role role
	// moves is set if it may differ along the inner loop or a local one.
	moves bool
	// scored is set if it follows from the first product of a chain. Outside a chain, whatever moves may be a score.
	scored bool
	// id is equal for free values that are equal.
	id int
	// The rest is for a weight. multiplied is set once it may be above 1.
	Sum
	multiplied bool
}

func (f fact) perRow() bool { return f.role == total || f.role == peak }

// tracer follows the values of a chain from stage to stage.
type tracer struct {
	*Online
	k *Kernel
	// stored has the fact of each root that a stage has written. Merging has shown that all accesses to one have the same address.
	stored map[*ir.Value]fact
	facts  map[*ir.Value]fact
	ids    map[string]int
	// score is the id of the values that the peak is the maximum of.
	score int
	// used has the roots that a stage in the loop or after it takes, and needed those that steps read at the end.
	used, needed map[*ir.Value]bool
	// spoiled is set once a needed root is overwritten: a sum that ends after that can have no steps.
	spoiled bool
}

func newTracer(k *Kernel) *tracer {
	return &tracer{Online: &Online{Sums: map[*Access]*Sum{}, Early: map[*Stage]bool{}, waiting: map[*ir.Value]Step{}}, k: k,
		stored: map[*ir.Value]fact{}, facts: map[*ir.Value]fact{}, ids: map[string]int{}, used: map[*ir.Value]bool{}, needed: map[*ir.Value]bool{}}
}

// Online returns nil if the kernel is no such chain.
func (k *Kernel) Online() *Online {
	if !k.IsChain() {
		return nil
	}
	return k.trace()
}

// trace returns how the stages of [Kernel.UpToTotals] run in one pass, or nil if they cannot.
func (k *Kernel) trace() *Online {
	if k.traced || len(k.Inner()) != 1 {
		return k.online
	}
	k.traced = true
	t, chain := newTracer(k), k.IsChain()
	for i, s := range k.UpToTotals() {
		if !t.stage(s) || !chain && s.Inner && !s.Reduces && !k.Recomputable(i) {
			return nil
		}
	}
	if len(t.Sums) > 0 && (chain || len(t.waiting) == 0) {
		k.online = t.Online
	}
	return k.online
}

func (t *tracer) stage(s *Stage) bool {
	outputs := s.Operands[len(s.Inputs):]
	t.spoiled = t.spoiled || slices.ContainsFunc(outputs, func(a *Access) bool { return t.needed[a.Root] })
	late := slices.ContainsFunc(s.Accesses(), func(a *Access) bool { return t.stored[a.Root].role != free || a.Write && t.used[a.Root] })
	if !s.Inner && !late {
		t.Early[s] = true
	}
	for _, a := range s.Accesses() {
		t.facts[a.Element], t.used[a.Root] = t.read(a), t.used[a.Root] || !t.Early[s]
	}
	for op := range s.Body().Ops() {
		if !s.isOperand(op) && !op.Has(ir.Terminator) && !t.op(s, op) {
			return false
		}
	}
	for i, a := range outputs {
		f := t.of(s, s.Body().Last().Arg(i))
		switch {
		case s.Reduces:
			if !t.reduce(s, i) {
				return false
			}
			continue
		case !s.Inner && late:
			f = fact{role: total}
		case s.Inner && (!t.k.Temporary(a.Root) || f.role > weight || f.perRow()):
			return false
		case slices.ContainsFunc(t.k.Outer(), func(loop int) bool { return !t.k.Skips(s, loop) && !a.Uses(loop) }):
			// It is a sum over a local loop.
			if f.id, f.scored = t.intern(a), true; f.role != free {
				return false
			}
		}
		t.stored[a.Root] = f
	}
	return true
}

func (t *tracer) reduce(s *Stage, output int) bool {
	if s.Combiner == nil || s.Combiner.Ordered() || s.scans() {
		return false
	}
	a, combine, term := s.Operands[len(s.Inputs)+output], s.Combiner.Ops[output], t.of(s, s.Combiner.Terms[output])
	isWord := a.Element.Type() == ir.F32
	switch start := t.stored[a.Root]; {
	case term.role == weight && combine == arith.AddF && isWord && (!t.spoiled || len(term.Steps) == 0):
		if t.Sums[a] = &term.Sum; t.Total == nil && !term.multiplied && len(term.Steps) == 0 && !t.k.local(a) {
			t.Total = a
		}
	case term.role != free:
		return false
	case t.Peak == nil && isWord && (combine == arith.MaximumF || combine == arith.MaxNumF) && start.role == free && !t.k.local(a):
		t.Peak, t.score, t.stored[a.Root] = a, term.id, fact{role: peak}
		return true
	}
	t.stored[a.Root] = fact{role: total}
	return true
}

func (k *Kernel) local(a *Access) bool {
	return slices.ContainsFunc(a.loops(), func(loop int) bool { return k.Loops[loop].Local })
}

// PerRow reports whether an access of a chain moves neither with the inner loop nor with a local one.
func (k *Kernel) PerRow(a *Access) bool { return !k.local(a) && !a.Uses(k.Inner()[0]) }

func (t *tracer) intern(parts ...any) int {
	key := ""
	for _, part := range parts {
		switch part.(type) {
		case *ir.Value, *Access:
			key += fmt.Sprintf("%p ", part)
		default:
			key += fmt.Sprint(part, " ")
		}
	}
	if t.ids[key] == 0 {
		t.ids[key] = len(t.ids) + 1
	}
	return t.ids[key]
}

// address returns an id that is equal for equal functions of the loops.
func (t *tracer) address(a *Access) int {
	i := slices.IndexFunc(t.k.functions(), func(b *Access) bool { return b.Root == a.Root && b.sameAddress(a) })
	return t.intern("address", i)
}

func (t *tracer) read(a *Access) fact {
	f, ok := t.stored[a.Root]
	if !ok {
		f.id = t.address(a)
	} else if f.perRow() && !t.k.PerRow(a) {
		f.role = unknown
	}
	f.moves = !t.k.PerRow(a)
	return f
}

func (t *tracer) of(s *Stage, v *ir.Value) fact {
	if f, ok := t.facts[v]; ok {
		return f
	}
	if outside := s.uniform(v); outside != nil {
		return fact{id: t.intern(outside)}
	}
	return fact{id: t.intern(v), moves: true} // an input without a linear address
}

// op notes the fact of each result. It fails for an op in the loop that is not free, and that does more than compute.
func (t *tracer) op(s *Stage, op *ir.Op) bool {
	var f fact
	var args []fact
	key := []any{op.Name(), op.Attrs(), ir.TypesOf(op.Results())}
	for _, v := range slices.Concat(op.Args(), op.Captures()) {
		arg := t.of(s, v)
		args, key = append(args, arg), append(key, arg.id)
		f.role, f.moves, f.scored = max(f.role, arg.role), f.moves || arg.moves, f.scored || arg.scored
	}
	plain := len(op.Regions()) == 0 && op.Effects() == ir.Pure
	switch {
	case op.Is(linalg.Index):
		index := s.Indices[op.IntAttr("dim")]
		f.id, f.moves = t.address(index), !t.k.PerRow(index)
	case f.role == free && plain && op.NumResults() == 1:
		f.id = t.intern(key...)
	case f.role == free:
		f.moves = true
	case !plain && s.Inner:
		return false
	case f.perRow() && !f.moves:
		f.role = total
	default:
		f = t.weigh(s, op, args)
	}
	for _, v := range op.Results() {
		if t.facts[v] = f; f.role == free && f.id == 0 {
			t.facts[v] = fact{id: t.intern(v), moves: true, scored: f.scored}
		}
	}
	return true
}

// weigh returns the fact of an op that takes both what moves and what follows from the reductions.
func (t *tracer) weigh(s *Stage, op *ir.Op, args []fact) fact {
	at := slices.IndexFunc(args, func(f fact) bool { return f.role == weight })
	var scale fact
	switch {
	case op.Is(arith.SubF) && args[0].role == free && args[0].id == t.score && args[1].role == peak:
		return fact{role: shifted, moves: true}
	case op.Is(math.Exp) && args[0].role == shifted:
		return fact{role: weight, moves: true}
	case at >= 0 && !t.roundsAtAnyScale(op, args[at]):
		return fact{role: unknown}
	case op.Is(arith.ExtF, arith.TruncF) && at == 0:
		return args[0]
	case op.Is(arith.MulF) && at >= 0, op.Is(arith.DivF) && at == 0:
		scale = args[1-at]
	case op.Is(arith.Select) && at > 0 && isZero(s, op.Arg(3-at)) && args[0].perRow() && t.Total != nil && !args[at].multiplied:
		// A mask on the weights will not do: it hides the NaN of a row without keys, which the end of the row would bring back.
		scale = args[0]
	default:
		return fact{role: unknown}
	}
	f, result := args[at], op.Result(0)
	switch {
	case scale.role == free && !scale.scored && (t.k.IsChain() || !scale.moves):
		// Scores that are masked by the lowest float weigh 1 until a real one comes, so a sum of them would overflow.
		f.multiplied, f.Side, f.Large = true, at, f.Large || op.Is(arith.DivF) || !isSmall(op.Arg(1-at))
		return f
	case !scale.perRow() || result.Type() != ir.F32:
		return fact{role: unknown}
	}
	for _, a := range s.Accesses() {
		t.needed[a.Root] = t.needed[a.Root] || a.Read && t.k.PerRow(a)
	}
	t.waiting[result] = Step{s, op.Arg(at), result}
	f.Steps = append(slices.Clip(f.Steps), t.waiting[result])
	return f
}

// roundsAtAnyScale reports whether op does as well with the weight of one pass, which may be up to 1 where the program's is tiny.
// It must round without bias, must not overflow, and must be no coarser than the results, where its error would show.
func (t *tracer) roundsAtAnyScale(op *ir.Op, w fact) bool {
	const nearestEven = 0
	if op.NumResults() != 1 || op.Is(arith.TruncF) && arith.Rounding(op) != nearestEven {
		return false
	}
	shows := func(in ...*ir.Type) bool {
		return slices.ContainsFunc(t.k.Accesses(), func(a *Access) bool {
			return a.Write && slices.Contains(in, a.Root.Type().Elem()) && !t.k.Temporary(a.Root)
		})
	}
	switch op.Result(0).Type() {
	case ir.F64, ir.F32:
		return true
	case ir.BF16:
		return !shows(ir.F16, ir.F32, ir.F64)
	case ir.F16:
		return !w.multiplied && !op.Is(arith.DivF) && !shows(ir.F32, ir.F64)
	}
	return false
}

// isSmall reports whether v is an f16, or was one.
func isSmall(v *ir.Value) bool {
	if cast := v.DefinedBy(arith.ExtF); cast != nil {
		v = cast.Arg(0)
	}
	return v.Type() == ir.F16
}

func isZero(s *Stage, v *ir.Value) bool {
	if outside := s.uniform(v); outside != nil {
		v = outside
	}
	value, ok := v.Constant().(ir.ScalarAttr)
	return ok && value.Bits == 0
}
