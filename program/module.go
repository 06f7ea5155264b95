package program

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/spirv/spec"
)

const (
	headerWords = 5
	maxIDBound  = 4194303 // SPIR-V's universal limit
)

// KernelModules returns, for each kernel, a module that holds it alone. Drivers take time in
// proportion to the whole module to build one pipeline. It is an error if a kernel's workgroup size
// or bindings are not those of its entry point.
func (p *Program) KernelModules() ([][]uint32, error) {
	if len(p.Kernels) == 0 {
		return nil, nil
	}
	m, err := indexModule(p.SPIRV)
	if err != nil {
		return nil, fmt.Errorf("bad SPIR-V: %w", err)
	}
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
		modules[i] = slices.Clone(p.SPIRV[:headerWords])
		for _, n := range kept {
			modules[i] = append(modules[i], m.insts[n]...)
		}
	}
	return modules, nil
}

// instruction is the words of one instruction.
type instruction []uint32

func (in instruction) op() spec.Op { return spec.Op(in[0]) }

// moduleIndex says which instructions an id needs. Instructions are numbered in module order.
type moduleIndex struct {
	insts    []instruction
	always   []int
	entries  map[string]int
	defs     map[uint32]int
	attached map[uint32][]int // names, decorations and execution modes
}

func indexModule(words []uint32) (*moduleIndex, error) {
	if len(words) < headerWords || words[0] != spec.Magic || words[3] > maxIDBound {
		return nil, errors.New("it does not start with a SPIR-V header")
	}
	m := &moduleIndex{entries: map[string]int{}, defs: map[uint32]int{}, attached: map[uint32][]int{}}
	inFunction := false
	for at := headerWords; at < len(words); {
		size, op := int(words[at]>>16), spec.Op(words[at])
		if op.Inst() == nil || size < leastWords(op.Inst()) || size > len(words)-at {
			return nil, fmt.Errorf("%s at word %d is unknown or cut short", op, at)
		}
		inFunction = inFunction || op == spec.OpFunction
		m.add(words[at:at+size], inFunction)
		inFunction = inFunction && op != spec.OpFunctionEnd
		at += size
	}
	if inFunction {
		return nil, errors.New("it ends inside a function")
	}
	return m, nil
}

// firstOperand returns the position of the first word after the result type and the result.
func firstOperand(inst *spec.Inst) int {
	at := 1
	if inst.HasType {
		at++
	}
	if inst.HasResult {
		at++
	}
	return at
}

func leastWords(inst *spec.Inst) int {
	words := firstOperand(inst)
	for _, o := range inst.Operands {
		if !o.Optional && !o.Variadic {
			words++
		}
	}
	return words
}

func (m *moduleIndex) add(in instruction, inFunction bool) {
	n := len(m.insts)
	m.insts = append(m.insts, in)
	switch in.op() {
	case spec.OpEntryPoint:
		name, _ := literalString(in[3:])
		m.entries[name] = n
	case spec.OpName, spec.OpMemberName, spec.OpDecorate, spec.OpMemberDecorate, spec.OpDecorateId,
		spec.OpDecorateString, spec.OpMemberDecorateString, spec.OpExecutionMode, spec.OpExecutionModeId:
		m.attached[in[1]] = append(m.attached[in[1]], n)
	default:
		if inst := in.op().Inst(); inst.HasResult {
			m.defs[in[firstOperand(inst)-1]] = n
		} else if !inFunction {
			m.always = append(m.always, n)
		}
	}
}

// literalString decodes a string, and returns the number of words that it takes.
func literalString(words []uint32) (string, int) {
	var text []byte
	for i, word := range words {
		text = binary.LittleEndian.AppendUint32(text, word)
		if end := slices.Index(text[4*i:], 0); end >= 0 {
			return string(text[:4*i+end]), i + 1
		}
	}
	return string(text), len(words)
}

// reachable lists, in order, the instructions that an entry point needs.
func (m *moduleIndex) reachable(entry string) ([]int, error) {
	root, ok := m.entries[entry]
	if !ok || spec.ExecutionModel(m.insts[root][1]) != spec.ExecutionModelGLCompute {
		return nil, errors.New("the module has no compute entry point of that name")
	}
	var kept []int
	seen := map[int]bool{}
	keep := func(numbers ...int) {
		for _, n := range numbers {
			if !seen[n] {
				seen[n] = true
				kept = append(kept, n)
			}
		}
	}
	keep(root)
	keep(m.always...)
	var ids []uint32
	for next := 0; next < len(kept); next++ {
		n := kept[next]
		in := m.insts[n]
		if inst := in.op().Inst(); inst.HasResult {
			keep(m.attached[in[firstOperand(inst)-1]]...)
		}
		if in.op() == spec.OpFunction {
			for body := n; m.insts[body].op() != spec.OpFunctionEnd; body++ {
				keep(body + 1)
			}
		}
		ids = in.appendIDs(ids[:0])
		for _, id := range ids {
			def, ok := m.defs[id]
			if !ok {
				return nil, fmt.Errorf("%s uses the undefined id %d", in.op(), id)
			}
			keep(def)
		}
	}
	slices.Sort(kept)
	return kept, nil
}

// appendIDs appends the ids that the instruction uses.
func (in instruction) appendIDs(ids []uint32) []uint32 {
	inst := in.op().Inst()
	if inst.HasType {
		ids = append(ids, in[1])
	}
	operands, words := inst.Operands, in[firstOperand(inst):]
	switch in.op() {
	case spec.OpSwitch:
		words = words[:1] // the rest are labels, and literals of a width that depends on a type
	case spec.OpSpecConstantOp:
		if inner := spec.Op(words[0]).Inst(); inner != nil {
			operands, words = inner.Operands, words[1:]
		}
	}
	ids, _ = appendOperandIDs(ids, operands, words)
	return ids
}

// appendOperandIDs reads the operands from words, and returns the words that are left.
func appendOperandIDs(ids []uint32, operands []spec.Operand, words []uint32) (_, rest []uint32) {
	for _, o := range operands {
		for more := true; more && len(words) > 0; more = o.Variadic {
			switch kind := o.Kind; {
			case kind.IsID():
				ids, words = append(ids, words[0]), words[1:]
			case kind.Parts() != nil:
				ids, words = appendOperandIDs(ids, kind.Parts(), words)
			case kind.IsEnum():
				var room [4]*spec.Enumerant
				enumerants, _ := kind.Split(room[:0], words[0])
				words = words[1:]
				for _, e := range enumerants {
					ids, words = appendOperandIDs(ids, e.Params, words)
				}
			case kind == spec.KindLiteralString:
				_, size := literalString(words)
				words = words[size:]
			default:
				words = words[1:]
			}
		}
	}
	return ids, words
}

// checkInterface guards the driver, which may crash on a binding that its layout lacks.
func (m *moduleIndex) checkInterface(k *Kernel, kept []int) error {
	for _, n := range kept {
		switch in := m.insts[n]; {
		case in.op() == spec.OpExecutionMode && spec.ExecutionMode(in[2]) == spec.ExecutionModeLocalSize:
			if !slices.EqualFunc(in[3:], k.WorkgroupSize[:], func(a uint32, b int) bool { return int(a) == b }) {
				return fmt.Errorf("its workgroup size is %v in the module and %v in the plan", in[3:], k.WorkgroupSize)
			}
		case in.op() != spec.OpDecorate || len(in) != 4:
		case spec.Decoration(in[2]) == spec.DecorationDescriptorSet && in[3] != 0:
			return fmt.Errorf("it uses descriptor set %d, and only set 0 is bound", in[3])
		case spec.Decoration(in[2]) == spec.DecorationBinding:
			if kind := m.bindingKind(in[1]); kind != k.bindingKind(int(in[3])) {
				return fmt.Errorf("binding %d is of kind %s in the module, and not in the plan", in[3], kind)
			}
		}
	}
	return nil
}

// bindingKind returns the descriptor type of a variable.
func (m *moduleIndex) bindingKind(variable uint32) BindingKind {
	const sampledWord, withSampler = 7, 1
	pointer := m.insts[m.defs[m.insts[m.defs[variable]][1]]]
	if pointer.op() != spec.OpTypePointer {
		return "unknown"
	}
	switch pointee := m.insts[m.defs[pointer[3]]]; {
	case pointee.op() == spec.OpTypeStruct:
		return StorageBuffer
	case pointee.op() == spec.OpTypeImage && pointee[sampledWord] != withSampler:
		return StorageTexel
	}
	return UniformTexel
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
	return ""
}

// emptyModule stands for a program with no kernel, since Vulkan wants an entry point in every module.
func emptyModule() []uint32 {
	const main, void, signature, label, bound = 1, 2, 3, 4, 5
	words := []uint32{spec.Magic, uint32(spec.V1_0), 0, bound, 0}
	emit := func(op spec.Op, operands ...uint32) {
		words = append(append(words, uint32(len(operands)+1)<<16|uint32(op)), operands...)
	}
	emit(spec.OpCapability, uint32(spec.CapabilityShader))
	emit(spec.OpMemoryModel, uint32(spec.AddressingModelLogical), uint32(spec.MemoryModelGLSL450))
	emit(spec.OpEntryPoint, uint32(spec.ExecutionModelGLCompute), main, binary.LittleEndian.Uint32([]byte("nop\x00")))
	emit(spec.OpExecutionMode, main, uint32(spec.ExecutionModeLocalSize), 1, 1, 1)
	emit(spec.OpTypeVoid, void)
	emit(spec.OpTypeFunction, signature, void)
	emit(spec.OpFunction, void, main, 0, signature)
	emit(spec.OpLabel, label)
	emit(spec.OpReturn)
	emit(spec.OpFunctionEnd)
	return words
}
