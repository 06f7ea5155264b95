package limits

import (
	"slices"

	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// maxGuards bounds the nesting that assertions add to a kernel.
const maxGuards = 32

// reportAsserts turns each cf.assert in l into a store to the status buffer.
func reportAsserts(l launch.Launch) {
	guardAsserts(l, func(op *ir.Op) func(*ir.Builder) {
		status, code := l.Status(op.StringAttr("msg"), op.Loc)
		return func(b *ir.Builder) { report(b, status, code) }
	})
}

// guardAsserts replaces each cf.assert in l with a test, and with the code that failure returns for it. The rest of
// its block is skipped when it fails, as it may guard an access, unless other invocations wait for this one.
func guardAsserts(l launch.Launch, failure func(assert *ir.Op) func(*ir.Builder)) {
	var asserts []*ir.Op
	for op := range l.Walk() {
		if op.Is(cf.Assert) {
			asserts = append(asserts, op)
		}
	}
	if len(asserts) == 0 {
		return
	}
	skips, failed := !launch.Cooperates(l.Op), endLoops(l)
	for i, op := range asserts {
		fail, end := failure(op), op.Block().Last()
		var results []*ir.Value
		guards := skips && i < maxGuards
		if guards {
			results = guardedResults(op)
		}
		rest := op.Next()
		check := scf.NewIf(ir.Before(op), op.Arg(0), func(*ir.Builder) []*ir.Value { return results }, func(b *ir.Builder) []*ir.Value {
			fail(b)
			if failed != nil {
				memref.NewStore(b, arith.Int(b, ir.I32, 1), failed, arith.Idx(b, 0))
			}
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

// endLoops makes each scf.while in l end once the variable that it returns is set, since a loop may wait for
// what a failed assertion has skipped. It returns nil if there is no such loop.
func endLoops(l launch.Launch) (failed *ir.Value) {
	for loop := range l.Walk() {
		if !loop.Is(scf.While) || launch.Cooperates(loop) {
			continue
		}
		if failed == nil {
			b := l.Start().Builder
			failed = memref.NewAlloca(b, ir.MemRefType(ir.I32, 1))
			memref.NewStore(b, arith.Zero(b, ir.I32), failed, arith.Idx(b, 0))
		}
		end := loop.Body(0).Last()
		b := ir.Before(end)
		sound := arith.Compare(b, arith.EQ, memref.NewLoad(b, failed, arith.Idx(b, 0)), arith.Zero(b, ir.I32))
		end.SetArg(0, arith.Binary(b, arith.AndI, end.Arg(0), sound))
	}
	return failed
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
