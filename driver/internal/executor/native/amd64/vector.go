package amd64

import (
	"math"

	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/executor/native/regalloc"
	"github.com/spvgen/spvgen/driver/internal/executor/native/x86"
)

// plain has the operations that are one instruction, with N as its constant.
var plain = [...]x86.Vector{
	low.And: x86.Vpandd, low.Or: x86.Vpord, low.Xor: x86.Vpxord, low.AndNot: x86.Vpandnd,
	low.Add: x86.Vpaddd, low.Sub: x86.Vpsubd, low.Mul: x86.Vpmulld,
	low.UMin: x86.Vpminud, low.UMax: x86.Vpmaxud, low.SMin: x86.Vpminsd, low.SMax: x86.Vpmaxsd,
	low.Shl: x86.Vpsllvd, low.Shr: x86.Vpsrlvd, low.Sar: x86.Vpsravd, low.ShlN: x86.Vpslld, low.ShrN: x86.Vpsrld, low.SarN: x86.Vpsrad,
	low.FAdd: x86.Vaddps, low.FSub: x86.Vsubps, low.FMul: x86.Vmulps, low.FDiv: x86.Vdivps, low.FMin: x86.Vminps, low.FMax: x86.Vmaxps,
	low.FSqrt: x86.Vsqrtps, low.FRound: x86.Vrndscaleps, low.FScale: x86.Vscalefps,
	low.DAdd: x86.Vaddpd, low.DSub: x86.Vsubpd, low.DMul: x86.Vmulpd, low.DDiv: x86.Vdivpd, low.DSqrt: x86.Vsqrtpd, low.DRound: x86.Vrndscalepd,
	low.FromInt: x86.Vcvtdq2ps, low.ToInt: x86.Vcvttps2dq, low.ToDouble: x86.Vcvtps2pd, low.FromDouble: x86.Vcvtpd2ps,
	low.ZipLow: x86.Vunpcklps, low.ZipHigh: x86.Vunpckhps, low.Pick: x86.Vshufps, low.MulPairs: x86.Vpmuludq, low.MulAddHalves: x86.Vpmaddwd,
}

// predicates has the constant of a comparison of floats, for each set of outcomes.
var predicates = [16]byte{0x0b, 0x11, 0x00, 0x12, 0x1e, 0x0c, 0x1d, 0x07, 0x03, 0x19, 0x08, 0x1a, 0x16, 0x04, 0x15, 0x0f}

var maskLogic = map[low.Op]x86.Vector{low.And: x86.Kandw, low.Or: x86.Korw, low.Xor: x86.Kxorw, low.AndNot: x86.Kandnw}

func (e *emitter) unary(v x86.Vector, r x86.Reg, o x86.Operand) { e.binary(v, r, 0, o, 0) }

func (e *emitter) binary(v x86.Vector, first, second x86.Reg, o x86.Operand, constant byte) {
	e.Vec(v, x86.Args{Size: e.size, First: first, Second: second, O: o, Constant: constant})
}

func (e *emitter) zero(r x86.Reg) {
	e.Vec(x86.Vpxord, x86.Args{Size: 16, First: r, Second: r, O: x86.R(r)})
}

func (e *emitter) loadVector(r x86.Reg, p regalloc.Place) {
	switch {
	case p.Reg == regalloc.Reg(r):
	case isConstant(p) && p.Max == 0:
		e.zero(r)
	default:
		e.unary(x86.Vmovups, r, e.operand(p))
	}
}

func (e *emitter) vector(to regalloc.Place, args []regalloc.Place) {
	r, x, y := reg(to), args[0], args[min(1, len(args)-1)]
	if to.Op.Commutes() && x.Reg == regalloc.Memory {
		x, y = y, x
	}
	switch to.Op {
	case low.Fma:
		e.multiplyAdd(r, x, y, args[2], x86.Vfmadd132ps, x86.Vfmadd213ps, x86.Vfmadd231ps)
	case low.DFma:
		e.multiplyAdd(r, x, y, args[2], x86.Vfmadd132pd, x86.Vfmadd213pd, x86.Vfmadd231pd)
	case low.Select:
		if e.wide() {
			e.Vec(x86.Vblendmps, x86.Args{Size: e.size, First: r, Second: reg(args[2]), O: e.operand(y), Mask: reg(x)})
		} else {
			e.binary(x86.Vblendvps, r, reg(args[2]), e.operand(y), byte(x.Reg)<<4)
		}
	case low.Compare:
		e.compare(r, to.N, reg(x), reg(y))
	case low.FCompare:
		e.binary(x86.Vcmpps, r, reg(x), e.operand(y), predicates[to.N])
	case low.DCompare:
		if e.wide() {
			e.binary(x86.Vcmppd, spareMask, reg(x), e.operand(y), predicates[to.N])
			e.unary(x86.Vpmovm2q, r, x86.R(spareMask))
		} else {
			e.binary(x86.Vcmppd, r, reg(x), e.operand(y), predicates[to.N])
		}
	case low.Splat:
		e.splat(to, x)
	case low.Permute:
		e.binary(x86.Vpermps, r, reg(y), e.operand(x), 0)
	case low.FromHalf:
		e.toHalves(r, reg(x))
		e.unary(x86.Vcvtph2ps, r, x86.R(r))
	case low.ToHalf:
		e.unary(x86.Vcvtps2ph, reg(x), x86.R(r))
		e.unary(x86.Vpmovzxwd, r, x86.R(r))
	case low.SignedBytes:
		from := e.operand(x)
		if to.N == 0 {
			e.binary(x86.Vpsllw, r, 0, from, 8)
			from = x86.R(r)
		}
		e.binary(x86.Vpsraw, r, 0, from, 8)
	default:
		second := reg(x)
		if len(args) == 1 {
			second = 0
		}
		e.binary(plain[to.Op], r, second, e.operand(y), byte(to.N))
	}
}

// multiplyAdd takes the form that overwrites an argument which is in r already. Only y or z may be in memory.
func (e *emitter) multiplyAdd(r x86.Reg, x, y, z regalloc.Place, firstTimesLast, firstTimesSecond, ontoFirst x86.Vector) {
	if reg(y) == r {
		x, y = y, x
	}
	switch {
	case reg(z) == r || reg(x) != r:
		e.loadVector(r, z)
		e.binary(ontoFirst, r, reg(x), e.operand(y), 0)
	case y.Reg == regalloc.Memory:
		e.binary(firstTimesLast, r, reg(z), e.operand(y), 0)
	default:
		e.binary(firstTimesSecond, r, reg(y), e.operand(z), 0)
	}
}

// compare is for AVX2, which has only "equal" and "signed greater".
func (e *emitter) compare(r x86.Reg, c low.Cond, x, y x86.Reg) {
	negated := c&1 == 1
	switch c &^ 1 {
	case low.Equal:
		e.binary(x86.Vpcmpeqd, r, x, x86.R(y), 0)
	case low.SLess:
		e.binary(x86.Vpcmpgtd, r, y, x86.R(x), 0)
	default:
		e.binary(x86.Vpmaxud, e.spare, x, x86.R(y), 0)
		e.binary(x86.Vpcmpeqd, r, x, x86.R(e.spare), 0)
		negated = !negated
	}
	if negated {
		e.binary(x86.Vpxord, r, r, e.all(math.MaxUint32), 0)
	}
}

func (e *emitter) all(x uint32) x86.Operand {
	var lanes low.Lanes
	for i := range e.lanes {
		lanes[i] = x
	}
	return e.pooled(&lanes)
}

func (e *emitter) splat(to, x regalloc.Place) {
	r, from := reg(to), e.operand(x)
	if to.Class == low.Mask {
		from = e.negated(x)
	}
	switch _, inRegister := from.Reg(); {
	case inRegister && e.wide():
		e.unary(x86.VpbroadcastdGeneral, r, from)
	case inRegister:
		e.Vec(x86.Vmovd, x86.Args{Size: 16, First: r, O: from})
		e.unary(x86.Vbroadcastss, r, x86.R(r))
	default:
		e.unary(x86.Vbroadcastss, r, from)
	}
}

// negated turns a Boolean into all ones or none.
func (e *emitter) negated(x regalloc.Place) x86.Operand {
	e.loadScalar(x86.AX, x)
	e.Do(x86.Neg, 0, x86.R(x86.AX), 0)
	return x86.R(x86.AX)
}

// toHalves packs lanes of 16 bits into the first half of a register.
func (e *emitter) toHalves(r, x x86.Reg) {
	if e.wide() {
		e.unary(x86.VpmovdwTo, x, x86.R(r))
		return
	}
	e.binary(x86.Vpackusdw, r, x, x86.R(x), 0)
	e.binary(x86.Vpermq, r, 0, x86.R(r), 0b10_00)
}

// mask is for the mask registers of AVX-512.
func (e *emitter) mask(to regalloc.Place, args []regalloc.Place) {
	r, x, y := reg(to), args[0], args[len(args)-1]
	switch to.Op {
	case low.Splat:
		e.Vec(x86.KmovwFromGeneral, x86.Args{First: r, O: e.negated(x)})
	case low.FCompare:
		e.vector(to, args)
	case low.Compare:
		v := x86.Vpcmpud
		if to.N >= low.SLess {
			v = x86.Vpcmpd
		}
		e.binary(v, r, reg(x), e.operand(y), byte(min(to.N>>1, 1)|to.N&1<<2))
	default:
		e.Vec(maskLogic[to.Op], x86.Args{First: r, Second: reg(x), O: e.operand(y)})
	}
}
