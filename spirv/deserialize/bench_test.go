package deserialize_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/spirv/deserialize"
	"github.com/spvgen/spvgen/spirv/serialize"
)

// longShader is one function with n loops, each of which a value leaves by a break.
func longShader(n int) string {
	const loop = `while (true) { if ((x & 1) == 0) { x /= 2; if (x < 3) { y += x; break; } continue; } x = 3 * x + data[y]; }
		switch (y & 3) { case 0: x += y; case 1: data[x] = y; break; default: x -= 1; }`
	return "#version 450\nlayout(binding = 0) buffer Data { int data[]; };\nvoid main() { int x = data[0], y = 0;\n" +
		strings.Repeat(loop+"\n", n) + "data[1] = y; }"
}

// BenchmarkRoundTrip compares binary to IR to binary with the same by spirv-opt, at two sizes.
// The former includes all the decoder's checks; the latter, the start of a process. They take
// turns, so that both meet the same load, and the metrics are medians.
func BenchmarkRoundTrip(b *testing.B) {
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(300)) // as the command does
	}
	for _, loops := range []int{100, 1000} {
		b.Run(fmt.Sprint(loops), func(b *testing.B) {
			binary := inSSAForm(b, longShader(loops))
			var ours, theirs, ratios []float64
			for b.Loop() {
				start := time.Now()
				module, err := deserialize.Module(binary)
				require.NoError(b, err)
				_, err = serialize.Modules(module)
				require.NoError(b, err)
				turn := time.Now()
				spvtest.Run(b, binary, "spirv-opt", "--skip-validation", "-", "-o", "-")
				our, their := 1000*turn.Sub(start).Seconds(), 1000*time.Since(turn).Seconds()
				ours, theirs, ratios = append(ours, our), append(theirs, their), append(ratios, our/their)
			}
			b.ReportMetric(0, "ns/op") // it would be the sum of both
			b.ReportMetric(median(ours), "spvgen-ms")
			b.ReportMetric(median(theirs), "spirv-opt-ms")
			b.ReportMetric(median(ratios), "spvgen/spirv-opt")
		})
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
