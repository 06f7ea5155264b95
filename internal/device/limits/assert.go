package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// maxGuards bounds the nesting that assertions add to a kernel.
const maxGuards = 32

// reportAsserts has each invocation of l store its first failed cf.assert in the status buffer, as it ends.
func reportAsserts(l launch.Launch) {
	var status *ir.Value
	failure := guardAsserts(l, func(op *ir.Op) (code *ir.Value) {
		status, code = l.Status(op.StringAttr("msg"), op.Loc)
		return code
	})
	if failure != nil {
		b := l.End().Builder
		code := memref.NewLoad(b, failure, arith.Idx(b, 0))
		report(launch.If(b, arith.Compare(b, arith.NE, code, arith.Zero(b, ir.I32))).Builder, status, code)
	}
}

// guardAsserts replaces each cf.assert in l with a test. It returns a variable that gets the code of the first to fail, or nil if there are none.
// The rest of its block is skipped when one fails, as it may guard an access, unless other invocations wait for this one.
func guardAsserts(l launch.Launch, codeOf func(assert *ir.Op) *ir.Value) (failure *ir.Value) {
	var asserts []*ir.Op
	for op := range l.Walk() {
		if op.Is(cf.Assert) {
			asserts = append(asserts, op)
		}
	}
	if len(asserts) == 0 {
		return nil
	}
	start := l.Start().Builder
	failure = memref.NewAlloca(start, ir.MemRefType(ir.I32, 1))
	at, none := arith.Idx(start, 0), arith.Zero(start, ir.I32)
	memref.NewStore(start, none, failure, at)
	soFar := func(b *ir.Builder) (code, sound *ir.Value) {
		code = memref.NewLoad(b, failure, at)
		return code, arith.Compare(b, arith.EQ, code, none)
	}
	// A loop may wait for what a failure has skipped.
	for loop := range l.WalkPost() {
		if mayNotEnd(loop) && !launch.Cooperates(loop) {
			if loop.Is(scf.For) {
				loop = launch.AsWhile(ir.Before(loop), loop)
			}
			end := loop.Body(0).Last()
			_, sound := soFar(ir.Before(end))
			end.SetArg(0, arith.Binary(ir.Before(end), arith.AndI, end.Arg(0), sound))
		}
	}
	skips := !launch.Cooperates(l.Op)
	for i, op := range asserts {
		code, end := codeOf(op), op.Block().Last()
		var results []*ir.Value
		guards := skips && i < maxGuards
		if guards {
			results = guardedResults(op)
		}
		rest := op.Next()
		check := scf.NewIf(ir.Before(op), op.Arg(0), func(*ir.Builder) []*ir.Value { return results }, func(b *ir.Builder) []*ir.Value {
			earlier, sound := soFar(b)
			memref.NewStore(b, arith.Choose(b, sound, code, earlier), failure, at)
			return zeros(b, results)
		})
		op.Erase()
		if guards {
			launch.MoveFrom(ir.Before(check.Body(0).Last()), rest)
			passed := ir.Mapping{}
			passed.SetAll(results, check.Results())
			end.SetArgs(passed.GetAll(end.Args())...)
		}
	}
	return failure
}

// mayNotEnd reports whether op is an scf.while, or an scf.for whose count of trips needs 64 bits.
func mayNotEnd(op *ir.Op) bool {
	if op.Is(scf.For) && op.Arg(0).Type() == ir.I64 {
		return op.Attr("unsignedCmp") != nil || linear.Glance().Span(op.Arg(0), op.Arg(1)) > linear.MaxSize
	}
	return op.Is(scf.While)
}

// guardedResults returns what the end of an assertion's block takes from the ops after it.
// A step of a counter moves ahead instead, so that it stays the same in all invocations.
func guardedResults(assert *ir.Op) (results []*ir.Value) {
	follows := func(v *ir.Value) bool { return v.Op() != nil && v.Block() == assert.Block() && assert.Before(v.Op()) }
	for _, v := range assert.Block().Last().Args() {
		if step := v.DefinedBy(arith.AddI); follows(v) && step != nil && !slices.ContainsFunc(step.Args(), follows) {
			step.MoveBefore(assert)
		} else if follows(v) {
			results = append(results, v)
		}
	}
	return results
}

// report stores code in the status buffer, unless an earlier failure is there.
func report(b *ir.Builder, status, code *ir.Value) {
	zero := arith.Idx(b, 0)
	first := arith.Compare(b, arith.EQ, readStatus(b, status), arith.Zero(b, ir.I32))
	memref.NewAtomicRMW(launch.If(b, first).Builder, "assign", code, status, zero)
}

// readStatus is atomic, since other invocations may be failing.
func readStatus(b *ir.Builder, status *ir.Value) *ir.Value {
	return memref.NewAtomicRMW(b, "ori", arith.Zero(b, ir.I32), status, arith.Idx(b, 0))
}
