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

// Program returns a program that launches the shader once on a target, and the arguments to call
// it with. Each is a memref, so the caller sees what the shader writes. It is an error if the
// shader breaks a rule of Vulkan that a driver relies on, or needs what the target lacks.
func (s *Shader) Program(t *target.Target, launch Launch) (*program.Program, []*array.Array, error) {
	k, err := s.kernel(t, &launch)
	if err != nil {
		return nil, nil, err
	}
	d, err := k.dispatch(&launch)
	if err != nil {
		return nil, nil, err
	}
	inputs := make([]*array.Array, len(d.inputs))
	for i, v := range d.inputs {
		var ok bool
		if inputs[i], ok = v.(*array.Array); !ok {
			return nil, nil, fmt.Errorf("the input for %s is on a device, which needs a Pipeline", k.slots[i][0].label())
		}
	}
	p, err := k.program(d, false)
	return p, inputs, err
}

// kernel is an entry point of a specialized shader, which a target can run.
type kernel struct {
	*Shader
	entry *EntryPoint
	used  *usage
	slots [][]Binding
	push  *Block // or nil
}

func (s *Shader) kernel(t *target.Target, launch *Launch) (k *kernel, err error) {
	k = &kernel{}
	if k.Shader, err = s.specialize(launch.Spec); err != nil {
		return nil, err
	}
	if k.entry, err = k.findEntry(launch.Entry); err != nil {
		return nil, err
	}
	if k.used, err = k.module.checkEntry(k.entry.inst, t); err != nil {
		return nil, err
	}
	if slices.Min(k.entry.WorkgroupSize[:]) < 1 {
		return nil, k.entry.inst.Errorf("the workgroup size is missing or has a zero")
	}
	if k.slots, err = k.findSlots(k.used); err != nil {
		return nil, err
	}
	k.push, err = k.pushBlock(k.used)
	return k, err
}

// program makes the program for inputs of the types that d has. If perCall is set, the grid and the push
// constants are scalar arguments after the inputs.
func (k *kernel) program(d *dispatch, perCall bool) (_ *program.Program, err error) {
	entry, used, slots, t := k.entry, k.used, k.slots, k.used.target
	p := &program.Program{Entry: entry.Name, Target: t}
	kernel := program.Kernel{
		Name: entry.Name, WorkgroupSize: entry.WorkgroupSize, SharedBytes: int(used.sharedBytes),
		Params: slices.Repeat([]program.Param{program.ParamWord}, len(d.push)),
	}
	r := rewriter{usage: used, entry: entry, slots: map[uint32]int{}}
	for i, aliases := range slots {
		for _, b := range aliases {
			r.slots[b.variable.Result] = i
		}
		input := headerOf(d.inputs[i])
		r.bytes = append(r.bytes, input.bytes)
		p.Args = append(p.Args, program.Type{Kind: program.MemRef, DType: input.dtype, Shape: input.shape})
		kernel.Bindings = append(kernel.Bindings, program.Binding{Binding: i, Kind: bindingKind(aliases[0].Kind), Read: true, Write: true})
	}
	if p.SPIRV, err = r.rewrite(); err != nil {
		return nil, err
	}
	if r.probe != nil {
		kernel.Bindings = append(kernel.Bindings, program.Binding{Binding: len(slots), Kind: program.StorageBuffer, Read: true, Write: true})
		if r.probe.word != 0 {
			kernel.SharedBytes += 4
		}
		p.Messages = []program.Message{cutMessage(t)}
	}
	p.Kernels, p.Plan = []program.Kernel{kernel}, launchPlan(len(slots), r.probe != nil, d.scalars(), perCall)
	if perCall {
		p.Args = append(p.Args, slices.Repeat([]program.Type{{Kind: program.Scalar, DType: array.I64}}, len(d.scalars()))...)
	}
	return p, nil
}

func launchPlan(buffers int, status bool, scalars []int64, perCall bool) program.Plan {
	plan := program.Plan{Buffers: buffers, Scalars: len(scalars)}
	launch := program.Step{Op: program.OpLaunch}
	for i, value := range scalars {
		step := program.Step{Op: program.OpConst, Value: value}
		if perCall {
			step = program.Step{Op: program.OpArg, Index: buffers + i}
		}
		step.Out, launch.In = []program.Reg{program.Reg(i)}, append(launch.In, program.Reg(i))
		plan.Steps = append(plan.Steps, step)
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

// findSlots groups the bindings that take an input by set and binding.
func (s *Shader) findSlots(used *usage) (slots [][]Binding, err error) {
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
