package scf2spirv_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/dialect/memref"
	"github.com/spvgen/spvgen/internal/dialect/scf"
	"github.com/spvgen/spvgen/ir"
)

// probe is an expression of %x, %y and %z, whose last line defines %r.
type probe struct {
	name, text string
	result     *ir.Type
	// defined, if set, tells the operands on which the expression has one right answer.
	defined func(x, y uint64) bool
	// ulps is the allowed error of a float. Zero asks for the same bits, or two NaNs.
	ulps float64
}

func dtypeOf(t *ir.Type) array.DType {
	name := t.String()
	if t != ir.I1 && t.IsIntOrIndex() {
		name = fmt.Sprint("i", 8*t.Bytes())
	}
	dtype, _ := array.ParseDType(name)
	return dtype
}

// probeKernel computes every probe on one element for each invocation. Results of one type share a buffer.
func probeKernel(in *ir.Type, probes []probe, n int) (text string, results []*ir.Type) {
	var body strings.Builder
	for i, p := range probes {
		if !slices.Contains(results, p.result) {
			results = append(results, p.result)
		}
		unique := strings.NewReplacer("%r", fmt.Sprintf("%%r%d", i), "%t", fmt.Sprintf("%%t%d", i), "$T", in.String())
		fmt.Fprintf(&body, "%s\n%%o%[2]d = arith.constant %[3]d : index\n%%p%[2]d = arith.addi %%i, %%o%[2]d : index\n", unique.Replace(p.text), i, i*n)
		fmt.Fprintf(&body, "memref.store %%r%d, %%%v[%%p%[1]d] : memref<?x%[2]v>\n", i, p.result)
	}
	params, loads := "", ""
	for _, name := range []string{"x", "y", "z"} {
		params += fmt.Sprintf(", %%%ss: memref<?x%v>", name, in)
		loads += fmt.Sprintf("%%%s = memref.load %%%[1]ss[%%i] : memref<?x%v>\n", name, in)
	}
	for _, t := range results {
		params += fmt.Sprintf(", %%%v: memref<?x%[1]v>", t)
	}
	return fmt.Sprintf("(%s) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {\n%%i = gpu.global_id x\n%s%sgpu.return }",
		params[2:], loads, &body), results
}

// reference returns the function that computes v from the operands, by the definitions of the ops.
func reference(v *ir.Value) func(in [3]uint64) uint64 {
	op := v.Op()
	if c, ok := v.Constant().(ir.ScalarAttr); ok {
		return func([3]uint64) uint64 { return c.Bits }
	}
	if op.Is(memref.Load) {
		return func(in [3]uint64) uint64 { return in[op.Arg(0).Index()] }
	}
	if op.Is(scf.For) { // it only hands a value on
		return reference(op.Arg(3))
	}
	var args []func([3]uint64) uint64
	for _, arg := range op.Args() {
		args = append(args, reference(arg))
	}
	eval := op.Def.Eval(op, v.Index())
	return func(in [3]uint64) uint64 {
		var bits [3]uint64
		for i, arg := range args {
			bits[i] = arg(in)
		}
		return eval(bits[0], bits[1], bits[2])
	}
}

// check runs probes on the device, and logs the largest error of each that may have one.
func (m machine) check(t *testing.T, in *ir.Type, operands [][3]uint64, probes []probe) {
	t.Helper()
	for len(operands)%64 != 0 {
		operands = append(operands, operands[0])
	}
	n := len(operands)
	text, results := probeKernel(in, probes, n)
	fn := parseKernel(t, text)
	var args []*array.Array
	for i, elem := range append([]*ir.Type{in, in, in}, results...) {
		a, err := array.New(dtypeOf(elem), n*len(probes))
		require.NoError(t, err)
		for j := 0; i < 3 && j < n; j++ {
			a.SetBits(j, operands[j][i])
		}
		args = append(args, a)
	}
	m.run(t, fn, n/64, args...)
	i := 0
	for op := range fn.Body(0).Ops() {
		if op.Is(memref.Store) {
			out, first := args[op.Arg(1).Index()], i*n
			probes[i].compare(t, in, operands, reference(op.Arg(0)), func(j int) uint64 { return out.Bits(first + j) })
			i++
		}
	}
}

func (p probe) compare(t *testing.T, in *ir.Type, operands [][3]uint64, want func([3]uint64) uint64, got func(int) uint64) {
	t.Helper()
	worst, at := 0.0, 0
	for j, x := range operands {
		if p.defined != nil && !p.defined(x[0], x[1]) {
			continue
		}
		if e := p.distance(got(j), want(x)); e > worst {
			worst, at = e, j
		}
	}
	show := func(t *ir.Type, bits uint64) ir.ScalarAttr { return ir.ScalarAttr{Type: t, Bits: bits} }
	if x := operands[at]; worst > p.ulps {
		t.Errorf("%s of (%v, %v, %v) is %v, not %v: %g ulps off", p.name,
			show(in, x[0]), show(in, x[1]), show(in, x[2]), show(p.result, got(at)), show(p.result, want(x)), worst)
	} else if p.ulps > 0 {
		t.Logf("%s on %v: %g ulps", p.name, in, worst)
	}
}

// distance counts the floats between got and want. Devices may flush a denormal f32 or f64.
func (p probe) distance(got, want uint64) float64 {
	if got == want {
		return 0
	}
	if !p.result.IsFloat() {
		return math.Inf(1)
	}
	g, w := p.result.FloatValue(got), p.result.FloatValue(want)
	switch {
	case math.IsNaN(g) && math.IsNaN(w), g == 0 && isDenormal(p.result, want):
		return 0
	case math.IsNaN(g), math.IsNaN(w), math.Signbit(g) != math.Signbit(w):
		return math.Inf(1)
	}
	return float64(max(got, want) - min(got, want))
}

func isDenormal(t *ir.Type, bits uint64) bool {
	least := 0x1p-126
	if t == ir.F64 {
		least = 0x1p-1022
	}
	v := math.Abs(t.FloatValue(bits))
	return v > 0 && v < least
}

// operandsOf pairs every edge value with every other, and adds n random triples.
func operandsOf(edges []uint64, n int, random func(*rand.Rand) uint64) [][3]uint64 {
	r := rand.New(rand.NewPCG(1, 2))
	var operands [][3]uint64
	for _, x := range edges {
		for _, y := range edges {
			operands = append(operands, [3]uint64{x, y, edges[r.IntN(len(edges))]})
		}
	}
	for range n {
		operands = append(operands, [3]uint64{random(r), random(r), random(r)})
	}
	return operands
}
