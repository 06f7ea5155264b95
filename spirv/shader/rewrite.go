package shader

import (
	"cmp"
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
	entry      *EntryPoint
	resourceOf map[*spvbin.Inst]*resource
	// numbers has the binding of each resource that is used, and formats the one that an image type gets.
	numbers  map[*resource]int
	formats  map[*spvbin.Inst]spec.ImageFormat
	bytes    []int64 // of each argument
	bindings []program.Binding
	words    []uint32
	// annotations are the decorations that are new, and added the variables.
	annotations, added []uint32
	// declarations are the types, constants and variables that are new.
	declarations []uint32
	types        map[[3]uint32]uint32
	constants    map[[2]uint64]uint32
	// unchecked has the access chains to clamp, each with the lengths of the final arrays of its buffers.
	unchecked map[*spvbin.Inst][]int64
	// replaced has the types that are not declared where they were, each with the one that takes its place.
	replaced map[uint32]uint32
	// guarded has the operands that access chains were emitted with.
	guarded map[*spvbin.Inst][]uint32
	probe   *probe        // or nil
	table   *addressTable // or nil
	printer *printer      // or nil
}

// entryFunction returns the function that the rewritten shader starts at.
func (r *rewriter) entryFunction() uint32 {
	if r.probe != nil {
		return r.probe.function
	}
	return r.entry.inst.Args[1]
}

func (r *rewriter) rewrite() (_ []uint32, err error) {
	r.words = slices.Clone(r.Words[:spvbin.HeaderWords])
	r.types, r.constants, r.guarded = map[[3]uint32]uint32{}, map[[2]uint64]uint32{}, map[*spvbin.Inst][]uint32{}
	first := r.replacePointerTypes()
	if err := r.findUnchecked(); err != nil {
		return nil, err
	}
	if r.table, err = r.newAddressTable(); err != nil {
		return nil, err
	}
	if r.needsProbe() {
		r.probe = r.newProbe()
	}
	r.printer = r.newPrinter(len(r.bytes) + count(r.table != nil) + count(r.probe != nil))
	var ends [spvbin.Functions]int
	section := spvbin.Capabilities
	for i := range r.Insts {
		in := &r.Insts[i]
		for ; section < spvbin.SectionOf(in.Op) && in.Op != spec.OpNop; section++ {
			r.endSection(section)
			ends[section] = len(r.words)
		}
		if err := r.rewriteInst(in); err != nil {
			return nil, err
		}
	}
	if r.probe != nil {
		r.emitProbe()
	}
	words := slices.Insert(r.words, ends[len(ends)-1], r.declarations...)
	return r.restructure(slices.Insert(words, ends[spvbin.Annotations], append(r.annotations, first...)...))
}

func (r *rewriter) rewriteInst(in *spvbin.Inst) error {
	switch r.openTable(in); {
	case in.Block != nil && r.isPrintf(in) && r.isEntered(in):
		return r.printf(in)
	case r.drops(in), r.dropsPointer(in), r.lowerPointers(in):
	case in.Block == nil || !r.isEntered(in):
		r.copy(in)
	case in.Op == spec.OpArrayLength:
		return r.arrayLength(in)
	case isChain(in):
		return r.guardChain(in)
	case in.Op == spec.OpAtomicCompareExchange && r.Def(in.Args[0]).Op == spec.OpImageTexelPointer && !r.target.RobustAtomics && !r.target.Sanitized:
		return r.guardExchange(in)
	case hasOffsets(in):
		r.gatherEach(in)
	default:
		r.copy(in)
	}
	return nil
}

func hasOffsets(in *spvbin.Inst) bool {
	a, _ := in.ImageAccess()
	return a.Offsets != 0
}

// gatherEach makes a gather of each of four offsets. Given them together, lavapipe 22 takes the wrong sampler.
func (r *rewriter) gatherEach(in *spvbin.Inst) {
	const mask, offsets, atOffset = 3, 4, 3 // two positions in Args, and one in the result
	args, parts := slices.Clone(in.Args), []uint32{in.Type, in.Result}
	args[mask] ^= uint32(spec.ImageOperandsConstOffsets | spec.ImageOperandsOffset)
	for i := range uint32(4) {
		args[offsets] = r.value(spec.OpCompositeExtract, r.lowered(r.typeOf(in.Args[offsets]).Args[0]), in.Args[offsets], i)
		parts = append(parts, r.value(spec.OpCompositeExtract, r.Def(in.Type).Args[0], r.value(in.Op, in.Type, args...), atOffset))
	}
	r.emit(spec.OpCompositeConstruct, parts...)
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
		if r.Version < spec.V1_5 && r.Has(spec.CapabilityPhysicalStorageBufferAddresses) {
			r.emit(spec.OpExtension, spvbin.AppendString(nil, addressExtension)...)
		}
	case spvbin.ExecutionModes:
		size := r.entry.WorkgroupSize
		r.emit(spec.OpExecutionMode, r.entryFunction(), uint32(spec.ExecutionModeLocalSize), uint32(size[0]), uint32(size[1]), uint32(size[2]))
	case spvbin.Annotations:
		for i := range r.Insts {
			if number, ok := r.numbers[r.resourceOf[&r.Insts[i]]]; ok {
				r.bindAt(r.Insts[i].Result, number)
			}
		}
	}
}

func (r *rewriter) bindAt(variable uint32, binding int) {
	r.annotate(spec.OpDecorate, variable, uint32(spec.DecorationDescriptorSet), 0)
	r.annotate(spec.OpDecorate, variable, uint32(spec.DecorationBinding), uint32(binding))
}

func (r *rewriter) drops(in *spvbin.Inst) bool {
	switch in.Op {
	case spec.OpName: // the sanitizer's reports use them
		op := r.Def(in.Args[0]).Op
		return !r.target.Sanitized || op != spec.OpVariable && op != spec.OpTypeStruct
	case spec.OpMemberName, spec.OpDecorateString, spec.OpMemberDecorateString, spec.OpDecorateId, spec.OpNop:
		return true
	case spec.OpSource, spec.OpSourceContinued: // a driver may not know the language
		return true
	case spec.OpExtension:
		name := in.Text(in.Operands[0])
		return slices.Contains(strippedExtensions, name) || name == addressExtension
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
	r.words = append(r.words, r.WordsOf(in)...)
	args := r.words[len(r.words)-len(in.Args):]
	if copy(args, in.Args); in.Type != 0 {
		r.words[start+1] = r.lowered(in.Type)
	}
	for _, o := range in.Operands {
		switch word := &args[o.Start]; {
		case o.Kind.IsID():
			*word = r.lowered(*word)
		case o.Kind == spec.KindStorageClass && spec.StorageClass(*word) == spec.StorageClassUniform:
			*word = uint32(spec.StorageClassStorageBuffer)
		case o.Kind == spec.KindDecoration && spec.Decoration(*word) == spec.DecorationBufferBlock:
			*word = uint32(spec.DecorationBlock)
		case o.Kind == spec.KindMemoryModel && spec.MemoryModel(*word) == spec.MemoryModelSimple:
			*word = uint32(spec.MemoryModelGLSL450)
		case o.Kind == spec.KindCapability:
			*word = uint32(r.capability(spec.Capability(*word)))
		case o.Kind == spec.KindImageFormat:
			*word = uint32(cmp.Or(r.formats[in], spec.ImageFormat(*word)))
		}
	}
	bits := r.values[in.Result]
	switch in.Op {
	case spec.OpExecutionMode, spec.OpExecutionModeId:
		args[0] = r.entryFunction()
	case spec.OpEntryPoint:
		var added []uint32
		if args[1] = r.entryFunction(); r.Version >= spec.V1_4 {
			added = r.added
		}
		if r.printer != nil && r.printer.idIsNew {
			added = append(added, r.printer.id) // an input is listed in every version
		}
		r.words[start] += uint32(len(added)) << 16
		r.words = append(r.words, added...)
	case spec.OpSpecConstantTrue, spec.OpSpecConstantFalse:
		r.words[start] = r.words[start]&^0xffff | uint32(spec.OpSpecConstantFalse) - uint32(bits)
	case spec.OpSpecConstant:
		if t := r.Def(in.Type); t.Op == spec.OpTypeInt && t.Args[1] == 1 {
			bits = uint64(signed(bits, t.Args[0]))
		}
		copy(args, []uint32{uint32(bits), uint32(bits >> 32)})
	}
}

// capability returns the one that the rewritten shader declares in the place of c.
func (r *rewriter) capability(c spec.Capability) spec.Capability {
	isForImages := c == spec.CapabilityStorageImageReadWithoutFormat || c == spec.CapabilityStorageImageWriteWithoutFormat
	if isForImages && !r.need(c.String()) {
		return spec.CapabilityStorageImageExtendedFormats
	}
	return cmp.Or(rewrittenCapabilities[c], c)
}

// declareFormats gives its inputs' format to each type of storage image that the device cannot use without one.
func (r *rewriter) declareFormats() error {
	r.formats = map[*spvbin.Inst]spec.ImageFormat{}
	for _, in := range r.insts {
		if in.Op != spec.OpImageRead && in.Op != spec.OpImageWrite {
			continue
		}
		t, c := r.typeOf(in.Args[0]), spec.CapabilityStorageImageReadWithoutFormat
		if in.Op == spec.OpImageWrite {
			c = spec.CapabilityStorageImageWriteWithoutFormat
		}
		if spec.ImageFormat(t.Args[6]) != spec.ImageFormatUnknown || r.formats[t] != 0 || r.Has(c) && r.need(c.String()) {
			continue
		}
		if !r.declareFormat(t) {
			return in.Errorf("its image has no format, and the capability %v is undeclared or not available on %s", c, r.target.Name)
		}
	}
	return nil
}

// declareFormat fails if the type serves several formats, or would become the same as another.
func (r *rewriter) declareFormat(t *spvbin.Inst) bool {
	formats := map[spec.ImageFormat]bool{}
	for res := range r.numbers {
		if slices.ContainsFunc(res.aliases, func(b Binding) bool { return b.data == t }) {
			for _, b := range r.bindings[res.first:][:res.count] {
				r.formats[t] = b.TexelFormat().Declared()
				formats[r.formats[t]] = true
			}
		}
	}
	return len(formats) == 1 && !slices.ContainsFunc(r.Insts, func(other spvbin.Inst) bool {
		return other.Op == t.Op && slices.Equal(other.Args[:6], t.Args[:6]) && formats[spec.ImageFormat(other.Args[6])]
	})
}
