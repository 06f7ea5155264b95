package tile

import (
	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

const period = schedule.AlignPeriod

// misalignment returns how far the row of the tile at origins starts past an aligned address. Moving the tile
// back by that much cancels, in the row's addresses, every term that is not a multiple of the period.
func (e *emitter) misalignment(origins []linear.Expr) linear.Expr {
	lead := e.s.Lead(e.k)
	start := lead.Offset
	for _, loop := range e.k.Outer() {
		if loop != e.s.Across[0] {
			start = start.Add(e.times(origins[loop], lead.Strides[loop]))
		}
	}
	_, rest := start.Split(period)
	if rest.IsConst() {
		return rest
	}
	b := e.home(rest).b
	// These terms alone may be negative, as in n - i, and addresses use the quotient too.
	periods := arith.Binary(b, arith.ShRSI, rest.Emit(b), log2(b, period))
	return rest.Sub(linear.Atom(periods).Scale(period))
}

// blocks returns how many blocks of n points cover a loop and its slack. An empty loop has none, as its buffers may be empty.
func (e *emitter) blocks(b *ir.Builder, loop int, n int64) linear.Expr {
	size, slack := e.k.Loops[loop].Size, e.s.Slack(loop)
	count := linear.CeilDiv(b, size.Plus(slack), linear.Const(n))
	if slack == 0 {
		return count
	}
	return linear.Min(b, count, size)
}

// shifted is bounded for the loop that Align moves back.
func (e *emitter) shifted(loop int, values []linear.Expr) (a axis) {
	size := e.k.Loops[loop].Size
	for _, v := range values {
		at, gap := v.Sub(e.shift), size.Sub(v).Bounds()
		switch {
		case gap.Hi <= 1-period:
		case gap.Lo > 0 && v.Bounds().Lo >= period-1:
			a = append(a, coord{at: at})
		default:
			a = append(a, coord{at: at, guard: e.less(at, size)})
		}
	}
	return a
}

func (e *emitter) periodic(d *dimension) bool {
	return e.s.Align && d.steps > 1 && d.lanes == 1 && e.s.InRegisters(e.k)
}

// periodicSteps runs the steps of an invocation a period of rows apart. They are then equally misaligned, and can keep what they share.
func (e *emitter) periodicSteps(d *dimension, group linear.Expr, run func(step linear.Expr)) {
	b, p := e.b(), linear.Const(period)
	first := linear.FloorDiv(b, group, p).Scale(period * d.steps).Add(linear.Mod(b, group, p))
	count := linear.Min(b, linear.Const(d.steps), linear.CeilDiv(b, d.total.Sub(first), p))
	e.steps(count, func(i linear.Expr) { run(first.Add(i.Scale(period))) })
}
