package schedule

import (
	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/target"
)

// Splitting returns how long reductions are cut for a target.
func Splitting(t *target.Target) kernel.Splitting {
	how := kernel.Splitting{Groups: pricesOf(t).Groups, DepthParts: func(k *kernel.Kernel) int64 { return depthParts(k, t) }}
	if t.Abreast {
		// Short runs fill a register's lanes at most lengths, and leave a short rest. These are a line more than a page apart.
		how.DynamicRun = 1024 + lineWords
	}
	return how
}
