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
	d, err := k.dispatch(&launch, true)
	if err != nil {
		return nil, nil, err
	}
	inputs := make([]*array.Array, len(d.inputs))
	for i, v := range d.inputs {
		var ok bool
		if inputs[i], ok = v.(*array.Array); !ok {
			return nil, nil, fmt.Errorf("input %d is on a device, which needs a Pipeline", i)
		}
	}
	p, err := k.program(d, false)
	return p, inputs, err
}

// kernel is an entry point of a specialized shader, which a target can run.
type kernel struct {
	*Shader
	entry      *EntryPoint
	used       *usage
	resources  []*resource
	resourceOf map[*spvbin.Inst]*resource
	// slots has the aliases that each input is bound to. Further inputs are reached only by address.
	slots           [][]Binding
	writesAddressed bool
	push            *Block // or nil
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
	if err := k.findResources(launch); err != nil {
		return nil, err
	}
	k.push, err = k.pushBlock(k.used)
	return k, err
}

// program makes the program for inputs of the types that d has. If perCall is set, the grid and the push
// constants are scalar arguments after the inputs.
func (k *kernel) program(d *dispatch, perCall bool) (_ *program.Program, err error) {
	entry, used, t := k.entry, k.used, k.used.target
	p := &program.Program{Entry: entry.Name, Target: t}
	kernel := program.Kernel{
		Name: entry.Name, WorkgroupSize: entry.WorkgroupSize, SharedBytes: int(used.sharedBytes),
		Params: slices.Repeat([]program.Param{program.ParamWord}, len(d.push)),
	}
	r := rewriter{usage: used, entry: entry, resourceOf: k.resourceOf, numbers: map[*resource]int{}}
	for _, v := range d.inputs {
		input := headerOf(v)
		r.bytes = append(r.bytes, input.bytes)
		p.Args = append(p.Args, program.Type{Kind: program.MemRef, DType: input.dtype, Shape: input.shape})
	}
	if kernel.Bindings, err = k.bindings(d); err != nil {
		return nil, err
	}
	kernel.Samplers = k.number(r.numbers, len(d.inputs)+ownBindings)
	r.bindings = kernel.Bindings
	if err := r.declareFormats(); err != nil {
		return nil, err
	}
	if p.SPIRV, err = r.rewrite(); err != nil {
		return nil, err
	}
	p.Plan = launchPlan(len(d.inputs), d.scalars(), perCall)
	if r.table != nil {
		size, zero := addConstant(&p.Plan, r.tableBytes()), addConstant(&p.Plan, 0)
		table := bindOwn(&p.Plan, &kernel, program.AddressTable, program.Step{Op: program.OpAlloc, In: []program.Reg{size}})
		beforeLaunch(&p.Plan, program.Step{Op: program.OpZero, In: []program.Reg{zero, size}, Bufs: []program.Buf{table}})
	}
	if r.probe != nil {
		bindOwn(&p.Plan, &kernel, program.StorageBuffer, program.Step{Op: program.OpStatus})
		if r.probe.word != 0 {
			kernel.SharedBytes += 4
		}
		p.Messages = []program.Message{cutMessage(t)}
	}
	if r.printer != nil {
		bindOwn(&p.Plan, &kernel, program.StorageBuffer, program.Step{Op: program.OpPrintBuffer, Formats: r.printer.formats})
	}
	kernel.Capabilities = slices.Sorted(slices.Values(used.needs))
	kernel.RequireSubgroups(t.SubgroupSize, p.SPIRV)
	p.Kernels = []program.Kernel{kernel}
	if perCall {
		p.Args = append(p.Args, slices.Repeat([]program.Type{{Kind: program.Scalar, DType: array.I64}}, len(d.scalars()))...)
	}
	return p, nil
}

// ownBindings is the room after the inputs for the buffers that the rewriting adds.
const ownBindings = 4

// number gives each resource that is used its binding, and returns the samplers. Those on their own are numbered from next.
func (k *kernel) number(numbers map[*resource]int, next int) (samplers []program.Sampler) {
	for _, r := range k.resources {
		if !r.used {
			continue
		}
		if numbers[r] = r.first; r.kind() == "" {
			numbers[r] = next
			next++
		}
		for element, s := range r.samplers {
			s.Binding, s.Element = numbers[r], element
			samplers = append(samplers, s)
		}
	}
	return samplers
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
