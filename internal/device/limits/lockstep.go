package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/formula"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// lockstep makes all invocations of a workgroup reach each subgroup op, so that barriers may stand there.
// Those that would have gone another way come along inactive, and skip whatever touches memory:
//
//	scf.if %c { %x = memref.load; %y = gpu.shuffle %x; memref.store %y }
//
// becomes
//
//	%x = scf.if %c { memref.load } else { 0 }; %y = gpu.shuffle %x; scf.if %c { memref.store %y }
//
// An i1 called active tells the others. It is nil where all are active.
type lockstep struct {
	l launch.Launch
	b *formula.Builder
	// diverges holds the ifs and loops in which invocations may part.
	diverges map[*ir.Op]bool
	visit    func(op *ir.Op, active *ir.Value)
}

func newLockstep(l launch.Launch) *lockstep {
	s, varies := &lockstep{l: l, b: formula.In(l.Op), diverges: map[*ir.Op]bool{}}, varying(l)
	for op := range l.Walk() {
		if op.Is(scf.If, scf.For, scf.While) {
			s.diverges[op] = slices.ContainsFunc(decider(op), func(v *ir.Value) bool { return varies[v] })
		}
	}
	return s
}

// run calls visit with each shuffle and subgroup reduction, and the builder before it.
func (s *lockstep) run(visit func(op *ir.Op, active *ir.Value)) {
	s.visit = visit
	s.block(s.l.Body(0), nil)
}

func (s *lockstep) block(block *ir.Block, active *ir.Value) {
	outer := s.b.Builder
	for op := range block.Ops() {
		if op != block.Last() {
			s.b.Before(op)
			s.op(op, active)
		}
	}
	s.b.Builder = outer
}

func (s *lockstep) op(op *ir.Op, active *ir.Value) {
	switch {
	case op.Is(gpu.Shuffle, gpu.SubgroupReduce):
		s.visit(op, active)
	case op.Is(gpu.Barrier, gpu.AllReduce): // the program promises that all are active, or none
	case !launch.Cooperates(op):
		s.skip(op, active)
	case active == nil && !s.diverges[op], op.Is(scf.For) && s.areFixed(decider(op)):
		for i := range op.Regions() {
			if body := op.Body(i); body != nil {
				s.block(body, active)
			}
		}
	case op.Is(scf.If):
		s.selection(op, active)
	case op.Is(scf.For):
		s.forLoop(op, active)
	case op.Is(scf.While):
		s.whileLoop(op, active)
	default:
		panic(op.Errorf("cannot hold a subgroup op that goes through workgroup memory"))
	}
}

// areFixed reports whether values are the same even in inactive invocations.
func (s *lockstep) areFixed(values []*ir.Value) bool {
	return !slices.ContainsFunc(values, func(v *ir.Value) bool { return v.Constant() == nil && v.DefinedIn(s.l.Op) })
}

// skip keeps inactive invocations from running op, unless that is harmless.
func (s *lockstep) skip(op *ir.Op, active *ir.Value) {
	makesBuffer := slices.ContainsFunc(ir.TypesOf(op.Results()), (*ir.Type).IsMemRef)
	if active != nil && (len(op.Regions()) > 0 || op.Effects() != ir.Pure && !makesBuffer) {
		runIf(op, active)
	}
}

// inline moves the ops of a block to the builder, to be run by the active invocations, and returns what it yields.
func (s *lockstep) inline(block *ir.Block, active *ir.Value, args ...*ir.Value) []*ir.Value {
	if block == nil {
		return nil
	}
	s.block(block, active)
	return s.b.MoveBody(block, args...)
}

func (s *lockstep) both(active *ir.Value, condition formula.Val) *ir.Value {
	if active == nil {
		return condition.Value
	}
	return condition.And(s.b.Of(active)).Value
}

func (s *lockstep) choose(condition *ir.Value, yes, no []*ir.Value) []*ir.Value {
	chosen := make([]*ir.Value, len(yes))
	for i := range chosen {
		chosen[i] = arith.Choose(s.b.Builder, condition, yes[i], no[i])
	}
	return chosen
}

func (s *lockstep) selection(op *ir.Op, active *ir.Value) {
	condition := s.b.Of(op.Arg(0))
	yes := s.inline(op.Body(0), s.both(active, condition))
	no := s.inline(op.Body(1), s.both(active, condition.Not()))
	op.ReplaceWith(s.choose(condition.Value, yes, no)...)
}

func (s *lockstep) forLoop(op *ir.Op, active *ir.Value) {
	less, end := arith.SLT, s.b.Of(op.Arg(1))
	if op.Attr("unsignedCmp") != nil {
		less = arith.ULT
	}
	starts := s.both(active, s.b.Of(op.Arg(0)).Compare(less, end))
	final := s.repeat(starts, append(op.Args()[:1:1], op.Args()[3:]...), func(running *ir.Value, state []*ir.Value) (*ir.Value, []*ir.Value) {
		carried := s.choose(running, s.inline(op.Body(0), running, state...), state[1:])
		i, step := s.b.Of(state[0]), s.b.Of(op.Arg(2))
		// The counter may wrap in the last step, so it is the distance that is tested.
		return s.both(running, step.Below(end.Sub(i))), append([]*ir.Value{i.Add(step).Value}, carried...)
	})
	op.ReplaceWith(final[1:]...)
}

func (s *lockstep) whileLoop(op *ir.Op, active *ir.Value) {
	n, starts := op.NumArgs(), s.both(active, s.b.Const(ir.I1, 1))
	final := s.repeat(starts, slices.Concat(op.Args(), zeros(s.b.Builder, op.Results())), func(running *ir.Value, state []*ir.Value) (*ir.Value, []*ir.Value) {
		tested := s.inline(op.Body(0), running, state[:n]...)
		more, results := s.both(running, s.b.Of(tested[0])), s.choose(running, tested[1:], state[n:])
		return more, slices.Concat(s.inline(op.Body(1), more, tested[1:]...), results)
	})
	op.ReplaceWith(final[n:]...)
}

// repeat builds a loop that goes on while any invocation is running, and returns the final state.
func (s *lockstep) repeat(running *ir.Value, state []*ir.Value, trip func(running *ir.Value, state []*ir.Value) (*ir.Value, []*ir.Value)) []*ir.Value {
	test := func(_ *ir.Builder, args []*ir.Value) (*ir.Value, []*ir.Value) { return args[0], args[1:] }
	body := func(inner *ir.Builder, args []*ir.Value) (next []*ir.Value) {
		s.b.Inside(inner, func() {
			more, state := trip(args[0], args[1:])
			some := s.b.Of(gpu.NewAllReduce(inner, "or", s.b.Of(more).Unsigned(ir.I32).Value)).NotEq(0)
			next = append([]*ir.Value{some.Value, more}, state...)
		})
		return next
	}
	return scf.NewWhile(s.b.Builder, append([]*ir.Value{s.b.Const(ir.I1, 1).Value, running}, state...), test, body).Results()[1:]
}
