package ir

import "errors"

// Verify checks op and all in it against their definitions, and that each value is defined before its uses.
// It returns the first fault as an [*Error].
func Verify(op *Op) error {
	v := verifier{dominance: map[*Region]*dominance{}}
	// A Check may rely on the operands and results of the ops in and around its own.
	for _, check := range []func(*Op) *Error{v.structure, runCheck} {
		for inner := range op.Walk() {
			if err := check(inner); err != nil {
				return err
			}
		}
	}
	return nil
}

type verifier struct {
	dominance map[*Region]*dominance
}

func runCheck(op *Op) (fault *Error) {
	if op.Def.Check == nil {
		return nil
	}
	// The generic form can give an attribute any type, and a Check need not test each one that it reads.
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			fault = r
		default:
			fault = op.Errorf("is malformed (%v)", r)
		}
	}()
	if err := op.Def.Check(op); err != nil && !errors.As(err, &fault) {
		return op.Errorf("%v", err)
	}
	return fault
}

func (v *verifier) structure(op *Op) *Error {
	for i, u := range op.operands {
		if u.value == nil || !v.visible(u.value, op) {
			return op.Errorf("uses a value, as operand %d, whose definition does not come before it", i)
		}
	}
	if err := op.checkGroups(); err != nil {
		return op.Errorf("%v", err)
	}
	if name := op.missingAttr(); name != "" {
		return op.Errorf("needs the attribute %s", name)
	}
	if err := op.checkSyntaxAttrs(op.Def.compiled().elements); err != nil {
		return err
	}
	if op.Has(Terminator) && op.next != nil {
		return op.Errorf("must be the last op of its block")
	}
	for _, b := range op.Successors {
		if !op.Has(Terminator) || op.block == nil || b.region != op.block.region || b == b.region.blocks[0] {
			return op.Errorf("cannot branch to that block")
		}
	}
	return checkRegions(op)
}

func checkRegions(op *Op) *Error {
	if want := op.Def.Regions; want >= 0 && want != len(op.regions) {
		return op.Errorf("needs %d regions, not %d", want, len(op.regions))
	}
	for _, r := range op.regions {
		if op.Has(SingleBlock) && len(r.blocks) > 1 {
			return op.Errorf("allows only one block in a region")
		}
		for _, b := range r.blocks {
			if !op.Has(NoTerminator) && (b.last == nil || !b.last.Has(Terminator)) {
				return op.Errorf("has a block that does not end in a terminator")
			}
		}
	}
	if !op.Has(SymbolTable) {
		return nil
	}
	if op.Body(0) == nil {
		return op.Errorf("needs a block")
	}
	names := map[Attr]bool{}
	for inner := op.Body(0).first; inner != nil; inner = inner.next {
		name := inner.Attr("sym_name")
		if name != nil && names[name] {
			return inner.Errorf("defines the symbol %v a second time", name)
		}
		names[name] = true
	}
	return nil
}

func (v *verifier) visible(value *Value, user *Op) bool {
	home := value.Block()
	if home == nil {
		return false
	}
	for user.block != home && (user.block == nil || user.block.region != home.region) {
		if user = user.Parent(); user == nil || user.Has(Isolated) {
			return false
		}
	}
	if user.block == home {
		return value.op == nil || value.op.Before(user) || home.Parent() != nil && home.Parent().Has(NoTerminator)
	}
	if v.dominance[home.region] == nil {
		v.dominance[home.region] = newDominance(home.region)
	}
	return v.dominance[home.region].dominates(home, user.block)
}
