package transform_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/tools/outputs"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

// compiled is a program for the portable target, with what was seen of it on the way.
type compiled struct {
	*program.Program
	// launches has "GRID WORKGROUP" for each launch, with ? for what is not constant.
	launches []string
	// outlined and spirv are the module after those steps.
	outlined, spirv string
	remarks         []string
}

// compile also checks that the program gives what the interpreter does without the script, on a driver and under the sanitizer.
func compile(t *testing.T, text string, inputs ...string) (c compiled) {
	t.Helper()
	var err error
	c.Program, err = e2e.Compile(t, text, compiler.Options{Target: target.Portable(), Lines: true, After: c.watch,
		Remark: func(_ ir.Loc, message string) { c.remarks = append(c.remarks, message) }})
	require.NoError(t, err)
	args, err := c.RandomArgs(13)
	require.NoError(t, err)
	for i, input := range inputs {
		args[i], err = array.Parse(input, uint64(i))
		require.NoError(t, err)
	}
	want, err := outputs.Reference(t.Context(), "test.mlir", []byte(text), c.Program, args)
	require.NoError(t, err)
	for _, device := range []*driver.Device{devices.Soft(t, soft.Options{Target: c.Target, Sanitize: true}), devices.Get(t, devices.Names[0])} {
		exe, err := device.Load(c.Program)
		require.NoError(t, err)
		args := outputs.CloneAll(args)
		results, err := exe.Call(t.Context(), args...)
		require.NoError(t, err, c.outlined)
		require.NoError(t, outputs.Compare(outputs.Of(c.Program, args, results), want, outputs.ReorderedSums), c.outlined)
		exe.Close()
	}
	return c
}

func (c *compiled) watch(pass string, module *ir.Op) {
	switch pass {
	case "convert-parallel-loops-to-gpu":
		for _, l := range launch.All(module) {
			var sizes []string
			for _, v := range l.Args() {
				n, known := v.ConstantInt()
				sizes = append(sizes, map[bool]string{true: fmt.Sprint(n), false: "?"}[known])
			}
			c.launches = append(c.launches, strings.Join(sizes[:3], "x")+" "+strings.Join(sizes[3:], "x"))
		}
	case "gpu-kernel-outlining":
		c.outlined = ir.Print(module)
	case "convert-to-spirv":
		c.spirv = ir.Print(module)
	}
}

func TestTheScriptedMatmulIsTheKernelAskedFor(t *testing.T) {
	conformance.Each(t, "transform/gpu_matmul", func(t *testing.T, file conformance.Case) {
		c := compile(t, string(file.Text))
		// 70 by 52 in tiles of 32 by 16, with both factors of a step of 8 in workgroup memory.
		assert.Equal(t, []string{"4x3x1 8x16x1"}, c.launches)
		require.Len(t, c.Kernels, 1)
		assert.Equal(t, [3]int{8, 16, 1}, c.Kernels[0].WorkgroupSize)
		assert.InDelta(t, 4*(32*8+8*16), c.Kernels[0].SharedBytes, 4) // a kernel with barriers may have a word of its own
		assert.Equal(t, int64(2*70*45*52), int64(c.Flops))
		// Each factor is loaded in one place, to be staged. The products read workgroup memory alone.
		assert.Equal(t, 3, strings.Count(c.spirv, `spirv.Load "StorageBuffer"`), c.spirv)
		assert.Equal(t, 2, strings.Count(c.spirv, `spirv.Load "Workgroup"`))
		assert.Equal(t, 3, strings.Count(c.spirv, "spirv.ControlBarrier"))
	})
}

// mapped returns a function on %m, of 6 by 70, whose body may use $load(i, j) and $bump(i, j), which doubles an element and adds %x.
func mapped(body string) string {
	body = regexp.MustCompile(`\$bump\((.*?)\)`).ReplaceAllString(body, "%old = $$load($1)\n%twice = arith.addi %old, %old : i32\n"+
		"%new = arith.addi %twice, %x : i32\nmemref.store %new, %m[$1] : memref<6x70xi32>")
	body = regexp.MustCompile(`\$load\((.*?)\)`).ReplaceAllString(body, "memref.load %m[$1] : memref<6x70xi32>")
	body = regexp.MustCompile(`\} on (.*)`).ReplaceAllString(body, "} {mapping = [$1]}")
	return `func.func @main(%m: memref<6x70xi32>, %x: i32, %size: memref<?xi32>) {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c3 = arith.constant 3 : index
%c69 = arith.constant 69 : index
%n = memref.dim %size, %c0 : memref<?xi32>
` + strings.ReplaceAll(body, "#", "#gpu.") + "\nreturn\n}"
}

func TestMappingsAreFollowed(t *testing.T) {
	inBlocks := func(body string) string { return "scf.forall (%b) in (6) {\n" + body + "\n} on #block<x>" }
	const row = "scf.forall (%t) in (70) {\n$bump(%b, %t)\n} on #thread<x>\n"
	const reverse = `scf.forall (%t) in (70) {
		  %v = $load(%b, %t)
		  memref.store %v, %buffer[%t] : TYPE
		} on #thread<x>
		scf.forall (%t) in (70) {
		  %back = arith.subi %c69, %t : index
		  %v = memref.load %buffer[%back] : TYPE
		  memref.store %v, %m[%b, %t] : memref<6x70xi32>
		} on #thread<x>`
	through := func(sizes, t string) string {
		return inBlocks("%buffer = memref.alloc(" + sizes + ") : " + t + "\n" + strings.ReplaceAll(reverse, "TYPE", t))
	}
	for _, c := range []struct{ name, body, launch, remark string }{
		{"blocks alone", "scf.forall (%i, %j) = (1, 4) to (6, 70) step (2, 3) {\n$bump(%i, %j)\n} on #block<x>, #block<z>", "3x1x22 1x1x1", ""},
		{"threads alone", "scf.forall (%i, %j) in (6, 10) {\n$bump(%i, %j)\n} on #thread<y>, #thread<x>", "1x1x1 10x6x1", ""},
		{"linear", "scf.forall (%i, %j) in (6, 10) {\n$bump(%i, %j)\n} on #thread<linear_dim_0>, #thread<linear_dim_1>", "1x1x1 60x1x1", ""},
		{"linear blocks", "scf.forall (%i, %j) in (6, 10) {\n$bump(%i, %j)\n} on #block<linear_dim_1>, #block<linear_dim_0>", "60x1x1 1x1x1", ""},
		{"nested axes", "scf.forall (%i) in (6) {\nscf.forall (%j) in (%n) {\n$bump(%i, %j)\n} on #block<x>\n} on #block<y>", "?x6x1 1x1x1", ""},
		{"nested threads", "scf.forall (%i) in (6) {\nscf.forall (%j) in (9) {\n$bump(%i, %j)\n} on #thread<x>\n} on #thread<z>", "1x1x1 9x1x6", ""},
		{"loops of other shapes", inBlocks(row + "scf.forall (%u) in (1) {\n$bump(%b, %c69)\n} on #thread<x>\n" +
			"scf.forall (%u) in (3) {\n$bump(%b, %u)\n} on #thread<linear_dim_0>"), "6x1x1 70x1x1", ""},
		{"unbounded threads", inBlocks("scf.forall (%t) in (%n) {\n$bump(%b, %t)\n} on #thread<x>"), "6x1x1 16x1x1", ""},
		{"warps and lanes", "scf.forall (%i) in (3) {\nscf.forall (%j) in (70) {\n$bump(%i, %j)\n} on #lane<linear_dim_0>\n} on #warp<x>", "1x1x1 96x1x1", ""},
		{"warps alone", "scf.forall (%i) in (3) {\n$bump(%i, %i)\n} on #warp<linear_dim_0>", "1x1x1 96x1x1", ""},
		{"writes between the loops", inBlocks(row + "$bump(%b, %c3)\nscf.for %k = %c0 to %c3 step %c1 {\n%first = $load(%b, %k)\n" +
			"scf.forall (%t) in (70) {\nmemref.store %first, %m[%b, %t] : memref<6x70xi32>\n} on #thread<x>\n" +
			"%sum = memref.atomic_rmw addi %x, %m[%b, %c1] : (i32, memref<6x70xi32>) -> i32\n" +
			"scf.forall (%t) in (1) {\nmemref.store %sum, %m[%b, %c69] : memref<6x70xi32>\n} on #thread<x>\n}"), "6x1x1 70x1x1", ""},
		{"a buffer of the block", through("", "memref<70xi32>"), "6x1x1 70x1x1", ""},
		{"a buffer too large for the workgroup", through("", "memref<7000xi32>"), "6x1x1 70x1x1", ""},
		{"a buffer of dynamic size", "%many = arith.addi %n, %c69 : index\n" + through("%many", "memref<?xi32>"), "6x1x1 70x1x1", ""},
		{"workgroup memory of each thread", inBlocks(`scf.forall (%t) in (70) {
			  %own = memref.alloc() : memref<i32, #address_space<workgroup>>
			  %v = $load(%b, %t)
			  memref.store %v, %own[] : memref<i32, #address_space<workgroup>>
			  %w = memref.load %own[] : memref<i32, #address_space<workgroup>>
			  %y = arith.addi %w, %x : i32
			  memref.store %y, %m[%b, %t] : memref<6x70xi32>
			} on #thread<x>`), "6x1x1 70x1x1", ""},
		{"blocks without a mapping", "scf.forall (%b) in (6) {\n" + row + "}", "6x1x1 70x1x1", ""},
		{"too many threads", "scf.forall (%i, %j) in (6, 70) {\n$bump(%i, %j)\n} on #thread<y>, #thread<x>", "1x1x1 70x1x1", "allows only [70 1 1]"},
		{"threads for dynamic tiles", inBlocks("%tiles = arith.ceildivsi %n, %c3 : index\nscf.forall (%t) in (%tiles) {\n$bump(%b, %t)\n} on #thread<x>"), "6x1x1 16x1x1", ""},
		{"another dialect", "scf.forall (%b) in (6) {\n" + row + "} on #memory_space<private>", "6x1x1 70x1x1", "names no block"},
		{"work of the host", inBlocks("vector.print str \"\"\n" + row), "1x1x1 70x1x1", "only the host can run"},
		{"one axis twice", "scf.forall (%b) in (6) {\n" + row + "} on #thread<x>", "1x1x1 6x1x1", "the mapping is not followed"},
		{"blocks in blocks", inBlocks("scf.forall (%t) in (70) {\n$bump(%b, %t)\n} on #block<x>"), "6x1x1 1x1x1", "the mapping is not followed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := compile(t, mapped(c.body), "6x70xi32", "i32=7", "37xi32")
			assert.Equal(t, []string{c.launch}, got.launches)
			assert.Equal(t, c.remark != "", len(got.remarks) > 0)
			assert.Contains(t, strings.Join(got.remarks, "\n"), c.remark)
		})
	}
}

// layer is relu(a * b) for factors of M by K and K by N.
func layer(m, n, k string) string {
	return strings.NewReplacer("$A", "tensor<"+m+"x"+k+"xf32>", "$B", "tensor<"+k+"x"+n+"xf32>", "$C", "tensor<"+m+"x"+n+"xf32>").Replace(`
func.func @main(%a: $A, %b: $B, %c: $C) -> $C {
%zero = arith.constant 0.0 : f32
%z = linalg.fill ins(%zero : f32) outs(%c : $C) -> $C
%p = linalg.matmul ins(%a, %b : $A, $B) outs(%z : $C) -> $C
%r = linalg.max ins(%p, %c : $C, $C) outs(%c : $C) -> $C
return %r : $C
}`)
}

func TestSchedules(t *testing.T) {
	const (
		find     = "%fill = find(\"linalg.fill\")\n%mm = find(\"linalg.matmul\")\n%max = find(\"linalg.max\")\n"
		blocks   = "%bmax, %blocks = transform.structured.tile_using_forall %max tile_sizes [16, 32] (mapping = [#gpu.block<y>, #gpu.block<x>]) $2\n"
		fuse     = "%bmm, %l1 = transform.structured.fuse_into_containing_op %mm into %blocks : (!op, !op) -> (!op, !op)\n"
		fuseFill = "%bfill, %l2 = transform.structured.fuse_into_containing_op %fill into %l1 : (!op, !op) -> (!op, !op)\n"
		steps    = "%step, %k = transform.structured.tile_using_for %bmm tile_sizes [0, 0, 4] $2\n"
		threads  = "%each = transform.merge_handles %step, %bmax : !op\n" +
			"%tile, %threads = transform.structured.tile_using_forall %each tile_sizes [2, 4] (mapping = [#gpu.thread<y>, #gpu.thread<x>]) $2\n"
		block     = blocks + fuse + fuseFill + steps + threads
		vectorize = "%v = transform.structured.vectorize_children_and_apply_patterns %f $1\n"
		bufferize = "%g = transform.bufferization.one_shot_bufferize %f $1\n"
		launch    = "%launch = transform.gpu.map_forall_to_blocks %g generate_gpu_launch $1\n" +
			"%done = transform.gpu.map_nested_forall_to_threads %launch block_dims = [8, 8, 1] $1\n" +
			"transform.apply_patterns to %done { transform.apply_patterns.gpu.eliminate_barriers } : !op\n"
		staged = "%b, %blocks = transform.structured.tile_using_forall %mm tile_sizes [16, 32] (mapping = [#gpu.block<y>, #gpu.block<x>]) $2\n" +
			"%s, %k = transform.structured.tile_using_for %b tile_sizes [0, 0, 8] $2\n" +
			"%padded, %pads, %back = transform.structured.pad %s {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1, 2], " +
			"copy_back_op = \"none\"} $3\n" +
			"%t, %threads = transform.structured.tile_using_forall %padded tile_sizes [2, 4] (mapping = [#gpu.thread<y>, #gpu.thread<x>]) $2\n" +
			"transform.structured.vectorize %t : !op\n"
		small = "%tile, %l:3 = transform.structured.tile_using_for %mm tile_sizes [4, 8, 4] $4\n"
	)
	clean := patterns("canonicalization") + "transform.apply_cse to %f : !op\n"
	lower := strings.Replace(patterns("vector.lower_contraction", "vector.lower_outerproduct", "vector.transfer_permutation_patterns",
		"vector.transfer_to_scf full_unroll = true", "vector.lower_transfer", "vector.lower_transpose"), "%f", "%v", 1)
	hoist := "%loops = find(\"scf.for\")\ntransform.apply_licm to %loops : !op\ntransform.loop.hoist_loop_invariant_subsets %loops : !op\n"
	even, ragged, dynamic := layer("32", "64", "16"), layer("37", "44", "20"), layer("?", "?", "?")
	for _, c := range []struct {
		name, payload, steps string
		// launch is that of the matmul, and alone is set if there is no other.
		launch string
		alone  bool
		// wide is set if the matmul is to load and store vectors, and only if no kernel is to access scalars.
		wide, only bool
	}{
		{"mapped", even, block, "2x2x1 8x8x1", true, false, false},
		{"mapped and ragged", ragged, block, "2x3x1 8x8x1", true, false, false},
		{"mapped and dynamic", dynamic, block, "?x?x1 8x8x1", true, false, false},
		{"launched by the script", ragged, block + clean + bufferize + launch, "2x3x1 8x8x1", false, false, false},
		{"mapped and vectorized", even, block + clean + vectorize + lower, "2x2x1 8x8x1", true, true, false},
		{"padded and staged", ragged, staged, "2x3x1 8x8x1", false, true, false},
		{"masked in threads", ragged, blocks + fuse + fuseFill +
			"%tmax, %threads = transform.structured.tile_using_forall %bmax num_threads [8, 8] (mapping = [#gpu.thread<y>, #gpu.thread<x>]) $2\n" +
			"%tmm, %l3 = transform.structured.fuse_into_containing_op %bmm into %threads : (!op, !op) -> (!op, !op)\n" +
			"%tfill, %l4 = transform.structured.fuse_into_containing_op %bfill into %l3 : (!op, !op) -> (!op, !op)\n" +
			"%step, %k = transform.structured.tile_using_for %tmm tile_sizes [0, 0, 4] $2\n" +
			"transform.structured.vectorize %step vector_sizes [2, 4, 4] : !op\ntransform.structured.vectorize %tfill vector_sizes [2, 4] : !op\n",
			"2x3x1 8x8x1", true, true, false},
		{"blocks alone", ragged, blocks + fuse + fuseFill + steps, "2x3x1 64x1x1", true, false, false},
		{"tiles for workgroups", ragged, "%tile, %l:3 = transform.structured.tile_using_for %mm tile_sizes [16, 16, 8] $4\n", "9x1x1 64x1x1", false, false, false},
		{"tiles", even, small, "1x1x1 64x1x1", false, false, false},
		{"dynamic tiles", dynamic, small, "", false, false, false},
		{"vectorized tiles", even, small + "transform.structured.vectorize %tile : !op\n", "", false, true, false},
		{"masked tiles", ragged, small + "transform.structured.vectorize %tile vector_sizes [4, 8, 4] : !op\n", "", false, true, false},
		{"hoisted tiles", even, "%t, %l:2 = transform.structured.fuse %max tile_sizes [4, 8] $3\n%inner = find(\"linalg.matmul\")\n" +
			"%s, %k = transform.structured.tile_using_for %inner tile_sizes [0, 0, 4] $2\n" + clean + vectorize + hoist + strings.ReplaceAll(clean, "%f", "%v") + lower, "", true, true, true},
		{"large tiles", layer("130", "70", "3"), "%tile, %l = transform.structured.tile_using_forall %mm tile_sizes [100] $2\n", "", false, false, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := compile(t, scripted(c.payload, find+c.steps))
			assert.Equal(t, c.alone, len(got.launches) == 1, got.launches)
			assert.Empty(t, got.remarks)
			if c.launch != "" {
				assert.Contains(t, got.launches, c.launch)
			}
			if !strings.Contains(c.payload, "?") {
				assert.NotContains(t, got.outlined, "spvgen.status", "the tiles are in bounds, and need no check")
			}
			if c.wide {
				// The compiler's own wide accesses have a second attribute.
				assert.Regexp(t, `vector.load .*{alignment = 16 : i64} `, got.outlined)
				assert.Regexp(t, `vector.store .*{alignment = 16 : i64} `, got.outlined)
			}
			if c.only {
				assert.NotRegexp(t, `(?m)spirv.(Load|Store) "StorageBuffer" .*: f32$`, got.spirv)
			}
		})
	}
}

func TestAScriptIsGivenBesideTheSource(t *testing.T) {
	const tile = "%mm = find(\"linalg.matmul\")\n%t, %l = transform.structured.tile_using_forall %mm num_threads [THREADS] (mapping = [#gpu.thread<x>]) $2"
	own := spvgen.MLIR("own.mlir", []byte(scripted(layer("?", "?", "?"), strings.Replace(tile, "THREADS", "5", 1))))
	other := spvgen.MLIR("other.mlir", []byte(strings.Replace(scripted("", strings.Replace(tile, "THREADS", "7", 1)+
		"\n%m = transform.bufferization.one_shot_bufferize %root {bufferize_function_boundaries = true} $1"), "readonly", "consumed", 1)))
	plain, err := spvgen.Compile(spvgen.MLIR("plain.mlir", []byte(layer("?", "?", "?"))), spvgen.Options{})
	require.NoError(t, err)
	for threads, scripts := range map[int][]spvgen.Source{5: nil, 7: {other}} {
		p, err := spvgen.Compile(own, spvgen.Options{Transforms: scripts})
		require.NoError(t, err)
		exe, err := devices.Soft(t, soft.Options{}).Load(p)
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(p.Kernels, func(k program.Kernel) bool { return k.WorkgroupSize == [3]int{threads, 1, 1} }))
		assert.Equal(t, plain.Args, p.Args)
		assert.Equal(t, plain.Results, p.Results)
		// The tiles of a longer second factor would be in bounds.
		a, _ := array.Parse("4x4xf32", 0)
		b, _ := array.Parse("5x4xf32", 0)
		_, err = exe.Call(t.Context(), a, b, a.Clone())
		assert.ErrorContains(t, err, "own.mlir:5")
	}
}

// A script's loops run at once only if their tiles are apart.
func TestTilesThatMeetStayInOrder(t *testing.T) {
	const slice = "memref<?xi32, strided<[1], offset: ?>>"
	for _, c := range []struct {
		name, from, to, size string
		parallel             bool
	}{
		{"apart", "%i", "%i", "%c4", true},
		{"longer than the step", "%i", "%i", "%c5", false},
		{"reading the next tile", "%next", "%i", "%c4", false},
		{"all the same", "%c0", "%c0", "%c4", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := compile(t, fmt.Sprintf(`func.func @main(%%m: memref<48xi32>) {
			  %%c0 = arith.constant 0 : index
			  %%c4 = arith.constant 4 : index
			  %%c5 = arith.constant 5 : index
			  %%c40 = arith.constant 40 : index
			  scf.for %%i = %%c0 to %%c40 step %%c4 {
			    %%next = arith.addi %%i, %%c4 : index
			    %%x = memref.subview %%m[%s] [%[3]s] [1] : memref<48xi32> to %[4]s
			    %%y = memref.subview %%m[%[2]s] [%[3]s] [1] : memref<48xi32> to %[4]s
			    linalg.add ins(%%x, %%y : %[4]s, %[4]s) outs(%%y : %[4]s)
			  } {spvgen.scripted}
			  return
			}`, c.from, c.to, c.size, slice))
			assert.Equal(t, []string{map[bool]string{true: "1x1x1 16x1x1", false: "1x1x1 1x1x1"}[c.parallel]}, got.launches)
		})
	}
}

// reordered returns a program that calls a function with a body on two buffers of 8 by 8, %a and %b, which are
// the same if second is "%x". The body may use $copy(from; to).
func reordered(second, body string) string {
	body = regexp.MustCompile(`\$copy\((.*?); (.*?)\)`).ReplaceAllString(body, "%next = arith.addi %i, %c1 : index\n"+
		"%g = memref.get_global @g : !m\n%v = memref.load $1 : !m\nmemref.store %v, $2 : !m\n")
	return strings.NewReplacer("!m", "memref<8x8xi32>", "RANGE", "= %c0 to %c7 step %c1").Replace(`memref.global "private" @g : !m = dense<0>
func.func private @work(%a: !m, %b: !m) {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c7 = arith.constant 7 : index
` + body + `
return
}
func.func @main(%x: !m, %y: !m) {
func.call @work(%x, ` + second + `) : (!m, !m) -> ()
return
}`)
}

func TestAccessesThatMayMeetKeepTheirOrder(t *testing.T) {
	const (
		jam      = outer + "transform.loop.unroll_and_jam %l {factor = 2} : !op"
		pipeline = "%l = find(\"scf.for\")\n%p = transform.loop.pipeline %l $1"
		pair     = "%l = find(\"scf.for\", \"scf.forall\")\n%x, %y = transform.split_handle %l $2\n"
		back     = pair + "%z = transform.loop.fuse_sibling %y into %x : (!op, !op) -> !op"
		forward  = pair + "%z = transform.loop.fuse_sibling %x into %y : (!op, !op) -> !op"
		skewed   = "scf.for %i RANGE {\nscf.for %j RANGE {\n%k = arith.addi %j, %c1 : index\n$copy(%a[%i, %k]; %b[%next, %j])}\n} {outer}"
	)
	loop := func(operands string) string { return "scf.for %i RANGE {\n$copy(" + operands + ")}\n" }
	fill, chain := loop("%a[%i, %c1]; %a[%i, %c0]"), loop("%a[%i, %c0]; %b[%next, %c0]")
	foralls := strings.NewReplacer("scf.for %i RANGE", "scf.forall (%i) in (7)").Replace
	for _, c := range []struct{ name, second, body, steps, remark, fault string }{
		{"jam", "%y", skewed, jam, "", ""},
		{"jam of one buffer", "%y", strings.ReplaceAll(skewed, "%b", "%a"), jam, "not jammed", ""},
		{"jam of aliases", "%x", skewed, jam, "not jammed", ""},
		{"pipeline", "%y", chain, pipeline, "", ""},
		{"pipeline of aliases", "%x", chain, pipeline, "", "failed to pipeline"},
		{"a consumer into its producer", "%y", fill + loop("%a[%i, %c0]; %b[%i, %c0]"), back, "", ""},
		{"foralls", "%y", foralls(fill + loop("%a[%i, %c0]; %b[%i, %c0]")), back, "", ""},
		{"through a global", "%y", loop("%a[%i, %c0]; %g[%i, %c0]") + loop("%g[%i, %c0]; %b[%i, %c0]"), back, "", ""},
		{"two readers", "%y", loop("%a[%i, %c0]; %g[%c0, %c0]") + loop("%a[%next, %c0]; %b[%c0, %c0]"), back, "", ""},
		{"reading ahead", "%y", fill + loop("%a[%next, %c0]; %b[%i, %c0]"), forward, "", "cannot fuse the loops"},
		{"foralls that read ahead", "%y", foralls(fill + loop("%a[%next, %c0]; %b[%i, %c0]")), forward, "", "cannot fuse the loops"},
		{"siblings on aliases", "%x", fill + loop("%b[%next, %c0]; %b[%i, %c7]"), forward, "", "cannot fuse the loops"},
		{"a copy between", "%y", fill + "memref.copy %a, %b : !m to !m\n" + loop("%b[%i, %c0]; %b[%i, %c1]"), forward, "", "cannot move the target past"},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := scripted(reordered(c.second, c.body), c.steps)
			if c.fault != "" {
				_, err := e2e.Compile(t, text, compiler.Options{})
				assert.ErrorContains(t, err, c.fault)
				return
			}
			remarks := compile(t, text).remarks
			assert.Equal(t, c.remark != "", len(remarks) > 0)
			assert.Contains(t, strings.Join(remarks, "\n"), c.remark)
		})
	}
}

func TestTheLibraryLogsRemarks(t *testing.T) {
	text := scripted(mapped("scf.forall (%b, %t) in (6, 70) {\n$bump(%b, %t)\n} on #block<x>, #block<x>"), `transform.print {name = "all"}`)
	var log strings.Builder
	_, err := spvgen.Compile(spvgen.MLIR("a.mlir", []byte(text)), spvgen.Options{Log: &log})
	require.NoError(t, err)
	assert.Contains(t, log.String(), "IR printer: all")
	assert.Contains(t, log.String(), "a.mlir:7:1: remark: the mapping is not followed")
	_, err = spvgen.Compile(spvgen.MLIR("a.mlir", []byte(strings.Replace(text, "@__transform_main", "@misspelt", 1))), spvgen.Options{Log: &log})
	require.NoError(t, err)
	assert.Contains(t, log.String(), "remark: the script is not applied")
}

func TestMappingOpsRefuse(t *testing.T) {
	const launch = "%l = transform.gpu.map_forall_to_blocks %f generate_gpu_launch $1\n"
	threads := func(from, to, dims string) string {
		return to + " = transform.gpu.map_nested_forall_to_threads " + from + " block_dims = [" + dims + "] $1\n"
	}
	payload := mapped("scf.forall (%b) in (6) {\nscf.forall (%t) in (70) {\n$bump(%b, %t)\n} on #thread<x>\n} on #block<y>")
	for steps, fault := range map[string]string{
		"%l = transform.gpu.map_forall_to_blocks %f $1":                                           "needs a gpu.launch",
		"%l = transform.gpu.map_forall_to_blocks %f generate_gpu_launch grid_dims = [6, 1, 1] $1": "needs 6 places where grid_dims leaves it 1",
		launch + threads("%l", "%x", "64, 2, 1"):                                                  "needs 70 places where block_dims leaves it 64",
		launch + threads("%l", "%x", "70, 0, 1"):                                                  "three positive sizes",
		launch + threads("%l", "%x", "70, 1, 1") + threads("%x", "%y", "80, 1, 1"):                "depends on the size",
	} {
		_, _, err := interpret(scripted(payload, steps))
		assert.ErrorContains(t, err, fault)
	}
}

func TestALongMatmulOfRaggedStagedTilesCanResume(t *testing.T) {
	p, err := e2e.Compile(t, scripted(layer("?", "?", "?"), `%g = transform.bufferization.one_shot_bufferize %f $1
	  %mm = find("linalg.matmul")
	  %b, %blocks = transform.structured.tile_using_forall %mm tile_sizes [16, 32] (mapping = [#gpu.block<y>, #gpu.block<x>]) $2
	  %s, %k = transform.structured.tile_using_for %b tile_sizes [0, 0, 8] $2
	  %p = transform.structured.promote %s {operands_to_promote = [0, 1], memory_space = #gpu.address_space<workgroup>} $1
	  %t, %threads = transform.structured.tile_using_forall %p num_threads [4, 8] (mapping = [#gpu.thread<y>, #gpu.thread<x>]) $2`),
		compiler.Options{Target: target.Lavapipe()})
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(p.Kernels, func(k program.Kernel) bool { return k.SharedBytes > 0 && strings.Contains(k.Name, "resumable") }))
}
