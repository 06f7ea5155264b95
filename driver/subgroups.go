package driver

import (
	"cmp"

	"github.com/spvgen/spvgen/driver/internal/patch"
	"github.com/spvgen/spvgen/target"
)

// fitSubgroups returns an error unless the device t can give a kernel the subgroups that it needs, or the kernel can do with less.
func (k *kernel) fitSubgroups(t, compiledFor *target.Target) error {
	const advice = "compile it for this device or for vulkan1.1"
	k.RequireSubgroups(cmp.Or(k.SubgroupSize, compiledFor.SubgroupSize), k.module) // older plans do not say
	lo, hi := cmp.Or(t.MinSubgroupSize, t.SubgroupSize), cmp.Or(t.MaxSubgroupSize, t.SubgroupSize)
	switch {
	case k.SubgroupSize == 0, k.SubgroupSize > hi && k.narrow(t):
	case k.SubgroupSize < lo || k.SubgroupSize > hi:
		return unsupported("it was compiled for %s, and the subgroup size is not %d on %s; %s", compiledFor.Name, k.SubgroupSize, t.Name, advice)
	case lo == hi && t.MinSubgroupSize != 0 && !k.FullSubgroups && (compiledFor.MinSubgroupSize != lo || compiledFor.MaxSubgroupSize != hi):
		return unsupported("%s fixes the size of subgroups only where they fill the rows of a workgroup; %s", t.Name, advice)
	}
	return nil
}

// narrow fits a kernel to smaller subgroups, if it can. lavapipe's are as wide as the processor's vectors, so half as wide on Arm.
func (k *kernel) narrow(t *target.Target) bool {
	if t.SubgroupSize == 0 || k.WorkgroupSize != [3]int{k.SubgroupSize, 1, 1} {
		return false
	}
	module, shared, err := patch.Narrow(k.module, k.SubgroupSize, t.SubgroupSize)
	if err != nil || k.SharedBytes+shared > t.MaxSharedBytes {
		return false
	}
	k.module, k.SubgroupSize, k.SharedBytes = module, t.SubgroupSize, k.SharedBytes+shared
	return true
}
