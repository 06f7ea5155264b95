package e2e

import (
	"slices"

	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// MostInAKernel returns the greatest number of instructions that any one kernel has, of those with the given opcodes, or else of all.
// A driver compiles each kernel alone.
func MostInAKernel(p *program.Program, only ...spec.Op) (most int) {
	const header = 5
	count := 0
	for words := p.SPIRV[header:]; len(words) > 0; words = words[words[0]>>16:] {
		op := spec.Op(words[0] & 0xFFFF)
		if op == spec.OpFunction {
			count = 0
		}
		if len(only) == 0 || slices.Contains(only, op) {
			count++
		}
		if op == spec.OpFunctionEnd {
			most = max(most, count)
		}
	}
	return most
}
