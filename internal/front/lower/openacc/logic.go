package openacc

import (
	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/cf"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// truth is a condition that is either known, or an i1 of the program.
type truth struct {
	known bool
	v     *ir.Value
}

var yes, no = truth{known: true}, truth{}

func truthOf(v *ir.Value) truth {
	if n, ok := v.ConstantInt(); ok {
		return truth{known: n != 0}
	}
	return truth{v: v}
}

// logic emits only the conditions that it cannot decide.
type logic struct{ *ir.Builder }

func (l logic) not(x truth) truth {
	if x.v == nil {
		return truth{known: !x.known}
	}
	if op := x.v.DefinedBy(arith.XOrI); op != nil && truthOf(op.Arg(1)) == yes {
		return truthOf(op.Arg(0))
	}
	return truth{v: l.Value(arith.XOrI, ir.I1, x.v, arith.Int(l.Builder, ir.I1, 1))}
}

func opposite(x, y truth) bool {
	negates := func(x, y *ir.Value) bool {
		op := x.DefinedBy(arith.XOrI)
		return op != nil && op.Arg(0) == y && truthOf(op.Arg(1)) == yes
	}
	return x.v != nil && y.v != nil && (negates(x.v, y.v) || negates(y.v, x.v))
}

func (l logic) and(x, y truth) truth { return l.join(arith.AndI, no, x, y) }

func (l logic) or(x, y truth) truth { return l.join(arith.OrI, yes, x, y) }

func (l logic) join(def *ir.OpDef, deciding, x, y truth) truth {
	switch {
	case x == deciding || y == deciding || opposite(x, y):
		return deciding
	case x.v == nil || x == y:
		return y
	case y.v == nil:
		return x
	}
	return truth{v: l.Value(def, ir.I1, x.v, y.v)}
}

func (l logic) less(x, y linear.Expr) truth {
	if gap := y.Sub(x).Bounds(); gap.Lo > 0 || gap.Hi <= 0 {
		return truth{known: gap.Lo > 0}
	}
	return truthOf(arith.Compare(l.Builder, arith.SLT, x.Emit(l.Builder), y.Emit(l.Builder)))
}

// require makes the program fail at op unless ok holds.
func (l logic) require(op *ir.Op, ok truth, fault string) {
	if name := op.StringAttr("name"); name != "" {
		fault = "of " + name + " " + fault
	}
	if ok == no {
		panic(op.Errorf("%s", fault))
	}
	if ok != yes {
		cf.NewAssert(l.Builder, ok.v, "'"+op.Name()+"' "+fault)
	}
}

// when emits ops that run if cond holds, and returns the last that it adds to l's block, or nil.
func when(l logic, cond truth, emit func(b *ir.Builder)) *ir.Op {
	if cond == no {
		return nil
	}
	v := cond.v
	if cond == yes {
		v = arith.Int(l.Builder, ir.I1, 1)
	}
	return scf.NewIf(l.Builder, v, func(b *ir.Builder) []*ir.Value {
		emit(b)
		return nil
	}, nil)
}
