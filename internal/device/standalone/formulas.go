package standalone

import (
	"math"

	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// formulas says the integers of the host as formulas. An i1 becomes a condition, and any other its signed value.
type formulas struct {
	abi.Formulas
	shader *abi.Shader
	known  map[*ir.Value]*abi.Formula
	// resolve returns another value for one that only repeats it.
	resolve func(*ir.Value) *ir.Value
}

// require adds a limit, unless it is sure to hold. An empty text is replaced by the formula.
func (f *formulas) require(holds *abi.Formula, text, why string) {
	for _, limit := range f.shader.Limits {
		if limit.Holds == holds {
			return
		}
	}
	if text == "" {
		text = holds.String()
	}
	if !holds.Is(1) {
		f.shader.Limits = append(f.shader.Limits, abi.Limit{Holds: holds, Text: text, Why: why})
		holds.Assume()
	}
}

// where returns the condition that holds if op does not run, or if holds does. It is nil if there is no such formula.
func (f *formulas) where(op *ir.Op, holds *abi.Formula) *abi.Formula {
	for ; holds != nil && op.Parent().Is(scf.If); op = op.Parent() {
		skipped := f.of(op.Parent().Arg(0))
		if skipped == nil {
			return nil
		}
		if op.Block() == op.Parent().Body(0) {
			skipped = f.New(abi.Not, skipped)
		}
		holds = f.New(abi.Either, skipped, holds)
	}
	return holds
}

// of returns the formula for v, or nil if it has none.
func (f *formulas) of(v *ir.Value) *abi.Formula {
	v = f.resolve(v)
	known, ok := f.known[v]
	if !ok && v.Op() != nil && v.Type().IsIntOrIndex() {
		known = f.translate(v, v.Op())
		f.known[v] = known
	}
	return known
}

func (f *formulas) translate(v *ir.Value, op *ir.Op) *abi.Formula {
	bits, operands := v.Type().Width(), op.Args()
	if n, ok := v.ConstantInt(); ok {
		return f.wrap(f.Const(n), bits)
	}
	if op.Is(scf.If) {
		operands = append(operands, op.Body(0).Last().Arg(v.Index()), op.Body(1).Last().Arg(v.Index()))
	}
	var args [3]*abi.Formula
	for i, operand := range operands[:min(len(operands), len(args))] {
		if args[i] = f.of(operand); args[i] == nil {
			return nil
		}
	}
	switch x, y, z := args[0], args[1], args[2]; {
	case op.Is(scf.If, arith.Select) && bits == 1:
		return f.New(abi.Either, f.New(abi.Both, x, y), f.New(abi.Both, f.New(abi.Not, x), z))
	case op.Is(scf.If, arith.Select):
		return f.New(abi.Select, x, y, z)
	case bits == 1 && op.Is(arith.AndI):
		return f.New(abi.Both, x, y)
	case bits == 1 && op.Is(arith.OrI):
		return f.New(abi.Either, x, y)
	case bits == 1 && op.Is(arith.XOrI) && y.Is(1):
		return f.New(abi.Not, x)
	case op.Is(arith.CmpI):
		return f.compare(arith.Predicate(op.IntAttr("predicate")), f.number(x), f.number(y))
	case x == nil || op.NumResults() != 1:
		return nil
	case y == nil:
		return f.wrap(f.cast(op, f.number(x)), bits)
	default:
		return f.wrap(f.binary(op, f.number(x), f.number(y)), bits)
	}
}

// number returns the signed value of x, which for a true i1 is -1.
func (f *formulas) number(x *abi.Formula) *abi.Formula {
	if x.IsCondition() {
		return f.New(abi.Select, x, f.Const(-1), f.Const(0))
	}
	return x
}

// wrap returns the integer of so many bits that has the low bits of x.
func (f *formulas) wrap(x *abi.Formula, bits int) *abi.Formula {
	sign := int64(1) << (bits - 1)
	switch {
	case x == nil:
		return nil
	case bits == 1:
		return f.New(abi.Equal, f.New(abi.And, x, f.Const(1)), f.Const(1))
	case bits == 64 || x.Lo >= -sign && x.Hi < sign:
		return x
	}
	return f.New(abi.Sub, f.New(abi.Xor, f.New(abi.And, x, f.Const(2*sign-1)), f.Const(sign)), f.Const(sign))
}

// unsigned returns an operand of op read as unsigned. One of 64 bits is required not to be negative.
func (f *formulas) unsigned(op *ir.Op, x *abi.Formula) *abi.Formula {
	switch bits := op.Arg(0).Type().Width(); {
	case x.Lo >= 0:
		return x
	case bits < 64:
		return f.New(abi.And, x, f.Const(1<<bits-1))
	}
	return f.atLeast(op, x, 0, "a size must not be negative")
}

// atLeast requires an operand of op to be n or more, and returns it.
func (f *formulas) atLeast(op *ir.Op, x *abi.Formula, n int64, why string) *abi.Formula {
	f.ensure(op, f.New(abi.AtMost, f.Const(n), x), why)
	return f.New(abi.Max, x, f.Const(n))
}

// ensure requires a condition wherever op runs.
func (f *formulas) ensure(op *ir.Op, holds *abi.Formula, why string) {
	if holds = f.where(op, holds); holds != nil {
		f.require(holds, "", why)
	}
}

func (f *formulas) cast(op *ir.Op, x *abi.Formula) *abi.Formula {
	switch {
	case op.Is(arith.ExtUI, arith.IndexCastUI) && op.Arg(0).Type().Width() < 64:
		return f.unsigned(op, x)
	case op.Is(arith.ExtSI, arith.TruncI, arith.IndexCast, arith.IndexCastUI, arith.Bitcast):
		return x
	}
	return nil
}

func (f *formulas) compare(p arith.Predicate, x, y *abi.Formula) *abi.Formula {
	switch p {
	case arith.EQ:
		return f.New(abi.Equal, x, y)
	case arith.NE:
		return f.New(abi.Not, f.New(abi.Equal, x, y))
	case arith.SGT, arith.SGE, arith.UGT, arith.UGE:
		x, y = y, x
	}
	op := abi.AtMost
	if p == arith.SLT || p == arith.SGT || p == arith.ULT || p == arith.UGT {
		op = abi.Less
	}
	switch {
	case p < arith.ULT:
	case y.Lo >= 0:
		return f.New(abi.Both, f.New(abi.AtMost, f.Const(0), x), f.New(op, x, y))
	case x.Lo >= 0:
		return f.New(abi.Either, f.New(abi.Less, y, f.Const(0)), f.New(op, x, y))
	default:
		x, y = f.New(abi.Xor, x, f.Const(math.MinInt64)), f.New(abi.Xor, y, f.Const(math.MinInt64))
	}
	return f.New(op, x, y)
}

var direct = map[*ir.OpDef]abi.Op{
	arith.AddI: abi.Add, arith.SubI: abi.Sub, arith.MulI: abi.Mul, arith.MinSI: abi.Min, arith.MaxSI: abi.Max,
	arith.AndI: abi.And, arith.OrI: abi.Or, arith.XOrI: abi.Xor,
}

func (f *formulas) binary(op *ir.Op, x, y *abi.Formula) *abi.Formula {
	if op.Is(arith.MulI) && op.Arg(0).Type() == ir.Index && min(x.Lo, y.Lo) >= 0 && float64(x.Hi)*float64(y.Hi) > 1<<62 {
		// With factors that are sizes, the formulas that follow need not allow for wrapping.
		for _, factor := range []*abi.Formula{x, y} {
			if holds := f.where(op, f.New(abi.AtMost, factor, f.Const(math.MaxInt32))); holds != nil && !factor.IsConst() {
				f.require(holds, usualLimit, usualCause)
			}
		}
	}
	if same, ok := direct[op.Def]; ok {
		return f.New(same, x, y)
	}
	switch op.Def {
	case arith.MinUI, arith.MaxUI:
		if x.Lo >= 0 && y.Lo >= 0 {
			return f.New(map[*ir.OpDef]abi.Op{arith.MinUI: abi.Min, arith.MaxUI: abi.Max}[op.Def], x, y)
		}
		return f.New(abi.Select, f.compare(map[*ir.OpDef]arith.Predicate{arith.MinUI: arith.ULT, arith.MaxUI: arith.UGT}[op.Def], x, y), x, y)
	case arith.ShLI, arith.ShRSI, arith.ShRUI:
		const why = "a shift must be within the width"
		most := f.Const(int64(min(op.Arg(0).Type().Width()-1, 62)))
		f.ensure(op, f.New(abi.AtMost, y, most), why)
		if y = f.New(abi.Power, f.New(abi.Min, f.atLeast(op, y, 0, why), most)); op.Is(arith.ShLI) {
			return f.New(abi.Mul, x, y)
		}
	}
	if op.Is(arith.DivUI, arith.RemUI, arith.CeilDivUI, arith.ShRUI) {
		x = f.unsigned(op, x)
	} else if !op.Has(ir.Divides) && !op.Is(arith.ShRSI) {
		return nil
	}
	y = f.atLeast(op, y, 1, "a divisor must be positive")
	quotient, rest, zero := f.New(abi.Div, x, y), f.New(abi.Rem, x, y), f.Const(0)
	adjusted := func(by int64, when *abi.Formula) *abi.Formula {
		return f.New(abi.Add, quotient, f.New(abi.Select, when, f.Const(by), zero))
	}
	switch {
	case op.Is(arith.RemSI, arith.RemUI):
		return rest
	case op.Is(arith.CeilDivSI, arith.CeilDivUI) && x.Lo >= 0:
		return f.New(abi.CeilDiv, x, y)
	case op.Is(arith.CeilDivSI):
		return adjusted(1, f.New(abi.Less, zero, rest))
	case op.Is(arith.FloorDivSI, arith.ShRSI):
		return adjusted(-1, f.New(abi.Less, rest, zero))
	}
	return quotient
}
