package driver

import (
	"errors"
	"math/bits"

	"github.com/spvgen/spvgen/program"
)

func truncate(v uint64, width int) uint64 { return v << (64 - width) >> (64 - width) }

func signExtend(v uint64, width int) int64 { return int64(v<<(64-width)) >> (64 - width) }

// integerOp computes a binary step on integers of the given width.
func integerOp(op program.Op, a, b uint64, width int) (uint64, error) {
	a, b = truncate(a, width), truncate(b, width)
	sa, sb := signExtend(a, width), signExtend(b, width)
	var v uint64
	switch op {
	case program.OpAddI:
		v = a + b
	case program.OpSubI:
		v = a - b
	case program.OpMulI:
		v = a * b
	case program.OpMulHighUI:
		high, low := bits.Mul64(a, b)
		v = high<<(64-width) | low>>width
	case program.OpMulHighSI:
		high, low := bits.Mul64(uint64(sa), uint64(sb))
		high -= uint64(sa>>63&sb + sb>>63&sa)
		v = high<<(64-width) | low>>width
	case program.OpAndI:
		v = a & b
	case program.OpOrI:
		v = a | b
	case program.OpXOrI:
		v = a ^ b
	case program.OpShLI:
		v = a << b
	case program.OpShRUI:
		v = a >> b
	case program.OpShRSI:
		v = uint64(sa >> b)
	case program.OpMinUI:
		v = min(a, b)
	case program.OpMaxUI:
		v = max(a, b)
	case program.OpMinSI:
		v = uint64(min(sa, sb))
	case program.OpMaxSI:
		v = uint64(max(sa, sb))
	case program.OpDivSI, program.OpDivUI, program.OpCeilDivSI, program.OpCeilDivUI,
		program.OpFloorDivSI, program.OpRemSI, program.OpRemUI:
		if b == 0 {
			return 0, errors.New("integer division by zero")
		}
		v = divide(op, a, b, sa, sb)
	default:
		v = oneIf(compare(op, a, b, sa, sb))
	}
	return truncate(v, width), nil
}

func oneIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

func divide(op program.Op, a, b uint64, sa, sb int64) uint64 {
	switch op {
	case program.OpDivUI:
		return a / b
	case program.OpRemUI:
		return a % b
	case program.OpCeilDivUI:
		return a/b + oneIf(a%b != 0)
	case program.OpRemSI:
		return uint64(sa % sb)
	case program.OpCeilDivSI:
		return uint64(sa/sb) + oneIf(sa%sb != 0 && (sa < 0) == (sb < 0))
	case program.OpFloorDivSI:
		return uint64(sa/sb) - oneIf(sa%sb != 0 && (sa < 0) != (sb < 0))
	}
	return uint64(sa / sb)
}

func compare(op program.Op, a, b uint64, sa, sb int64) bool {
	switch op {
	case program.OpEQ:
		return a == b
	case program.OpNE:
		return a != b
	case program.OpSLT:
		return sa < sb
	case program.OpSLE:
		return sa <= sb
	case program.OpSGT:
		return sa > sb
	case program.OpSGE:
		return sa >= sb
	case program.OpULT:
		return a < b
	case program.OpULE:
		return a <= b
	case program.OpUGT:
		return a > b
	}
	return a >= b
}
