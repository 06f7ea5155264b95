package floats_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/floats"
	"github.com/spvgen/spvgen/internal/spvtest"
)

// upstream returns the bytes of the one constant that mlir-opt, which computes with LLVM's APFloat, makes of some ops.
func upstream(t *testing.T, ops, result string) []byte {
	text := spvtest.MLIROpt(t, fmt.Sprintf("func.func @f() -> %s {\n%s\nreturn %%r : %[1]s }", result, ops),
		"--canonicalize", "--mlir-print-elementsattrs-with-hex-if-larger=0")
	found := regexp.MustCompile(`"0x(\w+)"> : ` + result).FindStringSubmatch(text)
	require.NotNil(t, found, text)
	data, err := hex.DecodeString(found[1])
	require.NoError(t, err)
	return data
}

// numbers returns the finite values of f, in order.
func numbers(f *floats.Format) (all []float64) {
	for code := range uint64(1) << f.Width() {
		if v := f.Value(code); math.Abs(v) <= math.MaxFloat64 {
			all = append(all, v)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// probes returns each number of f, each tie, their neighbours, and some past the ends.
func probes(f *floats.Format) (all []float64) {
	values := numbers(f)
	values = append(values, 2*values[len(values)-1]-values[len(values)-2], 2*values[len(values)-1], 1e300)
	for i, v := range values[:len(values)-1] {
		for _, x := range []float64{v, (v + values[i+1]) / 2} {
			all = append(all, x, -x, math.Nextafter(x, math.Inf(1)), math.Nextafter(x, math.Inf(-1)))
		}
	}
	return all
}

func TestEveryCodeHasUpstreamsValue(t *testing.T) {
	for _, f := range floats.Small {
		codes := make([]byte, 1<<f.Width())
		for i := range codes {
			codes[i] = byte(i)
		}
		narrow, wide := fmt.Sprintf("tensor<%dx%s>", len(codes), f.Name), fmt.Sprintf("tensor<%dxf64>", len(codes))
		// A signalling NaN is not folded.
		for i, code := range codes {
			if f.Specials == floats.IEEE && math.IsNaN(f.Value(uint64(code))) {
				codes[i] |= byte(f.NaN())
			}
		}
		data := upstream(t, fmt.Sprintf(`%%c = arith.constant dense<"0x%X"> : %s %%r = arith.extf %%c : %[2]s to %s`, codes, narrow, wide), wide)
		for i, code := range codes {
			want := math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
			if f.Specials == floats.Powers && code == 0xFF {
				want = math.NaN() // APFloat widens this NaN to an infinity
			}
			assert.Equal(t, fmt.Sprint(want), fmt.Sprint(f.Value(uint64(code))), "%#x in %s", code, f.Name)
		}
	}
}

func TestRoundingIsUpstreams(t *testing.T) {
	for _, f := range floats.Small {
		values := probes(f)
		if f.Sign() == 0 {
			values = slices.DeleteFunc(values, math.Signbit) // APFloat puts their sign into the exponent
		}
		literals := make([]string, len(values))
		for i, v := range values {
			literals[i] = fmt.Sprintf("%.17e", v)
		}
		narrow := fmt.Sprintf("tensor<%dx%s>", len(values), f.Name)
		for i, want := range upstream(t, fmt.Sprintf("%%r = arith.constant dense<[%s]> : %s", strings.Join(literals, ", "), narrow), narrow) {
			require.Equal(t, uint64(want), f.Bits(values[i]), "%v in %s", values[i], f.Name)
		}
	}
}

func TestModesPickTheRightNeighbour(t *testing.T) {
	for _, f := range append(floats.Small[:], floats.F16) {
		values := numbers(f)
		for _, v := range probes(f) {
			at, exact := slices.BinarySearch(values, v)
			if !exact && (at == 0 || at == len(values)) {
				continue
			}
			below, above := values[at], values[at]
			if !exact {
				below = values[at-1]
			}
			inward, nearest := below, above
			if v < 0 {
				inward = above
			}
			if v-below < above-v || v-below == above-v && v < 0 {
				nearest = below
			}
			for mode, want := range map[floats.Rounding]float64{floats.Downward: below, floats.Upward: above, floats.TowardZero: inward, floats.NearestAway: nearest} {
				if got := f.Value(f.Round(v, mode)); got != want {
					t.Fatalf("%v in %s, mode %d, is %v and not %v", v, f.Name, mode, got, want)
				}
			}
		}
		assert.Equal(t, f.Largest(), f.Round(1e300, floats.TowardZero), f.Name)
		assert.Equal(t, f.Overflow(), f.Round(1e300, floats.Upward), f.Name)
	}
}
