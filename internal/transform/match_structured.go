package transform

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

var structuredYield = Define(Def{OpDef: ir.OpDef{
	Name: "transform.match.structured.yield", Operands: "operands:any...", Traits: ir.NoEffects | ir.Terminator, Syntax: Yield.Syntax,
}})

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.match.structured", Operands: "current:ops", Results: "outputs:any...",
		Regions: 1, Traits: ir.SingleBlock, Yield: structuredYield, Props: []string{modeAttr},
		Parse: func(p *ir.Parser, op *ir.Op) {
			if p.Accept("failures") {
				p.Expect("(")
				failureMode.Parse(p, op)
				p.Expect(")")
			}
			op.AddArgs(ParseSignature(p, op, p.Ref())...)
			p.KeywordAttrs(op)
			p.Region(op, nil)
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			if op.Attr(modeAttr) != nil {
				p.Printf(" failures(")
				failureMode.Print(p, op)
				p.Printf(")")
			}
			p.Printf(" %v", op.Arg(0))
			printShortSignature(p, op)
			p.KeywordAttrs(op, modeAttr)
			p.Region(op.Region(0), 0)
		},
		Check: func(op *ir.Op) error { return checkBody(op.Body(0), ir.TypesOf(op.Args())) },
	},
	Apply: matchStructured,
})

func matchStructured(c *Call) error {
	body, frame := c.Op.Body(0), c.frames[len(c.frames)-1]
	for op := range body.Ops() {
		for _, v := range op.Results() {
			delete(frame, v)
		}
	}
	_, err := c.structured()
	if err == nil {
		_, err = c.block(body, c.operands(), false)
		// What was captured before a failure is kept.
		for i, v := range body.Last().Args() {
			if frame[v] != nil {
				c.results[i] = frame[v].clone()
			}
		}
	}
	if silenceable(err) && suppresses(c.Op) {
		return nil
	}
	return err
}

func (c *Call) structured() (*linalg.Structured, error) {
	op, err := c.single()
	if err != nil {
		return nil, err
	}
	s, ok := linalg.AsStructured(op)
	if !ok {
		return nil, c.Fail(op, "expected a Linalg op")
	}
	return s, nil
}

// predicate defines a matcher of one structured op. list, if given, names the attribute for the positions that it takes.
func predicate(name, list, results string, match func(c *Call, s *linalg.Structured) error) *ir.OpDef {
	field := positions(list)
	return Define(Def{
		OpDef: ir.OpDef{
			Name: "transform.match.structured." + name, Operands: "target:ops", Results: results,
			Parse: func(p *ir.Parser, op *ir.Op) {
				ref := p.Ref()
				if list != "" {
					p.Expect("[")
					field.Parse(p, op)
					p.Expect("]")
				}
				p.Attrs(op)
				op.AddArgs(ParseSignature(p, op, ref)...)
			},
			Print: func(p *ir.Printer, op *ir.Op) {
				if p.Printf(" %v", op.Arg(0)); list != "" {
					p.Printf("[")
					field.Print(p, op)
					p.Printf("]")
				}
				p.Attrs(op, field.Attrs...)
				printShortSignature(p, op)
			},
		},
		Apply: func(c *Call) error {
			s, err := c.structured()
			if err != nil {
				return err
			}
			return match(c, s)
		},
	})
}

func count(name string, of func(s *linalg.Structured) int) *ir.OpDef {
	return predicate(name, "", "result:params", func(c *Call, s *linalg.Structured) error {
		c.AddInts(0, int64(of(s)))
		return nil
	})
}

var (
	_ = count("rank", func(s *linalg.Structured) int { return len(s.Iterators) })
	_ = count("num_inputs", func(s *linalg.Structured) int { return len(s.Inputs) })
	_ = count("num_inits", func(s *linalg.Structured) int { return len(s.Outputs) })
	_ = predicate("dim", "raw_dim_list", "result:params?", matchDims)
	_ = predicate("input", positionList, "result:any?", func(c *Call, s *linalg.Structured) error {
		return matchOperands(c, s, 0, len(s.Inputs))
	})
	_ = predicate("init", positionList, "result:any?", func(c *Call, s *linalg.Structured) error {
		return matchOperands(c, s, len(s.Inputs), len(s.Outputs))
	})
	_ = predicate("body", "", "", matchBody)
	_ = predicate("classify_contraction_dims", "", "batch:params m:params n:params k:params", classifyContraction)
	_ = predicate("classify_convolution_dims", "", "batch:params output_image:params output_channel:params filter_loop:params "+
		"input_channel:params depth:params strides:params dilations:params", classifyConvolution)
)

func matchDims(c *Call, s *linalg.Structured) error {
	loops, err := c.chosen(s.Op, "raw_dim_list", len(s.Iterators))
	for _, loop := range loops {
		for _, wanted := range []linalg.Iterator{linalg.Parallel, linalg.Reduction} {
			if c.Op.Attr(wanted.String()) != nil && s.Iterators[loop] != wanted {
				return c.Fail(s.Op, "expects dimension #%d to be %v", loop, wanted)
			}
		}
	}
	for _, loop := range loops {
		if len(c.results) > 0 {
			c.AddInts(0, s.StaticRanges()[loop])
		}
	}
	return err
}

func matchOperands(c *Call, s *linalg.Structured, first, n int) error {
	chosen, err := c.chosen(s.Op, positionList, n)
	for _, i := range chosen {
		v, m := s.Op.Arg(first+i), s.Maps[first+i]
		loops, projected := m.Projected()
		switch {
		case c.Op.Attr("permutation") != nil && (!projected || len(loops) != m.Dims):
			return c.Fail(s.Op, "needs a permutation as the indexing map of #%d", i)
		case c.Op.Attr("projected_permutation") != nil && !projected:
			return c.Fail(s.Op, "needs a projected permutation as the indexing map of #%d", i)
		case len(c.results) == 0:
		case KindOf(c.Op.Result(0).Type()) == Params:
			c.addParams(0, m)
		case KindOf(c.Op.Result(0).Type()) == Values:
			c.AddValues(0, v)
		case v.Op() == nil:
			return c.Fail(s.Op, "needs #%d to be produced by an operation", i)
		default:
			c.AddOps(0, v.Op())
		}
	}
	return err
}

func matchBody(c *Call, s *linalg.Structured) error {
	body, matched := s.Body(), false
	switch {
	case c.Op.Attr("reduction_position") != nil:
		if i := c.Op.IntAttr("reduction_position"); i >= 0 && i < int64(len(s.Outputs)) {
			use := body.Arg(len(s.Inputs) + int(i)).OnlyUse()
			matched = use != nil && use.Op == body.Last().Arg(int(i)).Op() && use.Op.NumArgs() == 2
		}
	case c.Op.Attr("passthrough") != nil:
		matched = slices.Equal(body.Last().Args(), body.Args()[:len(s.Inputs)])
	case c.Op.Attr("elementwise") != nil:
		matched = isElementwise(s)
	case len(ir.Elems(c.Op.Attr("contraction"))) == 2:
		matched = contracts(s, ir.Elems(c.Op.Attr("contraction")))
	default:
		return errors.New("needs one of reduction_position, passthrough, elementwise and contraction")
	}
	if !matched {
		return c.Fail(s.Op, "does not match the body")
	}
	return nil
}

func isElementwise(s *linalg.Structured) bool {
	for i, m := range s.Maps {
		if loops, projected := m.Projected(); !projected || i >= len(s.Inputs) && len(loops) != m.Dims {
			return false
		}
	}
	for op := range s.Body().Ops() {
		if !op.Has(ir.Elementwise|ir.ConstantLike|ir.Terminator|ir.Positional) && op.Def.Eval == nil && op.Name() != "tensor.extract" {
			return false
		}
	}
	return !slices.Contains(s.Iterators, linalg.Reduction)
}

// contracts reports whether the body is sum(product(x, y), out) for ops of the two names, but for casts and the order of operands.
func contracts(s *linalg.Structured, names []ir.Attr) bool {
	source := func(v *ir.Value) *ir.Value {
		for v.Op() != nil && v.Op().NumArgs() == 1 && v.Op().Effects() == ir.Pure {
			v = v.Op().Arg(0)
		}
		return v
	}
	// other returns the operand beside v, if op is binary, has the given name and takes v.
	other := func(op *ir.Op, name ir.Attr, v *ir.Value) *ir.Value {
		if op == nil || op.NumArgs() != 2 || ir.StringAttr(op.Name()) != name {
			return nil
		}
		if i := slices.IndexFunc(op.Args(), func(arg *ir.Value) bool { return source(arg) == v }); i >= 0 {
			return source(op.Arg(1 - i))
		}
		return nil
	}
	body := s.Body()
	if len(s.Inputs) != 2 || len(s.Outputs) != 1 {
		return false
	}
	product := other(source(body.Last().Arg(0)).Op(), names[1], body.Arg(2))
	return product != nil && other(product.Op(), names[0], body.Arg(0)) == body.Arg(1)
}

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.match.structured.result", Operands: "target:ops", Results: "result:any",
		Syntax: "{target}[{int position i64}] {flag any any} {flag single single} {attrs} : {functype}",
		Check: func(op *ir.Op) error {
			if user := op.Attr("any") != nil || op.Attr("single") != nil; KindOf(op.Result(0).Type()) != map[bool]Kind{true: Ops, false: Values}[user] {
				return errors.New("needs a handle to ops as its result with any or single, and else one to values")
			}
			return nil
		},
	},
	Apply: func(c *Call) error {
		s, err := c.structured()
		if err != nil {
			return err
		}
		i, n := c.Op.IntAttr("position"), int64(s.Op.NumResults())
		if i < -n || i >= n {
			return c.Fail(s.Op, "has position %d, but there are %d results", i, n)
		}
		v := s.Op.Result(int((i + n) % n))
		if KindOf(c.Op.Result(0).Type()) == Values {
			c.AddValues(0, v)
			return nil
		}
		uses := slices.Collect(v.Uses())
		if len(uses) == 0 || len(uses) > 1 && c.Op.Attr("single") != nil {
			return c.Fail(s.Op, "finds %d users of the result", len(uses))
		}
		c.AddOps(0, uses[0].Op)
		return nil
	},
})

var _ = Define(Def{
	OpDef: ir.OpDef{Name: "transform.match.structured.elemental_bitwidth", Operands: "target:values", Results: "result:params", Syntax: OnOps},
	Apply: func(c *Call) error {
		values := c.Values(c.Op.Arg(0))
		if len(values) != 1 {
			return c.Abort(nil, "requires the value handle to point to a single payload value, not %d", len(values))
		}
		t := values[0].Type().Elem()
		if !t.IsInt() && !t.IsFloat() {
			return c.Fail(ownerOf(values[0]), "needs elements that are integers or floats, not %v", t)
		}
		c.AddInts(0, int64(t.Width()))
		return nil
	},
})
