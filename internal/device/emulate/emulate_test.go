package emulate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/device/emulate"
	"github.com/spvgen/spvgen/internal/device/mathlib"
	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// The body computes %r from %x and %y, which are made of random words. Each op is tested on the
// devices by package scf2spirv; this checks that the rewriting is right apart from any driver.
const program = `
func.func @main(%words: memref<256xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %end = arith.constant 256 : index
  %mix = arith.constant 0x1E3779B97F4A7C15 : i64
  %half = arith.constant 32 : i64
  scf.for %i = %c0 to %end step %c2 {
    %j = arith.addi %i, %c1 : index
    %p = memref.load %words[%i] : memref<256xi32>
    %q = memref.load %words[%j] : memref<256xi32>
    %p64 = arith.extsi %p : i32 to i64
    %y = arith.extsi %q : i32 to i64
    %x = arith.muli %p64, %mix : i64
    BODY
    %top = arith.shrui %r, %half : i64
    %low = arith.trunci %r : i64 to i32
    %high = arith.trunci %top : i64 to i32
    memref.store %low, %words[%i] : memref<256xi32>
    memref.store %high, %words[%j] : memref<256xi32>
  }
  return
}`

var bodies = map[string]string{
	"division": `
		%one = arith.constant 1 : i64
		%d = arith.ori %y, %one : i64
		%r = arith.floordivsi %x, %d : i64`,
	"conversions": `
		%f = arith.sitofp %x : i64 to f32
		%r = arith.fptosi %f : f32 to i64`,
	"odd width": `
		%a = arith.trunci %x : i64 to i41
		%b = arith.trunci %y : i64 to i41
		%unused, %c = arith.mulsi_extended %a, %b : i41
		%r = arith.extsi %c : i41 to i64`,
	"halves in a loop": `
		%byte = arith.trunci %x : i64 to i8
		%h = arith.sitofp %byte : i8 to f16
		%g = arith.uitofp %y : i64 to bf16
		%s:3 = scf.for %k = %c0 to %c2 step %c1 iter_args(%a = %h, %n = %c0, %b = %g) -> (f16, index, bf16) {
		  %a2 = arith.mulf %a, %h : f16
		  %b2 = arith.addf %b, %g : bf16
		  scf.yield %a2, %k, %b2 : f16, index, bf16
		}
		%u = arith.bitcast %s#0 : f16 to i16
		%v = arith.bitcast %s#2 : bf16 to i16
		%w = arith.xori %u, %v : i16
		%r = arith.extui %w : i16 to i64`,
}

func TestRewritingKeepsResults(t *testing.T) {
	for name, body := range bodies {
		t.Run(name, func(t *testing.T) {
			module, err := ir.Parse("a.mlir", []byte(strings.Replace(program, "BODY", body, 1)))
			require.NoError(t, err)
			fn := module.Lookup("main")
			run := func() *array.Array {
				words, err := array.Random(1, array.I32, 256)
				require.NoError(t, err)
				_, err = interp.Run(t.Context(), fn, []*array.Array{words}, nil)
				require.NoError(t, err)
				return words
			}
			want := run()

			emulate.Promote(fn)
			mathlib.Expand(fn, target.Portable())
			emulate.Narrow(fn, target.Portable())
			emulate.Wide(fn)
			require.NoError(t, ir.Verify(module))
			for op := range fn.Walk() {
				assert.Subset(t, []*ir.Type{ir.I1, ir.I32, ir.Index, ir.F32}, ir.TypesOf(op.Results()), op.Name())
			}
			assert.Equal(t, want.Data, run().Data)
		})
	}
}
