package generate

import (
	"reflect"
	"slices"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// Compile returns the forms of a kernel, the fastest first: one for each target, or with none, enough to suit any Vulkan device.
// The name of a form is that of its target.
func Compile(module *ir.Op, options compiler.Options, targets []*target.Target) (forms []*program.Program, err error) {
	chosen := len(targets) > 0
	compile := func(t *target.Target) (*program.Program, error) {
		options.Target, options.Lines = t, true
		p, err := compiler.Compile(module.Clone(ir.Mapping{}), options)
		if err == nil && !chosen {
			p.Target = leastNeeded(p)
		}
		return p, err
	}
	if !chosen {
		targets = generalTargets(module, options.DemoteF64)
	}
	for _, t := range targets {
		p, err := compile(t)
		if err != nil && !chosen && len(forms) > 0 {
			// It needs a feature after all, as float64 does.
			wide := *t
			wide.Int64, wide.AtomicInt64, wide.Float64 = true, true, targets[0].Float64
			p, err = compile(&wide)
		}
		if err != nil {
			return nil, err
		}
		forms = append(slices.DeleteFunc(forms, func(earlier *program.Program) bool { return !chosen && sameCode(earlier, p) }), p)
	}
	return forms, nil
}

// generalTargets returns one with the optional types, and one for any device, even one that ends long loops.
// They have the limits of any desktop device, or what the kernel's own workgroups need.
func generalTargets(module *ir.Op, demoteF64 bool) []*target.Target {
	const invocations = 256
	basic := *target.Portable()
	basic.Name = "basic"
	basic.MaxWorkgroupSize, basic.MaxWorkgroupInvocations = [3]int{invocations, invocations, 64}, invocations
	basic.MaxSharedBytes, basic.MaxStorageBuffers = 32<<10, 16
	for op := range module.Walk() {
		if op.Is(gpu.Launch) {
			basic.MaxWorkgroupSize[0], basic.MaxWorkgroupSize[1] = 4*invocations, 4*invocations
			_, size := gpu.Sizes(op)
			count := 1
			for _, v := range size {
				n, _ := v.ConstantInt()
				count *= int(n)
			}
			basic.MaxWorkgroupInvocations = max(basic.MaxWorkgroupInvocations, min(count, 4*invocations))
		}
	}
	fast := basic
	for _, feature := range optional(&fast) {
		*feature = true
	}
	fast.Name, fast.LoopBudget, fast.Float64 = "fast", 0, !demoteF64
	return []*target.Target{&fast, &basic}
}

// optional returns the features that the general targets differ in, by the capabilities that need them.
func optional(t *target.Target) map[spec.Capability]*bool {
	return map[spec.Capability]*bool{
		spec.CapabilityInt8: &t.Int8, spec.CapabilityInt16: &t.Int16, spec.CapabilityInt64: &t.Int64, spec.CapabilityFloat64: &t.Float64,
		spec.CapabilityStorageBuffer8BitAccess: &t.Storage8, spec.CapabilityStorageBuffer16BitAccess: &t.Storage16,
		spec.CapabilityInt64Atomics: &t.AtomicInt64, spec.CapabilityAtomicFloat32AddEXT: &t.AtomicFloat32Add,
	}
}

// leastNeeded returns the target of a program without the features that it does not use.
func leastNeeded(p *program.Program) *target.Target {
	t := *p.Target
	features := optional(&t)
	for _, feature := range features {
		*feature = false
	}
	// A module starts with its capabilities, of two words each. A program that the host computes alone has none.
	for words := p.SPIRV[min(spvbin.HeaderWords, len(p.SPIRV)):]; len(words) > 0 && spec.Op(words[0]&0xFFFF) == spec.OpCapability; words = words[2:] {
		if feature := features[spec.Capability(words[1])]; feature != nil {
			*feature = true
		}
	}
	return &t
}

func sameCode(p, q *program.Program) bool {
	return slices.Equal(p.SPIRV, q.SPIRV) && reflect.DeepEqual(p.Plan, q.Plan) && reflect.DeepEqual(p.Kernels, q.Kernels)
}
