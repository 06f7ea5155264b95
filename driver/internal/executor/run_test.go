package executor

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	shaders "github.com/spvgen/spvgen/internal/spvtest/glsl"
	"github.com/spvgen/spvgen/spirv/spec"
)

func TestDivergence(t *testing.T) {
	module := glsl(t, 12, `
		uint search(uint v, inout uint calls) {
			calls++;
			for (uint i = 0; i < 9; i++) { if ((v + i) % 5 == 0) return i; }
			return 99;
		}
		void main() {
			uint v = x[G], a = 1, b = 2, calls = 0, last = 0, k = 0, list[4] = uint[](1, 2, 3, 4);
			if (v % 11 == 0) return;
			for (uint i = 0; i < v % 7; i++) {
				uint old = a; a = b; b = old;
				switch ((v + i) % 4) {
				case 0: continue;
				case 1: list[i % 4] += 10;
				case 2: list[0] += search(v + i, calls); break;
				default: last = i * 3;
				}
				if (list[0] > 14) break;
			}
			do { k++; } while (k * k < v);
			y[G] = a + 3 * calls + 17 * last + 101 * list[v % 4] + 10007 * k;
		}`)
	want := table(600, func(g uint32) uint32 {
		v, a, b, list := scrambled(g), uint32(1), uint32(2), []uint32{1, 2, 3, 4}
		if v%11 == 0 {
			return 0
		}
		var calls, last uint32
		for i := uint32(0); i < v%7 && list[0] <= 14; i++ {
			a, b = b, a
			switch (v + i) % 4 {
			case 1:
				list[i%4] += 10
				fallthrough
			case 2:
				list[0], calls = list[0]+(5-(v+i)%5)%5, calls+1
			case 3:
				last = i * 3
			}
		}
		return a + 3*calls + 17*last + 101*list[v%4] + 10007*uint32(math.Ceil(math.Sqrt(float64(v))))
	})
	check(t, 8, module, 50, 12, table(600, scrambled), want)
	// The optimizer turns the variables into phis.
	check(t, 8, spvtest.Words(t, shaders.Optimize(t, spvbin.Bytes(module))), 50, 12, table(600, scrambled), want)
}

func TestSharedMemoryAndAtomics(t *testing.T) {
	module := glsl(t, 16, `
		shared uint s[16];
		void main() {
			s[L] = x[G];
			for (uint step = 8; step > 0; step /= 2) { barrier(); if (L < step) s[L] += s[L + step]; }
			if (L == 0) atomicAdd(y[0], s[0]);
			atomicMax(y[1], x[G]);
			uint seen = 0, expected;
			do { expected = seen; seen = atomicCompSwap(y[2], expected, expected + 2); } while (seen != expected);
		}`)
	x, total := table(1600, scrambled), uint32(0)
	for _, v := range x {
		total += v
	}
	check(t, 4, module, 100, 16, x, []uint32{total, slices.Max(x), 3200})
}

func TestSubgroups(t *testing.T) {
	const invocations, results = 200, 8
	module := glsl(t, invocations, `void main() {
		uint v = x[G], at = 8 * G;
		y[at] = subgroupQuadSwapDiagonal(v) + subgroupClusteredMax(v, 2);
		if (v % 3 == 0) return;
		uvec4 odd = subgroupBallot(v % 2 == 1);
		y[at + 1] = subgroupAdd(v);
		y[at + 2] = subgroupExclusiveAdd(v);
		y[at + 3] = subgroupBroadcastFirst(v) + uint(subgroupElect());
		y[at + 4] = subgroupBallotInclusiveBitCount(odd);
		y[at + 5] = subgroupBallotFindMSB(subgroupBallot(true));
		y[at + 6] = uint(subgroupAll(v % 2 == 1)) + 2 * uint(subgroupAllEqual(gl_SubgroupID));
		y[at + 7] = gl_SubgroupInvocationID + 1000 * gl_NumSubgroups;
	}`)
	x := table(2*invocations, scrambled)
	for _, size := range []int{4, 32, 128} {
		want := make([]uint32, results*len(x))
		for g, v := range x {
			y, lane := want[results*g:], g%invocations%size
			if y[0] = x[g^3] + max(v, x[g^1]); v%3 == 0 {
				continue
			}
			y[6], y[7] = 3, uint32(lane+1000*((invocations+size-1)/size))
			for i, other := range x[g-lane : min(g-lane+size, g/invocations*invocations+invocations)] {
				if other%3 == 0 {
					continue
				}
				if y[1] == 0 {
					y[3] = other
					if i == lane {
						y[3]++
					}
				}
				if i == lane {
					y[2] = y[1]
				}
				if i <= lane {
					y[4] += other % 2
				}
				y[1], y[5], y[6] = y[1]+other, uint32(i), y[6]&(2|other%2)
			}
		}
		check(t, size, module, 2, invocations, x, want)
	}
}

// In these expressions u, i and f are 1, though the compiler cannot tell.
func TestExpressions(t *testing.T) {
	near := func(expression string, want float64) string {
		return fmt.Sprintf("abs(float(%s) - (%f)) < 1e-4", expression, want)
	}
	truths := []string{
		"-7 * i / 2 == -3", "(-7 * i) % 3 == 2", "-8 * i >> 1 == -4", "abs(-3 * i) == 3", "sign(-3 * i) == -1", "clamp(-i, 0, 5) == 0",
		"findMSB(-8 * i) == 2", "findLSB(u - 1) == -1", "findMSB(40 * u) == 5", "bitCount(7 * u) == 3",
		fmt.Sprintf("bitfieldReverse(6 * u) == %du", bits.Reverse32(6)), "bitfieldExtract(0x70 * i, 4, 3) == -1",
		"bitfieldExtract(u, 0, 32) == 1", "bitfieldInsert(0xffu, u, 4, 2) == 0xdf",
		"uaddCarry(~0u, u, a) == 0 && a == 1", "usubBorrow(0, u, a) == ~0u && a == 1", "high == -1 && low == -6",
		"int8_t(200 * i) == int8_t(-56)", "uint16_t(65535) + uint16_t(u) == uint16_t(0)", "(int64_t(i) << 40) / -2l == -549755813888l",
		"unpack32(uint64_t(u) << 33).y == 2", "pack32(u8vec4(u, 2, 3, 4)) == 0x04030201",
		"float16_t(2049 * f) == 2048.0hf", "float16_t(2049.0000001lf * f) == 2050.0hf", "1e-10lf + f > 1.0lf", "int(-2.7 * f) == -2",
		"isinf(f / (f - 1))", "isnan((f - 1) / (f - 1))", "packHalf2x16(vec2(f, -2)) == 0xc0003c00u", "unpackHalf2x16(0x3c00 * u).x == 1",
		"packUnorm4x8(vec4(f, 0, 2, 0.2)) == 0x33ff00ff", "packSnorm2x16(vec2(-f, 0)) == 0x8001", "unpackSnorm4x8(0x80 * u).x == -1",
		"unpackDouble2x32(double(f)).y == 0x3ff00000", "frexp(8 * f, e) == 0.5 && e == 4", "modf(-2.5 * f, w) == -0.5 && w == -2",
		"ldexp(f, -2) == 0.25", "mod(-f, 3) == 2", "fract(-0.25 * f) == 0.75", "roundEven(2.5 * f) == 2", "step(2, f) == 0",
		"mix(2.0, 6.0, f / 4) == 3", "smoothstep(0.0, 2.0, f) == 0.5", "fma(f, 3, 4) == 7", "length(vec2(3, 4) * f) == 5",
		"distance(vec2(f), vec2(4, 5)) == 5", "normalize(vec2(0, 2 * f)).y == 1", "cross(vec3(f, 0, 0), vec3(0, 1, 0)).z == 1",
		"reflect(vec2(f, -1), vec2(0, 1)) == vec2(1)", "refract(vec2(0, -f), vec2(0, 1), 0.5).y == -1", "faceforward(f, f, f) == -1",
		"m * vec3(1, 0, 2) == vec2(11, 14)", "vec2(1, 2) * m == vec3(5, 11, 17)", "(m * transpose(m))[1] == vec2(44, 56)",
		"outerProduct(vec2(f, 2), vec3(3, 4, 5))[2] == vec2(5, 10)", "determinant(mat3(f, 2, 3, 0, 1, 4, 5, 6, 0)) == 1",
		"inverse(mat3(f, 2, 3, 0, 1, 4, 5, 6, 0))[0] == vec3(-24, 18, 5)", "m[u][u] == 4", "(vec3(5, 6, 7) * f)[u] == 6",
		"any(lessThan(vec2(f, 3), vec2(2))) && !all(lessThan(vec2(f, 3), vec2(2)))", "x.length() == 16",
		"block.rows[u] == vec2(5, 7)", "block.items[u].v.y == 11", "block.items.length() == 4",
		near("sin(f)", math.Sin(1)), near("atan(f, -1)", math.Atan2(1, -1)), near("pow(2 * f, 0.5)", math.Sqrt2), near("exp2(f / 2)", math.Sqrt2),
		near("acosh(2 * f)", math.Acosh(2)), near("degrees(f)", 180/math.Pi), near("inversesqrt(2 * f)", 1/math.Sqrt2),
	}
	var body strings.Builder
	for i, truth := range truths {
		fmt.Fprintf(&body, "y[%d] = uint(%s);\n", i, truth)
	}
	module := glsl(t, 1, `
		struct Item { vec2 v; };
		layout(binding = 0) buffer B { vec4 head; layout(row_major) mat2 rows; Item items[]; } block;
		void main() {
			uint u = uint(block.head.y), a; int i = int(u), e, high, low; float f = u, w;
			mat3x2 m = mat3x2(1, 2, 3, 4, 5, 6) * f;
			imulExtended(-2 * i, 3, high, low);
		`+body.String()+"}")
	for _, sanitize := range []bool{false, true} {
		r := newRig(t, Options{Sanitize: sanitize})
		x, y := r.buffer(16, table(16, func(i uint32) uint32 { return math.Float32bits(float32(i)) })...), r.buffer(len(truths))
		require.NoError(t, r.submit(r.launch(module, 1, 1, x, y)))
		for i, holds := range r.read(y) {
			require.EqualValues(t, 1, holds, truths[i])
		}
	}
}

func TestRefusals(t *testing.T) {
	doubling := "void f0() { y[0]++; }"
	for i := range 40 {
		doubling += fmt.Sprintf("void f%d() { f%d(); f%[2]d(); }", i+1, i)
	}
	for want, source := range map[string]string{
		"too large":            doubling + "void main() { f40(); }",
		"for its variables":    "void main() { uint a[100000000]; a[x[0]] = 1; y[0] = a[x[1]]; }",
		"scalars in one value": "void main() { uint a[100000], b[100000]; a = b; }",
		"an image that does not come from a variable with a binding": "layout(binding = 2, r32ui) uniform uimage2D m; void main() { y[0] = imageLoad(m, ivec2(0)).x; }",
	} {
		_, err := newRig(t, Options{}).pipeline(glsl(t, 1, source), 1)
		require.ErrorContains(t, err, want)
	}
}

// Whatever the checker lets through is translated, or refused with an error.
func TestDamagedModules(t *testing.T) {
	module := glsl(t, 4, `shared mat2 s[4]; uint f(uint v) { return v > 2 ? v : subgroupAdd(v); }
		void main() { s[L] = mat2(x[G]); barrier(); y[G] = f(uint(inverse(s[x[0]])[L].x)) + atomicAdd(x[1], 1); }`)
	r, translated := newRig(t, Options{}), 0
	for at := spvbin.HeaderWords; at < len(module); at++ {
		for _, change := range []uint32{1, 1 << 31} {
			damaged := slices.Clone(module)
			damaged[at] ^= change
			if _, err := r.pipeline(damaged, 4); err == nil {
				require.NoError(t, r.submit(r.launch(damaged, 1, 4, r.buffer(4, 1, 2, 3, 4), r.buffer(4))))
				translated++
			}
		}
	}
	require.Positive(t, translated)
}

// cooperativeProduct returns a kernel that stores A*B+7 in y. x holds A by rows, and then B by columns.
// It is built from words because older assemblers lack the extension.
func cooperativeProduct(invocations, m, n, k uint32) []uint32 {
	const rowMajor, columnMajor, useA, useB, useAccumulator = 0, 1, 0, 1, 2
	var words []uint32
	emit := func(op spec.Op, operands ...uint32) {
		words = append(append(words, uint32(len(operands)+1)<<16|uint32(op)), operands...)
	}
	const main, x, y, block, array = 1, 2, 3, 4, 5
	last := uint32(array)
	declare := func(op spec.Op, operands ...uint32) uint32 {
		last++
		emit(op, append([]uint32{last}, operands...)...)
		return last
	}
	value := func(op spec.Op, typ uint32, operands ...uint32) uint32 {
		last++
		emit(op, append([]uint32{typ, last}, operands...)...)
		return last
	}
	emit(spec.OpCapability, uint32(spec.CapabilityShader))
	emit(spec.OpCapability, uint32(spec.CapabilityCooperativeMatrixKHR))
	emit(spec.OpMemoryModel, uint32(spec.AddressingModelLogical), uint32(spec.MemoryModelGLSL450))
	emit(spec.OpEntryPoint, spvbin.AppendString([]uint32{uint32(spec.ExecutionModelGLCompute), main}, "main")...)
	emit(spec.OpExecutionMode, main, uint32(spec.ExecutionModeLocalSize), invocations, 1, 1)
	emit(spec.OpDecorate, x, uint32(spec.DecorationBinding), 0)
	emit(spec.OpDecorate, y, uint32(spec.DecorationBinding), 1)
	void, word, float := declare(spec.OpTypeVoid), declare(spec.OpTypeInt, 32, 0), declare(spec.OpTypeFloat, 32)
	signature, storage := declare(spec.OpTypeFunction, void), uint32(spec.StorageClassStorageBuffer)
	emit(spec.OpTypeRuntimeArray, array, float)
	emit(spec.OpTypeStruct, block, array)
	toBlock, toFloat := declare(spec.OpTypePointer, storage, block), declare(spec.OpTypePointer, storage, float)
	emit(spec.OpVariable, toBlock, x, storage)
	emit(spec.OpVariable, toBlock, y, storage)
	number := map[uint32]uint32{}
	for _, v := range []uint32{0, 1, 2, uint32(spec.ScopeSubgroup), m, n, k, m * k} {
		number[v] = value(spec.OpConstant, word, v)
	}
	matrix := func(rows, columns, use uint32) uint32 {
		return declare(spec.OpTypeCooperativeMatrixKHR, float, number[uint32(spec.ScopeSubgroup)], number[rows], number[columns], number[use])
	}
	typeA, typeB, typeC := matrix(m, k, useA), matrix(k, n, useB), matrix(m, n, useAccumulator)
	c := value(spec.OpConstantComposite, typeC, value(spec.OpConstant, float, math.Float32bits(7)))
	emit(spec.OpFunction, void, main, 0, signature)
	declare(spec.OpLabel)
	place := func(buffer, index uint32) uint32 {
		return value(spec.OpAccessChain, toFloat, buffer, number[0], number[index])
	}
	a := value(spec.OpCooperativeMatrixLoadKHR, typeA, place(x, 0), number[rowMajor], number[k])
	b := value(spec.OpCooperativeMatrixLoadKHR, typeB, place(x, m*k), number[columnMajor], number[k])
	emit(spec.OpCooperativeMatrixStoreKHR, place(y, 0), value(spec.OpCooperativeMatrixMulAddKHR, typeC, a, b, c), number[rowMajor], number[n])
	emit(spec.OpReturn)
	emit(spec.OpFunctionEnd)
	return append([]uint32{spec.Magic, uint32(spec.V1_3), 0, last + 1, 0}, words...)
}

func TestCooperativeMatrix(t *testing.T) {
	const m, n, k = 16, 8, 4
	element := func(i uint32) float32 { return float32(scrambled(i)%9) - 4 }
	x := table(m*k+k*n, func(i uint32) uint32 { return math.Float32bits(element(i)) })
	want := table(m*n, func(i uint32) uint32 {
		total := float32(7)
		for j := range uint32(k) {
			total += element(i/n*k+j) * element(m*k+i%n*k+j)
		}
		return math.Float32bits(total)
	})
	for _, size := range []int{8, 32} {
		check(t, size, cooperativeProduct(uint32(size), m, n, k), 1, size, x, want)
	}
}
