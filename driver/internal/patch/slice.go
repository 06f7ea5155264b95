package patch

import (
	"errors"
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/spirv/spec"
)

// placed are the built-ins that tell a part of a grid from the whole.
var placed = []spec.BuiltIn{spec.BuiltInWorkgroupId, spec.BuiltInGlobalInvocationId, spec.BuiltInNumWorkgroups}

// SliceWords returns the content of the buffer that [Slice] adds, for a launch of count workgroups from first on.
func SliceWords(first, count, grid [3]int64, workgroupSize [3]int) []uint32 {
	words := make([]uint32, 3*len(placed))
	for axis, at := range first {
		words[axis], words[3+axis], words[6+axis] = uint32(at), uint32(at*int64(workgroupSize[axis])), uint32(grid[axis]-count[axis])
	}
	return words
}

// Slice returns a kernel that can run a part of a grid. To each of the built-ins that would give that away,
// it adds what a new storage buffer has for it.
func Slice(words []uint32, binding int) ([]uint32, error) {
	return edit(words, func(e *editor) error {
		starts := map[uint32]uint32{}
		for _, in := range e.decorated(spec.DecorationBuiltIn) {
			if i := slices.Index(placed, spec.BuiltIn(in.Args[2])); i >= 0 {
				starts[in.Args[0]] = uint32(3 * i)
			}
		}
		table, word := e.newWordBuffer(binding), e.wordType()
		read := func(code *stream, index uint32) uint32 {
			pointer := e.typeID(spec.OpTypePointer, uint32(spec.StorageClassStorageBuffer), word)
			return e.value(code, spec.OpLoad, word, e.value(code, spec.OpAccessChain, pointer, table, e.word(0), index))
		}
		for i := range e.Insts {
			in := &e.Insts[i]
			if in.Block == nil || e.IsDebug(in) {
				continue
			}
			for id := range in.IDs() {
				variable, indices := e.path(id)
				start, ok := starts[variable]
				if !ok || isChain(in) {
					continue
				}
				if in.Op != spec.OpLoad || len(indices) > 0 && e.widthOf(indices[0]) != 32 {
					return errors.New("it does more with its ids than load them")
				}
				code := e.replace(in)
				var offset uint32
				if len(indices) > 0 {
					offset = read(code, e.value(code, spec.OpIAdd, word, e.word(start), indices[0]))
				} else {
					offset = e.value(code, spec.OpCompositeConstruct, e.typeID(spec.OpTypeVector, word, 3),
						read(code, e.word(start)), read(code, e.word(start+1)), read(code, e.word(start+2)))
				}
				code.emit(spec.OpIAdd, in.Type, in.Result, e.value(code, in.Op, in.Type, in.Args...), offset)
			}
		}
		return nil
	})
}

// newWordBuffer declares a storage buffer of words that is only read.
func (e *editor) newWordBuffer(binding int) uint32 {
	e.needExtension("SPV_KHR_storage_buffer_storage_class", spec.V1_3)
	word, array, block := e.wordType(), e.newID(), e.newID()
	e.add(spec.OpTypeRuntimeArray, array, word)
	e.add(spec.OpTypeStruct, block, array)
	variable := e.newVariable(e.typeID(spec.OpTypePointer, uint32(spec.StorageClassStorageBuffer), block), spec.StorageClassStorageBuffer)
	e.add(spec.OpDecorate, array, uint32(spec.DecorationArrayStride), 4)
	e.add(spec.OpDecorate, block, uint32(spec.DecorationBlock))
	e.add(spec.OpMemberDecorate, block, 0, uint32(spec.DecorationOffset), 0)
	e.add(spec.OpMemberDecorate, block, 0, uint32(spec.DecorationNonWritable))
	e.add(spec.OpDecorate, variable, uint32(spec.DecorationDescriptorSet), 0)
	e.add(spec.OpDecorate, variable, uint32(spec.DecorationBinding), uint32(binding))
	return variable
}

func isChain(in *spvbin.Inst) bool {
	return in.Op == spec.OpAccessChain || in.Op == spec.OpInBoundsAccessChain
}

// path follows a pointer back through access chains, and returns where it starts and all the indices from there.
func (e *editor) path(pointer uint32) (root uint32, indices []uint32) {
	in := e.Def(pointer)
	if !isChain(in) {
		return pointer, nil
	}
	root, indices = e.path(in.Args[0])
	return root, append(slices.Clip(indices), in.Args[1:]...)
}

// widthOf returns the bits of a scalar.
func (e *editor) widthOf(id uint32) uint32 { return e.Def(e.Def(id).Type).Args[0] }
