package x86

// General is an instruction on general registers. Its first operand is in the field for a register, unless Digit says otherwise.
type General struct {
	opcode string
	// digit, plus 1, takes the place of the register.
	digit byte
	// Immediate is the size of its constant.
	immediate int
	wide      bool
	prefix    byte
}

// Instructions of a register and an operand, on 32 bits. Loads extend with zeros.
var (
	Add, Or, And    = General{opcode: "\x03"}, General{opcode: "\x0b"}, General{opcode: "\x23"}
	Sub, Xor, Cmp   = General{opcode: "\x2b"}, General{opcode: "\x33"}, General{opcode: "\x3b"}
	Test, Lea, Imul = General{opcode: "\x85"}, General{opcode: "\x8d"}, General{opcode: "\x0f\xaf"}
	Load8, Load16   = General{opcode: "\x0f\xb6"}, General{opcode: "\x0f\xb7"}
	Load, Store     = General{opcode: "\x8b"}, General{opcode: "\x89"}
	LoadSigned      = General{opcode: "\x63", wide: true}
	// Store8 takes AX, CX, DX or BX.
	Store8, Store16 = General{opcode: "\x88"}, General{opcode: "\x89", prefix: 0x66}
	Tzcnt           = General{opcode: "\x0f\xbc", prefix: 0xf3}
	LockXadd        = General{opcode: "\x0f\xc1", prefix: 0xf0}
	LockCmpxchg     = General{opcode: "\x0f\xb1", prefix: 0xf0}
	ImulBy          = General{opcode: "\x69", immediate: 4}
)

// Instructions of an operand alone, or with a constant.
var (
	Mul, Div, Neg       = General{opcode: "\xf7", digit: 5}, General{opcode: "\xf7", digit: 7}, General{opcode: "\xf7", digit: 4}
	JumpTo              = General{opcode: "\xff", digit: 5}
	StoreConstant       = General{opcode: "\xc7", digit: 1, immediate: 4}
	TestConstant        = General{opcode: "\xf7", digit: 1, immediate: 4}
	ShlBy, ShrBy, SarBy = General{opcode: "\xc1", digit: 5, immediate: 1}, General{opcode: "\xc1", digit: 6, immediate: 1}, General{opcode: "\xc1", digit: 8, immediate: 1}
)

// Wide returns the instruction on 64 bits.
func (g General) Wide() General {
	g.wide = true
	return g
}

// With returns the form of Add, Or, And, Sub, Xor or Cmp that takes an operand and that constant.
func (g General) With(constant int32) General {
	g.digit, g.opcode, g.immediate = g.opcode[0]>>3+1, "\x81", 4
	if constant == int32(int8(constant)) {
		g.opcode, g.immediate = "\x83", 1
	}
	return g
}

// Cond is a condition on the flags. Its low bit negates it.
type Cond byte

// The conditions.
const (
	Below, Equal, Above, Negative, Unordered, Less, Greater Cond = 2, 4, 7, 8, 10, 12, 15
)

// MoveIf returns the conditional move.
func MoveIf(c Cond) General { return General{opcode: string([]byte{0x0f, 0x40 | byte(c)})} }

// SetIf returns the instruction that sets the low byte of AX, CX, DX or BX.
func SetIf(c Cond) General { return General{opcode: string([]byte{0x0f, 0x90 | byte(c)}), digit: 1} }

// Do adds an instruction. Those without a register or a constant ignore them.
func (a *Assembler) Do(g General, reg Reg, o Operand, constant int32) {
	if g.digit != 0 {
		reg = Reg(g.digit - 1)
	}
	if g.prefix != 0 {
		a.emit(g.prefix)
	}
	rex := extension(reg, o)
	if g.wide {
		rex |= 8
	}
	if rex != 0 {
		a.emit(0x40 | rex)
	}
	a.code = append(a.code, g.opcode...)
	switch a.operands(reg, o, 1, g.immediate); g.immediate {
	case 1:
		a.emit(byte(constant))
	case 4:
		a.Word(uint32(constant))
	}
}

// Jump adds a jump.
func (a *Assembler) Jump(to Label) {
	a.emit(0xe9)
	a.refer(to, 0)
}

// JumpIf adds a conditional jump.
func (a *Assembler) JumpIf(c Cond, to Label) {
	a.emit(0x0f, 0x80|byte(c))
	a.refer(to, 0)
}

// Return clears the upper halves of the vector registers, which would slow the caller down, and returns.
func (a *Assembler) Return() { a.emit(0xc5, 0xf8, 0x77, 0xc3) }
