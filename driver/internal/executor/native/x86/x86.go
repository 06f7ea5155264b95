// Package x86 encodes instructions of x86-64. It knows nothing of what they are for.
package x86

import "encoding/binary"

// Reg numbers a general, vector or mask register. The instruction says which.
type Reg uint8

// The general registers.
const (
	AX Reg = iota
	CX
	DX
	BX
	SP
	BP
	SI
	DI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// Operand is a register or a place in memory.
type Operand struct {
	form        form
	base, index Reg
	scale       uint8 // 0 without an index
	disp        int32
}

type form uint8

const (
	direct form = iota
	based
	baseless
	relative
)

// R returns a register as an operand.
func R(r Reg) Operand { return Operand{base: r} }

// At returns the memory at a register plus a constant.
func At(base Reg, disp int) Operand { return Operand{form: based, base: base, disp: int32(disp)} }

// Scaled returns the memory at a multiple of a register, plus a constant.
func Scaled(index Reg, scale, disp int) Operand {
	return Operand{form: baseless, index: index, scale: uint8(scale), disp: int32(disp)}
}

// InCode returns the memory at a label.
func InCode(l Label) Operand { return Operand{form: relative, disp: int32(l)} }

// Plus adds a multiple of a register, which for a gather is a vector.
func (o Operand) Plus(index Reg, scale int) Operand {
	o.index, o.scale = index, uint8(scale)
	return o
}

// Reg returns the register, if the operand is one.
func (o Operand) Reg() (Reg, bool) { return o.base, o.form == direct }

// Label is a position in the code, which may be set after it is used.
type Label int32

// Assembler collects code.
type Assembler struct {
	code   []byte
	labels []int
	uses   []use
}

// use is a distance to a label, at an offset in the code, from the end of its instruction.
type use struct {
	label   Label
	at, end int
}

// NewLabel returns one that is not set.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, -1)
	return Label(len(a.labels) - 1)
}

// Set makes a label stand for what comes next.
func (a *Assembler) Set(l Label) { a.labels[l] = len(a.code) }

// Bytes returns the code. All labels in use must be set.
func (a *Assembler) Bytes() []byte {
	for _, u := range a.uses {
		binary.LittleEndian.PutUint32(a.code[u.at:], uint32(a.labels[u.label]-u.end))
	}
	return a.code
}

// Word adds data.
func (a *Assembler) Word(x uint32) { a.code = binary.LittleEndian.AppendUint32(a.code, x) }

// Align pads to a multiple of size, with instructions that do nothing.
func (a *Assembler) Align(size int) {
	for len(a.code)%size != 0 {
		if size-len(a.code)%size >= 8 {
			a.emit(0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0)
		} else {
			a.emit(0x90)
		}
	}
}

func (a *Assembler) emit(bytes ...byte) { a.code = append(a.code, bytes...) }

// refer adds the distance to a label. The instruction has so many more bytes.
func (a *Assembler) refer(l Label, more int) {
	a.uses = append(a.uses, use{l, len(a.code), len(a.code) + 4 + more})
	a.Word(0)
}

// operands adds the bytes that name a register and an operand. A short displacement counts in units.
func (a *Assembler) operands(reg Reg, o Operand, unit int32, more int) {
	const hasIndex, noBase = 4, 5
	field := byte(reg&7) << 3
	index := byte(hasIndex << 3)
	if o.scale != 0 {
		index = [...]byte{1: 0, 2: 1, 4: 2, 8: 3}[o.scale]<<6 | byte(o.index&7)<<3
	}
	switch o.form {
	case direct:
		a.emit(0xc0 | field | byte(o.base&7))
		return
	case relative:
		a.emit(field | noBase)
		a.refer(Label(o.disp), more)
		return
	case baseless:
		a.emit(field|hasIndex, index|noBase)
		a.Word(uint32(o.disp))
		return
	}
	mode := byte(2)
	if o.disp == 0 && o.base&7 != noBase {
		mode = 0
	} else if o.disp%unit == 0 && o.disp/unit == int32(int8(o.disp/unit)) {
		mode = 1
	}
	if o.scale != 0 || o.base&7 == hasIndex {
		a.emit(mode<<6|field|hasIndex, index|byte(o.base&7))
	} else {
		a.emit(mode<<6 | field | byte(o.base&7))
	}
	switch mode {
	case 1:
		a.emit(byte(o.disp / unit))
	case 2:
		a.Word(uint32(o.disp))
	}
}

// extension returns the fourth bits of the register, the index and the base, in that order from the top.
func extension(reg Reg, o Operand) byte {
	return byte(reg>>3&1)<<2 | byte(o.index>>3&1)<<1 | byte(o.base>>3&1)
}
