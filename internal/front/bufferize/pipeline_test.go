package bufferize_test

import (
	"testing"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// The passes after bufferization rely on what it promises about roots and views.
func TestRandomProgramsThroughPipeline(t *testing.T) {
	compile := func(module *ir.Op) error {
		options := pass.Context{Target: target.Lavapipe(), Verify: true}
		if _, err := compiler.Compile(module.Clone(ir.Mapping{}), options); err != nil {
			return err
		}
		all := compiler.Passes()
		return pass.Run(&options, module, all[:len(all)-len(compiler.Converting())]...) // the interpreter cannot run what these leave
	}
	for seed := range uint64(*programs / 10) {
		passtest.Preserves(t, randomProgram(seed), compile, randomInputs...)
		passtest.Preserves(t, randomStatefulProgram(seed), compile, statefulInputs...)
	}
}

func TestRandomProgramsOnDevices(t *testing.T) {
	for seed := range uint64(*programs / 100) {
		e2e.Check(t, randomProgram(seed), randomInputs[1]...)
		e2e.Check(t, randomStatefulProgram(seed), statefulInputs[1]...)
	}
}

func TestKernelSelectsBuffers(t *testing.T) {
	e2e.Check(t, `
		func.func @main(%a: memref<2x8xf32>, %b: memref<2x8xf32>, %c: memref<2x8xf32>) {
			%three = arith.constant 3 : index
			%six = arith.constant 6 : index
			scf.forall (%i) in (8) {
				%p = arith.cmpi slt, %i, %three : index
				%q = arith.cmpi slt, %i, %six : index
				%m = arith.select %p, %a, %b : memref<2x8xf32>
				%n = scf.if %q -> memref<2x8xf32> { scf.yield %m : memref<2x8xf32> } else { scf.yield %c : memref<2x8xf32> }
				%row = memref.subview %n[1, 0] [1, 8] [1, 1] : memref<2x8xf32> to memref<8xf32, strided<[1], offset: 8>>
				%x = memref.load %row[%i] : memref<8xf32, strided<[1], offset: 8>>
				%y = arith.negf %x : f32
				memref.store %y, %row[%i] : memref<8xf32, strided<[1], offset: 8>>
			}
			return
		}`, "2x8xf32", "2x8xf32", "2x8xf32")
}
