// Package rewrite applies patterns, folds constants and removes redundant ops.
package rewrite

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/dialect/arith"
	"github.com/spvgen/spvgen/ir"
)

// Pattern rewrites ops of one definition.
type Pattern struct {
	def  *ir.OpDef
	name string
	run  func(b *ir.Builder, op *ir.Op) bool
}

// On returns a pattern for the ops of def, or for all ops if that is nil. run gets a builder just before the op.
// It checks first and then edits, and reports whether it changed anything.
func On(def *ir.OpDef, name string, run func(b *ir.Builder, op *ir.Op) bool) Pattern {
	return Pattern{def, name, run}
}

// maxSweeps stops patterns that undo each other. One sweep handles a whole chain of ops, so few are needed.
// A sweep that leaves fewer ops than ever is progress, and starts the count anew.
const maxSweeps = 1000

// Apply folds the ops under root and applies the first pattern that fits each, until nothing changes. It removes dead ops.
func Apply(root *ir.Op, patterns ...Pattern) {
	byDef := map[*ir.OpDef][]Pattern{}
	for _, p := range patterns {
		byDef[p.def] = append(byDef[p.def], p)
	}
	general, fewest := byDef[nil], math.MaxInt
	for sweep, last := 0, "start"; last != ""; sweep++ {
		if sweep == maxSweeps {
			panic("pattern " + last + " never settles")
		}
		last = ""
		RemoveDead(root)
		ops := 0
		for op := range root.WalkPost() {
			ops++
			if op == root || op.Block() == nil {
				continue
			}
			if fold(op) {
				last = "fold"
				continue
			}
			if name := applyFirst(byDef[op.Def], op); name != "" {
				last = name
			} else if name := applyFirst(general, op); name != "" {
				last = name
			}
		}
		if ops < fewest {
			fewest, sweep = ops, 0
		}
	}
}

// applyFirst returns the name of the first pattern that changed something, or "".
func applyFirst(patterns []Pattern, op *ir.Op) string {
	for _, p := range patterns {
		if p.run(ir.Before(op), op) {
			return p.name
		}
	}
	return ""
}

func fold(op *ir.Op) bool {
	if op.Def.Eval != nil && foldConstants(op) {
		return true
	}
	if op.Has(ir.Commutative) && op.Arg(0).Constant() != nil && op.Arg(1).Constant() == nil {
		op.SetArgs(op.Arg(1), op.Arg(0))
	}
	if op.Def.Fold != nil {
		if v := op.Def.Fold(op); v != nil && v != op.Result(0) {
			op.ReplaceWith(v)
			return true
		}
	}
	return false
}

// Folded folds the op that has just made v, and returns what now stands for v.
func Folded(v *ir.Value) *ir.Value {
	if fold(v.Op()) {
		return v.Replacement()
	}
	return v
}

func foldConstants(op *ir.Op) bool {
	var bits [3]uint64
	for i := range op.NumArgs() {
		s, ok := op.Arg(i).Constant().(ir.ScalarAttr)
		if !ok {
			return false
		}
		bits[i] = s.Bits
	}
	if op.NumArgs() == 0 || slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return !v.Type().IsScalar() }) ||
		op.Def.Eval(op, 0) == nil {
		return false
	}
	results := make([]*ir.Value, op.NumResults())
	for i, v := range op.Results() {
		value := op.Def.Eval(op, i)(bits[0], bits[1], bits[2])
		results[i] = arith.Const(ir.Before(op), ir.ScalarAttr{Type: v.Type(), Bits: value})
	}
	op.ReplaceWith(results...)
	return true
}

// RemoveDead erases the ops under root that have no use and no lasting effect.
func RemoveDead(root *ir.Op) {
	for _, r := range root.Regions() {
		for _, block := range slices.Backward(r.Blocks()) {
			for op := block.Last(); op != nil; {
				prev := op.Prev()
				if op.Unused() && !op.Has(ir.Terminator) && op.Attr("sym_name") == nil && op.Effects() < ir.Writes {
					op.Erase()
				} else {
					RemoveDead(op)
				}
				op = prev
			}
		}
	}
}
