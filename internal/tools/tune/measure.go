package tune

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spvgen/spvgen/driver"
)

// Race lets two calls take turns, which cancels changes in the machine's speed, and returns the median of old's time over new's.
func Race(ctx context.Context, old, new *driver.Call, rounds int) (float64, error) {
	ratios := make([]float64, rounds)
	for i := range ratios {
		a, errA := Shortest(ctx, old)
		b, errB := Shortest(ctx, new)
		if err := cmp.Or(errA, errB); err != nil {
			return 0, err
		}
		ratios[i] = float64(a) / float64(b)
	}
	slices.Sort(ratios)
	return ratios[rounds/2], nil
}

// Shortest returns the shortest of the runs that fit in a turn.
func Shortest(ctx context.Context, call *driver.Call) (time.Duration, error) {
	const turn = 20 * time.Millisecond
	least := time.Duration(1<<63 - 1)
	for first := time.Now(); time.Since(first) < turn; {
		t, err := Time(ctx, call)
		if err != nil {
			return 0, err
		}
		least = min(least, t)
	}
	return least, nil
}

// Time runs a call once, with its arguments restored so that it does all the work, and returns how long the run took.
func Time(ctx context.Context, call *driver.Call) (time.Duration, error) {
	if err := call.Reset(); err != nil {
		return 0, err
	}
	start := time.Now()
	err := call.Run(ctx)
	return max(time.Since(start), 1), err
}
