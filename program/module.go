package program

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// KernelModules checks the SPIR-V and returns, for each kernel, a module that holds it alone. Drivers
// take time in proportion to the whole module to build one pipeline. It is an error if a kernel's
// workgroup size or bindings are not those of its entry point.
func (p *Program) KernelModules() ([][]uint32, error) {
	if len(p.Kernels) == 0 {
		return nil, nil
	}
	decoded, unfit, err := spvbin.DecodeWords(p.SPIRV)
	if err = cmp.Or(err, unfit); err != nil {
		return nil, fmt.Errorf("bad SPIR-V: %w", err)
	}
	m := indexModule(decoded)
	modules := make([][]uint32, len(p.Kernels))
	for i := range p.Kernels {
		k := &p.Kernels[i]
		kept, err := m.reachable(k.Name)
		if err == nil {
			err = m.checkInterface(k, kept)
		}
		if err != nil {
			return nil, fmt.Errorf("kernel %s: %w", k.Name, err)
		}
		modules[i] = slices.Clone(m.Words[:spvbin.HeaderWords])
		for _, n := range kept {
			modules[i] = append(modules[i], m.WordsOf(&m.Insts[n])...)
		}
	}
	return modules, nil
}

// moduleIndex lists, by their indices, the instructions that no id leads to.
type moduleIndex struct {
	*spvbin.Module
	always   []int32
	entries  map[string]int32
	attached map[uint32][]int32 // the names, decorations and execution modes of an id
}

func indexModule(module *spvbin.Module) *moduleIndex {
	m := &moduleIndex{Module: module, entries: map[string]int32{}, attached: map[uint32][]int32{}}
	for i := range m.Insts {
		switch in := &m.Insts[i]; in.Op {
		case spec.OpFunction:
			return m
		case spec.OpEntryPoint:
			if spec.ExecutionModel(in.Args[0]) == spec.ExecutionModelGLCompute {
				m.entries[in.Text(in.Operands[2])] = in.Index
			}
		case spec.OpName, spec.OpMemberName, spec.OpDecorate, spec.OpMemberDecorate, spec.OpDecorateId,
			spec.OpDecorateString, spec.OpMemberDecorateString, spec.OpExecutionMode, spec.OpExecutionModeId:
			m.attached[in.Args[0]] = append(m.attached[in.Args[0]], in.Index)
			// A constant that is the built-in WorkgroupSize applies to every entry point.
			if in.Op == spec.OpDecorate && spec.Decoration(in.Args[1]) == spec.DecorationBuiltIn &&
				spec.BuiltIn(in.Args[2]) == spec.BuiltInWorkgroupSize {
				m.always = append(m.always, in.Index)
			}
		default:
			if in.Result == 0 {
				m.always = append(m.always, in.Index)
			}
		}
	}
	return m
}

// reachable lists, in order, the instructions that an entry point needs.
func (m *moduleIndex) reachable(entry string) ([]int32, error) {
	root, ok := m.entries[entry]
	if !ok {
		return nil, errors.New("the module has no compute entry point of that name")
	}
	var kept []int32
	seen := map[int32]bool{}
	keep := func(indices ...int32) {
		for _, n := range indices {
			if !seen[n] {
				seen[n] = true
				kept = append(kept, n)
			}
		}
	}
	keep(root)
	keep(m.always...)
	for next := 0; next < len(kept); next++ {
		in := &m.Insts[kept[next]]
		keep(m.attached[in.Result]...)
		if in.Type != 0 {
			keep(m.Def(in.Type).Index)
		}
		for id := range in.IDs() {
			keep(m.Def(id).Index)
		}
		switch in.Op {
		case spec.OpExtInst:
			keep(m.Def(in.Args[0]).Index)
		case spec.OpFunction:
			for n := in.Index; m.Insts[n].Op != spec.OpFunctionEnd; n++ {
				keep(n + 1)
			}
		}
	}
	slices.Sort(kept)
	return kept, nil
}

// checkInterface guards the driver, which may crash on a binding that its layout lacks.
func (m *moduleIndex) checkInterface(k *Kernel, kept []int32) error {
	for _, n := range kept {
		switch op, args := m.Insts[n].Op, m.Insts[n].Args; {
		case op == spec.OpExecutionMode && spec.ExecutionMode(args[1]) == spec.ExecutionModeLocalSize:
			if !slices.EqualFunc(args[2:], k.WorkgroupSize[:], func(a uint32, b int) bool { return int(a) == b }) {
				return fmt.Errorf("its workgroup size is %v in the module and %v in the plan", args[2:], k.WorkgroupSize)
			}
		case op == spec.OpDecorate && spec.Decoration(args[1]) == spec.DecorationBinding:
			set := m.setOf(args[0])
			part := k.inSet(set)
			if set != 0 && len(part.Bindings) == 0 {
				return fmt.Errorf("it uses descriptor set %d, which the plan does not bind", set)
			}
			if err := m.checkBinding(part, args[0], int(args[2])); err != nil {
				return fmt.Errorf("binding %d %w", args[2], err)
			}
		}
	}
	return nil
}

func (m *moduleIndex) setOf(variable uint32) int {
	for _, n := range m.attached[variable] {
		if in := &m.Insts[n]; in.Op == spec.OpDecorate && spec.Decoration(in.Args[1]) == spec.DecorationDescriptorSet {
			return int(in.Args[2])
		}
	}
	return 0
}

// inSet returns a kernel with just those of k's resources that are in one descriptor set.
func (k *Kernel) inSet(set int) *Kernel {
	elsewhere := func(b Binding) bool { return b.Set != set }
	if set == 0 && !slices.ContainsFunc(k.Bindings, elsewhere) {
		return k
	}
	part := &Kernel{Bindings: slices.DeleteFunc(slices.Clone(k.Bindings), elsewhere)}
	if set == 0 {
		part.Samplers, part.ParamBinding = k.Samplers, k.ParamBinding
	}
	return part
}

// samplerKind stands for a binding that is only among a kernel's Samplers.
const samplerKind BindingKind = "sampler"

func (m *moduleIndex) checkBinding(k *Kernel, variable uint32, binding int) error {
	t, length := m.Pointee(m.Def(variable).Type), uint64(1)
	if t != nil && (t.Op == spec.OpTypeArray || t.Op == spec.OpTypeRuntimeArray) {
		if t.Op == spec.OpTypeArray {
			length, _ = m.Integer(t.Args[1])
		}
		t = m.Def(t.Args[0])
	}
	kind, image := m.descriptorKind(t)
	if planned := k.bindingKind(binding); kind != planned && (kind != StorageBuffer || planned != AddressTable) {
		return fmt.Errorf("is of kind %s in the module, and not in the plan", kind)
	}
	last := int(max(length, 1) - 1)
	complete := last == 0 || kind == samplerKind && k.sampler(binding, last) != nil
	for _, b := range k.Bindings {
		if b.Binding != binding {
			continue
		}
		complete = complete || b.Element == last
		if b.Image != nil && (!strings.EqualFold(b.Image.Dim, spec.Dim(image.Args[1]).String()) || b.Image.Arrayed != (image.Args[3] == 1) || image.Args[4] == 1) {
			return errors.New("is another type of image in the module than in the plan")
		}
	}
	if !complete {
		return fmt.Errorf("has %d elements in the module, and fewer in the plan", length)
	}
	return nil
}

// descriptorKind returns the kind of binding that has a type, and the type of its image.
func (m *moduleIndex) descriptorKind(t *spvbin.Inst) (BindingKind, *spvbin.Inst) {
	const sampledOperand, withSampler = 5, 1
	kind := SampledImage
	if t != nil && t.Op == spec.OpTypeSampledImage {
		kind, t = CombinedImage, m.Def(t.Args[0])
	}
	switch {
	case t == nil:
	case t.Op == spec.OpTypeStruct:
		return StorageBuffer, nil
	case t.Op == spec.OpTypeSampler:
		return samplerKind, nil
	case t.Op != spec.OpTypeImage:
	case spec.Dim(t.Args[1]) == spec.DimBuffer && t.Args[sampledOperand] == withSampler:
		return UniformTexel, t
	case spec.Dim(t.Args[1]) == spec.DimBuffer:
		return StorageTexel, t
	case t.Args[sampledOperand] == withSampler:
		return kind, t
	default:
		return StorageImage, t
	}
	return "unknown", nil
}

func (k *Kernel) bindingKind(binding int) BindingKind {
	if k.ParamBinding != nil && *k.ParamBinding == binding {
		return StorageBuffer
	}
	for _, b := range k.Bindings {
		if b.Binding == binding {
			return b.Kind
		}
	}
	if k.sampler(binding, 0) != nil {
		return samplerKind
	}
	return ""
}
