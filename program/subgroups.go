package program

import (
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// RequireSubgroups sets SubgroupSize and FullSubgroups for a target with subgroups of the given size,
// if the kernel's valid module, as from [Program.KernelModules], can tell one size from another.
func (k *Kernel) RequireSubgroups(size int, module []uint32) {
	if size != 0 && usesSubgroups(module) {
		k.SubgroupSize, k.FullSubgroups = size, k.WorkgroupSize[0]%size == 0
	}
}

func usesSubgroups(module []uint32) bool {
	for words := module[spvbin.HeaderWords:]; len(words) > 0; words = words[words[0]>>16:] {
		switch op := spec.Op(words[0] & 0xffff); {
		case op == spec.OpDecorate && spec.Decoration(words[2]) == spec.DecorationBuiltIn:
			if strings.Contains(spec.BuiltIn(words[3]).String(), "Subgroup") {
				return true
			}
		case op == spec.OpTypeCooperativeMatrixKHR, op >= spec.OpGroupNonUniformElect && strings.HasPrefix(op.Inst().Name, "GroupNonUniform"):
			return true
		}
	}
	return false
}
