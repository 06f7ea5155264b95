package shader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// Launch says how to run a compute shader.
type Launch struct {
	// Entry names the entry point. If empty it is main, or else the only compute entry point.
	Entry string
	// Grid is the number of workgroups on each axis.
	Grid [3]int
	// Inputs has an array for each binding, in order of set and binding; its bytes are the buffer's.
	// In a module with several entry points, only the bindings that this one uses count. If there
	// are none, seeded random ones are made, with an element for each invocation.
	Inputs []*array.Array
	// Push gives each push constant, by name or by position. A value is a number, or numbers
	// separated by commas for a vector, matrix or array.
	Push map[string]string
	// Spec overrides specialization constants, by name or by id.
	Spec map[string]string
}

// Program returns a program that launches the shader once on a target, and the arguments to call
// it with. Each is a memref, so the caller sees what the shader writes. It is an error if the
// shader breaks a rule of Vulkan that a driver relies on, or needs what the target lacks.
func (s *Shader) Program(t *target.Target, launch Launch) (*program.Program, []*array.Array, error) {
	s, err := s.specialize(launch.Spec)
	if err != nil {
		return nil, nil, err
	}
	entry, err := s.findEntry(launch.Entry)
	if err != nil {
		return nil, nil, err
	}
	used, err := s.module.checkEntry(entry.inst, t)
	if err != nil {
		return nil, nil, err
	}
	if slices.Min(entry.WorkgroupSize[:]) < 1 {
		return nil, nil, entry.inst.Errorf("the workgroup size is missing or has a zero")
	}
	slots, err := s.slots(used)
	if err != nil {
		return nil, nil, err
	}
	inputs, err := s.inputs(slots, entry, launch)
	if err != nil {
		return nil, nil, err
	}
	push, err := s.pushWords(used, launch.Push)
	if err != nil {
		return nil, nil, err
	}

	p := &program.Program{Entry: entry.Name, Target: t}
	kernel := program.Kernel{
		Name: entry.Name, WorkgroupSize: entry.WorkgroupSize, SharedBytes: int(used.sharedBytes),
		Params: slices.Repeat([]program.Param{program.ParamWord}, len(push)),
	}
	r := rewriter{usage: used, entry: entry, slots: map[uint32]int{}}
	for i, aliases := range slots {
		for _, b := range aliases {
			r.slots[b.variable.Result] = i
		}
		r.bytes = append(r.bytes, int64(len(inputs[i].Data)))
		p.Args = append(p.Args, program.Type{Kind: program.MemRef, DType: inputs[i].DType, Shape: inputs[i].Shape})
		kernel.Bindings = append(kernel.Bindings, program.Binding{Binding: i, Kind: bindingKind(aliases[0].Kind), Read: true, Write: true})
	}
	if p.SPIRV, err = r.rewrite(); err != nil {
		return nil, nil, err
	}
	if r.probe != nil {
		kernel.Bindings = append(kernel.Bindings, program.Binding{Binding: len(slots), Kind: program.StorageBuffer, Read: true, Write: true})
		if r.probe.word != 0 {
			kernel.SharedBytes += 4
		}
		p.Messages = []program.Message{cutMessage(t)}
	}
	p.Kernels, p.Plan = []program.Kernel{kernel}, launchPlan(len(slots), r.probe != nil, launch.Grid, push)
	return p, inputs, nil
}

func launchPlan(buffers int, status bool, grid [3]int, push []uint32) program.Plan {
	plan := program.Plan{Buffers: buffers}
	launch := program.Step{Op: program.OpLaunch}
	constant := func(value int64) {
		launch.In = append(launch.In, program.Reg(plan.Scalars))
		plan.Steps = append(plan.Steps, program.Step{Op: program.OpConst, Out: []program.Reg{program.Reg(plan.Scalars)}, Value: value})
		plan.Scalars++
	}
	for _, n := range grid {
		constant(int64(n))
	}
	for _, word := range push {
		constant(int64(word))
	}
	for i := range buffers {
		launch.Bufs = append(launch.Bufs, program.Buf(i))
		plan.Steps = append(plan.Steps, program.Step{Op: program.OpArg, Index: i, OutBufs: []program.Buf{program.Buf(i)}})
	}
	if status {
		launch.Bufs = append(launch.Bufs, program.Buf(buffers))
		plan.Steps = append(plan.Steps, program.Step{Op: program.OpStatus, OutBufs: []program.Buf{program.Buf(buffers)}})
		plan.Buffers++
	}
	plan.Steps = append(plan.Steps, launch, program.Step{Op: program.OpReturn})
	return plan
}

func bindingKind(kind string) program.BindingKind {
	switch kind {
	case storageTexels:
		return program.StorageTexel
	case uniformTexels:
		return program.UniformTexel
	}
	return program.StorageBuffer
}

func (s *Shader) findEntry(name string) (*EntryPoint, error) {
	var compute []*EntryPoint
	var all []string
	for i := range s.EntryPoints {
		e := &s.EntryPoints[i]
		all = append(all, fmt.Sprintf("%s (%s)", e.Name, e.Model))
		if spec.ExecutionModel(e.inst.Args[0]) != spec.ExecutionModelGLCompute {
			continue
		}
		if e.Name == cmp.Or(name, "main") {
			return e, nil
		}
		compute = append(compute, e)
	}
	switch {
	case name == "" && len(compute) == 1:
		return compute[0], nil
	case len(all) == 0:
		return nil, &spvbin.Error{Offset: len(s.module.Words), Message: "the module has no entry point"}
	}
	return nil, s.EntryPoints[0].inst.Errorf("there is no compute entry point %q; the module has %s", cmp.Or(name, "main"), strings.Join(all, ", "))
}

// slots groups the bindings that take an input by set and binding.
func (s *Shader) slots(used *usage) (slots [][]Binding, err error) {
	for _, b := range s.Bindings {
		if !used.variables[b.variable] {
			// An unused buffer still takes its input, as the shader's source suggests.
			isBuffer := b.Kind == storageBuffer || b.Kind == uniformBuffer || b.Kind == storageTexels || b.Kind == uniformTexels
			if len(s.EntryPoints) > 1 || !isBuffer || used.useVariable(b.variable) != nil {
				continue
			}
		}
		last := len(slots) - 1
		switch {
		case b.Kind == "other":
			return nil, b.variable.Errorf("has a binding, but is not a resource")
		case last < 0 || slots[last][0].Set != b.Set || slots[last][0].Binding != b.Binding:
			slots = append(slots, []Binding{b})
		case bindingKind(slots[last][0].Kind) != bindingKind(b.Kind):
			return nil, b.variable.Errorf("shares set %d, binding %d with a resource of another kind", b.Set, b.Binding)
		default:
			slots[last] = append(slots[last], b)
		}
	}
	return slots, nil
}

func (b *Binding) label() string {
	return strings.TrimSuffix(fmt.Sprintf("set %d, binding %d (%s)", b.Set, b.Binding, b.Name), " ()")
}

func (s *Shader) inputs(slots [][]Binding, entry *EntryPoint, launch Launch) ([]*array.Array, error) {
	if len(launch.Inputs) == 0 {
		invocations := int64(1)
		for axis, n := range launch.Grid {
			invocations = product(product(invocations, int64(max(n, 0))), int64(entry.WorkgroupSize[axis]))
		}
		return s.randomInputs(slots, invocations)
	}
	if len(launch.Inputs) != len(slots) {
		labels := make([]string, len(slots))
		for i, aliases := range slots {
			labels[i] = aliases[0].label()
		}
		return nil, fmt.Errorf("%d inputs were given, and the shader takes %d: %s", len(launch.Inputs), len(slots), strings.Join(labels, "; "))
	}
	for i, aliases := range slots {
		size := int64(len(launch.Inputs[i].Data))
		for _, b := range aliases {
			if size < b.Size {
				return nil, fmt.Errorf("input %d has %d bytes, and %s needs at least %d", i, size, b.label(), b.Size)
			}
			if bindingKind(b.Kind) != program.StorageBuffer && (size == 0 || size%program.Padding != 0) {
				return nil, fmt.Errorf("input %d has %d bytes, and the texel buffer at %s needs a multiple of %d", i, size, b.label(), program.Padding)
			}
		}
	}
	return launch.Inputs, nil
}

// maxRandomBytes bounds an input that the user did not ask for.
const maxRandomBytes = 1 << 28

func (s *Shader) randomInputs(slots [][]Binding, invocations int64) (inputs []*array.Array, err error) {
	for i, aliases := range slots {
		b, dtype := aliases[0], array.F32
		size := product(invocations+invocations%2, 16) // texels
		if bindingKind(b.Kind) == program.StorageBuffer {
			size = b.Size
			last := s.module.Def(b.data.Args[len(b.data.Args)-1])
			if last.Op == spec.OpTypeRuntimeArray {
				size += product(invocations, b.Members[len(b.Members)-1].Stride)
			}
			dtype = s.module.dtype(last)
		}
		if size > maxRandomBytes {
			return nil, fmt.Errorf("%s would take %d bytes of random data; give the inputs", b.label(), size)
		}
		a, err := array.Random(uint64(i), dtype, (int(size)+dtype.Size()-1)/dtype.Size())
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, a)
	}
	return inputs, nil
}
