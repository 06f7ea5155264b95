package spirv

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvop"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// Loop is a structured loop. Its blocks are, in order: an entry block that branches to the header,
// the header, the body, the continue block, and the merge block, which holds only a [Merge]. If the
// continue construct has several blocks, the attribute continue_block gives the position of its first.
//
//	%sum = spirv.mlir.loop -> f32 {
//	  spirv.Branch ^header(%zero : f32)
//	^header(%x: f32):
//	  spirv.BranchConditional %more, ^continue, ^merge
//	^continue:
//	  spirv.Branch ^header(%next : f32)
//	^merge:
//	  spirv.mlir.merge %x : f32
//	}
var Loop = construct("spirv.mlir.loop", "loop_control", spec.KindLoopControl, checkLoop)

// Selection is a structured if or switch. Its first block is the header, and its last, the merge
// block, holds only a [Merge].
var Selection = construct("spirv.mlir.selection", "selection_control", spec.KindSelectionControl, checkSelection)

// Merge ends a [Loop] or a [Selection]. Its operands become the results.
var Merge = exit("spirv.mlir.merge", func(op *ir.Op) error {
	parent := op.Parent()
	if !isConstruct(parent) || op.Block() != lastBlock(parent) {
		return errors.New("must be in the last block of a loop or a selection")
	}
	return sameTypes(op.Args(), parent.Results())
})

// Break branches from a nested region to the merge block of the loop or switch that is as many
// constructs further out as the attribute depth says; MLIR's own branches cannot leave a region.
// With the unit attribute edge, the op is alone in a block that stands for an edge of its
// predecessor, and that does not become a block of SPIR-V.
var Break = exit("spirv.mlir.break", checkExit)

// Continue is like [Break], but branches to the continue target of the innermost loop.
var Continue = exit("spirv.mlir.continue", checkExit)

// ExitTarget returns the block that a [Break] or a [Continue] branches to, or nil if there is none.
func ExitTarget(op *ir.Op) *ir.Block {
	depth := op.IntAttr("depth")
	for outer := op.Parent(); isConstruct(outer); outer = outer.Parent() {
		isLoop := outer.Name() == "spirv.mlir.loop"
		if op.Name() == "spirv.mlir.continue" {
			if isLoop {
				return ContinueTarget(outer)
			}
		} else if depth--; depth == -1 {
			return lastBlock(outer)
		}
	}
	return nil
}

func isConstruct(op *ir.Op) bool {
	return op != nil && (op.Name() == "spirv.mlir.loop" || op.Name() == "spirv.mlir.selection")
}

func lastBlock(op *ir.Op) *ir.Block {
	blocks := op.Region(0).Blocks()
	return blocks[len(blocks)-1]
}

func construct(name, control string, kind spec.Kind, check func(*ir.Op, []*ir.Block) error) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name: name, Results: "results:any...", Regions: 1, Props: []string{control},
		Parse: func(p *ir.Parser, op *ir.Op) {
			op.SetAttr(control, spvop.EnumAttr(kind, 0))
			if p.Accept("control") {
				p.Expect("(")
				op.SetAttr(control, parseEnum(p, kind))
				p.Expect(")")
			}
			if p.Accept("->") {
				op.AddResults(p.Types()...)
			}
			p.KeywordAttrs(op)
			p.Region(op, nil)
		},
		Fits: func(op *ir.Op) bool { return onlyAttrs(op, control) },
		Print: func(p *ir.Printer, op *ir.Op) {
			if value, _ := spvop.EnumValue(kind, op.Attr(control)); value != 0 {
				p.Printf(" control(%s)", kind.Format(value))
			}
			if op.NumResults() > 0 {
				p.Printf(" -> %v", ir.TypesOf(op.Results()))
			}
			p.Region(op.Region(0), 0)
		},
		Check: func(op *ir.Op) error {
			blocks := op.Region(0).Blocks()
			if _, ok := spvop.EnumValue(kind, op.Attr(control)); !ok {
				return fmt.Errorf("needs a valid %s", control)
			}
			if len(blocks) == 0 && op.NumResults() == 0 {
				return nil
			}
			if len(blocks) < 2 || len(blocks[0].Args()) > 0 || lastBlock(op).First().Name() != "spirv.mlir.merge" {
				return errors.New("needs a first block without arguments, and a last block that holds only spirv.mlir.merge")
			}
			return check(op, blocks)
		},
	})
}

func checkLoop(op *ir.Op, blocks []*ir.Block) error {
	if len(blocks) < 4 || !slices.Equal(blocks[0].Last().Successors, blocks[1:2]) {
		return errors.New("needs an entry block that branches to the header, a header, a continue block and a merge block")
	}
	if at := op.IntAttr(spvop.ContinueBlock); at < 0 || at >= int64(len(blocks))-1 {
		return fmt.Errorf("has no block %d to continue at", at)
	}
	return nil
}

func checkSelection(_ *ir.Op, blocks []*ir.Block) error {
	if len(blocks[0].Last().Successors) == 0 {
		return errors.New("needs a header block that ends in a branch")
	}
	return nil
}

func exit(name string, check func(*ir.Op) error) *ir.OpDef {
	return ir.Define(ir.OpDef{
		Name: name, Operands: "args:any...", Traits: ir.Terminator, Check: check,
		Parse: func(p *ir.Parser, op *ir.Op) {
			p.Attrs(op)
			op.AddArgs(p.TypedValues()...)
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			p.Attrs(op)
			if op.NumArgs() > 0 {
				p.Printf(" ")
				p.TypedValues(op.Args())
			}
		},
	})
}

func checkExit(op *ir.Op) error {
	target := ExitTarget(op)
	if target == nil {
		return errors.New("is not inside the construct that it leaves")
	}
	if op.Attr("edge") != nil && (op.Prev() != nil || len(op.Block().Args()) > 0) {
		return errors.New("stands for an edge, so it must be alone in a block without arguments")
	}
	return sameTypes(op.Args(), target.Args())
}

func sameTypes(given, want []*ir.Value) error {
	if !slices.EqualFunc(given, want, func(a, b *ir.Value) bool { return a.Type() == b.Type() }) {
		return fmt.Errorf("passes values of types %v where %v are needed", ir.TypesOf(given), ir.TypesOf(want))
	}
	return nil
}

// checkEdges checks that the operands from first on are the arguments of the successors.
func checkEdges(op *ir.Op, first, successors int) error {
	if len(op.Successors) != successors {
		return fmt.Errorf("needs %d successors", successors)
	}
	var want []*ir.Value
	for _, to := range op.Successors {
		want = append(want, to.Args()...)
	}
	return sameTypes(op.Args()[first:], want)
}

func parseEdge(p *ir.Parser) Edge {
	edge := Edge{To: p.Successor()}
	if p.Accept("(") {
		edge.Args = p.TypedValues()
		p.Expect(")")
	}
	return edge
}

func printEdge(p *ir.Printer, edge Edge) {
	p.Printf(" %v", edge.To)
	if len(edge.Args) > 0 {
		p.Printf("(%v : %v)", edge.Args, ir.TypesOf(edge.Args))
	}
}

// Branch is spirv.Branch ^to(%x : f32).
var Branch = ir.Define(ir.OpDef{
	Name: "spirv.Branch", Operands: "args:any...", Traits: ir.Terminator,
	Parse: func(p *ir.Parser, op *ir.Op) {
		edge := parseEdge(p)
		op.Successors = []*ir.Block{edge.To}
		op.AddArgs(edge.Args...)
		p.Attrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		printEdge(p, Edge{op.Successors[0], op.Args()})
		p.Attrs(op)
	},
	Check: func(op *ir.Op) error { return checkEdges(op, 0, 1) },
})

// BranchConditional is spirv.BranchConditional %c [5, 1], ^then, ^else(%x : f32). The weights are optional.
var BranchConditional = ir.Define(ir.OpDef{
	Name: "spirv.BranchConditional", Operands: "condition:i1 ifTrue:any... ifFalse:any...", Traits: ir.Terminator,
	Props: []string{"branch_weights"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		condition := p.Resolve(p.Ref(), ir.I1)
		if p.Peek("[") {
			var weights []ir.ScalarAttr
			p.List("[", "]", func() { weights = append(weights, p.ScalarOf(ir.I32)) })
			op.SetAttr("branch_weights", ir.List(weights...))
		}
		p.Expect(",")
		ifTrue := parseEdge(p)
		p.Expect(",")
		setConditional(op, condition, ifTrue, parseEdge(p))
	},
	Fits: func(op *ir.Op) bool { return onlyAttrs(op, "branch_weights", "operandSegmentSizes") },
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v", op.Arg(0))
		if weights := ir.Ints(op.Attr("branch_weights")); weights != nil {
			p.Printf(" [%v]", weights)
		}
		for i, group := range []string{"ifTrue", "ifFalse"} {
			p.Printf(",")
			printEdge(p, Edge{op.Successors[i], op.Group(group)})
		}
	},
	Check: func(op *ir.Op) error {
		if err := checkEdges(op, 1, 2); err != nil {
			return err
		}
		return sameTypes(op.Group("ifTrue"), op.Successors[0].Args())
	},
})

// Switch is spirv.Switch %x : i32, [default: ^a, 1: ^b(%y : f32)].
var Switch = ir.Define(ir.OpDef{
	Name: "spirv.Switch", Operands: "selector:any fallback:any... cases:any...", Traits: ir.Terminator,
	Props: []string{"literals", "case_operand_segments"},
	Parse: func(p *ir.Parser, op *ir.Op) {
		ref := p.Ref()
		p.Expect(":")
		selector := p.Resolve(ref, p.Type())
		p.Expect(",", "[", "default", ":")
		fallback := parseEdge(p)
		var literals []uint64
		var cases []Edge
		for p.Accept(",") {
			// Upstream prints the cases of a signed selector as unsigned numbers.
			literals = append(literals, p.ScalarOf(ir.IntType(selector.Type().Width(), ir.Signless)).Bits)
			p.Expect(":")
			cases = append(cases, parseEdge(p))
		}
		p.Expect("]")
		setSwitch(op, selector, fallback, literals, cases)
		p.Attrs(op)
	},
	Print: func(p *ir.Printer, op *ir.Op) {
		p.Printf(" %v : %v, [", op.Arg(0), op.Arg(0).Type())
		for i, edge := range switchEdges(op) {
			if i == 0 {
				p.Newline()
				p.Printf("  default:")
			} else {
				p.Printf(",")
				p.Newline()
				p.Printf("  %d:", op.Attr("literals").(*ir.DenseAttr).At(i-1).Int())
			}
			printEdge(p, edge)
		}
		p.Newline()
		p.Printf("]")
		p.Attrs(op, "literals", "case_operand_segments")
	},
	Check: func(op *ir.Op) error {
		if !op.Arg(0).Type().IsInt() {
			return errors.New("needs an integer selector")
		}
		cases := 0
		if literals := op.Attr("literals"); literals != nil {
			cases = int(literals.(*ir.DenseAttr).Type.NumElements())
		}
		if err := checkEdges(op, 1, 1+cases); err != nil {
			return err
		}
		counts := ir.Ints(op.Attr("case_operand_segments"))
		if !slices.EqualFunc(counts, op.Successors[1:], func(n int64, to *ir.Block) bool { return int(n) == len(to.Args()) }) {
			return errors.New("passes a case the wrong number of values")
		}
		return nil
	},
})

// onlyAttrs reports whether op has no attributes but those named.
func onlyAttrs(op *ir.Op, names ...string) bool {
	return !slices.ContainsFunc(op.Attrs(), func(a ir.NamedAttr) bool { return !slices.Contains(names, a.Name) })
}
