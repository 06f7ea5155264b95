package driver

import (
	"math"
	"time"

	"github.com/spvgen/spvgen/program"
)

// started is the zero of the clock. Small readings still tell times apart once demoted to f32.
var started = time.Now()

// floatOp computes a binary step on the bits of two f64 values.
func floatOp(op program.Op, a, b uint64) uint64 {
	x, y := math.Float64frombits(a), math.Float64frombits(b)
	switch op {
	case program.OpAddF:
		return math.Float64bits(x + y)
	case program.OpSubF:
		return math.Float64bits(x - y)
	case program.OpMulF:
		return math.Float64bits(x * y)
	}
	return math.Float64bits(x / y)
}
