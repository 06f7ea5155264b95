package transform

import (
	"fmt"

	"github.com/spvgen/spvgen/internal/dialect/affine"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// This file holds what several ops of scripts ask about the payload.

// Available reports whether user may take v as an operand.
func Available(v *ir.Value, user *ir.Op) bool {
	for user.Block() != v.Block() {
		if user = user.Parent(); user == nil || user.Has(ir.Isolated) {
			return false
		}
	}
	return v.Op() == nil || v.Op().Before(user)
}

// Same reports whether two values are one, or are equal constants.
func Same(v, w *ir.Value) bool { return v == w || v.Constant() != nil && v.Constant() == w.Constant() }

// IsLoop reports whether op is a loop of the scf or the affine dialect.
func IsLoop(op *ir.Op) bool {
	return op.Is(scf.For, scf.While, scf.Parallel, scf.Forall, affine.For, affine.Parallel)
}

// FreeName returns base, with a number after it if module has a symbol of that name.
func FreeName(module *ir.Op, base string) string {
	name := base
	for i := 0; module.Lookup(name) != nil; i++ {
		name = fmt.Sprint(base, "_", i)
	}
	return name
}
