package serialize_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/serialize"
)

// kernel returns a module without a vce_triple, with the given ops in its entry point.
func kernel(t *testing.T, name, globals, body string) *ir.Op {
	t.Helper()
	root, err := ir.Parse("test.mlir", []byte(`spirv.module Logical GLSL450 {`+globals+`
		spirv.func @`+name+`() "None" { %t = spirv.Constant true  %i = spirv.Constant 1 : i32  %j = spirv.Constant 2 : i32
		`+body+`
		spirv.Return }
		spirv.EntryPoint "GLCompute" @`+name+`
		spirv.ExecutionMode @`+name+` "LocalSize", 1, 1, 1 }`))
	require.NoError(t, err)
	return root.Body(0).First()
}

// disassemble serializes modules, which spirv-val must accept.
func disassemble(t *testing.T, modules ...*ir.Op) string {
	t.Helper()
	words, unfit, err := serialize.Checked(modules...)
	require.NoError(t, err)
	require.NoError(t, unfit)
	spvtest.Run(t, spvbin.Bytes(words), "spirv-val", "-")
	return string(spvtest.Run(t, spvbin.Bytes(words), "spirv-dis", "-"))
}

const (
	idType   = "!spirv.ptr<vector<3xi32>, Input>"
	idGlobal = `spirv.GlobalVariable @id built_in("GlobalInvocationId") : ` + idType
	idLoad   = `%p = spirv.mlir.addressof @id : ` + idType + ` %id = spirv.Load "Input" %p : vector<3xi32>`
)

func TestDeduce(t *testing.T) {
	for _, c := range [][3]string{
		{"", "", "v1.0, [Shader], []"},
		{"", "%x = spirv.UConvert %i : i32 to i64", "v1.0, [Shader, Int64], []"},
		{"", "%x = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %i : i32 -> i32", "v1.3, [Shader, GroupNonUniformArithmetic], []"},
		{"", "%v = spirv.Undef : vector<2xi32>  %x = spirv.Select %t, %v, %v : i1, vector<2xi32>", "v1.4, [Shader], []"},
		{"spirv.GlobalVariable @b bind(0, 0) : !spirv.ptr<!spirv.struct<(f16 [0]), Block>, StorageBuffer>", "",
			"v1.0, [Shader, Float16, StorageBuffer16BitAccess], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_16bit_storage]"},
	} {
		module := kernel(t, "main", c[0], c[1])
		before := disassemble(t, module)
		require.NoError(t, serialize.Deduce(module))
		assert.Equal(t, "#spirv.vce<"+c[2]+">", module.Attr("vce_triple").String())
		assert.Equal(t, before, disassemble(t, module))
	}
}

func TestLinking(t *testing.T) {
	a, b := kernel(t, "a", idGlobal, idLoad), kernel(t, "b", idGlobal, idLoad)
	text := disassemble(t, a, b)
	assert.Contains(t, text, `OpEntryPoint GLCompute %a "a" %id`+"\n")
	assert.Contains(t, text, `OpEntryPoint GLCompute %b "b" %id_0`+"\n")
	assert.Equal(t, 1, strings.Count(text, "OpTypeVector"))

	_, err := serialize.Modules(a, a)
	assert.ErrorContains(t, err, `defines the entry point "a" a second time`)
}

func TestShapesThatTheDeserializerNeverMakes(t *testing.T) {
	for name, c := range map[string][3]string{
		"blocks out of order": {"", `spirv.Branch ^first
			^second: %y = spirv.IAdd %x, %x : i32  spirv.Branch ^end
			^first: %x = spirv.IMul %i, %i : i32  spirv.Branch ^second
			^end:`, `(?s)OpIMul.*OpIAdd`},
		"two edges to one block": {"", `%r = spirv.mlir.selection -> i32 {
			spirv.BranchConditional %t, ^m(%i : i32), ^m(%j : i32)
			^m(%x: i32): spirv.mlir.merge %x : i32 }`, `OpPhi %uint %uint_1 %\d+ %uint_2 %\d+`},
		"variable with an initializer in a later block": {"", `spirv.Branch ^next
			^next: %v = spirv.Variable init(%i) : !spirv.ptr<i32, Function>`, `(?s)Function\n +OpBranch.*OpStore`},
		"selection in a loop header": {"", `spirv.mlir.loop { spirv.Branch ^h
			^h: spirv.mlir.selection { spirv.BranchConditional %t, ^a, ^m  ^a: spirv.Branch ^m  ^m: spirv.mlir.merge }
			spirv.BranchConditional %t, ^c, ^m  ^c: spirv.Branch ^h  ^m: spirv.mlir.merge }`, `OpLoopMerge.*\n +OpBranch `},
		"dense array and narrow signed constant": {"", `%a = spirv.Constant dense<[[1, -2], [3, 4]]> : tensor<2x2xsi16> : !spirv.array<2 x vector<2xsi16>>
			%x = spirv.CompositeExtract %a[0 : i32] : !spirv.array<2 x vector<2xsi16>>`, `%v2short %short_1 %short_n2`},
		"structure that names itself": {`spirv.GlobalVariable @list :
			!spirv.ptr<!spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [0])>, Private>`,
			"", `%Node = OpTypeStruct %_ptr_PhysicalStorageBuffer_Node\n`},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Regexp(t, c[2], disassemble(t, kernel(t, "main", c[0], c[1])))
		})
	}
}

func TestErrorsPointAtTheOp(t *testing.T) {
	for body, want := range map[string]string{
		`%x = "spirv.FAdd"(%i, %i) : (i32, i32) -> i32`:                     "must be floating-point",
		`"spirv.Store"(%i, %i) : (i32, i32) -> ()`:                          "must be a pointer",
		`%x = "spirv.IAdd"(%i) : (i32) -> i32`:                              "lacks the operand operand_2",
		`%x = spirv.IAdd %i, %i {fast} : i32`:                               "neither an operand nor a decoration",
		`%x = spirv.Bitcast %i : i32 to index`:                              "not a type of SPIR-V",
		`spirv.FunctionCall @missing() : () -> ()`:                          "does not define",
		`%c = spirv.Constant [1 : i32] : i32  %x = spirv.IAdd %c, %c : i32`: "more elements than i32",
	} {
		_, _, err := serialize.Checked(kernel(t, "main", "", body))
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "test.mlir:3:")
	}
}

func TestUpstreamSerializesWhatWePrint(t *testing.T) {
	module := kernel(t, "main", idGlobal, idLoad)
	require.NoError(t, serialize.Deduce(module))
	binary := spvtest.Run(t, []byte(ir.Print(module)), "mlir-translate-22", "--no-implicit-module", "--serialize-spirv")
	m, err := spvbin.Decode(binary)
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(m.Insts, func(in spvbin.Inst) bool { return in.Op.String() == "OpLoad" }))
}
