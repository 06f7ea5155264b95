package x86

// Vector is an instruction with a VEX or an EVEX prefix.
type Vector struct {
	// prefix is none, 66, F3 or F2, and table is 0F, 0F38 or 0F3A, as the prefixes number them.
	prefix, table, opcode byte
	traits                traits
	// memory is the bytes that it accesses, or if negative the part of a vector: -1 for all, -2 for half.
	memory int8
	// digit, plus 1, takes the place of the first register, which moves to the second's field.
	digit byte
}

type traits uint8

const (
	vexW traits = 1 << iota
	evexW
	onlyEVEX
	hasConstant
	vexL // for the instructions on masks that set it
)

const np, p66, pF3, pF2 = 0, 1, 2, 3

func whole(prefix, table, opcode byte, t traits) Vector {
	return Vector{prefix, table, opcode, t, -1, 0}
}

// Instructions on vectors. Those named after a mnemonic of AVX-512 serve with AVX2 too, where it has the same opcode.
var (
	Vmovups, VmovupsTo = whole(np, 1, 0x10, 0), whole(np, 1, 0x11, 0)

	Vpandd, Vpandnd, Vpord, Vpxord     = whole(p66, 1, 0xdb, 0), whole(p66, 1, 0xdf, 0), whole(p66, 1, 0xeb, 0), whole(p66, 1, 0xef, 0)
	Vpaddd, Vpsubd, Vpmulld            = whole(p66, 1, 0xfe, 0), whole(p66, 1, 0xfa, 0), whole(p66, 2, 0x40, 0)
	Vpmuludq, Vpmaddwd                 = whole(p66, 1, 0xf4, evexW), whole(p66, 1, 0xf5, 0)
	Vpminsd, Vpminud, Vpmaxsd, Vpmaxud = whole(p66, 2, 0x39, 0), whole(p66, 2, 0x3b, 0), whole(p66, 2, 0x3d, 0), whole(p66, 2, 0x3f, 0)
	Vpsrlvd, Vpsravd, Vpsllvd          = whole(p66, 2, 0x45, 0), whole(p66, 2, 0x46, 0), whole(p66, 2, 0x47, 0)
	Vpsrld, Vpsrad, Vpslld             = Vector{p66, 1, 0x72, hasConstant, -1, 3}, Vector{p66, 1, 0x72, hasConstant, -1, 5}, Vector{p66, 1, 0x72, hasConstant, -1, 7}
	Vpsraw, Vpsllw                     = Vector{p66, 1, 0x71, hasConstant, -1, 5}, Vector{p66, 1, 0x71, hasConstant, -1, 7}

	Vaddps, Vmulps, Vsubps, Vdivps = whole(np, 1, 0x58, 0), whole(np, 1, 0x59, 0), whole(np, 1, 0x5c, 0), whole(np, 1, 0x5e, 0)
	Vminps, Vmaxps, Vsqrtps        = whole(np, 1, 0x5d, 0), whole(np, 1, 0x5f, 0), whole(np, 1, 0x51, 0)
	Vaddpd, Vmulpd, Vsubpd, Vdivpd = whole(p66, 1, 0x58, evexW), whole(p66, 1, 0x59, evexW), whole(p66, 1, 0x5c, evexW), whole(p66, 1, 0x5e, evexW)
	Vsqrtpd, Vscalefps             = whole(p66, 1, 0x51, evexW), whole(p66, 2, 0x2c, onlyEVEX)
	Vrndscaleps, Vrndscalepd       = whole(p66, 3, 0x08, hasConstant), whole(p66, 3, 0x09, hasConstant|evexW)
	Vcmpps, Vcmppd                 = whole(np, 1, 0xc2, hasConstant), whole(p66, 1, 0xc2, hasConstant|evexW)

	Vfmadd132ps, Vfmadd213ps, Vfmadd231ps = whole(p66, 2, 0x98, 0), whole(p66, 2, 0xa8, 0), whole(p66, 2, 0xb8, 0)
	Vfmadd132pd, Vfmadd213pd, Vfmadd231pd = whole(p66, 2, 0x98, vexW|evexW), whole(p66, 2, 0xa8, vexW|evexW), whole(p66, 2, 0xb8, vexW|evexW)

	Vcvtdq2ps, Vcvttps2dq = whole(np, 1, 0x5b, 0), whole(pF3, 1, 0x5b, 0)
	Vcvtps2pd, Vcvtpd2ps  = Vector{np, 1, 0x5a, 0, -2, 0}, whole(p66, 1, 0x5a, evexW)
	Vcvtph2ps, Vcvtps2ph  = Vector{p66, 2, 0x13, 0, -2, 0}, Vector{p66, 3, 0x1d, hasConstant, -2, 0}
	Vpmovzxbd, Vpmovsxbd  = Vector{p66, 2, 0x31, 0, -4, 0}, Vector{p66, 2, 0x21, 0, -4, 0}
	Vpmovzxwd, Vpmovsxwd  = Vector{p66, 2, 0x33, 0, -2, 0}, Vector{p66, 2, 0x23, 0, -2, 0}

	Vunpcklps, Vunpckhps, Vshufps = whole(np, 1, 0x14, 0), whole(np, 1, 0x15, 0), whole(np, 1, 0xc6, hasConstant)
	Vpermps                       = whole(p66, 2, 0x16, 0)
	Vbroadcastss                  = Vector{p66, 2, 0x18, 0, 4, 0}
	Vinsertf32x4, Vextractf32x4   = Vector{p66, 3, 0x18, hasConstant, 16, 0}, Vector{p66, 3, 0x19, hasConstant, 16, 0}
	Vpgatherdd                    = Vector{p66, 2, 0x90, 0, 4, 0}

	// These take 16 bytes.
	Vmovd, VmovdTo, VmovqTo      = Vector{p66, 1, 0x6e, 0, 4, 0}, Vector{p66, 1, 0x7e, 0, 4, 0}, Vector{p66, 1, 0xd6, evexW, 8, 0}
	VmovqGeneral, VmovqToGeneral = Vector{p66, 1, 0x6e, vexW | evexW, 8, 0}, Vector{p66, 1, 0x7e, vexW | evexW, 8, 0}
	Vaddss, Vaddsd               = Vector{pF3, 1, 0x58, 0, 4, 0}, Vector{pF2, 1, 0x58, evexW, 8, 0}
	Vucomiss, Vucomisd           = Vector{np, 1, 0x2e, 0, 4, 0}, Vector{p66, 1, 0x2e, evexW, 8, 0}
)

// Instructions of AVX2 alone. The constant of Vblendvps is its mask register, times 16.
var (
	Vpcmpeqd, Vpcmpgtd   = whole(p66, 1, 0x76, 0), whole(p66, 1, 0x66, 0)
	Vblendvps, Vpermq    = whole(p66, 3, 0x4a, hasConstant), whole(p66, 3, 0x00, hasConstant|vexW)
	Vpackusdw, Vpackuswb = whole(p66, 2, 0x2b, 0), whole(p66, 1, 0x67, 0)
	VmaskmovpsTo         = whole(p66, 2, 0x2e, 0)
	Vtestps, Vmovmskps   = whole(p66, 2, 0x0e, 0), whole(np, 1, 0x50, 0)
)

// Instructions of AVX-512 alone.
var (
	Vpcmpd, Vpcmpud      = whole(p66, 3, 0x1f, hasConstant|onlyEVEX), whole(p66, 3, 0x1e, hasConstant|onlyEVEX)
	Vblendmps            = whole(p66, 2, 0x65, onlyEVEX)
	VpbroadcastdGeneral  = whole(p66, 2, 0x7c, onlyEVEX)
	Vpmovm2q             = whole(pF3, 2, 0x38, onlyEVEX|evexW)
	VpmovdbTo, VpmovdwTo = Vector{pF3, 2, 0x31, onlyEVEX, -4, 0}, Vector{pF3, 2, 0x33, onlyEVEX, -2, 0}
)

// Instructions on masks of 16 bits, and on general registers. They take the size 0.
var (
	Kandw, Kandnw, Korw, Kxorw = whole(np, 1, 0x41, vexL), whole(np, 1, 0x42, vexL), whole(np, 1, 0x45, vexL), whole(np, 1, 0x47, vexL)
	Kmovw, KmovwTo, Kortestw   = whole(np, 1, 0x90, 0), whole(np, 1, 0x91, 0), whole(np, 1, 0x98, 0)
	KmovwFromGeneral           = whole(np, 1, 0x92, 0)
	KmovwToGeneral             = whole(np, 1, 0x93, 0)

	// The second register of a shift is its count.
	Shlx, Shrx, Sarx = whole(p66, 2, 0xf7, 0), whole(pF2, 2, 0xf7, 0), whole(pF3, 2, 0xf7, 0)
	Blsr             = Vector{np, 2, 0xf3, 0, -1, 2}
)

// Args are the operands of a vector instruction. Those whose names end in To write O, and all others First.
type Args struct {
	// Size is that of the longest vector, in bytes.
	Size          int
	First, Second Reg
	O             Operand
	Constant      byte
	// Mask, unless it is 0, limits the lanes that are written.
	Mask Reg
}

// Vec adds an instruction, with the shorter prefix if that can say it.
func (a *Assembler) Vec(v Vector, x Args) {
	if v.digit != 0 {
		x.First, x.Second = Reg(v.digit-1), x.First
	}
	more, unit := 0, int32(1)
	if v.traits&hasConstant != 0 {
		more = 1
	}
	if x.Size == 64 || v.traits&onlyEVEX != 0 || x.Mask != 0 || x.First|x.Second|x.O.base|x.O.index >= 16 {
		a.evex(v, x)
		if unit = int32(v.memory); unit < 0 {
			unit = int32(x.Size) / -unit
		}
	} else {
		a.vex(v, x)
	}
	a.emit(v.opcode)
	if a.operands(x.First, x.O, unit, more); more > 0 {
		a.emit(x.Constant)
	}
}

func (t traits) bit(wanted traits) byte {
	if t&wanted != 0 {
		return 1
	}
	return 0
}

func (a *Assembler) vex(v Vector, x Args) {
	high := ^extension(x.First, x.O) << 5
	rest := byte(^x.Second&15)<<3 | (byte(x.Size/32)|v.traits.bit(vexL))<<2 | v.prefix
	if v.table == 1 && v.traits&vexW == 0 && high&0x60 == 0x60 {
		a.emit(0xc5, high&0x80|rest)
		return
	}
	a.emit(0xc4, high|v.table, v.traits.bit(vexW)<<7|rest)
}

func (a *Assembler) evex(v Vector, x Args) {
	high := extension(x.First, x.O)
	if x.O.form == direct {
		high |= byte(x.O.base>>4) << 1
	}
	// The fifth bit of a gather's index shares its place with that of the second register.
	fifth := byte((x.Second | x.O.index) >> 4)
	a.emit(0x62, ^(high<<5|byte(x.First>>4)<<4)&0xf0|v.table,
		v.traits.bit(evexW)<<7|byte(^x.Second&15)<<3|4|v.prefix,
		byte(x.Size/32)<<5|(fifth^1)<<3|byte(x.Mask))
}
