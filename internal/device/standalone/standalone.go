// Package standalone holds the passes that make a function one dispatch, which needs no launch plan.
//
// All that the host would compute moves into the kernel, which then takes only the function's own buffers, scalars and
// sizes. What the host must still know, the grid, the sizes of results and the limits, is also kept as formulas.
package standalone

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spvgen/spvgen/internal/device/abi"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// Options choose the interface. What they leave open is taken from the attributes of the function, or else has a default.
type Options struct {
	EntryPoint    string
	WorkgroupSize [3]int
	// Vulkan is a version such as "1.2".
	Vulkan string
	// Spec lists the scalars that are to be specialization constants, each as NAME or NAME=DEFAULT.
	Spec []string
	// TexelBuffers allows arguments to be bound as texel buffers, on a target that reads those faster.
	TexelBuffers bool
}

// Build is the state of one compilation. Its methods are the passes, in order.
type Build struct {
	Options
	// Shader is complete after [Build.Finish].
	Shader *abi.Shader
	// Version is that of the SPIR-V, or 0 for the least that serves.
	Version spec.Version

	asked, target *target.Target
	entry         *ir.Op
	// source has the name of the op at each place of the source.
	source map[ir.Loc]string
	names  abi.Namer
	// args and results have what is declared of each. Scalars that have a binding count as arrays of rank 0.
	args, results []declared
	// roots has the memref for each of the shader's Buffers.
	roots []*ir.Value
}

type declared struct {
	name string
	t    *ir.Type
	slot *launch.Slot
}

// versions gives the newest SPIR-V that each Vulkan must accept.
var versions = map[string]spec.Version{"1.0": spec.V1_0, "1.1": spec.V1_3, "1.2": spec.V1_5, "1.3": spec.V1_6, "1.4": spec.V1_6}

// Check returns what is wrong with the options, whatever the function.
func (o Options) Check() error {
	if _, ok := versions[o.Vulkan]; !ok && o.Vulkan != "" {
		return fmt.Errorf("there is no Vulkan %q: use 1.0, 1.1, 1.2, 1.3 or 1.4", o.Vulkan)
	}
	if o.EntryPoint != "" && (len(o.EntryPoint) > 255 || !entryName.MatchString(o.EntryPoint)) {
		return fmt.Errorf("the entry point %q is not an identifier of at most 255 characters", o.EntryPoint)
	}
	if slices.Min(o.WorkgroupSize[:]) < 0 {
		return fmt.Errorf("the workgroup size %v is negative", o.WorkgroupSize)
	}
	return nil
}

// Target returns what the passes are to compile for: the target less what a shader cannot count on, and without
// the limits that are the application's to compare with its device.
func (b *Build) Target(asked *target.Target) *target.Target {
	t := *asked
	t.MaxBindingBytes, t.MaxStorageBuffers = max(t.MaxBindingBytes, maxBytes), 1<<20
	if !b.TexelBuffers {
		t.TexelReads = target.TexelNone
	}
	// A view may be as large as its buffer; [Build.Close] states the real limit.
	if t.MaxTexelElements*16 >= asked.MaxBindingBytes {
		t.MaxTexelElements = t.MaxBindingBytes
	}
	if b.Version != 0 && b.Version < spec.V1_3 {
		f := &t.Features
		f.SubgroupBasic, f.SubgroupVote, f.SubgroupArithmetic, f.SubgroupBallot = false, false, false, false
		f.SubgroupShuffle, f.SubgroupShuffleRelative, f.SubgroupClustered, f.SubgroupQuad = false, false, false, false
		f.SignedZeroInfNanPreserve16, f.SignedZeroInfNanPreserve32, f.SignedZeroInfNanPreserve64 = false, false, false
		f.Storage8, f.Matrices = false, nil
	}
	b.asked, b.target = asked, &t
	return &t
}

// maxBytes is the longest range that Vulkan can bind, in whole vectors.
const maxBytes = 1<<32 - 256

func (b *Build) note(format string, args ...any) {
	b.Shader.Notes = append(b.Shader.Notes, fmt.Sprintf(format, args...))
}

// Finish completes the description from the program that the module has become.
func (b *Build) Finish(p *program.Program) error {
	s := b.Shader
	s.Program = p
	m, unfit, err := spvbin.DecodeWords(p.SPIRV)
	if err = cmp.Or(err, unfit); err != nil {
		return fmt.Errorf("internal error: the SPIR-V is invalid: %w", err)
	}
	version := spec.Version(p.SPIRV[1])
	if b.Version != 0 && version > b.Version {
		return b.entry.Errorf("needs SPIR-V %v, which is newer than the %v that was asked for", version, b.Version)
	}
	vulkan := slices.Sorted(maps.Keys(versions))
	vulkan = slices.DeleteFunc(vulkan, func(name string) bool { return versions[name] < version })
	s.Needs = []string{fmt.Sprintf("Vulkan %s (SPIR-V %d.%d)", vulkan[0], version>>16, version>>8&0xff)}
	for in := range m.Outline() {
		if in.Op == spec.OpExtension {
			s.Needs = append(s.Needs, in.Text(in.Operands[0]))
		} else if in.Op == spec.OpCapability && spec.Capability(in.Args[0]) != spec.CapabilityShader {
			s.Needs = append(s.Needs, spec.Capability(in.Args[0]).String())
		}
	}
	if k := s.Kernel(); k.FullSubgroups && (b.target.MinSubgroupSize != 0 || m.Contains(spec.OpTypeCooperativeMatrixKHR)) {
		s.Needs = append(s.Needs, fmt.Sprintf("full subgroups of %d invocations, which the pipeline must require", k.SubgroupSize))
	} else if k.SubgroupSize != 0 {
		s.Needs = append(s.Needs, fmt.Sprintf("subgroups of %d invocations", k.SubgroupSize))
	}
	if len(s.Kernel().Bindings) != len(s.Buffers) {
		return b.entry.Errorf("would need an argument both as a texel buffer and as a storage buffer; compile it without texel buffers")
	}
	storage := 0
	for i, binding := range s.Kernel().Bindings {
		if binding.Set != 0 && b.target.API == target.APIOpenGL {
			return b.entry.Errorf("has %s in set %d, and OpenGL has no descriptor sets", s.Buffers[i].Name, binding.Set)
		}
		if s.Buffers[i].Binding = binding; binding.Kind == program.StorageBuffer {
			storage++
		}
	}
	if s.Kernel().ParamBinding != nil {
		storage++
	}
	if storage > b.asked.MaxStorageBuffers {
		s.Needs = append(s.Needs, fmt.Sprintf("%d storage buffers (maxPerStageDescriptorStorageBuffers)", storage))
	}
	return nil
}
