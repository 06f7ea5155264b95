package transform

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
)

// Yield ends a block of a script.
var Yield = Define(Def{OpDef: ir.OpDef{
	Name:     "transform.yield",
	Operands: "operands:any...",
	Traits:   ir.NoEffects | ir.Terminator,
	Syntax:   "{operands} {attrs} {?}: {type operands}{/}",
}})

var namedSequence = Define(Def{OpDef: ir.OpDef{
	Name:    "transform.named_sequence",
	Regions: 1,
	Traits:  ir.Isolated | ir.SingleBlock,
	Props:   append([]string{"sym_visibility"}, funcs.SignatureAttrs...),
	Parse:   funcs.Func.Parse,
	Print:   funcs.Func.Print,
	Check:   checkNamedSequence,
}})

func checkNamedSequence(op *ir.Op) error {
	if err := funcs.CheckSignature(op); err != nil {
		return err
	}
	t := funcs.Type(op)
	for _, t := range slices.Concat(t.Inputs(), t.Outputs()) {
		if KindOf(t) == "" {
			return fmt.Errorf("needs types of the transform dialect, not %v", t)
		}
	}
	body := op.Body(0)
	if body == nil {
		return nil
	}
	if !slices.Equal(ir.TypesOf(body.Args()), t.Inputs()) {
		return fmt.Errorf("has type %v, but its body takes %v", t, ir.TypesOf(body.Args()))
	}
	for i, arg := range body.Args() {
		if marked(op, i, "transform.readonly") && consumedInside(arg) {
			return fmt.Errorf("has argument #%d, which is consumed in the body but is not marked as such", i)
		}
	}
	return checkYield(body, t.Outputs())
}

// marked reports whether an argument of a named sequence has an attribute.
func marked(sequence *ir.Op, arg int, name string) bool {
	dicts := ir.Elems(sequence.Attr("arg_attrs"))
	if arg >= len(dicts) {
		return false
	}
	dict, ok := dicts[arg].(*ir.DictAttr)
	return ok && dict.Get(name) != nil
}

// consumedInside reports whether an op consumes the argument of a block.
func consumedInside(arg *ir.Value) bool {
	for use := range arg.Uses() {
		if KindOf(arg.Type()) != Params && consumes(use.Op, use.Index) {
			return true
		}
	}
	return false
}

// consumedByBody is the Consumed of an op whose body takes its operands.
func consumedByBody(op *ir.Op, operand int) bool {
	body := op.Body(0)
	return body != nil && operand < len(body.Args()) && consumedInside(body.Arg(operand))
}

// checkBody verifies a block that takes handles of the kinds of args, and yields the results of its op.
func checkBody(b *ir.Block, args []*ir.Type) error {
	if b == nil || !sameKinds(ir.TypesOf(b.Args()), args) {
		return fmt.Errorf("needs a body whose arguments are of the kinds of %v", args)
	}
	if !b.Last().Is(Yield, structuredYield) || !sameKinds(ir.TypesOf(b.Last().Args()), ir.TypesOf(b.Parent().Results())) {
		return b.Last().Errorf("must yield handles for the results %v", ir.TypesOf(b.Parent().Results()))
	}
	return nil
}

func sameKinds(ts, us []*ir.Type) bool {
	return slices.EqualFunc(ts, us, func(t, u *ir.Type) bool { return KindOf(t) == KindOf(u) })
}

func checkYield(b *ir.Block, want []*ir.Type) error {
	if b == nil || !b.Last().Is(Yield) {
		return errors.New("needs a body that ends in transform.yield")
	}
	if got := ir.TypesOf(b.Last().Args()); !slices.Equal(got, want) {
		return b.Last().Errorf("needs operands of types %v, not %v", want, got)
	}
	return nil
}

var sequence = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.sequence", Operands: "root:ops? extra_bindings:any...", Results: "results:any...",
		Regions: 1, Traits: ir.SingleBlock, Yield: Yield, Props: []string{modeAttr},
		Parse: parseSequence,
		Print: func(p *ir.Printer, op *ir.Op) {
			if op.NumArgs() > 1 {
				p.Printf(" %v : (%v)", op.Args(), ir.TypesOf(op.Args()))
			} else if op.NumArgs() == 1 {
				p.Printf(" %v : %v", op.Arg(0), op.Arg(0).Type())
			}
			printArrow(p, op)
			p.Printf(" failures(")
			failureMode.Print(p, op)
			p.Printf(")")
			p.KeywordAttrs(op, modeAttr)
			p.Region(op.Region(0), ir.HideYield)
		},
		Check: func(op *ir.Op) error { return checkBody(op.Body(0), operandsOrRoot(op)) },
	},
	Consumed: consumedByBody,
	Apply: func(c *Call) error {
		yielded, err := c.block(c.Op.Body(0), c.operands(), suppresses(c.Op))
		copy(c.results, yielded)
		return err
	},
})

func parseSequence(p *ir.Parser, op *ir.Op) {
	var operands []*ir.Value
	if refs := p.Refs(); len(refs) > 0 {
		p.Expect(":")
		enclosed := p.Accept("(")
		if operands = p.ResolveAll(refs, p.Types()); enclosed {
			p.Expect(")")
		}
	}
	roots := min(len(operands), 1)
	op.SetGroups(operands[:roots], operands[roots:])
	parseArrow(p, op)
	p.Expect("failures", "(")
	failureMode.Parse(p, op)
	p.Expect(")")
	p.KeywordAttrs(op)
	p.Region(op, nil)
}

func operandsOrRoot(op *ir.Op) []*ir.Type {
	if op.NumArgs() == 0 {
		return []*ir.Type{AnyOp}
	}
	return ir.TypesOf(op.Args())
}

// operands returns the handles of all operands. An op that has none gets the root of the payload.
func (c *Call) operands() (handles []*handle) {
	if c.Op.NumArgs() == 0 && len(c.Op.Regions()) > 0 {
		return []*handle{{ops: []*ir.Op{c.root}}}
	}
	for _, v := range c.Op.Args() {
		handles = append(handles, c.get(v).clone())
	}
	return handles
}

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.include", Operands: "operands:any...", Results: "results:any...",
		Syntax: "{attr target} failures({mode}) ({operands}) {attrs} : {functype}",
		Fields: map[string]ir.Field{"mode": failureMode},
		Check: func(op *ir.Op) error {
			return checkCallee(op, op.Attr("target"), ir.TypesOf(op.Args()), ir.TypesOf(op.Results()))
		},
	},
	Consumed: func(op *ir.Op, operand int) bool {
		callee := declared(op, op.Attr("target"))
		return callee != nil && marked(callee, operand, "transform.consumed")
	},
	Apply: func(c *Call) error {
		callee, err := c.callee(c.Op.Attr("target"))
		if err != nil {
			return err
		}
		yielded, err := c.invoke(callee, c.operands(), suppresses(c.Op))
		copy(c.results, yielded)
		return err
	},
})

// declared returns the named sequence that op refers to, which may have no body, or nil.
func declared(op *ir.Op, name ir.Attr) *ir.Op {
	if symbol, ok := name.(ir.SymbolAttr); ok {
		if found := op.Resolve(symbol); found.Is(namedSequence) && is[*ir.Type](found.Attr("function_type")) {
			return found
		}
	}
	return nil
}

// checkCallee verifies that op names a sequence that takes and yields handles of the given kinds.
func checkCallee(op *ir.Op, name ir.Attr, ins, outs []*ir.Type) error {
	callee := declared(op, name)
	if callee == nil {
		return fmt.Errorf("refers to %v, which is not a named sequence", name)
	}
	if t := funcs.Type(callee); !sameKinds(t.Inputs(), ins) || !sameKinds(t.Outputs(), outs) {
		return fmt.Errorf("needs a sequence of type %v, but %v has type %v", ir.FuncType(ins, outs), name, t)
	}
	return nil
}

// callee returns the definition of a sequence that the call's op names.
func (c *Call) callee(name ir.Attr) (*ir.Op, error) {
	found := declared(c.Op, name)
	if found.Body(0) != nil {
		return found, nil
	}
	defined := find(found.StringAttr("sym_name"), append(slices.Clip(c.Context.Scripts), c.top)...)
	switch {
	case defined == nil:
		return nil, c.Abort(nil, "refers to %v, an unresolved external named sequence: no library defines it", name)
	case funcs.Type(defined) != funcs.Type(found):
		return nil, c.Abort(nil, "refers to %v as %v", name, funcs.Type(found)).Note(defined.Loc, "but it is defined as %v", funcs.Type(defined))
	}
	return defined, nil
}
