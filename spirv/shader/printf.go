package shader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// A printer turns each debugPrintfEXT into the appending of a record to the print buffer. Drivers print nothing themselves.
type printer struct {
	formats []program.Format
	// buffer is the variable, and word the type of a pointer into it.
	buffer, word uint32
	// id is the variable that has the invocation's global id, of type idType. It is new unless the shader uses one.
	id, idType uint32
	idIsNew    bool
}

func (m *module) isPrintf(in *spvbin.Inst) bool {
	const debugPrintf = 1
	return in.IsExt() && m.SetName(in) == "NonSemantic.DebugPrintf" && in.Args[1] == debugPrintf
}

// newPrinter returns nil unless the entry point prints.
func (r *rewriter) newPrinter(binding int) *printer {
	prints := false
	for i := range r.Insts {
		in := &r.Insts[i]
		prints = prints || in.Block != nil && r.isPrintf(in) && r.isEntered(in)
	}
	if !prints {
		return nil
	}
	const storage = uint32(spec.StorageClassStorageBuffer)
	p, word := &printer{buffer: r.newID(), word: r.newID()}, r.word()
	words, block, pointer := r.newID(), r.newID(), r.newID()
	r.declare(spec.OpTypeArray, words, word, r.number(program.PrintWords))
	r.declare(spec.OpTypeStruct, block, words)
	r.declare(spec.OpTypePointer, pointer, storage, block)
	r.declare(spec.OpTypePointer, p.word, storage, word)
	r.declare(spec.OpVariable, pointer, p.buffer, storage)
	r.annotate(spec.OpDecorate, words, uint32(spec.DecorationArrayStride), 4)
	r.annotate(spec.OpDecorate, block, uint32(spec.DecorationBlock))
	r.annotate(spec.OpMemberDecorate, block, 0, uint32(spec.DecorationOffset), 0)
	r.bindAt(p.buffer, binding)
	r.added = append(r.added, p.buffer)

	for _, o := range r.entry.inst.Operands[3:] {
		v := r.Def(r.entry.inst.Word(o))
		if builtIn, ok := r.decoration(v.Result, spec.DecorationBuiltIn); ok && spec.BuiltIn(builtIn) == spec.BuiltInGlobalInvocationId {
			p.id, p.idType = v.Result, r.Pointee(v.Type).Result
			return p
		}
	}
	const input = uint32(spec.StorageClassInput)
	p.id, p.idType, p.idIsNew, pointer = r.newID(), r.wordVector(3), true, r.newID()
	r.declare(spec.OpTypePointer, pointer, input, p.idType)
	r.declare(spec.OpVariable, pointer, p.id, input)
	r.annotate(spec.OpDecorate, p.id, uint32(spec.DecorationBuiltIn), uint32(spec.BuiltInGlobalInvocationId))
	return p
}

// printf has no branch, so the block that it stands in stays whole.
func (r *rewriter) printf(in *spvbin.Inst) error {
	p, word := r.printer, r.word()
	if len(in.Args) < 3 || r.Def(in.Args[2]).Op != spec.OpString {
		return in.Errorf("the format of a print must be an OpString")
	}
	text := r.Def(in.Args[2])
	format := program.Format{Text: strings.TrimSuffix(text.Text(text.Operands[0]), "\n") + "\n"}
	number := func(n int) uint32 { return r.constant(word, 32, uint64(n)) }
	id := r.value(spec.OpLoad, p.idType, p.id)
	if unsigned := r.wordVector(3); p.idType != unsigned {
		id = r.value(spec.OpBitcast, unsigned, id)
	}
	record := []uint32{number(len(p.formats) + 1)}
	for axis := range uint32(3) {
		record = append(record, r.value(spec.OpCompositeExtract, word, id, axis))
	}
	for _, arg := range in.Args[3:] {
		spelled, words := r.printed(r.Def(arg))
		if words == nil {
			return in.Errorf("prints only numbers, vectors and addresses, and %%%d is none of those", arg)
		}
		format.Args, record = append(format.Args, spelled), append(record, words...)
	}
	if _, err := format.Words(); err != nil {
		return in.Errorf("%v", err)
	}
	p.formats = append(p.formats, format)

	scope := spec.ScopeDevice
	if r.Has(spec.CapabilityVulkanMemoryModel) {
		scope = spec.ScopeQueueFamily // Device would need a capability of its own
	}
	atomic := func(op spec.Op, index, value uint32) uint32 {
		return r.value(op, word, r.value(spec.OpAccessChain, p.word, p.buffer, number(0), index), number(int(scope)), number(0), value)
	}
	capacity := number(program.PrintCapacity)
	atomic(spec.OpAtomicIAdd, number(program.PrintCount), number(1))
	at := atomic(spec.OpAtomicIAdd, number(program.PrintCursor), number(len(record)))
	atomic(spec.OpAtomicUMin, number(program.PrintCursor), capacity)
	at = r.value(spec.OpSelect, word, r.value(spec.OpULessThan, r.scalarType(spec.OpTypeBool), at, capacity), at, capacity)
	// The records that are lost share one place, so the stores are atomic. The first word comes last, to mark a whole record.
	for i, value := range slices.Backward(record) {
		atomic(spec.OpAtomicExchange, r.value(spec.OpIAdd, word, at, number(program.PrintStart+i)), value)
	}
	return nil
}

// printed returns the type that a value has in a record, and its words. There are none if it cannot be printed.
func (r *rewriter) printed(v *spvbin.Inst) (spelled string, words []uint32) {
	if !v.IsValue() || r.IsDebug(v) {
		return "", nil
	}
	t := r.Def(v.Type)
	if t.Op != spec.OpTypeVector {
		return r.printedScalar(t, v.Result)
	}
	for i := range t.Args[1] {
		var more []uint32
		spelled, more = r.printedScalar(r.Def(t.Args[0]), r.value(spec.OpCompositeExtract, t.Args[0], v.Result, i))
		words = append(words, more...)
	}
	return fmt.Sprintf("%dx%s", t.Args[1], spelled), words
}

func (r *rewriter) printedScalar(t *spvbin.Inst, id uint32) (spelled string, words []uint32) {
	word := r.word()
	halves := func() []uint32 {
		pair := r.value(spec.OpBitcast, r.wordVector(2), id)
		return []uint32{r.value(spec.OpCompositeExtract, word, pair, 0), r.value(spec.OpCompositeExtract, word, pair, 1)}
	}
	switch {
	case t.Op == spec.OpTypeBool:
		return "i1", []uint32{r.value(spec.OpSelect, word, id, r.number(1), r.number(0))}
	case isPhysical(t):
		return "ui64", halves()
	case t.Op != spec.OpTypeInt && t.Op != spec.OpTypeFloat:
		return "", nil
	case t.Args[0] == 64:
		return r.typeName(t, 0), halves()
	case t.Result == word:
		return "ui32", []uint32{id}
	case t.Args[0] == 32:
		return r.typeName(t, 0), []uint32{r.value(spec.OpBitcast, word, id)}
	case t.Op == spec.OpTypeFloat:
		return "f32", []uint32{r.value(spec.OpBitcast, word, r.value(spec.OpFConvert, r.scalarType(spec.OpTypeFloat, 32), id))}
	case t.Args[1] == 1:
		return "i32", []uint32{r.value(spec.OpSConvert, word, id)}
	}
	return "ui32", []uint32{r.value(spec.OpUConvert, word, id)}
}
