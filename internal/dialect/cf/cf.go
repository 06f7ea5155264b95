// Package cf defines MLIR's cf dialect: branches between blocks, and assertions.
package cf

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/ir"
)

// Assert ends the program with a message unless its operand is true.
var Assert = ir.Define(ir.OpDef{
	Name:     "cf.assert",
	Operands: "arg:i1",
	Syntax:   "{arg}, {attr msg} {attrs}",
	Check: func(op *ir.Op) error {
		if _, ok := op.Attr("msg").(ir.StringAttr); !ok {
			return fmt.Errorf("needs a string for its message")
		}
		return nil
	},
})

// CheckAttr marks an assertion that the compiler made. Unlike with the program's own, nothing is promised of the state
// that its failure leaves.
const CheckAttr = "spvgen.check"

// NewAssert creates an assertion with [CheckAttr].
func NewAssert(b *ir.Builder, cond *ir.Value, message string) *ir.Op {
	return b.New(Assert, nil, cond).SetAttr("msg", ir.StringAttr(message)).SetAttr(CheckAttr, ir.UnitAttr{})
}

// Branch goes to another block.
var Branch = ir.Define(ir.OpDef{
	Name:     "cf.br",
	Operands: "destOperands:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Parse: func(p *ir.Parser, op *ir.Op) {
		op.AddArgs(parseTarget(p, op)...)
		p.Attrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		printTarget(p, op, 0)
		p.Attrs(op)
	},
	Check: func(op *ir.Op) error { return checkTargets(op, 1) },
})

// CondBranch goes to its first successor if the condition holds, and else to its second.
var CondBranch = ir.Define(ir.OpDef{
	Name:     "cf.cond_br",
	Operands: "condition:i1 trueDestOperands:any... falseDestOperands:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Props:    []string{"branch_weights"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		condition := p.Resolve(p.Ref(), ir.I1)
		if p.Accept("weights") {
			p.Expect("(")
			op.SetAttr("branch_weights", ir.Array(ir.I32, p.Ints()...))
			p.Expect(")")
		}
		p.Expect(",")
		taken := parseTarget(p, op)
		p.Expect(",")
		op.SetGroups([]*ir.Value{condition}, taken, parseTarget(p, op))
		p.Attrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", op.Arg(0))
		if weights := op.Attr("branch_weights"); weights != nil {
			p.Printf(" weights([%v])", ir.Ints(weights))
		}
		for i := range op.Successors {
			p.Printf(",")
			printTarget(p, op, i)
		}
		p.Attrs(op, "branch_weights")
	},
	Check: func(op *ir.Op) error { return checkTargets(op, 2) },
})

// Switch goes to successor i+1 if its flag equals case_values[i], and else to successor 0.
var Switch = ir.Define(ir.OpDef{
	Name:     "cf.switch",
	Operands: "flag:int defaultOperands:any... caseOperands:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Props:    []string{"case_values", "case_operand_segments"},
	Parse:    parseSwitch,
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v : %v, [default:", op.Arg(0), op.Arg(0).Type())
		printTarget(p, op, 0)
		for i, value := range ir.Ints(op.Attr("case_values")) {
			p.Printf(", %d:", value)
			printTarget(p, op, i+1)
		}
		p.Printf("]")
		p.Attrs(op, "case_values", "case_operand_segments")
	},
	Check: func(op *ir.Op) error {
		cases := len(ir.Ints(op.Attr("case_values")))
		if !op.Arg(0).Type().IsInt() || len(ir.Ints(op.Attr("case_operand_segments"))) != cases {
			return fmt.Errorf("needs an integer flag, and operands for each case")
		}
		return checkTargets(op, cases+1)
	},
})

func parseSwitch(p *ir.Parser, op *ir.Op) {
	flag := p.Param()
	p.Expect(",", "[", "default", ":")
	otherwise := parseTarget(p, op)
	var passed []*ir.Value
	var values []uint64
	var sizes []int64
	for p.Accept(",") {
		values = append(values, p.ScalarOf(flag.Type).Bits)
		p.Expect(":")
		args := parseTarget(p, op)
		passed, sizes = append(passed, args...), append(sizes, int64(len(args)))
	}
	p.Expect("]")
	op.SetGroups([]*ir.Value{p.Resolve(flag.Ref, flag.Type)}, otherwise, passed)
	op.SetAttr("case_operand_segments", ir.Array(ir.I32, sizes...))
	if len(values) > 0 {
		op.SetAttr("case_values", ir.Dense(ir.VectorType(flag.Type, int64(len(values))), values...))
	}
	p.Attrs(op)
}

// Passed returns the values that a branch gives to its successor i.
func Passed(op *ir.Op, i int) []*ir.Value {
	switch {
	case op.Name() == "cf.br":
		return op.Args()
	case op.Name() == "cf.cond_br":
		return op.Group([...]string{"trueDestOperands", "falseDestOperands"}[i])
	case i == 0:
		return op.Group("defaultOperands")
	}
	rest, sizes := op.Group("caseOperands"), ir.Ints(op.Attr("case_operand_segments"))
	for _, n := range sizes[:i-1] {
		rest = rest[n:]
	}
	return rest[:sizes[i-1]]
}

func parseTarget(p *ir.Parser, op *ir.Op) (args []*ir.Value) {
	op.Successors = append(op.Successors, p.Successor())
	if p.Accept("(") {
		args = p.TypedValues()
		p.Expect(")")
	}
	return args
}

func printTarget(p *ir.Printer, op *ir.Op, i int) {
	p.Printf(" %v", op.Successors[i])
	if args := Passed(op, i); len(args) > 0 {
		p.Printf("(%v : %v)", args, ir.TypesOf(args))
	}
}

func checkTargets(op *ir.Op, n int) error {
	if len(op.Successors) != n {
		return fmt.Errorf("needs %d successors, not %d", n, len(op.Successors))
	}
	for i, block := range op.Successors {
		if got, want := ir.TypesOf(Passed(op, i)), ir.TypesOf(block.Args()); !slices.Equal(got, want) {
			return fmt.Errorf("passes %v to a block that takes %v", got, want)
		}
	}
	return nil
}

// GuardAttr marks an assertion that later kernels rely on to stay inside their buffers.
// The host checks it before it launches them, even if it must read a value back for that.
const GuardAttr = "spvgen.guard"

// NewGuard creates a cf.assert with [GuardAttr].
func NewGuard(b *ir.Builder, cond *ir.Value, message string) *ir.Op {
	return NewAssert(b, cond, message).SetAttr(GuardAttr, ir.UnitAttr{})
}
