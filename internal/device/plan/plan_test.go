package plan_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/plan"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

func build(t *testing.T, text string) (*program.Program, error) {
	module, err := ir.Parse("test", []byte(text))
	require.NoError(t, err)
	require.NoError(t, pass.Run(&pass.Context{Target: target.Portable()}, module, compiler.Converting()...))
	return plan.Build(module, module.Lookup("main"), target.Portable())
}

func TestHostArithmeticAndPrinting(t *testing.T) {
	p, err := build(t, `
		memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
		func.func private @printMemrefI32(memref<*xi32>)
		func.func private @printNewline()
		func.func @main(%x: i8) {
		  %wide = arith.extsi %x : i8 to i32
		  vector.print %wide : i32 punctuation <comma>
		  %unsigned = arith.extui %x : i8 to i32
		  vector.print %unsigned : i32
		  %lo = arith.constant 120 : i8
		  %hi = arith.constant 127 : i8
		  %step = arith.constant 5 : i8
		  scf.for %i = %lo to %hi step %step : i8 {
		    vector.print %i : i8 punctuation <close>
		  }
		  func.call @printNewline() : () -> ()
		  %table = memref.get_global @table : memref<2x3xi32>
		  %column = memref.reinterpret_cast %table to offset: [1], sizes: [2], strides: [3]
		      : memref<2x3xi32> to memref<2xi32, strided<[3], offset: 1>>
		  %any = memref.cast %column : memref<2xi32, strided<[3], offset: 1>> to memref<*xi32>
		  func.call @printMemrefI32(%any) : (memref<*xi32>) -> ()
		  return
		}`)
	require.NoError(t, err)
	exe, err := devices.Get(t, "swiftshader").Load(p)
	require.NoError(t, err)
	defer exe.Close()
	var out strings.Builder
	exe.SetOutput(&out)
	_, err = exe.Call(context.Background(), array.FromBits(array.I8, 0xFD))
	require.NoError(t, err)
	assert.Equal(t, "-3, 253\n120 )125 )\n"+
		"Unranked Memref base@ = 0x0 rank = 1 offset = 1 sizes = [2] strides = [3] data = \n[2,  5]\n", out.String())
}

func TestRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"2^31 - 1 elements": `func.func @main(%a: memref<65536x32768xi8>) { return }`,
		"needs ranked":      `func.func @main(%a: memref<*xf32>) { return }`,
		"calls @unknown": `func.func private @unknown()
			func.func @main() { call @unknown() : () -> ()  return }`,
		"maxStorageBufferRange": `module attributes {gpu.container_module} {
			gpu.module @m { gpu.func @k(%a: memref<40000000xindex>, %i: index) kernel {
			  memref.store %i, %a[%i] : memref<40000000xindex>  gpu.return } }
			func.func @main(%a: memref<40000000xindex>, %n: index) {
			  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%a : memref<40000000xindex>, %n : index)
			  return } }`,
	} {
		_, err := build(t, text)
		assert.ErrorContains(t, err, want)
	}
}
