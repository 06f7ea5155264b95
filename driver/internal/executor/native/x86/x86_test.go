package x86

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
)

// listing is code, with the text that a disassembler should make of it.
type listing struct {
	Assembler
	*rand.Rand
	want []string
}

func (l *listing) check(t *testing.T) {
	var input strings.Builder
	for _, b := range l.Bytes() {
		fmt.Fprintf(&input, "%#x ", b)
	}
	var got []string
	for line := range strings.Lines(string(spvtest.Run(t, []byte(input.String()), "llvm-mc-22", "--disassemble", "-triple=x86_64", "--output-asm-variant=1"))) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(strings.ReplaceAll(line, "{evex}", "")); len(words) > 0 && words[0] != ".text" {
			got = append(got, strings.Join(words, " "))
		}
	}
	for i := range min(len(got), len(l.want)) {
		require.Equal(t, l.want[i], got[i])
	}
	require.Len(t, got, len(l.want))
}

func general(r Reg, bytes int) string {
	if r >= R8 {
		return fmt.Sprint("r", r, map[int]string{1: "b", 2: "w", 4: "d"}[bytes])
	}
	name := []string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}[r]
	return map[int]string{1: name[:1] + "l", 2: name, 4: "e" + name, 8: "r" + name}[bytes]
}

func vector(r Reg, bytes int) string { return fmt.Sprint(string("xyz"[bytes/32]), "mm", r) }

// memory returns a random operand and its text. An index that is a vector is given.
func (l *listing) memory(bytes int, index Reg, indexName string) (Operand, string) {
	base, scale := Reg(l.IntN(16)), 1<<l.IntN(4)
	disp := []int{0, 4, -64, 96, 127, 128, -128, -132, 127 * 64, 128 * 64, -128 * 32, 1 << 20}[l.IntN(12)]
	o, text := At(base, disp), general(base, 8)
	if indexName == "" && l.IntN(2) == 0 {
		for index = SP; index == SP; {
			index = Reg(l.IntN(16))
		}
		indexName = general(index, 8)
	}
	if indexName != "" {
		o, text = o.Plus(index, scale), text+" + "+strings.TrimPrefix(fmt.Sprint(scale, "*", indexName), "1*")
	}
	if disp != 0 {
		text += strings.Replace(fmt.Sprint(" + ", disp), "+ -", "- ", 1)
	}
	size := map[int]string{1: "byte", 2: "word", 4: "dword", 8: "qword", 16: "xmmword", 32: "ymmword", 64: "zmmword"}[bytes]
	return o, strings.TrimPrefix(size+" ptr ["+text+"]", " ptr ")
}

// In the forms, a and b are the first and the second register, o is the operand, and # the constant. A digit after them gives the bytes
// of a general register or of memory, k makes them masks, and /2 or /4 makes them a part of a vector.
func TestVectorInstructions(t *testing.T) {
	const avx2, avx512, either, short, scalar = 1, 2, 3, 4, 8
	type entry struct {
		v    Vector
		form string
		on   int
	}
	entries := []entry{
		{Vmovups, "vmovups a o", either}, {VmovupsTo, "vmovups o a", either | short},
		{Vpandd, "vpandd a b o", avx512}, {Vpandnd, "vpandnd a b o", avx512}, {Vpord, "vpord a b o", avx512}, {Vpxord, "vpxord a b o", avx512},
		{Vpandd, "vpand a b o", avx2}, {Vpandnd, "vpandn a b o", avx2}, {Vpord, "vpor a b o", avx2}, {Vpxord, "vpxor a b o", avx2},
		{Vpsrld, "vpsrld a r #", either}, {Vpsrad, "vpsrad a r #", either}, {Vpslld, "vpslld a r #", either},
		{Vpsraw, "vpsraw a r #", either}, {Vpsllw, "vpsllw a r #", either},
		{Vsqrtps, "vsqrtps a o", either}, {Vsqrtpd, "vsqrtpd a o", either}, {Vscalefps, "vscalefps a b o", avx512},
		{Vrndscaleps, "vrndscaleps a o #", avx512}, {Vrndscalepd, "vrndscalepd a o #", avx512}, {Vrndscaleps, "vroundps a o #", avx2}, {Vrndscalepd, "vroundpd a o #", avx2},
		{Vcmpps, "vcmpleps ak b o", avx512}, {Vcmppd, "vcmplepd ak b o", avx512}, {Vcmpps, "vcmpleps a b o", avx2}, {Vcmppd, "vcmplepd a b o", avx2},
		{Vcvtdq2ps, "vcvtdq2ps a o", either}, {Vcvttps2dq, "vcvttps2dq a o", either}, {Vcvtps2pd, "vcvtps2pd a o/2", either}, {Vcvtpd2ps, "vcvtpd2ps a/2 o", either},
		{Vcvtph2ps, "vcvtph2ps a o/2", either}, {Vcvtps2ph, "vcvtps2ph o/2 a #", either},
		{Vpmovzxbd, "vpmovzxbd a o/4", either}, {Vpmovsxbd, "vpmovsxbd a o/4", either}, {Vpmovzxwd, "vpmovzxwd a o/2", either}, {Vpmovsxwd, "vpmovsxwd a o/2", either},
		{Vshufps, "vshufps a b o #", either}, {Vbroadcastss, "vbroadcastss a m4", either},
		{Vinsertf32x4, "vinsertf32x4 a b o/4 #", avx512}, {Vextractf32x4, "vextractf32x4 o/4 a #", avx512},
		{Vinsertf32x4, "vinsertf128 a b o/2 #", avx2}, {Vextractf32x4, "vextractf128 o/2 a #", avx2},
		{Vpgatherdd, "vpgatherdd a v", avx512}, {Vpgatherdd, "vpgatherdd a v b", avx2},
		{Vmovd, "vmovd a o4", short}, {VmovdTo, "vmovd o4 a", short}, {VmovqTo, "vmovq m8 a", short},
		{VmovqGeneral, "vmovq a r8", short}, {VmovqToGeneral, "vmovq r8 a", short},
		{Vaddss, "vaddss a b m4", short}, {Vaddsd, "vaddsd a b m8", short}, {Vucomiss, "vucomiss a m4", short}, {Vucomisd, "vucomisd a m8", short},
		{Vpcmpeqd, "vpcmpeqd a b o", avx2}, {Vpcmpgtd, "vpcmpgtd a b o", avx2}, {Vblendvps, "vblendvps a b o ymm0", avx2}, {Vpermq, "vpermq a o #", avx2},
		{Vpackusdw, "vpackusdw a b o", avx2}, {Vpackuswb, "vpackuswb a b o", avx2}, {VmaskmovpsTo, "vmaskmovps m b a", avx2},
		{Vtestps, "vtestps a o", avx2}, {Vmovmskps, "vmovmskps a4 r", avx2},
		{Vpcmpd, "vpcmpled ak b o", avx512}, {Vpcmpud, "vpcmpleud ak b o", avx512}, {Vblendmps, "vblendmps a b o", avx512},
		{VpbroadcastdGeneral, "vpbroadcastd a r4", avx512}, {Vpmovm2q, "vpmovm2q a rk", avx512}, {VpmovdbTo, "vpmovdb o/4 a", avx512}, {VpmovdwTo, "vpmovdw o/2 a", avx512},
		{Kandw, "kandw ak bk rk", scalar}, {Kandnw, "kandnw ak bk rk", scalar}, {Korw, "korw ak bk rk", scalar}, {Kxorw, "kxorw ak bk rk", scalar},
		{Kmovw, "kmovw ak rk", scalar}, {Kmovw, "kmovw ak m2", scalar}, {KmovwTo, "kmovw m2 ak", scalar}, {Kortestw, "kortestw ak rk", scalar},
		{KmovwFromGeneral, "kmovw ak r4", scalar}, {KmovwToGeneral, "kmovw a4 rk", scalar},
		{Shlx, "shlx a4 o4 b4", scalar}, {Shrx, "shrx a4 o4 b4", scalar}, {Sarx, "sarx a4 o4 b4", scalar}, {Blsr, "blsr a4 o4", scalar},
	}
	for name, v := range map[string]Vector{
		"vpaddd": Vpaddd, "vpsubd": Vpsubd, "vpmulld": Vpmulld, "vpmuludq": Vpmuludq, "vpmaddwd": Vpmaddwd, "vpminsd": Vpminsd, "vpminud": Vpminud,
		"vpmaxsd": Vpmaxsd, "vpmaxud": Vpmaxud, "vpsrlvd": Vpsrlvd, "vpsravd": Vpsravd, "vpsllvd": Vpsllvd, "vaddps": Vaddps, "vmulps": Vmulps,
		"vsubps": Vsubps, "vdivps": Vdivps, "vminps": Vminps, "vmaxps": Vmaxps, "vaddpd": Vaddpd, "vmulpd": Vmulpd, "vsubpd": Vsubpd, "vdivpd": Vdivpd,
		"vfmadd132ps": Vfmadd132ps, "vfmadd213ps": Vfmadd213ps, "vfmadd231ps": Vfmadd231ps, "vfmadd132pd": Vfmadd132pd, "vfmadd213pd": Vfmadd213pd,
		"vfmadd231pd": Vfmadd231pd, "vunpcklps": Vunpcklps, "vunpckhps": Vunpckhps, "vpermps": Vpermps,
	} {
		entries = append(entries, entry{v, name + " a b o", either})
	}
	l := &listing{Rand: rand.New(rand.NewPCG(1, 2))}
	for _, e := range entries {
		for on, size := range map[int]int{avx2: 32, avx512: 64, short: 16, scalar: 0} {
			for i := 0; e.on&on != 0 && i < 40; i++ {
				l.vector(e.v, e.form, size)
			}
		}
	}
	l.check(t)
}

func (l *listing) vector(v Vector, form string, size int) {
	x, words := Args{Size: size, Constant: 2}, strings.Fields(form)
	var used []Reg // a gather's must differ
	for i, word := range words[1:] {
		bytes, count, name := size, 16+16*(size/64), vector
		switch kind := word[1:]; {
		case kind == "k":
			count, name = 8, func(r Reg, _ int) string { return fmt.Sprint("k", r) }
		case len(kind) == 1:
			bytes, count, name = int(kind[0]-'0'), 16, general
		case len(kind) == 2:
			bytes /= int(kind[1] - '0')
		}
		r := Reg(l.IntN(count))
		for strings.Contains(form, " v") && slices.Contains(used, r) {
			r = Reg(l.IntN(count))
		}
		text := name(r, max(bytes, 4))
		switch used = append(used, r); {
		case word == "#":
			text = "2"
		case word == "ymm0":
			text = word
		case word[0] == 'a':
			x.First = r
		case word[0] == 'b':
			x.Second = r
		case word[0] == 'v':
			x.O, text = l.memory(4, r, text)
		case word[0] == 'r' || word[0] == 'o' && l.IntN(2) == 0:
			x.O = R(r)
		default:
			x.O, text = l.memory(bytes, 0, "")
		}
		if i == 0 && size == 64 && (v == Vpgatherdd || v == Vblendmps || v == VmovupsTo || v == VpmovdbTo) {
			x.Mask = Reg(1 + l.IntN(7))
			text += fmt.Sprintf(" {k%d}", x.Mask)
		}
		words[i+1] = text
	}
	l.Vec(v, x)
	l.want = append(l.want, words[0]+" "+strings.Join(words[1:], ", "))
}

func TestGeneralInstructions(t *testing.T) {
	l := &listing{Rand: rand.New(rand.NewPCG(3, 4))}
	for form, g := range map[string]General{
		"add a4 o4": Add, "or a4 o4": Or, "and a4 o4": And, "sub a4 o4": Sub, "xor a4 o4": Xor, "cmp a4 o4": Cmp, "add a8 o8": Add.Wide(), "test o4 a4": Test,
		"lea a4 m0": Lea, "lea a8 m0": Lea.Wide(), "imul a4 o4": Imul, "movzx a4 m1": Load8, "movzx a4 o2": Load16, "mov a4 o4": Load, "mov a8 o8": Load.Wide(),
		"mov o4 a4": Store, "mov m1 a1": Store8, "mov o2 a2": Store16, "movsxd a8 o4": LoadSigned, "tzcnt a4 o4": Tzcnt, "imul a4 o4 #": ImulBy,
		"xadd m8 a8": LockXadd.Wide(), "test o4 #": TestConstant, "cmpxchg m4 a4": LockCmpxchg, "cmovp a8 o8": MoveIf(Unordered).Wide(),
		"xadd m4 a4": LockXadd, "mul o4": Mul, "div o4": Div, "neg o4": Neg, "jmp o8": JumpTo, "mov o4 #": StoreConstant, "shl o4 #": ShlBy, "shr o4 #": ShrBy, "sar o4 #": SarBy,
		"sub o4 #": Sub.With(5), "xor o4 #": Xor.With(1000), "cmp o4 #": Cmp.With(5), "and o4 #": And.With(5), "or o4 #": Or.With(5), "add o4 #": Add.With(5),
		"cmovb a4 o4": MoveIf(Below), "cmova a4 o4": MoveIf(Above), "cmovg a4 o4": MoveIf(Greater), "setge m1": SetIf(Less ^ 1), "sete m1": SetIf(Equal),
	} {
		for range 40 {
			words := strings.Fields(form)
			var reg Reg
			var o Operand
			for i, word := range words[1:] {
				switch r, bytes := Reg(l.IntN(16)), int(word[len(word)-1]-'0'); {
				case word == "#":
					words[i+1] = "5"
				case word[0] == 'a':
					if reg = r; bytes == 1 {
						reg %= 4
					}
					words[i+1] = general(reg, bytes)
				case word[0] == 'o' && l.IntN(2) == 0:
					o, words[i+1] = R(r), general(r, bytes)
				default:
					o, words[i+1] = l.memory(bytes, 0, "")
				}
			}
			if l.Do(g, reg, o, 5); g.prefix == LockXadd.prefix {
				l.want = append(l.want, "lock")
			}
			l.want = append(l.want, words[0]+" "+strings.Join(words[1:], ", "))
		}
	}
	l.check(t)
}

func TestDistancesCountFromTheEndOfAnInstruction(t *testing.T) {
	l := &listing{want: []string{"lea r9, [4*r12 + 8]", "js -14", "jmp 14", "vshufps ymm1, ymm2, ymmword ptr [rip + 5], 3", "vzeroupper", "ret", "nop"}}
	start, end := l.NewLabel(), l.NewLabel()
	l.Set(start)
	l.Do(Lea.Wide(), R9, Scaled(R12, 4, 8), 0)
	l.JumpIf(Negative, start)
	l.Jump(end)
	l.Vec(Vshufps, Args{Size: 32, First: 1, Second: 2, O: InCode(end), Constant: 3})
	l.Return()
	l.Align(33)
	l.Set(end)
	l.check(t)
}
