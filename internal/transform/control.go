package transform

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/ir"
)

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.foreach", Operands: "targets:any...", Results: "results:any...", Regions: 1, Traits: ir.SingleBlock, Yield: Yield,
		Syntax: "{targets} {flag with_zip_shortest with_zip_shortest} : {type targets} {?}-> {type results}{/} {region} {attrs}",
		Check: func(op *ir.Op) error {
			if op.NumArgs() == 0 {
				return errors.New("needs a handle to go through")
			}
			return checkBody(op.Body(0), ir.TypesOf(op.Args()))
		},
	},
	Consumed: consumedByBody,
	Apply:    foreach,
})

func foreach(c *Call) error {
	lists := c.operands()
	n := lists[0].len()
	for i, list := range lists {
		if list.len() != n && c.Op.Attr("with_zip_shortest") == nil {
			return c.Fail(nil, "has %d entries in its first handle, but %d in handle #%d", n, list.len(), i)
		}
		n = min(n, list.len())
	}
	for i := range n {
		var args []*handle
		for _, list := range lists {
			args = append(args, list.at(i))
		}
		yielded, err := c.block(c.Op.Body(0), args, false)
		if err != nil {
			return err
		}
		for j, h := range yielded {
			c.results[j].add(h)
		}
	}
	return nil
}

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.alternatives", Operands: "scope:ops?", Results: "results:ops...",
		Regions: -1, Traits: ir.SingleBlock | ir.Isolated, Yield: Yield,
		Parse: func(p *ir.Parser, op *ir.Op) {
			op.AddArgs(p.TypedValues()...)
			parseArrow(p, op)
			p.KeywordAttrs(op)
			for p.Region(op, nil); p.Accept(","); {
				p.Region(op, nil)
			}
		},
		Print: func(p *ir.Printer, op *ir.Op) {
			p.Printf(" ")
			p.TypedValues(op.Args())
			printArrow(p, op)
			p.KeywordAttrs(op)
			for i, r := range op.Regions() {
				if i > 0 {
					p.Printf(",")
				}
				p.Region(r, ir.HideYield)
			}
		},
		Check: func(op *ir.Op) (err error) {
			for i := range op.Regions() {
				err = cmp.Or(err, checkBody(op.Body(i), operandsOrRoot(op)))
			}
			return err
		},
	},
	Consumes: "scope",
	Apply:    alternatives,
})

func alternatives(c *Call) error {
	scopes := c.operands()
	for _, scope := range scopes[0].ops {
		if scope.Contains(c.Op) {
			return c.Abort(scope, "needs a scope that does not contain the transforms being applied")
		}
		if !scope.Has(ir.Isolated) || scope.NumArgs() > 0 {
			return c.Abort(scope, "needs a scope that is isolated from above, such as a function")
		}
	}
	all := c.Fail(nil, "found that all alternatives failed")
	for i := range c.Op.Regions() {
		var saved []*ir.Op
		for _, scope := range scopes[0].ops {
			saved = append(saved, scope.Clone(ir.Mapping{}))
		}
		yielded, err := c.block(c.Op.Body(i), scopes, false)
		if !silenceable(err) {
			copy(c.results, yielded)
			return err
		}
		failed, _ := errors.AsType[*Failure](err)
		all = all.Note(failed.Cause.Loc, "alternative #%d: %s", i, failed.Cause.Message)
		for j, scope := range scopes[0].ops {
			restore(scope, saved[j])
		}
	}
	return all
}

// restore gives op the attributes and the regions of another op of its kind, which is used up.
func restore(op, from *ir.Op) {
	for _, a := range op.Attrs() {
		op.SetAttr(a.Name, nil)
	}
	for _, a := range from.Attrs() {
		op.SetAttr(a.Name, a.Value)
	}
	for i, r := range op.Regions() {
		r.TakeBlocks()
		for _, b := range from.Region(i).TakeBlocks() {
			r.Append(b)
		}
	}
}

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.collect_matching", Operands: "root:ops", Results: "results:any...",
		Syntax: "{attr matcher} in {root} {attrs} : {functype}",
		Check: func(op *ir.Op) error {
			return checkCallee(op, op.Attr("matcher"), ir.TypesOf(op.Args()), ir.TypesOf(op.Results()))
		},
	},
	Each: func(c *Call, root *ir.Op) error {
		matcher, err := c.callee(c.Op.Attr("matcher"))
		if err != nil {
			return err
		}
		for op := range root.WalkPost() {
			yielded, err := c.invoke(matcher, []*handle{{ops: []*ir.Op{op}}}, false)
			if !silenceable(err) {
				if err := cmp.Or(err, c.gather(op, 0, yielded, false)); err != nil {
					return err
				}
			}
		}
		return nil
	},
})

// gather adds what a sequence yielded for a payload op to the results from first on.
func (c *Call) gather(payload *ir.Op, first int, yielded []*handle, flatten bool) error {
	for i, h := range yielded {
		if h.len() != 1 && !flatten {
			return c.Abort(payload, "needs one payload object in each handle that is yielded, but #%d has %d", i, h.len())
		}
		c.results[first+i].add(h)
	}
	return nil
}

var _ = Define(Def{
	OpDef: ir.OpDef{
		Name: "transform.foreach_match", Operands: "root:ops forwarded_inputs:any...", Results: "updated:ops forwarded_outputs:any...",
		Syntax: "{flag restrict_root restrict_root} {flag flatten_results flatten_results} in {root}{?}, {forwarded_inputs}{/} " +
			"{pairs} {attrs} : {functype}",
		Fields: map[string]ir.Field{"pairs": {Attrs: []string{"matchers", "actions"}, Parse: parsePairs, Print: printPairs}},
		Check:  checkPairs,
	},
	Consumes: "root",
	Apply:    foreachMatch,
})

func parsePairs(p *ir.Parser, op *ir.Op) {
	var matchers, actions []ir.Attr
	for more := true; more; more = p.Accept(",") {
		matchers = append(matchers, p.Attr())
		p.Expect("->")
		actions = append(actions, p.Attr())
	}
	op.SetAttr("matchers", ir.List(matchers...)).SetAttr("actions", ir.List(actions...))
}

func printPairs(p *ir.Printer, op *ir.Op) {
	for i, matcher := range ir.Elems(op.Attr("matchers")) {
		if i > 0 {
			p.Printf(", ")
		}
		p.Printf("%v -> %v", matcher, ir.Elems(op.Attr("actions"))[i])
	}
}

func checkPairs(op *ir.Op) error {
	matchers, actions := ir.Elems(op.Attr("matchers")), ir.Elems(op.Attr("actions"))
	if len(matchers) != len(actions) || len(matchers) == 0 {
		return errors.New("needs an action for each matcher")
	}
	for i, name := range matchers {
		var passed []*ir.Type
		if matcher := declared(op, name); matcher != nil {
			if passed = funcs.Type(matcher).Outputs(); marked(matcher, 0, "transform.consumed") {
				return op.Errorf("needs matchers that consume nothing, unlike %v", name)
			}
		}
		if err := cmp.Or(checkCallee(op, name, ir.TypesOf(op.Args()), passed),
			checkCallee(op, actions[i], passed, ir.TypesOf(op.Results()[1:]))); err != nil {
			return err
		}
	}
	return nil
}

func foreachMatch(c *Call) error {
	var sequences []*ir.Op
	for _, name := range slices.Concat(ir.Elems(c.Op.Attr("matchers")), ir.Elems(c.Op.Attr("actions"))) {
		callee, err := c.callee(name)
		if err != nil {
			return err
		}
		sequences = append(sequences, callee)
	}
	operands := c.operands()
	var postponed error
	for _, root := range operands[0].ops {
		for op := range root.WalkPost() {
			if op == root && c.Op.Attr("restrict_root") == nil || !c.alive(op) {
				continue
			}
			err := c.actOn(op, operands[1:], sequences[:len(sequences)/2], sequences[len(sequences)/2:])
			if err != nil && !silenceable(err) {
				return err
			}
			postponed = cmp.Or(postponed, err)
		}
	}
	c.results[0] = operands[0]
	return postponed
}

// actOn runs the action of the first matcher that accepts op.
func (c *Call) actOn(op *ir.Op, forwarded []*handle, matchers, actions []*ir.Op) error {
	for i, matcher := range matchers {
		matched, err := c.invoke(matcher, append([]*handle{{ops: []*ir.Op{op}}}, forwarded...), false)
		if silenceable(err) {
			continue
		}
		if err != nil {
			return err
		}
		yielded, err := c.invoke(actions[i], matched, false)
		return cmp.Or(err, c.gather(op, 1, yielded, c.Op.Attr("flatten_results") != nil))
	}
	return nil
}
