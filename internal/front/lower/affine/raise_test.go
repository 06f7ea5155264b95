package affine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/internal/front/lower/affine"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

func TestRaise(t *testing.T) {
	const (
		loop  = "scf.for %i = %c0 to %n step %c1 { "
		store = " memref.store %x, %a[%k] : memref<64xi32> "
		here  = " memref.store %x, %a[%i] : memref<64xi32> "
	)
	var raised []string
	for body, want := range map[string]string{
		loop + "%j = arith.muli %c3, %i : index %k = arith.addi %j, %n : index" + store + "}":                                                                               "affine.for affine.store",
		loop + "%j = arith.divui %i, %c3 : index %k = arith.remsi %j, %c3 : index" + store + "}":                                                                            "affine.for affine.store",
		loop + "%j = arith.muli %n, %n : index %k = arith.subi %j, %i : index" + store + "}":                                                                                "affine.for affine.store",
		loop + "%k = arith.muli %i, %n : index" + store + "}":                                                                                                               "affine.for memref.store",
		loop + "%j = arith.subi %i, %c3 : index %r = arith.remsi %j, %c3 : index %k = arith.addi %r, %c3 : index" + store + "}":                                             "affine.for memref.store",
		loop + "%k = arith.divui %c3, %n : index" + store + "}":                                                                                                             "affine.for memref.store",
		loop + "%v = memref.load %a[%i] : memref<64xi32> %j = arith.index_cast %v : i32 to index %k = arith.andi %j, %c3 : index" + store + "}":                             "affine.for affine.load memref.store",
		loop + "%j = arith.addi %i, %c3 : index %e = arith.minsi %j, %n : index scf.for %k = %i to %e step %c3 {" + store + "} }":                                           "affine.for affine.for affine.store",
		loop + "%e = arith.maxsi %i, %c3 : index scf.for %k = %i to %e step %c1 {" + store + "} }":                                                                          "affine.for scf.for memref.store",
		"scf.for %i = %c0 to %c3 step %step {" + here + "}":                                                                                                                 "scf.for memref.store",
		"scf.parallel (%i, %k) = (%c0, %c1) to (%c1, %n) step (%c1, %c3) {" + store + "}":                                                                                   "affine.parallel affine.store",
		"%s = scf.for %i = %c0 to %n step %c1 iter_args(%k = %c1) -> index {" + store + "%j = arith.addi %k, %c3 : index scf.yield %j : index }":                            "affine.for memref.store",
		loop + "%p = arith.cmpi ugt, %i, %c1 : index %q = arith.cmpi sle, %i, %c3 : index %r = arith.andi %p, %q : i1 scf.if %r {" + here + "} }":                           "affine.for affine.if affine.store",
		loop + "%p = arith.cmpi slt, %i, %c1 : index %q = arith.cmpi sge, %i, %c3 : index %r = arith.ori %p, %q : i1 scf.if %r {" + here + "} }":                            "affine.for affine.if affine.store",
		loop + "%p = arith.cmpi ne, %i, %c3 : index %k = scf.if %p -> index { scf.yield %i : index } else { scf.yield %n : index }" + store + "}":                           "affine.for affine.if memref.store",
		loop + "%j = arith.subi %i, %c1 : index %p = arith.cmpi ult, %j, %c3 : index scf.if %p {" + here + "} }":                                                            "affine.for scf.if affine.store",
		loop + "%k = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%i, %n]" + store + "}":                                                                              "affine.for affine.store",
		loop + "%k = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%i, %i]" + store + "}":                                                                              "affine.for memref.store",
		"scf.for %i = %c1 to %n step %c1 { %k = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%n)[%i]" + store + "}":                                                "affine.for memref.store",
		loop + "%j = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%i] %m = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%j] %k = arith.xori %m, %i : index" + store + "}": "affine.for affine.apply affine.apply memref.store",
	} {
		text := `func.func @main(%a: memref<64xi32>, %x: i32, %n: index, %step: index) {
			%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c3 = arith.constant 3 : index ` + body + " return }"
		module := passtest.Preserves(t, text, func(module *ir.Op) error {
			affine.Raise(module, true)
			return nil
		}, []string{"64xi32", "i32=-7", "i64=7", "i64=2"}, []string{"64xi32", "i32=-7", "i64=0", "i64=1"})
		var names []string
		for op := range module.Walk() {
			if d := op.Def.Dialect(); (d == "affine" || d == "scf" || d == "memref") && !op.Has(ir.Terminator) {
				names = append(names, op.Name())
			}
		}
		assert.Equal(t, want, strings.Join(names, " "), body)
		raised = append(raised, ir.Print(module))
	}
	spvtest.MLIROpt(t, strings.Join(raised, "\n// -----\n"), "--split-input-file")
}

func TestRaiseAccessesAlone(t *testing.T) {
	const text = `func.func @main(%a: memref<64xi32>, %n: index) {
		%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
		affine.for %i = 0 to 8 {
			%k = arith.addi %i, %n : index
			%x = memref.load %a[%k] : memref<64xi32>
			memref.store %x, %a[%i] : memref<64xi32>
			scf.for %j = %c0 to %i step %c1 { memref.store %x, %a[%j] : memref<64xi32> }
		}
		return }`
	raised := ir.Print(passtest.Preserves(t, text, func(module *ir.Op) error {
		affine.Raise(module, false)
		return nil
	}, []string{"64xi32", "i64=7"}))
	assert.Regexp(t, `(?s)affine.load \S+ \+ symbol.*affine.store.*scf.for.*memref.store`, raised)
	spvtest.MLIROpt(t, raised)
}
