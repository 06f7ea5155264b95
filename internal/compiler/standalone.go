package compiler

import (
	"cmp"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/schedule"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/standalone"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/scf2gpu"
	"github.com/spvgen/spvgen/target"
)

// Standalone compiles the entry function of module, or its one gpu.func, to a shader that needs no plan. It uses the module up.
func Standalone(module *ir.Op, opts Options, choices standalone.Options) (_ *abi.Shader, err error) {
	defer pass.Recover("standalone", &err)
	if err := choices.Check(); err != nil {
		return nil, err
	}
	b := &standalone.Build{Options: choices}
	switch kernel, err := standalone.Kernel(module, opts.Entry); {
	case err != nil:
		return nil, err
	case kernel != nil:
		opts.Entry = b.Launch(module, kernel).StringAttr("sym_name")
	default:
		entry, err := lower.SelectEntry(module, opts.Entry)
		if err != nil {
			return nil, err
		}
		b.Read(module, entry)
	}
	opts.Target = b.Target(cmp.Or(opts.Target, target.Portable()))
	b.AdmitWorkgroup()
	p, err := compile(module, opts, standalonePipeline(b))
	if err != nil {
		return nil, err
	}
	return b.Shader, b.Finish(p)
}

// manyLaunches has the passes that turn one launch into several, or that count on a runtime.
var manyLaunches = []string{"version-checks", "raise-loops", "fuse-attention", "split-reductions", "split-few-rows", "share-kernels", "version-kernels", "gpu-legalize"}

// standalonePipeline is the usual one without those, and with some passes of its own.
func standalonePipeline(b *standalone.Build) (passes []pass.Pass) {
	after := map[string][]pass.Pass{
		"linalg-generalize-named-ops": {{Name: "standalone-concats", Help: "make one generic of each concat", Run: pass.Simple(lower.GatherConcats)}},
		"fuse-attention": {{Name: "standalone-attention", Help: "make attention one kernel although several may be faster", Optional: true,
			Run: func(c *pass.Context, module *ir.Op) error {
				schedule.ChainAll(module, c.Target)
				return nil
			}}},
		"linalg-fuse-elementwise-ops": {{Name: "standalone-fuse", Help: "fold producers into consumers although that repeats their work",
			Run: pass.Simple(standalone.FuseProducers), Optional: true}},
		"distribute-loops": {clean, {Name: "standalone-buffers", Help: "give each result a buffer of its own", Run: pass.Simple(b.OwnBuffers)}},
		"parallelize":      {{Name: "standalone-indices", Help: "note that an index is passed in 32 bits", Run: pass.Simple(b.NarrowIndices)}},
		"widen-index": {{Name: "standalone-versions", Help: "keep one version of each kernel",
			Run: pass.Simple(func(module *ir.Op) { standalone.ChooseVersions(module, lower.NarrowAttr) })}},
		"schedule": {{Name: "standalone-parts", Help: "keep each row of attention in one workgroup", Run: targeted(schedule.InOneLaunch), Optional: true}, {Name: "standalone-lanes", Help: "fit the schedules to the workgroup size that was asked for", Optional: true,
			Run: func(c *pass.Context, module *ir.Op) error {
				if lanes := b.WorkgroupSize[0] * b.WorkgroupSize[1] * b.WorkgroupSize[2]; lanes > 0 {
					return schedule.SetLanes(module, c.Target, int64(lanes))
				}
				return nil
			}}},
		"gpu-map-parallel-loops": {
			{Name: "standalone-launch", Help: "turn mapped loops into gpu.launch", Run: targeted(scf2gpu.Launch)},
			{Name: "standalone-sink", Help: "move scalar code into the launch", Run: pass.Simple(b.SinkScalars)},
		},
		"gpu-legalize":         {{Name: "standalone-close", Help: "fit the launch to the target, and move the host's arithmetic into it", Run: pass.Simple(b.Close)}},
		"gpu-kernel-outlining": {{Name: "standalone-declare", Help: "give the kernel the whole interface as its arguments", Run: pass.Simple(b.Declare)}},
	}
	for _, p := range pipeline() {
		if !slices.Contains(manyLaunches, p.Name) {
			passes = append(passes, p)
		}
		passes = append(passes, after[p.Name]...)
	}
	return passes
}
