package shader

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/deserialize"
	"github.com/spvgen/spvgen/spirv/serialize"
	"github.com/spvgen/spvgen/spirv/spec"
)

// rewriter makes a shader meet the conventions of the compiler's own kernels, so that every driver
// can run it: bindings are numbered from 0 in set 0, uniform buffers become storage buffers,
// specialization constants have their values, and debug instructions are gone.
type rewriter struct {
	*usage
	entry   *EntryPoint
	slots   map[uint32]int // the argument that each variable is bound to
	bytes   []int64        // of each argument
	words   []uint32
	lengths []uint32 // declares the constants that replace OpArrayLength
}

func (r *rewriter) emit(op spec.Op, operands ...uint32) {
	r.words = appendInst(r.words, op, operands...)
}

func appendInst(words []uint32, op spec.Op, operands ...uint32) []uint32 {
	return append(append(words, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

func (r *rewriter) rewrite() ([]uint32, error) {
	r.words = slices.Clone(r.Words[:spvbin.HeaderWords])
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
		} else if !r.drops(in) {
			r.copy(in)
		}
	}
	words := slices.Insert(r.words, functionsAt, r.lengths...)
	if !r.hasCompactLoop() {
		return words, nil
	}
	module, err := deserialize.Module(spvbin.Bytes(words))
	if err != nil {
		return nil, err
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
		r.emit(spec.OpExecutionMode, r.entry.inst.Args[1], uint32(spec.ExecutionModeLocalSize), uint32(size[0]), uint32(size[1]), uint32(size[2]))
	case spvbin.Annotations:
		for i := range r.Insts {
			if slot, ok := r.slots[r.Insts[i].Result]; ok {
				r.emit(spec.OpDecorate, r.Insts[i].Result, uint32(spec.DecorationDescriptorSet), 0)
				r.emit(spec.OpDecorate, r.Insts[i].Result, uint32(spec.DecorationBinding), uint32(slot))
			}
		}
	}
}

func (r *rewriter) drops(in *spvbin.Inst) bool {
	switch in.Op {
	case spec.OpName, spec.OpMemberName, spec.OpDecorateString, spec.OpMemberDecorateString, spec.OpDecorateId, spec.OpNop:
		return true
	case spec.OpExtension:
		return slices.Contains(strippedExtensions, in.Text(in.Operands[0]))
	case spec.OpExtInstImport:
		return isDebugSet(in.Text(in.Operands[0]))
	case spec.OpExtInst, spec.OpExtInstWithForwardRefsKHR:
		return isDebugSet(r.SetName(in))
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

// copy emits an instruction, changing only words that stay in their place.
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
	variable := r.Def(in.Args[0])
	for variable.Op == spec.OpCopyObject || variable.Op == spec.OpAccessChain && len(variable.Args) == 1 {
		variable = r.Def(variable.Args[0])
	}
	slot, ok := r.slots[variable.Result]
	if !ok {
		if slices.ContainsFunc(r.bytes, func(n int64) bool { return n == 0 || n%program.Padding != 0 }) {
			return in.Errorf("takes the length of a parameter, which needs every input to be a multiple of %d bytes", program.Padding)
		}
		r.copy(in)
		return nil
	}
	block := r.block(variable, r.Pointee(variable.Type))
	last := block.Members[len(block.Members)-1]
	id := r.words[3]
	r.words[3]++
	length := []uint32{in.Type, id, uint32(max(r.bytes[slot]-last.Offset, 0) / last.Stride), 0}
	r.lengths = appendInst(r.lengths, spec.OpConstant, length[:2+(r.width(in.Result)+31)/32]...)
	r.emit(spec.OpCopyObject, in.Type, in.Result, id)
	return nil
}
