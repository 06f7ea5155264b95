package simplify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/internal/front/simplify"
	"github.com/spvgen/spvgen/ir"
)

func TestSimplify(t *testing.T) {
	const head = "func.func @f(%n: index, %x: f32, %m: memref<f32>, %t: tensor<?x4xf32>) -> (index, f32) {\n"
	for name, c := range map[string]struct {
		run           func(*ir.Op)
		before, after string
	}{
		"decided control flow": {simplify.Canonicalize, `
			%c1 = arith.constant 1 : index
			%c2 = arith.addi %c1, %c1 : index
			%yes = arith.cmpi slt, %c1, %c2 : index
			cf.assert %yes, "holds"
			%y = scf.for %i = %c1 to %c2 step %c1 iter_args(%a = %x) -> (f32) {
			  %b = scf.if %yes -> (f32) {
			    %neg = arith.negf %a : f32
			    scf.yield %neg : f32
			  } else { scf.yield %a : f32 }
			  scf.yield %b : f32
			}
			return %n, %y : index, f32`, `
			%y = arith.negf %x : f32
			return %n, %y : index, f32`},
		"sizes come from definitions": {simplify.Clean, `
			%c0 = arith.constant 0 : index
			%e = tensor.empty(%n) : tensor<?xf32>
			%f = linalg.fill ins(%x : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
			%d = tensor.dim %f, %c0 : tensor<?xf32>
			return %d, %x : index, f32`, `
			return %n, %x : index, f32`},
		"equal arithmetic is shared, and loads are not": {simplify.Clean, `
			%a = memref.load %m[] : memref<f32>
			%p = arith.mulf %a, %x : f32
			memref.store %p, %m[] : memref<f32>
			%b = memref.load %m[] : memref<f32>
			%q = arith.mulf %a, %x : f32
			%s = arith.addf %q, %b : f32
			return %n, %s : index, f32`, `
			%a = memref.load %m[] : memref<f32>
			%p = arith.mulf %a, %x : f32
			memref.store %p, %m[] : memref<f32>
			%b = memref.load %m[] : memref<f32>
			%s = arith.addf %p, %b : f32
			return %n, %s : index, f32`},
		"only what cannot fail leaves a loop": {simplify.HoistInvariants, `
			%r:2 = scf.for %i = %n to %n step %n iter_args(%a = %n, %b = %x) -> (index, f32) {
			  %d = arith.divsi %n, %n : index
			  %p = arith.mulf %x, %x : f32
			  scf.yield %d, %p : index, f32
			}
			return %r#0, %r#1 : index, f32`, `
			%p = arith.mulf %x, %x : f32
			%r:2 = scf.for %i = %n to %n step %n iter_args(%a = %n, %b = %x) -> (index, f32) {
			  %d = arith.divsi %n, %n : index
			  scf.yield %d, %p : index, f32
			}
			return %r#0, %r#1 : index, f32`},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := ir.Parse("before", []byte(head+c.before+"}"))
			require.NoError(t, err)
			want, err := ir.Parse("after", []byte(head+c.after+"}"))
			require.NoError(t, err)
			c.run(got)
			assert.Equal(t, ir.Print(want), ir.Print(got))
		})
	}
}
