package schedule

import (
	"math"
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/linalg"
)

const (
	// Dynamic sizes are guessed to be equal, and such that a kernel has this many points, or that many if it reuses its operands.
	streamedPoints, reusedPoints = 2e6, 3e7
	leastGuess                   = 15
	// The lanes of a reduction over shortRow points, or fewer, tend to be spread over its outer loops.
	shortRow = 256
)

// sizes has a number for the size of each loop.
type sizes struct {
	size []float64
	// guessed is set if some are guesses, and batched if the first outer loop is taken to have the size 1.
	guessed, batched bool
}

func guessSizes(k *kernel.Kernel) sizes {
	isDynamic := func(loop int) bool { return !k.Loops[loop].Size.IsConst() }
	outer := k.Outer()
	// The first of several dynamic loops is most often a batch, which may well be 1.
	several := len(outer) > 2 || len(outer) == 2 && isDynamic(outer[1]) && k.Kind() == linalg.KindReduction && k.Points(k.Inner(), shortRow+1) <= shortRow
	s := sizes{size: slices.Repeat([]float64{1}, len(k.Loops)), batched: several && isDynamic(outer[0])}
	loops := slices.Concat(outer, k.Inner())
	if s.batched && slices.ContainsFunc(outer[1:], isDynamic) {
		loops = loops[1:]
	}
	loops = slices.DeleteFunc(loops, func(loop int) bool {
		s.size[loop] = float64(max(k.Loops[loop].Few(), 1))
		return k.Loops[loop].Few() > 0
	})
	guess := guessSize(k, loops)
	for _, loop := range loops {
		s.size[loop], s.guessed = k.Points([]int{loop}, guess), s.guessed || isDynamic(loop)
	}
	return s
}

func guessSize(k *kernel.Kernel, loops []int) int64 {
	if k.IsChain() {
		// A sequence is seldom longer.
		const tokens = 4097
		rows := slices.DeleteFunc(slices.Clone(loops), func(loop int) bool { return k.Loops[loop].Local })
		return min(spreadOver(k, rows, streamedPoints), tokens)
	}
	if k.Kind() >= linalg.KindContraction {
		return spreadOver(k, loops, reusedPoints)
	}
	return spreadOver(k, loops, streamedPoints)
}

// spreadOver returns the size that the dynamic ones among some loops must have for so many points.
func spreadOver(k *kernel.Kernel, loops []int, points float64) int64 {
	static := k.Points(loops, 1)
	dynamic := math.Log2(k.Points(loops, 2) / static)
	// An odd size has edges, as a real one may.
	return int64(max(leastGuess, math.Pow(points/static, 1/max(dynamic, 1)))) | 1
}
