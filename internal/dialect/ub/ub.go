// Package ub defines MLIR's ub dialect.
package ub

import "github.com/spvgen/spvgen/ir"

// Poison is a value that the program does not rely on. Any value may stand for it.
var Poison = ir.Define(ir.OpDef{
	Name:    "ub.poison",
	Results: "result:any",
	Traits:  ir.NoEffects,
	Syntax:  "{attrs} {?}<{attr value}>{/} : {type result}",
})
