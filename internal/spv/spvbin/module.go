// Package spvbin decodes and checks SPIR-V binaries at the level of words, without building IR.
// Every fault is an *Error with a word offset, and memory use is proportional to the input.
package spvbin

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"

	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/spirv/spec"
)

// HeaderWords is the length of a module's header.
const HeaderWords = 5

// Error is a fault in a binary.
type Error struct {
	Offset  int // in words from the start of the file
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("word %d: %s", e.Offset, e.Message) }

// Module is a decoded binary.
type Module struct {
	Words   []uint32 // in the host's byte order
	Version spec.Version
	Insts   []Inst
	Funcs   []*Func

	blocks       Slab[Block]
	links        Slab[*Block]
	phis         Slab[*Inst]
	constructs   Slab[Construct]
	opcodes      [1 << 16 / 64]uint64 // a set
	tolerated    error                // the first fault that leaves the module readable
	capabilities map[spec.Capability]bool
	// Ids map to positions in Insts plus one. A file with a bound far above its size gets the map.
	dense  []int32
	sparse map[uint32]int32
}

// Inst is one instruction.
type Inst struct {
	Op     spec.Op
	Used   bool // some instruction other than a name or a decoration refers to the result
	Index  int32
	Offset int32
	Type   uint32
	Result uint32
	Args   []uint32 // the words after the result
	Block  *Block   // nil at module level; a parameter's is the entry block, as is that of a debug instruction between blocks
	*Form
}

// Form says how an instruction's words divide. Instructions share it, so it must not be changed.
type Form struct {
	// Operands divides Args, leaving out the words that select an extended instruction or the
	// operation of a specialization constant.
	Operands []Operand
	// Grammar describes Operands: it is that of Op, or of what those words select.
	Grammar *spec.Inst
}

// Operand locates an id, a literal or an enumerant in an instruction. A pair makes two, and the
// parameters of an enumerant follow it.
type Operand struct {
	Kind       spec.Kind
	Slot       uint8 // position in the grammar's operand list
	Start, Len uint16
}

// Word returns the first word of an operand.
func (in *Inst) Word(o Operand) uint32 { return in.Args[o.Start] }

// Number returns a literal of one or two words.
func (in *Inst) Number(o Operand) uint64 {
	n := uint64(in.Args[o.Start])
	if o.Len > 1 {
		n |= uint64(in.Args[o.Start+1]) << 32
	}
	return n
}

// Text returns a string operand.
func (in *Inst) Text(o Operand) string {
	text := Bytes(in.Args[o.Start : o.Start+o.Len])
	for i, c := range text {
		if c == 0 {
			return string(text[:i])
		}
	}
	return string(text)
}

// IDs yields the id operands.
func (in *Inst) IDs() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for _, o := range in.Operands {
			if o.Kind.IsID() && !yield(in.Word(o)) {
				return
			}
		}
	}
}

// IsExt reports whether the instruction belongs to an extended set.
func (in *Inst) IsExt() bool {
	return in.Op == spec.OpExtInst || in.Op == spec.OpExtInstWithForwardRefsKHR
}

// IsValue reports whether the result is data, rather than a type, label, function or the like.
func (in *Inst) IsValue() bool { return in.Type != 0 && in.Op != spec.OpFunction }

// Errorf returns an error that points at the instruction.
func (in *Inst) Errorf(format string, args ...any) error {
	return &Error{int(in.Offset), in.Op.String() + ": " + fmt.Sprintf(format, args...)}
}

// Def returns the instruction that defines an id, or nil.
func (m *Module) Def(id uint32) *Inst {
	var at int32
	if m.sparse != nil {
		at = m.sparse[id]
	} else if int(id) < len(m.dense) {
		at = m.dense[id]
	}
	if at == 0 {
		return nil
	}
	return &m.Insts[at-1]
}

// WordsOf returns all the words of an instruction.
func (m *Module) WordsOf(in *Inst) []uint32 { return m.Words[in.Offset:][:m.Words[in.Offset]>>16] }

// Outline yields the instructions at module level, with each OpFunction standing for its function.
func (m *Module) Outline() iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		funcs := m.Funcs
		for i := 0; i < len(m.Insts) && yield(&m.Insts[i]); i++ {
			if m.Insts[i].Op == spec.OpFunction {
				i, funcs = int(funcs[0].End.Index), funcs[1:]
			}
		}
	}
}

// Contains reports whether some instruction has the opcode.
func (m *Module) Contains(op spec.Op) bool { return m.opcodes[op/64]>>(op%64)&1 != 0 }

// Has reports whether the module declares a capability, or one that implies it.
func (m *Module) Has(c spec.Capability) bool { return m.capabilities[c] }

// SetName returns the name of the set that an extended instruction belongs to.
func (m *Module) SetName(in *Inst) string {
	set := m.Def(in.Args[0])
	return set.Text(set.Operands[0])
}

// IsDebugSet reports whether the instructions of a set only describe the program.
func IsDebugSet(name string) bool {
	return NonSemantic(name) || name == "OpenCL.DebugInfo.100" || name == "DebugInfo"
}

// IsDebug reports whether the instruction belongs to such a set.
func (m *Module) IsDebug(in *Inst) bool { return in.IsExt() && IsDebugSet(m.SetName(in)) }

// Integer returns the value of an id if it is an integer OpConstant.
func (m *Module) Integer(id uint32) (uint64, bool) {
	def := m.Def(id)
	if def.Op != spec.OpConstant || m.Def(def.Type).Op != spec.OpTypeInt {
		return 0, false
	}
	return def.Number(def.Operands[0]), true
}

// Words reads a binary of either byte order.
func Words(data []byte) ([]uint32, error) {
	if err := infile.Expect(data, infile.SPIRV); err != nil {
		return nil, &Error{0, err.Error()}
	}
	if len(data)%4 != 0 {
		return nil, &Error{len(data) / 4, fmt.Sprintf("the file's %d bytes are not a whole number of words", len(data))}
	}
	words := make([]uint32, len(data)/4)
	swap := len(data) > 0 && binary.BigEndian.Uint32(data) == spec.Magic
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
		if swap {
			words[i] = bits.ReverseBytes32(words[i])
		}
	}
	return words, nil
}

// Bytes writes words in little-endian order.
func Bytes(words []uint32) []byte {
	data := make([]byte, 4*len(words))
	for i, w := range words {
		binary.LittleEndian.PutUint32(data[4*i:], w)
	}
	return data
}

// AppendInst appends an instruction.
func AppendInst(words []uint32, op spec.Op, operands ...uint32) []uint32 {
	return append(append(words, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

// AppendString appends a string literal: its bytes and at least one zero, filling whole words.
func AppendString(words []uint32, text string) []uint32 {
	var word uint32
	for i := range len(text) {
		word |= uint32(text[i]) << (i % 4 * 8)
		if i%4 == 3 {
			words, word = append(words, word), 0
		}
	}
	return append(words, word)
}

// Imply adds a capability, and those that it implies, to a set.
func Imply(set map[spec.Capability]bool, c spec.Capability) {
	if set[c] {
		return
	}
	set[c] = true
	if e := spec.KindCapability.Enumerant(uint32(c)); e != nil {
		for _, implied := range e.Capabilities {
			Imply(set, implied)
		}
	}
}
