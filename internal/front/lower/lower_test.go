package lower_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

func normalize(module *ir.Op) error {
	inline := func(module *ir.Op) error { return lower.Inline(module, module.Lookup("main")) }
	for _, run := range []func(*ir.Op) error{inline, lower.Branches, lower.Basics, lower.TensorOps} {
		if err := run(module); err != nil {
			return err
		}
	}
	return pass.CheckRemoved(module, `cf.br cf.cond_br cf.switch index.* ub.* scf.index_switch scf.execute_region func.call
		tensor.pad tensor.concat tensor.generate tensor.splat tensor.from_elements tensor.reshape tensor.bitcast tensor.rank`, "normalize")
}

func TestSelectEntry(t *testing.T) {
	for _, c := range []struct{ functions, name, want string }{
		{"@f,@main", "", "main"},
		{"private @f,@g", "", "g"},
		{"private @f,@main", "f", "f"},
		{"@f,@g,private @h", "", "--entry: @f, @g"},
		{"@f,@g", "h", "no function @h; it has @f, @g"},
	} {
		text := ""
		for _, head := range strings.Split(c.functions, ",") {
			text += "func.func " + head + "() { return }\n"
		}
		if entry, err := lower.SelectEntry(passtest.Parse(t, text), c.name); err != nil {
			assert.ErrorContains(t, err, c.want+"\n")
		} else {
			assert.Equal(t, c.want, entry.StringAttr("sym_name"))
		}
	}
}

func TestRefusals(t *testing.T) {
	doubling := "func.func @f0() { return }\n"
	for i := range 40 {
		doubling += fmt.Sprintf("func.func @f%d() { call @f%d() : () -> () call @f%[2]d() : () -> () return }\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{"func.func @main() { call @f() : () -> () return }\nfunc.func @f() { call @main() : () -> () return }", ":2:.*@main is recursive"},
		{"func.func private @f()\nfunc.func @main() { call @f() : () -> () return }", ":2:.*has no body"},
		{doubling + "func.func @main() { call @f40() : () -> () return }", "grow by more than"},
		{"func.func @main() { cf.br ^a\n^a: cf.br ^a }", "never ends"},
		{"func.func @main(%x: f32) -> i8 { %y = builtin.unrealized_conversion_cast %x : f32 to i8\nreturn %y : i8 }", "has no meaning"},
	} {
		assert.Regexp(t, c.want, normalize(passtest.Parse(t, c.text)))
	}
}

func TestUnreachedFunctionsAreDropped(t *testing.T) {
	module := passtest.Parse(t, "func.func @f() { call @f() : () -> () return }\nfunc.func @main() { return }")
	require.NoError(t, normalize(module))
	assert.Equal(t, 1, passtest.Count(module, funcs.Func))
}

func TestPrograms(t *testing.T) {
	for _, c := range []struct{ name, text, inputs string }{
		{"a callee with branches", `
			func.func private @abs(%x: i32) -> i32 {
				%zero = arith.constant 0 : i32
				%negative = arith.cmpi slt, %x, %zero : i32
				cf.cond_br %negative, ^flip, ^keep
			^flip:
				%y = arith.subi %zero, %x : i32
				return %y : i32
			^keep:
				return %x : i32
			}
			func.func @main(%x: i32) -> i32 {
				%y = call @abs(%x) : (i32) -> i32
				%z = call @abs(%y) : (i32) -> i32
				return %z : i32
			}`, "i32=-4;i32=5"},
		{"a switch", `
			func.func @main(%x: index) -> index {
				%one = index.constant 1
				%y = scf.index_switch %x -> index
				case 2 { scf.yield %one : index }
				case 5 { %z = index.shl %x, %one
					scf.yield %z : index }
				default { scf.yield %x : index }
				return %y : index
			}`, "i64=2;i64=5;i64=7"},
		{"a pad", `
			func.func @main(%x: tensor<?x3xf32>, %v: f32) -> tensor<?x6xf32> {
				%y = tensor.pad %x low[0, 1] high[0, 2] { ^bb0(%i: index, %j: index): tensor.yield %v : f32 } : tensor<?x3xf32> to tensor<?x6xf32>
				return %y : tensor<?x6xf32>
			}`, "2x3xf32 f32=7;0x3xf32 f32=7"},
		{"a computed pad of what may be empty", `
			func.func @main(%x: tensor<?xindex>, %n: index) -> tensor<?xindex> {
				%y = tensor.pad %x low[%n] high[2] { ^bb0(%i: index): tensor.yield %i : index } : tensor<?xindex> to tensor<?xindex>
				return %y : tensor<?xindex>
			}`, "3xi64 i64=1;0xi64 i64=2;0xi64 i64=0"},
		{"a reshape and elements", `
			func.func @main(%x: tensor<2x?xf32>, %n: index, %v: f32) -> (tensor<?x3xf32>, tensor<2x2xf32>, tensor<3x3xf32>) {
				%three = arith.constant 3 : index
				%shape = tensor.from_elements %n, %three : tensor<2xindex>
				%y = tensor.reshape %x(%shape) : (tensor<2x?xf32>, tensor<2xindex>) -> tensor<?x3xf32>
				%w = arith.negf %v : f32
				%few = tensor.from_elements %v, %w, %v, %v : tensor<2x2xf32>
				%many = tensor.from_elements %v, %w, %v, %v, %v, %w, %w, %v, %v : tensor<3x3xf32>
				return %y, %few, %many : tensor<?x3xf32>, tensor<2x2xf32>, tensor<3x3xf32>
			}`, "2x6xf32 i64=4 f32=2"},
		{"signs and ranks", `
			func.func @main(%x: tensor<3xui8>) -> (tensor<3xi8>, index) {
				%y = tensor.bitcast %x : tensor<3xui8> to tensor<3xi8>
				%u = tensor.cast %y : tensor<3xi8> to tensor<*xi8>
				%rank = tensor.rank %u : tensor<*xi8>
				%z = tensor.cast %u : tensor<*xi8> to tensor<3xi8>
				%p, %q = arith.mului_extended %z, %z : tensor<3xi8>
				return %q, %rank : tensor<3xi8>, index
			}`, "3xui8=1,200,255"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var inputs [][]string
			for _, list := range strings.Split(c.inputs, ";") {
				inputs = append(inputs, strings.Fields(list))
			}
			module := passtest.Preserves(t, c.text, normalize, inputs...)
			if c.name == "a pad" {
				assert.Zero(t, passtest.Count(module, scf.If))
			}
			spvtest.MLIROpt(t, ir.Print(module))
		})
	}
}

func TestAssertShapes(t *testing.T) {
	for _, c := range []struct{ op, good, bad, want string }{
		{"tensor.cast %x : tensor<?x?xf32> to tensor<4x?xf32>", "4x2xf32", "3x2xf32", "does not fit"},
		{"tensor.extract_slice %x[1, 0] [2, 1] [2, 1] : tensor<?x?xf32> to tensor<2xf32>", "4x2xf32", "3x2xf32", "out of bounds"},
		{"tensor.concat dim(0) %x, %k : (tensor<?x?xf32>, tensor<1x2xf32>) -> tensor<?x2xf32>", "4x2xf32", "4x1xf32", "differs in size"},
		{"tensor.insert_slice %x into %k[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> into tensor<1x2xf32>", "1x1xf32", "1x2xf32", "differs in size"},
		{"tensor.expand_shape %x [[0], [1, 2]] output_shape [%n, %n, 2] : tensor<?x?xf32> into tensor<?x?x2xf32>", "1x2xf32", "1x3xf32", "number of elements"},
	} {
		words := strings.Fields(c.op)
		text := fmt.Sprintf(`func.func @main(%%x: tensor<?x?xf32>) -> %s {
			%%n = arith.constant 1 : index
			%%k = arith.constant dense<[[1.0, 2.0]]> : tensor<1x2xf32>
			%%y = %s
			return %%y : %[1]s }`, words[len(words)-1], c.op)
		module := passtest.Preserves(t, text, func(module *ir.Op) error {
			defer lower.AssertShapes(module)
			return normalize(module)
		}, []string{c.good})
		bad, err := array.Parse(c.bad, 0)
		require.NoError(t, err)
		_, err = interp.Run(t.Context(), module.Lookup("main"), []*array.Array{bad}, nil)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestGather(t *testing.T) {
	module := passtest.Parse(t, `
		func.func @main(%x: tensor<2x3xi32>, %at: tensor<2x1xi32>) -> tensor<2x2xi32> {
			%y = tensor.gather %x[%at] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
			return %y : tensor<2x2xi32>
		}`)
	spvtest.MLIROpt(t, ir.Print(module))
	require.NoError(t, normalize(module))
	y := passtest.Run(t, module, "2x3xi32=1,2,3,4,5,6", "2x1xi32=2,0")[2]
	assert.Equal(t, []int64{3, 6, 1, 4}, []int64{y.Int(0), y.Int(1), y.Int(2), y.Int(3)})
}
