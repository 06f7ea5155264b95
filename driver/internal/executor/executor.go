// Package executor is a device that runs SPIR-V in pure Go, on all cores. It needs no library, and can
// report faults that other devices forgive. docs/executor.md describes it.
package executor

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/spvgen/spvgen/driver/internal/executor/machine"
	"github.com/spvgen/spvgen/driver/internal/executor/native"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/target"
)

// Name is the name of the device.
const Name = "go"

// defaultSubgroupSize also serves where a target leaves the size open.
const defaultSubgroupSize = 32

// Options are those of package soft.
type Options struct {
	Target    *target.Target
	Sanitize  bool
	Strict    bool
	Interpret bool
}

// Open opens the device.
func Open(options Options) (hal.Backend, error) {
	t := Target()
	if options.Target != nil {
		*t = *options.Target
		if t.Capabilities == nil { // a plan's target lists none
			t.Capabilities = target.AllCapabilities()
		}
		t.MinSubgroupSize, t.MaxSubgroupSize = 0, 0 // it has the one size
		if t.Name != Name {
			t.Name = Name + " as " + t.Name
		}
		if err := t.Validate(); err != nil {
			return nil, hal.Mark(hal.ErrArgument, fmt.Errorf("bad target: %w", err))
		}
	}
	b := &backend{target: t, subgroupSize: cmp.Or(t.SubgroupSize, defaultSubgroupSize)}
	if options.Strict {
		b.strict = t
		if options.Target == nil {
			t.ExactDivision, t.ExactFma, t.ExpKeepsNaN = false, false, false
		}
	}
	if t.Sanitized = options.Sanitize; options.Sanitize {
		b.sanitizer = machine.NewSanitizer(b.subgroupSize, t.LoopBudget)
	}
	if !options.Sanitize && !options.Strict && !options.Interpret {
		b.processor = processor()
	}
	return b, nil
}

// Target describes the device when it stands in for no other.
func Target() *target.Target {
	t := interpreter()
	if p := processor(); p.Lanes > 0 {
		t.SubgroupSize, t.Costs, t.ExpKeepsNaN = p.Lanes, nativeCosts(p), true
	}
	return t
}

func processor() low.Machine {
	if machines := native.Machines(); len(machines) > 0 {
		return machines[0]
	}
	return low.Machine{}
}

// nativeCosts are those of the machine code. A multiply-add takes half a cycle.
func nativeCosts(p low.Machine) target.Costs {
	lanes := float64(p.Lanes)
	return target.Costs{CPU: true, Abreast: true, TexelReads: target.TexelNone, FusedMultiplyAdd: true, SlowMatrices: true, Prices: target.Prices{
		Load: 0.15, VectorLoad: 1.5 * lanes, Store: 2, VectorStore: 2.5 * lanes, Gather: 5 * lanes,
		Line: 2, Jump: 8, Shuffle: 1, Select: 0.5, Function: 12, Trip: 2, Group: 150, LoadCode: 1,
		Sums: p.Registers, Registers: 600, Groups: runtime.NumCPU(),
	}}
}

func interpreter() *target.Target {
	const bindings = 1 << 10
	return &target.Target{
		Name: Name,
		Features: target.Features{
			Int8: true, Int16: true, Int64: true, Float16: true, Float64: true, Storage8: true, Storage16: true,
			AtomicInt64: true, AtomicFloat32Add: true, AtomicFloat32MinMax: true, RobustAtomics: true, IntegerDot: true,
			ExactDivision: true, ExactFma: true,

			SubgroupSize: defaultSubgroupSize, MinSubgroupSize: 1, MaxSubgroupSize: 128,
			SubgroupBasic: true, SubgroupVote: true, SubgroupArithmetic: true,
			SubgroupBallot: true, SubgroupShuffle: true, SubgroupShuffleRelative: true, SubgroupClustered: true, SubgroupQuad: true,

			SignedZeroInfNanPreserve16: true, SignedZeroInfNanPreserve32: true, SignedZeroInfNanPreserve64: true,
			DenormPreserve16: true, DenormPreserve32: true, RoundingModeRTE16: true,

			Matrices: matrices(), Capabilities: target.AllCapabilities(),
		},
		Limits: target.Limits{
			MaxWorkgroupSize:        [3]int{1024, 1024, 1024},
			MaxWorkgroupInvocations: 1024,
			MaxWorkgroupCount:       [3]int{1<<31 - 1, 65535, 65535},
			MaxSharedBytes:          64 << 10,
			MaxPushConstantBytes:    256,
			MaxStorageBuffers:       bindings,
			MaxUniformTexelBuffers:  bindings,
			MaxStorageTexelBuffers:  bindings,
			MaxBindingBytes:         maxBufferBytes,
			MaxTexelElements:        maxBufferBytes / 16,
			OffsetAlignment:         16,
		},
		Costs: target.Costs{CPU: true, TexelReads: target.TexelNone, Prices: target.Prices{
			Load: 50, VectorLoad: 150, Store: 50, VectorStore: 150,
			Line: 4, Shuffle: 2, Carry: 0.2, Trip: 2, Group: 10, Registers: 64, Groups: 16,
		}},
	}
}

// matrices lists the shapes that devices are known to have. The executor runs others too.
func matrices() (shapes []target.MatrixShape) {
	for _, size := range [][3]int64{{8, 8, 8}, {16, 8, 8}, {16, 8, 16}, {16, 16, 16}, {16, 16, 32}} {
		for _, types := range [][2]string{{"f16", "f16"}, {"f16", "f32"}, {"si8", "i32"}, {"ui8", "i32"}} {
			shapes = append(shapes, target.MatrixShape{M: size[0], N: size[1], K: size[2], Operand: types[0], Result: types[1]})
		}
	}
	return shapes
}
