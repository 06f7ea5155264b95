package shader

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/shortcut"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/deserialize"
	"github.com/spvgen/spvgen/spirv/serialize"
	"github.com/spvgen/spvgen/spirv/spec"
)

// rewriter makes a shader meet the conventions of the compiler's own kernels, so that every driver
// can run it: bindings are numbered from 0 in set 0, uniform buffers become storage buffers,
// specialization constants have their values, debug instructions are gone, and no index leaves its variable.
type rewriter struct {
	*usage
	entry *EntryPoint
	slots map[uint32]int // the argument that each variable is bound to
	bytes []int64        // of each argument
	words []uint32
	// declarations are the types, constants and variables that are new.
	declarations []uint32
	types        map[spec.Op]uint32
	constants    map[[2]uint64]uint32
	// unchecked has the access chains to clamp, each with the length of its buffer's final array.
	unchecked map[*spvbin.Inst]int64
	probe     *probe // or nil
}

func (r *rewriter) emit(op spec.Op, operands ...uint32) {
	r.words = appendInst(r.words, op, operands...)
}

func appendInst(words []uint32, op spec.Op, operands ...uint32) []uint32 {
	return append(append(words, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

func (r *rewriter) newID() uint32 {
	r.words[3]++
	return r.words[3] - 1
}

// value emits an instruction with a new result of type t.
func (r *rewriter) value(op spec.Op, t uint32, operands ...uint32) uint32 {
	id := r.newID()
	r.emit(op, append([]uint32{t, id}, operands...)...)
	return id
}

func (r *rewriter) declare(op spec.Op, operands ...uint32) {
	r.declarations = appendInst(r.declarations, op, operands...)
}

// scalarType finds or declares a type. It serves for one type of each opcode.
func (r *rewriter) scalarType(op spec.Op, operands ...uint32) uint32 {
	if r.types[op] != 0 {
		return r.types[op]
	}
	if i := slices.IndexFunc(r.Insts, func(in spvbin.Inst) bool { return in.Op == op && slices.Equal(in.Args, operands) }); i >= 0 {
		r.types[op] = r.Insts[i].Result
	} else {
		r.types[op] = r.newID()
		r.declare(op, append([]uint32{r.types[op]}, operands...)...)
	}
	return r.types[op]
}

// constant returns n in the integer type t, which has the given width.
func (r *rewriter) constant(t, width uint32, n uint64) uint32 {
	key := [2]uint64{uint64(t), n}
	if r.constants[key] == 0 {
		r.constants[key] = r.newID()
		r.declare(spec.OpConstant, []uint32{t, r.constants[key], uint32(n), uint32(n >> 32)}[:2+(width+31)/32]...)
	}
	return r.constants[key]
}

// entryFunction returns the function that the rewritten shader starts at.
func (r *rewriter) entryFunction() uint32 {
	if r.probe != nil {
		return r.probe.function
	}
	return r.entry.inst.Args[1]
}

func (r *rewriter) rewrite() ([]uint32, error) {
	r.words = slices.Clone(r.Words[:spvbin.HeaderWords])
	r.types, r.constants = map[spec.Op]uint32{}, map[[2]uint64]uint32{}
	if r.needsProbe() {
		r.probe = r.newProbe()
	}
	if err := r.findUnchecked(); err != nil {
		return nil, err
	}
	section, functionsAt := spvbin.Capabilities, 0
	for i := range r.Insts {
		in := &r.Insts[i]
		for ; section < spvbin.SectionOf(in.Op) && in.Op != spec.OpNop; section++ {
			r.endSection(section)
			functionsAt = len(r.words)
		}
		if in.Op == spec.OpArrayLength && r.isEntered(in) {
			if err := r.arrayLength(in); err != nil {
				return nil, err
			}
		} else if finalLength, ok := r.unchecked[in]; ok {
			r.clamp(in, finalLength)
		} else if !r.drops(in) {
			r.copy(in)
		}
	}
	if r.probe != nil {
		r.emitProbe()
	}
	return r.restructure(slices.Insert(r.words, functionsAt, r.declarations...))
}

// restructure rids the rewritten shader of control flow that SwiftShader cannot bear.
func (r *rewriter) restructure(words []uint32) ([]uint32, error) {
	if !r.Contains(spec.OpLoopMerge) {
		return words, nil
	}
	module, err := deserialize.Module(spvbin.Bytes(words))
	if err != nil {
		return nil, err
	}
	if !shortcut.Add(module) && !r.hasCompactLoop() {
		return words, nil
	}
	return serialize.Modules(module)
}

// hasCompactLoop reports whether some loop header has a second role. That is valid, but can crash
// SwiftShader; a round trip through the dialect gives each role a block of its own.
func (r *rewriter) hasCompactLoop() bool {
	return slices.ContainsFunc(r.Funcs, func(f *spvbin.Func) bool {
		return slices.ContainsFunc(f.Blocks, func(b *spvbin.Block) bool {
			return b.Heads.IsLoop() && (b.Heads.Continue == b || b.Closes != nil || b.Continues != nil)
		})
	})
}

func (r *rewriter) isEntered(in *spvbin.Inst) bool {
	_, entered := r.entered[in.Block.Func]
	return entered
}

func (r *rewriter) endSection(section spvbin.Section) {
	switch section {
	case spvbin.Extensions:
		if r.Version < spec.V1_3 {
			r.emit(spec.OpExtension, spvbin.AppendString(nil, "SPV_KHR_storage_buffer_storage_class")...)
		}
	case spvbin.ExecutionModes:
		size := r.entry.WorkgroupSize
		r.emit(spec.OpExecutionMode, r.entryFunction(), uint32(spec.ExecutionModeLocalSize), uint32(size[0]), uint32(size[1]), uint32(size[2]))
	case spvbin.Annotations:
		for i := range r.Insts {
			if slot, ok := r.slots[r.Insts[i].Result]; ok {
				r.bindAt(r.Insts[i].Result, slot)
			}
		}
		if r.probe != nil {
			r.decorateProbe()
		}
	}
}

func (r *rewriter) bindAt(variable uint32, binding int) {
	r.emit(spec.OpDecorate, variable, uint32(spec.DecorationDescriptorSet), 0)
	r.emit(spec.OpDecorate, variable, uint32(spec.DecorationBinding), uint32(binding))
}

func (r *rewriter) drops(in *spvbin.Inst) bool {
	switch in.Op {
	case spec.OpName, spec.OpMemberName, spec.OpDecorateString, spec.OpMemberDecorateString, spec.OpDecorateId, spec.OpNop:
		return true
	case spec.OpExtension:
		return slices.Contains(strippedExtensions, in.Text(in.Operands[0]))
	case spec.OpExtInstImport:
		return spvbin.IsDebugSet(in.Text(in.Operands[0]))
	case spec.OpExtInst, spec.OpExtInstWithForwardRefsKHR:
		return r.IsDebug(in)
	case spec.OpEntryPoint:
		return in != r.entry.inst
	case spec.OpExecutionMode, spec.OpExecutionModeId:
		mode := spec.ExecutionMode(in.Args[1])
		return in.Args[0] != r.entry.inst.Args[1] || mode == spec.ExecutionModeLocalSize || mode == spec.ExecutionModeLocalSizeId
	case spec.OpDecorate:
		d := spec.Decoration(in.Args[1])
		return d == spec.DecorationDescriptorSet || d == spec.DecorationBinding || r.Def(in.Args[0]).IsExt() && r.drops(r.Def(in.Args[0]))
	}
	return false
}

// copy emits an instruction with a few of its words changed.
func (r *rewriter) copy(in *spvbin.Inst) {
	start := len(r.words)
	r.words = append(r.words, r.Words[in.Offset:][:r.Words[in.Offset]>>16]...)
	args := r.words[len(r.words)-len(in.Args):]
	for _, o := range in.Operands {
		switch word := &args[o.Start]; {
		case o.Kind == spec.KindStorageClass && spec.StorageClass(*word) == spec.StorageClassUniform:
			*word = uint32(spec.StorageClassStorageBuffer)
		case o.Kind == spec.KindDecoration && spec.Decoration(*word) == spec.DecorationBufferBlock:
			*word = uint32(spec.DecorationBlock)
		case o.Kind == spec.KindMemoryModel:
			*word = uint32(spec.MemoryModelGLSL450)
		case o.Kind == spec.KindCapability && spec.Capability(*word) == spec.CapabilityUniformAndStorageBuffer8BitAccess:
			*word = uint32(spec.CapabilityStorageBuffer8BitAccess)
		case o.Kind == spec.KindCapability && spec.Capability(*word) == spec.CapabilityUniformAndStorageBuffer16BitAccess:
			*word = uint32(spec.CapabilityStorageBuffer16BitAccess)
		}
	}
	bits := r.values[in.Result]
	switch in.Op {
	case spec.OpExecutionMode, spec.OpExecutionModeId:
		args[0] = r.entryFunction()
	case spec.OpEntryPoint:
		if args[1] = r.entryFunction(); r.probe != nil && r.Version >= spec.V1_4 {
			added := r.probe.variables()
			r.words[start] += uint32(len(added)) << 16
			r.words = append(r.words, added...)
		}
	case spec.OpSpecConstantTrue, spec.OpSpecConstantFalse:
		r.words[start] = r.words[start]&^0xffff | uint32(spec.OpSpecConstantFalse) - uint32(bits)
	case spec.OpSpecConstant:
		if t := r.Def(in.Type); t.Op == spec.OpTypeInt && t.Args[1] == 1 {
			bits = uint64(signed(bits, t.Args[0]))
		}
		copy(args, []uint32{uint32(bits), uint32(bits >> 32)})
	}
}

// arrayLength replaces the instruction by the length that the argument has. The driver would count
// the padding of the range that it binds.
func (r *rewriter) arrayLength(in *spvbin.Inst) error {
	variable, _ := r.origin(in.Args[0])
	if _, ok := r.slots[variable.Result]; !ok {
		if slices.ContainsFunc(r.bytes, func(n int64) bool { return n == 0 || n%program.Padding != 0 }) {
			return in.Errorf("takes the length of a parameter, which needs every input to be a multiple of %d bytes", program.Padding)
		}
		r.copy(in)
		return nil
	}
	r.emit(spec.OpCopyObject, in.Type, in.Result, r.constant(in.Type, r.width(in.Result), uint64(r.finalLength(variable))))
	return nil
}
