package deserialize_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/spirv/deserialize"
	"github.com/spvgen/spvgen/spirv/serialize"
)

func TestDebugInstructionAnywhereInAFunction(t *testing.T) {
	const head = `OpCapability Shader
		OpExtension "SPV_KHR_non_semantic_info"
		%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %main "main"
		OpExecutionMode %main LocalSize 1 1 1
		%void = OpTypeVoid
		%bool = OpTypeBool
		%true = OpConstantTrue %bool
		%pointer = OpTypePointer Function %bool
		%plain = OpTypeFunction %void
		%unary = OpTypeFunction %void %bool
		`
	lines := strings.Split(`%f = OpFunction %void None %unary
		%p = OpFunctionParameter %bool
		%entry = OpLabel
		%v = OpVariable %pointer Function
		OpSelectionMerge %merge None
		OpBranchConditional %p %then %merge
		%then = OpLabel
		OpBranch %merge
		%merge = OpLabel
		%a = OpPhi %bool %p %entry %true %then
		%b = OpPhi %bool %true %entry %p %then
		OpReturn
		OpFunctionEnd
		%main = OpFunction %void None %plain
		%start = OpLabel
		%call = OpFunctionCall %void %f %true
		OpReturn
		OpFunctionEnd`, "\n")
	for at := 1; at < len(lines); at++ {
		t.Run(fmt.Sprint("before", strings.Fields(lines[at])), func(t *testing.T) {
			text := head + strings.Join(slices.Insert(slices.Clone(lines), at, "%end = OpExtInst %void %debug DebugNoScope"), "\n")
			module, err := deserialize.Module(spvtest.Run(t, []byte(text), "spirv-as", "--target-env", "vulkan1.1", "-o", "-", "-"))
			require.NoError(t, err)
			_, unfit, err := serialize.Checked(module)
			require.NoError(t, err)
			require.NoError(t, unfit)
		})
	}
}
