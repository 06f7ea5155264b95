// Package builtin defines the ops of MLIR's builtin dialect other than [ir.Module].
package builtin

import "github.com/spvgen/spvgen/ir"

// UnrealizedConversionCast gives values other types, and does not say how.
var UnrealizedConversionCast = ir.Define(ir.OpDef{
	Name:     "builtin.unrealized_conversion_cast",
	Operands: "inputs:any...",
	Results:  "outputs:any...",
	Traits:   ir.NoEffects,
	Syntax:   "{?}{inputs} : {type inputs}{/} to {type outputs} {attrs}",
	Fold: func(op *ir.Op) *ir.Value {
		for cast := op; cast != nil && cast.NumArgs() == 1 && cast.NumResults() == 1; cast = cast.Arg(0).DefinedBy(op.Def) {
			if cast.Arg(0).Type() == op.Result(0).Type() {
				return cast.Arg(0)
			}
		}
		return nil
	},
})
