package driver

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEstimatesFollowMeasuredTimes(t *testing.T) {
	k := &kernel{timing: timing{factor: 1}}
	after := func(taken time.Duration) float64 {
		load{0.2, []share{{k, 0.2, k.timing.factor}}}.learn(taken)
		return k.timing.factor
	}
	assert.InDelta(t, 1, after(300*time.Millisecond), 1e-9)
	assert.InDelta(t, 4, after(800*time.Millisecond), 1e-9)
	assert.InDelta(t, 1, after(time.Millisecond), 1e-9, "trust grows slowly")
	for range 10 {
		after(time.Millisecond)
	}
	assert.InDelta(t, leastFactor, k.timing.factor, 1e-9)
}

func TestCauseOfALoss(t *testing.T) {
	assert.ErrorContains(t, explainLoss(ErrDeviceLost, 2100*time.Millisecond), "after 2.1 s in one submission; the system's watchdog has probably")
	assert.ErrorContains(t, explainLoss(ErrDeviceLost, time.Millisecond), "too soon")
}
