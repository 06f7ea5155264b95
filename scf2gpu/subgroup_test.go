package scf2gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/interp"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// laneProgram runs bodies on one workgroup of x by y. Each computes the i64 %r from the invocation's number %n,
// an i32, and fills a row of the result.
func laneProgram(x, y int, bodies ...string) string {
	var rows strings.Builder
	t := fmt.Sprintf("memref<%dx%dxi64>", len(bodies), x*y)
	for i, body := range bodies {
		fmt.Fprintf(&rows, "scf.execute_region {\n%s\n%%row = arith.constant %d : index\nmemref.store %%r, %%out[%%row, %%at] : %s\nscf.yield }\n", body, i, t)
	}
	var constants strings.Builder
	for _, n := range []int{0, 1, 2, 3, 4, 5, 6, 8, 16, 32, 64} {
		fmt.Fprintf(&constants, "%%k%d = arith.constant %[1]d : i32\n", n)
	}
	return fmt.Sprintf(`func.func @main(%%out: %s, %%width: i32) {
		%%c1 = arith.constant 1 : index
		%%x = arith.constant %d : index
		%%y = arith.constant %d : index
		gpu.launch blocks(%%bx, %%by, %%bz) in (%%gx = %%c1, %%gy = %%c1, %%gz = %%c1) threads(%%tx, %%ty, %%tz) in (%%sx = %%x, %%sy = %%y, %%sz = %%c1) {
			%s
			%%first = arith.muli %%ty, %%x : index
			%%at = arith.addi %%first, %%tx : index
			%%n = arith.index_cast %%at : index to i32
			%%big = arith.constant 5000000011 : i64
			%%n64 = arith.extui %%n : i32 to i64
			%%long = arith.muli %%n64, %%big : i64
			%s
			gpu.terminator
		}
		return
	}`, t, x, y, constants.String(), rows.String())
}

// shuffled gives the value that a shuffle reads, negated unless it is valid.
func shuffled(mode, offset, width string) string {
	return fmt.Sprintf(`%%v, %%ok = gpu.shuffle %s %%long, %s, %s : i64
		%%minus = arith.subi %%n64, %%v : i64
		%%r = arith.select %%ok, %%v, %%minus : i64`, mode, offset, width)
}

func allModes(width string) []string {
	return []string{shuffled("xor", "%k5", width), shuffled("up", "%k3", width), shuffled("down", "%k2", width), shuffled("idx", "%k3", width)}
}

// through takes %n64 to another type as %a, and back from the %b that op makes of it.
func through(t, to, from, op string) string {
	return fmt.Sprintf("%%a = arith.%s %%n64 : i64 to %s\n%s\n%%r = arith.%s %%b : %[2]s to i64", to, t, op, from)
}

// sometimes runs a body that computes %s in two of three invocations.
func sometimes(body string) string {
	return `%third = arith.remui %n, %k3 : i32
		%some = arith.cmpi ne, %third, %k0 : i32
		%r = scf.if %some -> i64 {` + body + "\nscf.yield %s : i64 } else { scf.yield %big : i64 }"
}

var (
	otherTypes = []string{
		through("i1", "trunci", "extui", "%b, %ok = gpu.shuffle down %a, %k1, %k4 : i1"),
		through("i8", "trunci", "extui", "%b, %ok = gpu.shuffle xor %a, %k2, %k4 : i8"),
		through("f16", "sitofp", "fptosi", "%b, %ok = gpu.shuffle idx %a, %k2, %k4 : f16"),
		through("f32", "sitofp", "fptosi", "%b = gpu.subgroup_reduce maximumf %a : (f32) -> f32"),
		through("index", "index_cast", "index_cast", "%b = gpu.subgroup_reduce add %a : (index) -> index"),
		`%pair = vector.from_elements %n64, %long : vector<2xi64>
		%moved, %ok = gpu.shuffle up %pair, %k1, %k4 : vector<2xi64>
		%sums = gpu.subgroup_reduce add %moved : (vector<2xi64>) -> vector<2xi64>
		%r = vector.reduction <add>, %sums : vector<2xi64> into i64`,
	}
	reductions = []string{
		"%r = gpu.subgroup_reduce add %long : (i64) -> i64",
		sometimes("%s = gpu.subgroup_reduce minsi %long : (i64) -> i64"),
		sometimes("%s = gpu.subgroup_reduce add %long cluster(size = 2, stride = 2) : (i64) -> i64"),
		sometimes("%m = gpu.subgroup_reduce minui %n : (i32) -> i32\n%s = arith.extui %m : i32 to i64"),
		sometimes("%m = gpu.subgroup_reduce maxsi %at : (index) -> index\n%s = arith.index_cast %m : index to i64"),
		sometimes("%f = arith.sitofp %n : i32 to f32\n%m = gpu.subgroup_reduce add %f : (f32) -> f32\n%s = arith.fptosi %m : f32 to i64"),
	}
	ids = `%lane = gpu.lane_id
		%id = gpu.subgroup_id : index
		%count = gpu.num_subgroups : index
		%place = arith.muli %lane, %count : index
		%code = arith.addi %place, %id : index
		%r = arith.index_cast %code : index to i64`
	// The subgroups of 32 go different ways.
	apart = []string{
		`%warp = arith.divui %n, %k32 : i32
		%r = scf.for %i = %warp to %k5 step %k2 iter_args(%sum = %long) -> i64 : i32 {
			%v, %ok = gpu.shuffle xor %sum, %i, %k32 : i64
			%next = arith.addi %sum, %v : i64
			scf.yield %next : i64
		}`,
		`%r = scf.while (%v = %n64) : (i64) -> i64 {
			%top, %ok = gpu.shuffle idx %v, %k16, %k32 : i64
			%limit = arith.constant 100 : i64
			%more = arith.cmpi slt, %top, %limit : i64
			scf.condition(%more) %v : i64
		} do { ^bb0(%v: i64):
			%other, %ok = gpu.shuffle up %v, %k1, %k32 : i64
			%next = arith.addi %v, %other : i64
			scf.yield %next : i64
		}`,
		`%low = arith.cmpi ult, %n, %k32 : i32
		%r = scf.if %low -> i64 {
			%zero = arith.constant 0 : index
			%old = memref.atomic_rmw addi %big, %out[%zero, %at] : (i64, memref<3x64xi64>) -> i64
			%v, %ok = gpu.shuffle down %long, %k1, %k32 : i64
			scf.yield %v : i64
		} else {
			%v = gpu.subgroup_reduce xor %long : (i64) -> i64
			scf.yield %v : i64
		}`,
	}
)

// everyKind reduces positive and negative values with idle lanes, which shows a wrong identity.
func everyKind() (bodies []string) {
	for _, x := range []string{"arith.addi %third, %k2", "arith.subi %third, %k4"} {
		for kind := range strings.FieldsSeq("add mul and or xor minsi minui maxsi maxui") {
			bodies = append(bodies, sometimes(fmt.Sprintf(`%%v = %s : i32
				%%m = gpu.subgroup_reduce %s %%v : (i32) -> i32
				%%s = arith.extsi %%m : i32 to i64`, x, kind)))
		}
		for kind := range strings.FieldsSeq("mul minnumf maxnumf minimumf maximumf") {
			bodies = append(bodies, sometimes(fmt.Sprintf(`%%v = %s : i32
				%%f = arith.sitofp %%v : i32 to f32
				%%m = gpu.subgroup_reduce %s %%f : (f32) -> f32
				%%s = arith.fptosi %%m : f32 to i64`, x, kind)))
		}
	}
	return bodies
}

func laneArgs(t *testing.T, source, width string) []*array.Array {
	_, shape, _ := strings.Cut(source, "memref<")
	shape, _, _ = strings.Cut(shape, ">")
	out, err := array.Parse(shape+"=0", 0)
	require.NoError(t, err)
	scalar, err := array.Parse("i32="+width, 0)
	require.NoError(t, err)
	return []*array.Array{out, scalar}
}

func TestSubgroupsAgreeWithInterpreter(t *testing.T) {
	sized := func(lanes int) *target.Target {
		wide := devices.Soft(t, soft.Options{}).Target()
		resized := *wide
		resized.SubgroupSize = lanes
		return &resized
	}
	for name, source := range map[string]string{
		"width 4":        laneProgram(32, 1, allModes("%k4")...),
		"width 6":        laneProgram(16, 1, allModes("%k6")...),
		"width 32":       laneProgram(40, 1, append(allModes("%k32"), ids)...),
		"width 64":       laneProgram(32, 2, append(allModes("%k64"), ids)...),
		"dynamic width":  laneProgram(32, 1, allModes("%width")...),
		"short rows":     laneProgram(3, 4, append(allModes("%k4"), ids, reductions[0])...),
		"types":          laneProgram(8, 1, otherTypes...),
		"wide types":     laneProgram(32, 1, append(otherTypes, shuffled("xor", "%k1", "%k16"))...),
		"every kind":     laneProgram(14, 1, everyKind()...),
		"idle lanes":     laneProgram(102, 1, reductions...),
		"wide and idle":  laneProgram(38, 1, append(reductions, "%r = gpu.subgroup_reduce add %long cluster(size = 8, stride = 2) : (i64) -> i64")...),
		"different ways": laneProgram(64, 1, apart...),
	} {
		t.Run(name, func(t *testing.T) {
			check := func(t *testing.T, device *driver.Device, tgt *target.Target) {
				p, err := e2e.Compile(t, source, compiler.Options{Target: tgt})
				require.NoError(t, err)
				exe, err := device.Load(p)
				require.NoError(t, err)
				defer exe.Close()
				got, want := laneArgs(t, source, "16"), laneArgs(t, source, "16")
				_, err = exe.Call(t.Context(), got...)
				require.NoError(t, err)
				module, err := ir.Parse("test.mlir", []byte(source))
				require.NoError(t, err)
				_, err = interp.Run(interp.WithSubgroupSize(t.Context(), tgt.SubgroupSize), module.Lookup("main"), want, nil)
				require.NoError(t, err)
				assert.NoError(t, array.Compare(got[0], want[0], array.Tolerance{}))
			}
			devices.Each(t, func(t *testing.T, device *driver.Device) { check(t, device, device.Target()) })
			for _, tgt := range []*target.Target{sized(0), sized(8), sized(64), sized(128), target.Portable()} {
				t.Run(fmt.Sprint(tgt.Name, tgt.SubgroupSize), func(t *testing.T) {
					check(t, devices.Soft(t, soft.Options{Target: tgt, Sanitize: true}), tgt)
				})
			}
		})
	}
}

func TestWarpSumOnAnyDevice(t *testing.T) {
	source := laneProgram(64, 1, `%r = scf.for %i = %k0 to %k5 step %k1 iter_args(%sum = %n64) -> i64 : i32 {
		%offset = arith.shli %k1, %i : i32
		%v, %ok = gpu.shuffle xor %sum, %offset, %k32 : i64
		%next = arith.addi %sum, %v : i64
		scf.yield %next : i64
	}`)
	e2e.Case{Source: source, Args: laneArgs(t, source, "0"), Judge: func(t testing.TB, args, _ []*array.Array) {
		for i := range 64 {
			assert.EqualValues(t, 496+i/32*1024, args[0].Int(i))
		}
	}}.Run(t)
}

func TestWidthBeyondSubgroup(t *testing.T) {
	source, device := laneProgram(64, 1, shuffled("xor", "%k1", "%width")), devices.Soft(t, soft.Options{})
	p, err := e2e.Compile(t, source, compiler.Options{Target: device.Target()})
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	_, err = exe.Call(t.Context(), laneArgs(t, source, "64")...)
	assert.ErrorContains(t, err, "more than the subgroup size")
}

func TestPlanRecordsTheSubgroupsThatAKernelNeeds(t *testing.T) {
	amd, err := target.Load("amd")
	require.NoError(t, err)
	varying, narrow := *amd, *amd
	varying.SubgroupSize, varying.MinSubgroupSize, varying.MaxSubgroupSize = 0, 0, 0
	narrow.SubgroupSize = 8
	for name, c := range map[string]struct {
		source string
		target *target.Target
		size   int
	}{
		"whole rows":   {laneProgram(64, 1, ids), amd, 32},
		"short rows":   {laneProgram(40, 1, ids), amd, 0},
		"no subgroups": {laneProgram(64, 1, "%r = arith.addi %n64, %n64 : i64"), amd, 0},
		"any size":     {laneProgram(64, 1, ids), &varying, 0},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := e2e.Compile(t, c.source, compiler.Options{Target: c.target})
			require.NoError(t, err)
			assert.Equal(t, c.size, p.Kernels[0].SubgroupSize)
			assert.Equal(t, c.size != 0, p.Kernels[0].FullSubgroups)

			p.Kernels[0].SubgroupSize, p.Kernels[0].FullSubgroups = 0, false // as in a plan of an earlier release
			if _, err = devices.Soft(t, soft.Options{Target: &narrow}).Load(p); c.size == 0 {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, "the subgroup size is not 32")
			}
		})
	}
}
