package scf2spirv_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvgen/spvgen/ir"
)

// These tests put each op where a driver's optimizer would rewrite it: behind a cast, or beside a constant.

// operand is something that a probe takes in place of a loaded value.
type operand struct {
	name string
	// text defines $V from the loaded value $L.
	text  string
	value func(loaded uint64) uint64
}

// with returns p, which is on the type t, with o as its operand %x or %y.
func (p probe) with(t *ir.Type, which string, o operand) probe {
	v := "%t" + which[1:]
	p.name += fmt.Sprintf(" with %s as %s", o.name, which)
	p.text = strings.NewReplacer("$V", v, "$L", which).Replace(o.text) + "\n" +
		strings.NewReplacer(which, v, "$T", t.String()).Replace(p.text)
	if defined := p.defined; defined != nil && which == "%x" {
		p.defined = func(x, y uint64) bool { return defined(o.value(x), y) }
	} else if defined != nil {
		p.defined = func(x, y uint64) bool { return defined(x, o.value(y)) }
	}
	return p
}

func (p probe) isBinary() bool {
	return strings.Contains(p.text, "%y") && !strings.Contains(p.text, "%z")
}

func literal(c ir.ScalarAttr) operand {
	return operand{c.String(), "$V = arith.constant " + c.String(), func(uint64) uint64 { return c.Bits }}
}

// found is a constant that only the driver knows for one, since it comes out of a loop.
func found(c ir.ScalarAttr) operand {
	o := literal(c)
	o.name += " from a loop"
	o.text = fmt.Sprintf(`$Vc = arith.constant %v
		$V0 = arith.constant 0 : i32
		$V1 = arith.constant 1 : i32
		$V = scf.for %%k = $V0 to $V1 step $V1 iter_args(%%a = $Vc) -> %v : i32 { scf.yield %%a : %[2]v }`, c, c.Type)
	return o
}

func widened(name string, from, to *ir.Type) operand {
	value := func(bits uint64) uint64 { return bits }
	switch name {
	case "extsi":
		value = func(bits uint64) uint64 { return to.IntBits(from.IntValue(bits)) }
	case "extf":
		value = func(bits uint64) uint64 { return to.FloatBits(from.FloatValue(bits)) }
	}
	return operand{fmt.Sprint(name, " to ", to), fmt.Sprintf("$V = arith.%s $L : %v to %v", name, from, to), value}
}

func named(probes []probe, names string) []probe {
	return slices.DeleteFunc(slices.Clone(probes), func(p probe) bool { return !slices.Contains(strings.Fields(names), p.name) })
}

// checkAll keeps each kernel small, since drivers take more than linear time.
func (m machine) checkAll(t *testing.T, in *ir.Type, operands [][3]uint64, probes []probe) {
	t.Helper()
	for some := range slices.Chunk(probes, 48) {
		m.check(t, in, operands, some)
	}
}

func TestIntegersBehindWidening(t *testing.T) {
	onDevices(t, func(t *testing.T, m machine) {
		for _, types := range [][2]*ir.Type{{ir.I1, ir.I64}, {ir.I8, ir.I32}, {ir.I16, ir.I64}, {ir.I32, ir.I64}} {
			from, to := types[0], types[1]
			alone := intProbes(to, floatTypes(m, ir.F16, ir.F32))
			var probes []probe
			for _, wide := range []operand{widened("extsi", from, to), widened("extui", from, to)} {
				for _, p := range alone {
					probes = append(probes, p.with(to, "%x", wide).with(to, "%y", wide))
				}
				for _, p := range named(alone, "eq slt sge sgt ult uge minsi maxsi maxui") {
					probes = append(probes,
						p.with(to, "%x", wide).with(to, "%y", found(ir.IntAttr(to, 3))),
						p.with(to, "%x", literal(ir.IntAttr(to, -2))).with(to, "%y", wide),
						p.with(to, "%x", wide).with(to, "%y", literal(ir.IntAttr(to, 1<<(from.Width()-1)))))
				}
			}
			t.Run(from.String(), func(t *testing.T) { m.checkAll(t, from, intOperands(from)[:512], probes) })
		}
	})
}

func TestFloatsBehindWidening(t *testing.T) {
	onDevices(t, func(t *testing.T, m machine) {
		types := floatTypes(m, ir.F16, ir.F32)
		for i, to := range types[1:] {
			from := types[i]
			wide := widened("extf", from, to)
			var probes []probe
			for _, p := range exactProbes(to) {
				probes = append(probes, p.with(to, "%x", wide).with(to, "%y", wide).with(to, "%z", wide))
			}
			t.Run(from.String(), func(t *testing.T) { m.checkAll(t, from, floatOperands(from, 500), probes) })
		}
	})
}

func TestIntegersBesideConstants(t *testing.T) {
	onDevices(t, func(t *testing.T, m machine) {
		for _, in := range []*ir.Type{ir.I32, ir.I64} {
			top := int64(1) << (in.Width() - 1)
			var probes []probe
			for _, p := range intProbes(in, nil) {
				for _, n := range []int64{0, 1, -1, 7, 8, -8, 24, math.MinInt32, 1<<32 - 1, top, top - 1} {
					if c := literal(ir.IntAttr(in, n)); p.isBinary() && p.name != "ipowi" {
						probes = append(probes, p.with(in, "%y", c), p.with(in, "%x", c))
					}
				}
			}
			if in == ir.I32 || m.target.Int64 { // emulation leaves only ops on i32
				t.Run(in.String(), func(t *testing.T) { m.checkAll(t, in, intOperands(in)[:512], probes) })
			}
		}
	})
}

func TestFloatsBesideConstants(t *testing.T) {
	onAllTargets(t, func(t *testing.T, m machine) {
		for _, in := range floatTypes(m, ir.F32) {
			var probes []probe
			for _, p := range exactProbes(in) {
				for _, v := range []float64{0, math.Copysign(0, -1), 1, -1, 3, math.Inf(1), math.NaN()} {
					if !p.isBinary() {
						continue
					}
					for _, c := range []operand{literal(ir.FloatAttr(in, v)), found(ir.FloatAttr(in, v))} {
						probes = append(probes, p.with(in, "%y", c), p.with(in, "%x", c))
					}
				}
			}
			t.Run(in.String(), func(t *testing.T) { m.checkAll(t, in, floatOperands(in, 100), probes) })
		}
	})
}

func TestZerosFromAnywhere(t *testing.T) {
	const text = `(%%x: memref<1xf32>, %%spare: memref<1xf32>) kernel {
		%%c0 = arith.constant 0 : index
		%%zero = arith.constant 0.0 : f32
		%%one = arith.constant 1.0 : f32
		%%lane = gpu.thread_id x
		%%first = arith.cmpi eq, %%lane, %%c0 : index
		%%v = memref.load %%x[%%c0] : memref<1xf32>
		%s
		%%r = arith.divf %%v, %%z : f32
		memref.store %%r, %%x[%%c0] : memref<1xf32>
		gpu.return }`
	onDevices(t, func(t *testing.T, m machine) {
		for _, source := range []string{
			"%z = arith.select %first, %zero, %v : f32",
			"%z = scf.if %first -> f32 { scf.yield %zero : f32 } else { scf.yield %v : f32 }",
			"%n = arith.cmpi ne, %lane, %c0 : index\n%z = scf.if %n -> f32 { %s = math.sqrt %v : f32 scf.yield %s : f32 } else { scf.yield %zero : f32 }",
			"%z = arith.subf %one, %one : f32",
			"%i = arith.index_cast %lane : index to i32\n%z = arith.sitofp %i : i32 to f32",
			"memref.store %zero, %spare[%c0] : memref<1xf32>\n%z = memref.load %spare[%c0] : memref<1xf32>",
			"%a = memref.alloca() : memref<1xf32>\nmemref.store %zero, %a[%c0] : memref<1xf32>\n%z = memref.load %a[%c0] : memref<1xf32>",
			"%a = memref.alloca() : memref<1xf32, 3>\ngpu.barrier\nmemref.store %zero, %a[%c0] : memref<1xf32, 3>\n%z = memref.load %a[%c0] : memref<1xf32, 3>",
		} {
			assert.Equal(t, math.Inf(-1), m.call(t, fmt.Sprintf(text, source), "1xf32=-3", "1xf32=5")[0].Float(0), source)
		}
	})
}

// A driver may take a cast and its opposite to cancel.
func TestCastsThereAndBack(t *testing.T) {
	onAllTargets(t, func(t *testing.T, m machine) {
		trip := func(there, back string, in, via *ir.Type, defined func(x, y uint64) bool) probe {
			text := fmt.Sprintf("%%t = arith.%s %%x : $T to %v\n%%r = arith.%s %%t : %[2]v to $T", there, via, back)
			return probe{name: fmt.Sprint(there, " to ", via, " and ", back), text: text, result: in, defined: defined}
		}
		for _, in := range []*ir.Type{ir.I32, ir.I64} {
			fits := func(x, _ uint64) bool { return x < 3<<(in.Width()-3) }
			probes := []probe{trip("trunci", "extsi", in, ir.I8, nil), trip("trunci", "extui", in, ir.I16, nil)}
			for _, via := range floatTypes(m, ir.BF16, ir.F32) {
				probes = append(probes, trip("sitofp", "fptosi", in, via, fits), trip("uitofp", "fptoui", in, via, fits),
					trip("sitofp", "fptoui", in, via, fits))
			}
			m.check(t, in, intOperands(in), probes)
		}
		for _, in := range floatTypes(m, ir.F32) {
			fits := func(x, _ uint64) bool { return math.Abs(in.FloatValue(x)) < 1<<31 }
			unsigned := func(x, _ uint64) bool { return in.FloatValue(x) > -1 && in.FloatValue(x) < 1<<32 }
			probes := []probe{trip("truncf", "extf", in, ir.F16, nil)}
			for _, via := range []*ir.Type{ir.I32, ir.I64} {
				probes = append(probes, trip("fptosi", "sitofp", in, via, fits), trip("fptoui", "uitofp", in, via, unsigned))
			}
			if in == ir.F64 {
				normal := func(x, _ uint64) bool { return math.Abs(in.FloatValue(x)) > 0x1p-126 }
				probes = append(probes, trip("truncf", "extf", in, ir.F32, normal))
			}
			m.check(t, in, floatOperands(in, 500), probes)
		}
	})
}
