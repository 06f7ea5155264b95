// Package transform defines MLIR's transform dialect, and interprets its scripts.
//
// A script is a list of ops that rewrite another part of the program, the payload. The values of a script
// are handles: lists of payload ops, of payload values, or of attributes, which are called parameters.
// This package has the ops that steer a script and find payload. The packages under it have those that rewrite.
package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// Def defines an op of a script.
//
// The rule of an operand or result group is ops, values or params, for a handle of that kind, or any.
// The op has one of Apply and Each. A result to which they add nothing is empty.
type Def struct {
	ir.OpDef
	// Consumes names the operand groups whose payload the op may erase, separated by spaces.
	// Handles to that payload, and to what is nested in it, cannot be used afterwards.
	Consumes string
	// Consumed takes the place of Consumes where the answer depends on the op. It is asked about each operand.
	Consumed func(op *ir.Op, operand int) bool
	// Repeats allows a consumed handle to list an op more than once.
	Repeats bool
	// Apply does the op's work.
	Apply func(c *Call) error
	// Each is called for each payload op of the first operand. After a silenceable failure the others still get their turn.
	Each func(c *Call, target *ir.Op) error
}

// Define registers an op of a script.
func Define(def Def) *ir.OpDef {
	op, check := def.OpDef, def.Check
	op.Info = &def
	op.Check = func(op *ir.Op) error {
		if err := def.checkKinds(op); err != nil || check == nil {
			return err
		}
		return check(op)
	}
	return ir.Define(op)
}

// OnOps is the commonest syntax: %result = transform.x %target {attributes} : (type) -> type.
const OnOps = "{target} {attrs} : {functype}"

// InPlace is the syntax of an op without results: transform.x %target {attributes} : type.
const InPlace = "{target} {attrs} : {type target}"

// groups returns the name and rule of each group of a declaration, and the position of the one of variable size.
func groups(declared string) (names, rules []string, variable int) {
	for i, word := range strings.Fields(declared) {
		name, rule, _ := strings.Cut(word, ":")
		if strings.ContainsAny(rule, ".?") {
			variable = i
		}
		names, rules = append(names, name), append(rules, strings.TrimRight(rule, ".?"))
	}
	return names, rules, variable
}

func (def *Def) checkKinds(op *ir.Op) error {
	check := func(name, rule string, values []*ir.Value) error {
		for _, v := range values {
			kind := KindOf(v.Type())
			if kind == "" {
				return fmt.Errorf("needs a type of the transform dialect for its %s, not %v", name, v.Type())
			}
			if wanted := Kind(rule); wanted != kind && slices.Contains([]Kind{Ops, Values, Params}, wanted) {
				return fmt.Errorf("needs a handle to %s for its %s, not %v", wanted, name, v.Type())
			}
		}
		return nil
	}
	names, rules, _ := groups(def.Operands)
	for i, name := range names {
		if err := check(name, rules[i], op.Group(name)); err != nil {
			return err
		}
	}
	names, rules, variable := groups(def.Results)
	rest := op.Results()
	for i, name := range names {
		n := 1
		if i == variable {
			n += op.NumResults() - len(names)
		}
		if err := check(name, rules[i], rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

// consumes reports whether an op of a script consumes one of its operands.
func consumes(op *ir.Op, operand int) bool {
	def, ok := op.Def.Info.(*Def)
	if !ok {
		return false
	}
	if def.Consumed != nil {
		return def.Consumed(op, operand)
	}
	names, _, _ := groups(def.Operands)
	for _, name := range names {
		if operand -= len(op.Group(name)); operand < 0 {
			return slices.Contains(strings.Fields(def.Consumes), name)
		}
	}
	return false
}
