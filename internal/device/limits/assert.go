package limits

import (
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
	skips := len(asserts) > 0 && !launch.Cooperates(l.Op)
	for i, op := range asserts {
		fail, end := failure(op), op.Block().Last()
		var results []*ir.Value
		guards := skips && i < maxGuards
		if guards {
			results = end.Args()
		}
		rest := op.Next()
		check := scf.NewIf(ir.Before(op), op.Arg(0), func(*ir.Builder) []*ir.Value { return results }, func(b *ir.Builder) []*ir.Value {
			fail(b)
			return zeros(b, results)
		})
		op.Erase()
		if guards {
			launch.MoveFrom(ir.Before(check.Body(0).Last()), rest)
			end.SetArgs(check.Results()...)
		}
	}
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
