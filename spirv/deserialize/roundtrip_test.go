package deserialize_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/glsl"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/deserialize"
	"github.com/spvgen/spvgen/spirv/serialize"
	"github.com/spvgen/spvgen/spirv/spec"
)

// viaText takes a binary to text and back.
func viaText(t testing.TB, binary []byte) (text string, again []byte) {
	t.Helper()
	module, err := deserialize.Module(binary)
	require.NoError(t, err)
	text = ir.Print(module)
	return text, fromText(t, text)
}

func fromText(t testing.TB, text string) []byte {
	t.Helper()
	parsed, err := ir.Parse("shader.mlir", []byte(text))
	require.NoError(t, err)
	words, unfit, err := serialize.Checked(parsed.Body(0).First())
	require.NoError(t, err)
	require.NoError(t, unfit)
	return spvbin.Bytes(words)
}

// plumbing is what a round trip may add, merge or drop.
var plumbing = regexp.MustCompile(`^Op(Label|Branch|Phi|Unreachable|Undef|Type\w+|Constant\w*|ExtInstImport|DecorationGroup|Group\w*Decorate)$`)

// census counts the other instructions, by opcode and literal operands.
func census(t testing.TB, binary []byte) map[string]int {
	m, err := spvbin.Decode(binary)
	require.NoError(t, err)
	counts := map[string]int{}
	for i := range m.Insts {
		in := &m.Insts[i]
		if plumbing.MatchString(in.Op.String()) {
			continue
		}
		key := in.Op.String() + " " + in.Grammar.Name
		for _, o := range in.Operands {
			if !o.Kind.IsID() {
				key += ir.StringAttr(spvbin.Bytes(in.Args[o.Start:][:o.Len])).String()
			}
		}
		counts[key]++
	}
	return counts
}

// roundTrip checks that a binary survives whole, validly and stably, and returns its text.
func roundTrip(t *testing.T, binary []byte) (text string, again []byte) {
	t.Helper()
	text, again = viaText(t, binary)
	spvtest.Run(t, again, "spirv-val", "-")
	after := census(t, again)
	for key, count := range census(t, binary) {
		if strings.Contains(key, "Decorate") {
			count = 1 // equal types merge, and their decorations with them
		}
		assert.GreaterOrEqual(t, after[key], count, key)
	}
	_, second := viaText(t, again)
	require.Equal(t, again, second, "a second round trip changes the bytes")
	return text, again
}

func TestGLSL(t *testing.T) {
	for _, name := range glsl.Names(t, "*") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plain := glsl.Build(t, name)
			for _, binary := range [][]byte{plain, glsl.Optimize(t, plain), glsl.Build(t, name, "-g", "--target-env", "spirv1.5")} {
				text, _ := roundTrip(t, binary)
				m, err := spvbin.Decode(binary)
				require.NoError(t, err)
				counts := map[spec.Op]int{}
				for _, in := range m.Insts {
					counts[in.Op]++
				}
				assert.Equal(t, counts[spec.OpLoopMerge], strings.Count(text, "spirv.mlir.loop"))
				assert.Equal(t, counts[spec.OpSelectionMerge], strings.Count(text, "spirv.mlir.selection"))
			}
		})
	}
}

func TestNonSemanticDebugInfo(t *testing.T) {
	text, _ := roundTrip(t, glsl.Build(t, "switch.comp", "-gVS"))
	assert.Contains(t, text, "spirv.ShaderDebugInfo.DebugCompilationUnit")
}

func TestBigEndian(t *testing.T) {
	binary := glsl.Build(t, "types.comp")
	swapped := slices.Clone(binary)
	for word := range slices.Chunk(swapped, 4) {
		slices.Reverse(word)
	}
	want, _ := viaText(t, binary)
	got, _ := viaText(t, swapped)
	assert.Equal(t, want, got)
}

func TestHintsStayWithTheirConstruct(t *testing.T) {
	text, _ := viaText(t, glsl.Build(t, "loops.comp"))
	assert.Regexp(t, `(?s)\n    spirv.mlir.loop control\(DontUnroll\).*\n      spirv.mlir.loop control\(Unroll\)`+
		`.*\n        spirv.mlir.selection control\(Flatten\).*\n    "spirv.mlir.loop".*<DependencyLength>.*\{loop_control_literals = 4`, text)
}

func TestUpstreamReadsOurText(t *testing.T) {
	text, _ := viaText(t, glsl.Build(t, "sharing.comp"))
	assert.Equal(t, fromText(t, text), fromText(t, spvtest.MLIROpt(t, text)))
}

// Each case has something that MLIR has no op for, or refuses as it stands in the binary.
func TestSpellingsForUpstream(t *testing.T) {
	for name, c := range map[string]struct {
		annotations, declarations, body string
		keeps                           spec.Op
	}{
		"named constant": {`OpName %one "one"`, "", `OpStore %var %one  OpReturn`, spec.OpName},
		"null": {"", `%pair = OpConstant %uint 2  %row = OpTypeArray %uint %pair  %null = OpConstantNull %row`,
			`%x = OpCompositeExtract %uint %null 1  OpReturn`, spec.OpConstantNull},
		"initializers": {"", `%null = OpConstantNull %uint  %a = OpVariable %ptr Private %null  %b = OpVariable %ptr Private %one`, `OpReturn`, spec.OpConstantNull},
		"specialized size": {`OpDecorate %n SpecId 0  OpDecorate %size BuiltIn WorkgroupSize`,
			`%v3 = OpTypeVector %uint 3  %n = OpSpecConstant %uint 8  %size = OpSpecConstantComposite %v3 %n %one %one`, `OpReturn`, spec.OpSpecConstantComposite},
		"specialized sums": {`OpName %sum "sum"  OpDecorate %n SpecId 0`,
			`%n = OpSpecConstant %uint 8  %sum = OpSpecConstantOp %uint IAdd %n %one  %more = OpSpecConstantOp %uint IMul %sum %sum`,
			`OpStore %var %more  OpReturn`, spec.OpSpecConstantOp},
		"specialized casts": {`OpDecorate %n SpecId 0`,
			`%n = OpSpecConstant %uint 8  %signed = OpSpecConstantOp %int IAdd %n %zero  %square = OpSpecConstantOp %int IMul %signed %signed
			%less = OpSpecConstantOp %bool ULessThan %square %one`, `%x = OpSelect %int %less %square %signed  OpReturn`, spec.OpSpecConstantOp},
		"mixed signedness": {"", "", `%x = OpIAdd %int %one %one  %less = OpSLessThan %bool %x %one  OpReturn`, spec.OpSLessThan},
		"unreachable merge": {"", "", `OpSelectionMerge %m None  OpBranchConditional %true %a %b
			%a = OpLabel  OpReturn  %b = OpLabel  OpReturn  %m = OpLabel  OpUnreachable`, spec.OpUnreachable},
	} {
		t.Run(name, func(t *testing.T) {
			binary := spvtest.Run(t, []byte(shader(c.annotations, c.declarations, c.body)), "spirv-as", "--target-env", "spv1.3", "-o", "-")
			text, again := roundTrip(t, binary)
			m, err := spvbin.Decode(again)
			require.NoError(t, err)
			assert.True(t, m.Contains(c.keeps))
			back := fromText(t, spvtest.MLIROpt(t, text))
			spvtest.Run(t, back, "spirv-val", "-")
			assert.Equal(t, strings.Contains(c.annotations, "WorkgroupSize"), strings.Contains(string(spvtest.Run(t, back, "spirv-dis", "-")), "WorkgroupSize"))
		})
	}
}

func TestOlderSpellings(t *testing.T) {
	binary := fromText(t, `spirv.module Logical GLSL450 {
		spirv.mlir.constant @size = dense<[8, 1, 1]> : vector<3xi32> {built_in = "WorkgroupSize"}
		spirv.GlobalVariable @v initializer(3 : i32) : !spirv.ptr<i32, Private>
		spirv.func @main() "None" {
			%size = spirv.mlir.referenceof @size : vector<3xi32>
			%null = spirv.Constant #spirv.null : vector<3xi32>
			%sum = "spirv.IAdd"(%size, %null) : (vector<3xi32>, vector<3xi32>) -> vector<3xsi32>
			spirv.Return
		}
		spirv.EntryPoint "GLCompute" @main
	}`)
	text, _ := roundTrip(t, binary)
	assert.Contains(t, spvtest.MLIROpt(t, text), `built_in = "WorkgroupSize", debug_name = "size"`)
}

// shader wraps annotations, declarations and the blocks of main in a module.
func shader(annotations, declarations, body string) string {
	return `OpCapability Shader
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %main "kernel"
		OpExecutionMode %main LocalSize 1 1 1
		` + annotations + `
		%void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool  %uint = OpTypeInt 32 0  %int = OpTypeInt 32 1
		%ptr = OpTypePointer Private %uint  %var = OpVariable %ptr Private
		%zero = OpConstant %uint 0  %one = OpConstant %uint 1  %true = OpConstantTrue %bool
		` + declarations + `
		%main = OpFunction %void None %fn
		%entry = OpLabel
		` + body + `
		OpFunctionEnd`
}

func TestShapes(t *testing.T) {
	for name, c := range map[string]struct{ annotations, declarations, body, want string }{
		"single-block loop": {body: `OpBranch %h
			%h = OpLabel  %i = OpPhi %uint %zero %entry %n %h  %n = OpIAdd %uint %i %one  %c = OpULessThan %bool %n %one
			OpLoopMerge %m %h None  OpBranchConditional %c %h %m
			%m = OpLabel  OpStore %var %n  OpReturn`, want: "= spirv.mlir.loop -> i32"},
		"merge block that heads a loop": {body: `OpSelectionMerge %h None  OpBranchConditional %true %a %h
			%a = OpLabel  OpBranch %h
			%h = OpLabel  %i = OpPhi %uint %zero %entry %one %a %i %c  OpLoopMerge %m %c None  OpBranchConditional %true %c %m
			%c = OpLabel  OpBranch %h
			%m = OpLabel  OpStore %var %i  OpReturn`, want: "= spirv.mlir.selection -> i32"},
		"pointer carried by a break": {body: `OpBranch %h
			%h = OpLabel  OpLoopMerge %m %c None  OpBranch %b
			%b = OpLabel  OpSelectionMerge %s None  OpBranchConditional %true %t %s
			%t = OpLabel  %p = OpCopyObject %ptr %var  OpBranch %m
			%s = OpLabel  OpBranch %c
			%c = OpLabel  OpBranch %h
			%m = OpLabel  OpStore %p %one  OpReturn`, want: "spirv.mlir.break {depth = 1 : i64} %"},
		"conditional continue": {body: `OpBranch %h
			%h = OpLabel  OpLoopMerge %m %c None  OpBranchConditional %true %b %m
			%b = OpLabel  OpSelectionMerge %s None  OpBranchConditional %true %t %s
			%t = OpLabel  OpBranchConditional %true %c %s 3 4
			%s = OpLabel  OpBranch %c
			%c = OpLabel  OpBranch %h
			%m = OpLabel  OpReturn`, want: "spirv.mlir.continue {edge}"},
		"value that passes an unreachable merge block": {body: `OpSelectionMerge %m None  OpBranchConditional %true %a %b
			%a = OpLabel  OpSelectionMerge %dead None  OpBranchConditional %true %r1 %r2
			%r1 = OpLabel  OpReturn  %r2 = OpLabel  OpReturn
			%dead = OpLabel  OpBranch %m
			%b = OpLabel  %x = OpLoad %uint %var  OpBranch %m
			%m = OpLabel  OpStore %var %x  OpReturn`, want: "spirv.Undef"},
		"unreachable block": {body: `OpSelectionMerge %m None  OpBranchConditional %true %a %m
			%a = OpLabel  OpReturn
			%dead = OpLabel  OpStore %var %one  OpBranch %m
			%m = OpLabel  %x = OpPhi %uint %zero %entry %one %dead  OpStore %var %x  OpReturn`, want: "spirv.mlir.merge %"},
		"named label and decorated phi": {annotations: `OpName %m "end"  OpDecorate %x RelaxedPrecision`, body: `OpBranch %m
			%m = OpLabel  %x = OpPhi %uint %zero %entry  OpReturn`, want: `block_attrs = [{debug_name = "end"}, {relaxed_precision}]`},
		"mixed signedness": {body: `%x = OpIAdd %int %one %one  OpReturn`, want: `spirv.Bitcast %0 {implicit} : i32 to si32`},
		"equal structures stay distinct": {annotations: `OpMemberName %a 0 "first"  OpMemberName %b 0 "second"`,
			declarations: `%a = OpTypeStruct %uint  %b = OpTypeStruct %uint`, body: `OpReturn`, want: `member_names = ["second"]`},
		"decoration groups": {annotations: `OpDecorate %g Volatile  OpDecorate %idle Flat  %g = OpDecorationGroup
			%idle = OpDecorationGroup  OpGroupDecorate %g %var %var`, body: `OpReturn`, want: "{volatile}"},
		"null and undefined parts": {declarations: `%v2 = OpTypeVector %uint 2  %null = OpConstantNull %uint  %u = OpUndef %uint
			%k = OpConstantComposite %v2 %null %u`, body: `%x = OpIAdd %v2 %k %k  OpReturn`, want: "[0 : i32, #spirv.undef]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			binary := glsl.Assemble(t, shader(c.annotations, c.declarations, c.body))
			spvtest.Run(t, binary, "spirv-val", "-")
			text, _ := roundTrip(t, binary)
			assert.Contains(t, text, c.want)
		})
	}
}

func TestKernelStaysUnstructured(t *testing.T) {
	text, _ := roundTrip(t, glsl.Assemble(t, `OpCapability Kernel  OpCapability Addresses  OpCapability Linkage
		%cl = OpExtInstImport "OpenCL.std"  OpMemoryModel Physical32 OpenCL
		OpDecorate %outside LinkageAttributes "out\"side" Import
		OpDecorate %x FuncParamAttr NoAlias  OpDecorate %x FuncParamAttr NoWrite
		%bool = OpTypeBool  %float = OpTypeFloat 32  %ptr = OpTypePointer CrossWorkgroup %float  %fn = OpTypeFunction %float %ptr
		%true = OpConstantTrue %bool
		%outside = OpFunction %float None %fn  %y = OpFunctionParameter %ptr  OpFunctionEnd
		%f = OpFunction %float Inline %fn  %x = OpFunctionParameter %ptr
		%entry = OpLabel  %v = OpLoad %float %x Aligned 4  OpBranchConditional %true %a %b
		%a = OpLabel  %p = OpPhi %float %v %entry %r %b  OpBranchConditional %true %b %end
		%b = OpLabel  %r = OpExtInst %float %cl cbrt %v  OpBranch %a
		%end = OpLabel  OpReturnValue %p  OpFunctionEnd`))
	assert.NotContains(t, text, "spirv.mlir.loop")
	assert.Contains(t, text, "spirv.CL.cbrt")
}
