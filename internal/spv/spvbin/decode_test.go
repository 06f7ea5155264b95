package spvbin_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/glsl"
	"github.com/spvgen/spvgen/spirv/spec"
)

const valid = `OpCapability Shader
	%gl = OpExtInstImport "GLSL.std.450"
	OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %main "main"
	%void = OpTypeVoid  %fn = OpTypeFunction %void  %bool = OpTypeBool  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32
	%v2 = OpTypeVector %float 2  %pair = OpTypeStruct %uint %v2
	%ptr = OpTypePointer Private %pair  %uintPtr = OpTypePointer Private %uint  %var = OpVariable %ptr Private
	%zero = OpConstant %uint 0  %half = OpConstant %float 0.5  %true = OpConstantTrue %bool
	%main = OpFunction %void None %fn
	%entry = OpLabel  %p = OpAccessChain %uintPtr %var %zero  OpSelectionMerge %end None  OpBranchConditional %true %then %end
	%then = OpLabel  %x = OpIAdd %uint %zero %zero  %v = OpCompositeConstruct %v2 %half %half
	%e = OpCompositeExtract %float %v 1  %r = OpExtInst %float %gl Sqrt %e  OpBranch %end
	%end = OpLabel  %phi = OpPhi %uint %x %then %zero %entry  OpStore %p %phi  OpReturn
	OpFunctionEnd`

func TestBadInstructions(t *testing.T) {
	for _, c := range [][3]string{
		{"OpStore %p %phi", "OpStore %p %nothing", `OpStore: %\d+ is not defined`},
		{"OpStore %p %phi", "OpStore %p %half", "OpStore: .* the type that the pointer points to"},
		{"OpStore %p %phi", "OpStore %p %x", "OpStore: .* does not dominate"},
		{"OpStore %p %phi", "OpStore %p %uint", "OpStore: .* is not a value"},
		{"%uint %zero %zero", "%uint %zero %half", "OpIAdd: .* must be an integer"},
		{"%uint %zero %zero", "%uint %zero %x", "OpIAdd: .* before its definition"},
		{"%uint %zero %zero", "%zero %zero %zero", "OpIAdd: the result type .* is not a type"},
		{"Sqrt %e", "Sqrt %zero", "OpExtInst: .* the result's type"},
		{"%v 1", "%v 2", "OpCompositeExtract: an index is outside"},
		{"%v2 %half %half", "%v2 %half", "OpCompositeConstruct: .* do not fill"},
		{"%uintPtr %var %zero", "%uintPtr %var", "OpAccessChain: the result does not point"},
		{"%x %then %zero %entry", "%x %then %zero %then", "OpPhi: .* named twice"},
		{"%x %then %zero %entry", "%x %then", "OpPhi: has 1 incoming values for 2"},
		{"OpBranchConditional %true", "OpBranchConditional %zero", "must be a Boolean scalar"},
		{"OpBranch %end", "OpBranch %entry", "the entry block"},
		{"OpBranch %end", "", "OpLabel: the block .* has no terminator"},
		{"OpReturn\n", "OpBranch %again  %again = OpLabel  OpBranch %again\n", "a cycle that no OpLoopMerge declares"},
		{"OpReturn\n", "OpSwitch %zero %next  %next = OpLabel  OpReturn\n", "OpSwitch: needs an OpSelectionMerge"},
		{"OpReturn\n", "OpReturnValue %zero\n", "the function's result type"},
		{"%true = ", "%long = OpTypeFloat 64  %true = ", "OpTypeFloat: needs the capability Float64"},
		{"%true = ", "%none = OpTypeArray %uint %zero  %true = ", "OpTypeArray: the length"},
		{"%true = ", "OpCapability Int8  %true = ", "OpCapability: comes too late"},
		{`GLCompute %main`, `GLCompute %var`, "must be a function"},
		{"OpMemoryModel Logical GLSL450", "", "no OpMemoryModel"},
	} {
		t.Run(c[2], func(t *testing.T) {
			t.Parallel()
			_, err := spvbin.Decode(glsl.Assemble(t, strings.Replace(valid, c[0], c[1], 1)))
			require.Error(t, err)
			assert.Regexp(t, `^word \d+: .*`+c[2], err.Error())
		})
	}
}

func TestBadWords(t *testing.T) {
	binary := glsl.Assemble(t, valid)
	words := spvtest.Words(t, binary)
	_, err := spvbin.Decode(binary)
	require.NoError(t, err)

	for size := range len(binary) {
		_, err := spvbin.Decode(binary[:size])
		require.IsType(t, &spvbin.Error{}, err, "cut to %d bytes", size)
	}
	for _, c := range []struct {
		at   int
		word uint32
		want string
	}{
		{0, 0x12345678, "word 0: not SPIR-V"},
		{1, 0x10700, "word 1: the version"},
		{3, 0xffffffff, "word 3: the id bound"},
		{3, 3, "is not below the id bound"},
		{5, uint32(spec.OpCapability), "word 5: OpCapability has a word count of 0"},
		{5, 2<<16 | 0xfff0, "word 5: unknown opcode 65520"},
		{6, 0xfff0, "word 5: OpCapability: unknown Capability"},
	} {
		bad := slices.Clone(words)
		bad[c.at] = c.word
		_, err := spvbin.Decode(spvbin.Bytes(bad))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestMemoryFollowsTheFileNotTheBound(t *testing.T) {
	words := spvtest.Words(t, glsl.Assemble(t, valid))
	words[3] = 4_000_000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := spvbin.DecodeWords(words)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

// Instructions share their division into operands, but an opcode and a length do not decide it.
func TestEqualLengthsDivideDifferently(t *testing.T) {
	m, err := spvbin.Decode(glsl.Assemble(t, strings.Replace(valid, "OpStore %p %phi",
		"OpStore %p %phi Aligned 4  OpStore %p %phi MakePointerAvailable %zero  OpStore %p %zero Aligned 4", 1)))
	require.NoError(t, err)
	var endsInID []bool
	for _, in := range m.Insts {
		if in.Op == spec.OpStore {
			endsInID = append(endsInID, in.Operands[3].Kind.IsID())
		}
	}
	assert.Equal(t, []bool{false, true, false}, endsInID)
}
