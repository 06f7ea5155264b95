// Package spec describes SPIR-V's instructions and operands. Its tables are generated from the
// Khronos grammar and are static data, so importing the package costs nothing at start-up.
//
// To regenerate them, set SPIRV_GRAMMAR to the include/spirv/unified1 folder of SPIRV-Headers and
// run go generate.
package spec

//go:generate go run ./internal/gen $SPIRV_GRAMMAR

import (
	"fmt"
	"strings"
)

// Magic is the first word of every module.
const Magic = 0x07230203

// Version is a SPIR-V version, encoded as in a module's header.
type Version uint32

// The versions of SPIR-V.
const (
	V1_0 Version = 0x10000 + iota<<8
	V1_1
	V1_2
	V1_3
	V1_4
	V1_5
	V1_6
)

func (v Version) String() string { return fmt.Sprintf("%d.%d", v>>16, v>>8&0xff) }

// Requirement says what a module must declare to use an instruction or an enumerant.
type Requirement struct {
	// Version is the first that has the feature in its core; 0 if only extensions have it.
	Version Version
	// Capabilities enable the feature; any one is enough. For a capability, these are the ones
	// that it implies.
	Capabilities []Capability
	// Extensions provide the feature before Version; any one is enough.
	Extensions []string
}

// Operand is a place in the operand list of an instruction or an enumerant.
type Operand struct {
	Name     string // in snake case, unique within its list
	Kind     Kind
	Optional bool // may be absent
	Variadic bool // may occur any number of times
}

// Inst describes a core or extended instruction.
type Inst struct {
	Name      string // without the Op prefix
	Code      uint32
	Class     string // the grammar's class, such as "Arithmetic"; empty for extended instructions
	HasType   bool
	HasResult bool
	Operands  []Operand // those after the result type and the result
	Requirement
}

// Op is the opcode of a core instruction.
type Op uint16

// Inst describes the opcode. It returns nil for one that the grammar lacks.
func (o Op) Inst() *Inst {
	if int(o) >= len(coreIndex) || coreIndex[o] == 0 {
		return nil
	}
	return &core[coreIndex[o]-1]
}

func (o Op) String() string {
	if inst := o.Inst(); inst != nil {
		return "Op" + inst.Name
	}
	return fmt.Sprintf("opcode %d", uint16(o))
}

// Insts lists the core instructions by opcode. The caller must not change them.
func Insts() []Inst { return core[:] }

// ExtSet is an extended instruction set.
type ExtSet struct {
	Name  string // as OpExtInstImport spells it
	Insts []Inst
}

// ExtSets lists the extended instruction sets. The caller must not change them.
func ExtSets() []ExtSet { return extSets[:] }

// FindExtSet returns the set that OpExtInstImport names, or nil.
func FindExtSet(name string) *ExtSet {
	for i := range extSets {
		if extSets[i].Name == name {
			return &extSets[i]
		}
	}
	return nil
}

// Inst returns the instruction with the given number, or nil.
func (s *ExtSet) Inst(code uint32) *Inst {
	for i := range s.Insts {
		if s.Insts[i].Code == code {
			return &s.Insts[i]
		}
	}
	return nil
}

// Kind is a kind of operand: an id, a literal, a pair or an enumeration.
type Kind uint8

// Enumerant is a value of an enumeration, or one bit of a mask.
type Enumerant struct {
	Name    string
	Aliases []string
	Value   uint32
	Params  []Operand // operands that follow when the enumerant is present
	Requirement
}

// Enum is a value of one of the enumeration types of this package.
type Enum interface {
	~uint32
	Kind() Kind
}

type category uint8

const (
	categoryID category = iota
	categoryLiteral
	categoryComposite
	categoryValueEnum
	categoryBitEnum
)

type kindInfo struct {
	name       string
	category   category
	parts      []Operand
	enumerants []Enumerant // sorted by value
}

func (k Kind) String() string { return kinds[k].name }

// IsID reports whether the operand is an id.
func (k Kind) IsID() bool { return kinds[k].category == categoryID }

// IsEnum reports whether the operand is an enumerant or a mask of them.
func (k Kind) IsEnum() bool { return kinds[k].category >= categoryValueEnum }

// isMask reports whether the operand is a set of bits.
func (k Kind) isMask() bool { return kinds[k].category == categoryBitEnum }

// Parts returns the two halves of a pair, and nil for other kinds.
func (k Kind) Parts() []Operand { return kinds[k].parts }

// Enumerants lists an enumeration by value. The caller must not change them.
func (k Kind) Enumerants() []Enumerant { return kinds[k].enumerants }

// Enumerant returns the enumerant with exactly this value, or nil.
func (k Kind) Enumerant(value uint32) *Enumerant {
	list := kinds[k].enumerants
	low, high := 0, len(list)
	for low < high {
		if mid := (low + high) / 2; list[mid].Value < value {
			low = mid + 1
		} else {
			high = mid
		}
	}
	if low == len(list) || list[low].Value != value {
		return nil
	}
	return &list[low]
}

// Split appends to list the enumerants that make up a value: the one, or those of each bit of a
// mask, lowest first. It reports whether the grammar has them all.
func (k Kind) Split(list []*Enumerant, value uint32) ([]*Enumerant, bool) {
	for rest := value; rest != 0 || !k.isMask(); {
		part := rest
		if k.isMask() {
			part &= -part
		}
		e := k.Enumerant(part)
		if e == nil {
			return list, false
		}
		list = append(list, e)
		if rest -= part; rest == 0 {
			break
		}
	}
	return list, true
}

// Format spells a value: "Workgroup", or "Acquire|UniformMemory" for a mask. One that the grammar
// lacks is spelled as a number.
func (k Kind) Format(value uint32) string {
	if e := k.Enumerant(value); e != nil {
		return e.Name
	}
	parts, ok := k.Split(nil, value)
	if !ok || value == 0 {
		return fmt.Sprint(value)
	}
	names := make([]string, len(parts))
	for i, e := range parts {
		names[i] = e.Name
	}
	return strings.Join(names, "|")
}

// Parse is the inverse of Format for values that the grammar has. It takes aliases too.
func (k Kind) Parse(text string) (value uint32, ok bool) {
	if !k.isMask() {
		return k.lookup(text)
	}
	for name := range strings.SplitSeq(text, "|") {
		bit, ok := k.lookup(strings.TrimSpace(name))
		if !ok {
			return 0, false
		}
		value |= bit
	}
	return value, true
}

func (k Kind) lookup(name string) (uint32, bool) {
	for i := range kinds[k].enumerants {
		e := &kinds[k].enumerants[i]
		if e.Name == name {
			return e.Value, true
		}
		for _, alias := range e.Aliases {
			if alias == name {
				return e.Value, true
			}
		}
	}
	return 0, false
}
