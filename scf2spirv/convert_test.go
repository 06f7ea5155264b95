package scf2spirv_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/scf2spirv"
	"github.com/spvgen/spvgen/target"
)

// kernel spells a kernel of size invocations, in which %i is the invocation and %c0 to %c8 are indices.
// The body starts on line 2.
func kernel(params string, size int, body string) string {
	text := fmt.Sprintf("(%s) kernel attributes {known_block_size = array<i32: %d, 1, 1>} { %%i = gpu.thread_id x", params, size)
	for n := range 9 {
		text += fmt.Sprintf(" %%c%d = arith.constant %[1]d : index", n)
	}
	return text + "\n" + strings.TrimSpace(body) + "\ngpu.return }"
}

// show prints arrays without the padding that aligns their columns.
func show(arrays any) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(fmt.Sprint(arrays)), " "), "[ ", "[")
}

// Each invocation takes its own number of trips through both loops.
var loops = kernel("%out: memref<4xi64>, %steps: memref<4xindex>, %start: i64", 4, `
	%one = arith.constant 1 : i64
	%fib:2 = scf.for %k = %c0 to %i step %c1 iter_args(%a = %start, %b = %one) -> (i64, i64) {
	  %sum = arith.addi %a, %b : i64
	  scf.yield %sum, %a : i64, i64
	}
	memref.store %fib#0, %out[%i] : memref<4xi64>
	%r:2 = scf.while (%n = %c0) : (index) -> (index, index) {
	  %seen = memref.load %steps[%i] : memref<4xindex>
	  %more = arith.cmpi slt, %n, %seen : index
	  %next = scf.if %more -> index {
	    %up = arith.addi %n, %c3 : index
	    scf.yield %up : index
	  } else {
	    scf.yield %n : index
	  }
	  scf.condition(%more) %next, %seen : index, index
	} do {
	^bb0(%n: index, %seen: index):
	  scf.yield %n : index
	}
	%over = arith.subi %r#0, %r#1 : index
	memref.store %over, %steps[%i] : memref<4xindex>`)

var wideCopy = kernel("%in: memref<?xf32>, %unused: memref<?xf32>, %out: memref<?xf32>, %idle: index, %skip: index", 2, `
	%row = arith.muli %i, %c8 : index
	%from = arith.addi %row, %skip : index
	%a = vector.load %in[%from] {alignment = 16, spvgen.texel} : memref<?xf32>, vector<4xf32>
	%b = vector.load %in[%row] {alignment = 16} : memref<?xf32>, vector<4xf32>
	%c = vector.load %in[%i] : memref<?xf32>, vector<2xf32>
	%a0 = vector.extract %a[0] : f32 from vector<4xf32>
	%a3 = vector.extract %a[3] : f32 from vector<4xf32>
	%b1 = vector.extract %b[1] : f32 from vector<4xf32>
	%c_ = vector.extract %c[%i] : f32 from vector<2xf32>
	%v = vector.from_elements %a0, %a3, %b1, %c_, %c_, %b1, %a3, %a0 : vector<8xf32>
	vector.store %v, %out[%row] {alignment = 32} : memref<?xf32>, vector<8xf32>`)

func TestPrograms(t *testing.T) {
	tests := []struct {
		name, text string
		args       []string
		want       string
	}{
		{"divergent loops", loops, []string{"4xi64", "4xi64=-5,1,8,3", "i64=4294967295"},
			"[[4294967295 4294967296 8589934591 12884901887] [5 2 1 0] 4294967295]"},
		{"narrow unsigned counter", kernel("%out: memref<1xi32>, %end: i8", 1, `
			%lo = arith.constant 120 : i8
			%step = arith.constant 4 : i8
			%zero = arith.constant 0 : i32
			%sum = scf.for unsigned %k = %lo to %end step %step iter_args(%s = %zero) -> i32 : i8 {
			  %wide = arith.extui %k : i8 to i32
			  %next = arith.addi %s, %wide : i32
			  scf.yield %next : i32
			}
			memref.store %sum, %out[%c0] : memref<1xi32>`), []string{"1xi32", "i8=-126"}, "[[372] -126]"},
		{"private array with a stray index", kernel("%io: memref<2xi8>", 2, `
			%a = memref.alloca() : memref<2x3xi8>
			%x = memref.load %io[%i] : memref<2xi8>
			%far = arith.constant 100000000 : index
			%stray = arith.muli %far, %i : index
			memref.store %x, %a[%stray, %c0] : memref<2x3xi8>
			%y = arith.addi %x, %x : i8
			memref.store %y, %a[%c1, %i] : memref<2x3xi8>
			%flat = memref.reinterpret_cast %a to offset: [0], sizes: [6], strides: [1] : memref<2x3xi8> to memref<6xi8>
			%at = arith.addi %i, %c3 : index
			%z = memref.load %flat[%at] : memref<6xi8>
			memref.store %z, %io[%i] : memref<2xi8>`), []string{"2xi8=3,100"}, "[[6 -56]]"},
		{"narrow vectors", kernel("%h: memref<8xf16>, %b: memref<12xi8>", 1, `
			%v = vector.load %h[%c4] {alignment = 8} : memref<8xf16>, vector<4xf16>
			vector.store %v, %h[%c1] : memref<8xf16>, vector<4xf16>
			%w = vector.load %b[%c1] : memref<12xi8>, vector<4xi8>
			vector.store %w, %b[%c8] {alignment = 4} : memref<12xi8>, vector<4xi8>`),
			[]string{"8xf16=0,1,2,3,4,-5,6,7", "12xi8=0,-1,2,-3,4,5,6,7,8,9,10,11"},
			"[[0 4 -5 6 7 -5 6 7] [0 -1 2 -3 4 5 6 7 -1 2 -3 4]]"},
		{"workgroup and private atomics", strings.Replace(kernel("%out: memref<3xf32>, %count: memref<1xindex>", 3, `
			%two = arith.constant 2.0 : f32
			memref.store %two, %shared[%i] : memref<3xf32, 3>
			memref.store %two, %own[] : memref<f32, 5>
			gpu.barrier
			%old = memref.generic_atomic_rmw %shared[%c1] : memref<3xf32, 3> {
			^bb0(%x: f32):
			  %square = arith.mulf %x, %x : f32
			  memref.atomic_yield %square : f32
			}
			gpu.barrier
			%y = memref.load %shared[%i] : memref<3xf32, 3>
			%first = memref.atomic_rmw addf %y, %own[] : (f32, memref<f32, 5>) -> f32
			%z = memref.load %own[] : memref<f32, 5>
			memref.store %z, %out[%i] : memref<3xf32>
			%seen = memref.atomic_rmw addi %i, %count[%c0] : (index, memref<1xindex>) -> index`),
			" kernel", " workgroup(%shared: memref<3xf32, 3>) private(%own: memref<f32, 5>) kernel", 1),
			[]string{"3xf32", "1xi64=-1"}, "[[4 258 4] [2]]"},
		{"all_reduce", kernel("%io: memref<7xf32>, %out: memref<7xindex>", 7, `
			%x = memref.load %io[%i] : memref<7xf32>
			%sum = gpu.all_reduce add %x {} : (f32) -> f32
			memref.store %sum, %io[%i] : memref<7xf32>
			%top = gpu.all_reduce %i {
			^bb0(%a: index, %b: index):
			  %m = arith.maxsi %a, %b : index
			  gpu.yield %m : index
			} : (index) -> index
			memref.store %top, %out[%i] : memref<7xindex>`), []string{"7xf32=1,2,4,8,16,32,64", "7xi64"},
			"[[127 127 127 127 127 127 127] [6 6 6 6 6 6 6]]"},
		{"subgroups", kernel("%f: memref<4xf32>, %l: memref<4xi64>, %b: memref<4xi8>, %ok: memref<4xi1>", 4, `
			%one = arith.constant 1 : i32
			%four = arith.constant 4 : i32
			%x = memref.load %f[%i] : memref<4xf32>
			%top = gpu.subgroup_reduce maxnumf %x : (f32) -> f32
			%other, %valid = gpu.shuffle xor %x, %one, %four : f32
			%y = arith.subf %other, %top : f32
			memref.store %y, %f[%i] : memref<4xf32>
			%n = memref.load %l[%i] : memref<4xi64>
			%pair = gpu.subgroup_reduce add %n cluster(size = 2) : (i64) -> i64
			memref.store %pair, %l[%i] : memref<4xi64>
			%byte = memref.load %b[%i] : memref<4xi8>
			%least = gpu.subgroup_reduce minui %byte : (i8) -> i8
			memref.store %least, %b[%i] : memref<4xi8>
			%below, %inside = gpu.shuffle up %x, %one, %four : f32
			memref.store %inside, %ok[%i] : memref<4xi1>`),
			[]string{"4xf32=-3,nan,-1,-8", "4xi64=4294967295,1,-2,-3", "4xi8=-1,9,5,-100", "4xi1"},
			"[[nan -2 -7 0] [4294967296 4294967296 -5 -5] [5 5 5 5] [false true true true]]"},
		{"partial subgroup", kernel("%l: memref<3xi64>", 3, `
			%n = memref.load %l[%i] : memref<3xi64>
			%product = gpu.subgroup_reduce mul %n : (i64) -> i64
			memref.store %product, %l[%i] : memref<3xi64>`), []string{"3xi64=2,3,5"}, "[[30 30 30]]"},
	}
	onDevices(t, func(t *testing.T, m machine) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) { assert.Equal(t, test.want, show(m.call(t, test.text, test.args...))) })
		}
	})
}

func TestWideAccess(t *testing.T) {
	onDevices(t, func(t *testing.T, m machine) {
		args := m.call(t, wideCopy, "16xf32=0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15", "1xf32", "16xf32", "i64=0", "i64=4")
		assert.Equal(t, "[4 7 1 0 0 1 7 4 12 15 9 2 2 9 15 12]", show(args[2]))
	})
}

// 64 invocations update element 1 of three, with the values 1 to 64 or, for a product, with 1 and -1.
func TestAtomics(t *testing.T) {
	tests := []struct{ kind, elem, start, want string }{
		{"addi", "i32", "5", "2085"}, {"maxs", "i32", "5", "64"}, {"minu", "i32", "-1", "1"}, {"xori", "i32", "0", "64"},
		{"muli", "i32", "5", "0"}, {"addi", "i8", "5", "37"}, {"maxs", "i16", "-9", "64"}, {"ori", "i8", "0", "127"},
		{"addi", "i64", "4294967290", "4294969370"},
		{"addf", "f32", "0.5", "2080.5"}, {"maximumf", "f32", "nan", "nan"}, {"minnumf", "f32", "nan", "1"}, {"maximumf", "f16", "3", "64"},
	}
	onDevices(t, func(t *testing.T, m machine) {
		for _, test := range tests {
			convert := "arith.index_cast %n : index to $T"
			if test.elem[0] == 'f' {
				convert = "arith.sitofp %word : i32 to $T"
			}
			text := strings.ReplaceAll(kernel("%m: memref<3x$T>", 64, `
				%n = arith.addi %i, %c1 : index
				%word = arith.index_cast %n : index to i32
				%x = `+convert+`
				%old = memref.atomic_rmw `+test.kind+` %x, %m[%c1] : ($T, memref<3x$T>) -> $T`), "$T", test.elem)
			got := m.call(t, text, fmt.Sprintf("3x%s=7,%s,9", test.elem, test.start))[0]
			assert.Equal(t, "[7 "+test.want+" 9]", show(got), test)
		}
	})
}

func TestInterface(t *testing.T) {
	k, _ := compile(t, parseKernel(t, wideCopy), target.Lavapipe())
	assert.Equal(t, [3]int{2, 1, 1}, k.WorkgroupSize)
	assert.Equal(t, []program.Binding{
		{Binding: 0, Kind: program.StorageBuffer, Read: true},
		{Binding: 1, Kind: program.StorageTexel, Read: true},
		{Binding: 2, Kind: program.StorageBuffer, Write: true},
	}, k.Bindings)
	assert.Equal(t, []int{0, 0, 2}, k.BindingArgs)
	assert.Equal(t, []program.Param{program.ParamIndex}, k.Params)
	assert.Equal(t, []int{4}, k.ParamArgs)
	assert.Contains(t, ir.Print(k.Module), "vector<4xi64>")
}

func TestParametersBeyondPushConstants(t *testing.T) {
	onDevices(t, func(t *testing.T, m machine) {
		small := *m.target
		small.MaxPushConstantBytes = 4
		k, _ := compile(t, parseKernel(t, loops), &small)
		require.NotNil(t, k.ParamBinding)
		args := machine{m.device, &small}.call(t, loops, "4xi64", "4xi64=0,0,0,0", "i64=-3")
		assert.Equal(t, "[-3 -2 -5 -7]", show(args[0]))
	})
}

func TestUpstreamReadsTheModule(t *testing.T) {
	for _, text := range []string{loops, wideCopy} {
		for _, tgt := range target.Presets() {
			k, _ := compile(t, parseKernel(t, text), tgt)
			assert.Contains(t, spvtest.MLIROpt(t, ir.Print(k.Module)), "spirv.EntryPoint")
		}
	}
}

func TestConvertOnlyReads(t *testing.T) {
	fn := parseKernel(t, loops)
	before := ir.Print(fn)
	var printed [4]string
	var wg sync.WaitGroup
	for i := range printed {
		wg.Go(func() {
			if k, err := scf2spirv.Convert(fn, target.Portable()); assert.NoError(t, err) {
				printed[i] = ir.Print(k.Module)
			}
		})
	}
	wg.Wait()
	assert.Equal(t, before, ir.Print(fn))
	assert.Equal(t, [4]string{printed[0], printed[0], printed[0], printed[0]}, printed)
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct{ params, body, want string }{
		{"%m: memref<4xf64>", "%x = memref.load %m[%i] : memref<4xf64>", "f64 is not supported by the target vulkan1.1"},
		{"%m: memref<4xi24>", "%x = memref.load %m[%i] : memref<4xi24>", "cannot access a buffer of i24"},
		{"%x: i128", "%y = arith.addi %x, %x : i128", "has the type i128"},
		{"", "%a = memref.alloca(%i) : memref<?xf32>", "needs a size that is known at compile time"},
		{"", "%a = memref.alloca() : memref<5000xf32, #gpu.address_space<workgroup>>", "20000 bytes of workgroup memory"},
		{"", "%far = arith.constant 4294967296 : index %y = arith.addi %i, %far : index", "an index has 32 bits"},
		{"", "%v = arith.constant dense<1.0> : vector<2xf32> %e = math.exp %v : vector<2xf32>", "must work on scalars"},
		{"", "%lane = gpu.lane_id", "needs subgroups"},
		{"%m: memref<4xi64>, %x: i64", "%y = memref.atomic_rmw maxs %x, %m[%i] : (i64, memref<4xi64>) -> i64", "needs 64-bit atomics"},
	} {
		_, err := scf2spirv.Convert(parseKernel(t, kernel(test.params, 1, test.body)), target.Portable())
		assert.ErrorContains(t, err, test.want)
		assert.ErrorContains(t, err, "k.mlir:2:")
	}
}

func BenchmarkConvert(b *testing.B) {
	var body strings.Builder
	body.WriteString("%s0 = memref.load %m[%i] : memref<?xf32>\n")
	for n := range 10000 {
		fmt.Fprintf(&body, "%%s%d = math.fma %%s0, %%s0, %%s%d fastmath<contract> : f32\n", n+1, n)
	}
	body.WriteString("memref.store %s10000, %m[%i] : memref<?xf32>")
	fn, tgt := parseKernel(b, kernel("%m: memref<?xf32>", 1, body.String())), target.Lavapipe()
	for b.Loop() {
		_, err := scf2spirv.Convert(fn, tgt)
		require.NoError(b, err)
	}
}
