package language

import (
	"testing"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/spvgentest"
)

func TestWhatRandomKernelsFound(t *testing.T) {
	onEach(t, func(t *testing.T, d *driver.Device) {
		spvgentest.Compare(t, d, OnlyOnTheHost, LoadOnlyOnTheHost, 21)
		spvgentest.Compare(t, d, DownToAMinimum, LoadDownToAMinimum, -2, make([]uint32, 3))
		spvgentest.Compare(t, d, RunsOffTheEnd, LoadRunsOffTheEnd, make([]uint32, 3))
		spvgentest.Compare(t, d, ChoosesMemory, LoadChoosesMemory, series[int32](20, 1), [][3]int32{{1, 2, 3}, {4, 5, 6}}, make([]int32, 20))
		for first := range int32(4) {
			spvgentest.Compare(t, d, FarIndices, LoadFarIndices, []int32{first, 0}, []uint8{1}, []uint64{1}, 1<<40)
		}
		for _, order := range [][]uint32{{1, 0}, {1, 9}} {
			spvgentest.Compare(t, d, WaitsForAFailedLoop, LoadWaitsForAFailedLoop, order, make([]uint32, 2))
		}
	})
}

func TestTheSanitizerReportsAPanicAndNotWhatFollows(t *testing.T) {
	d, err := soft.Open(soft.Options{Sanitize: true})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	spvgentest.Compare(t, d, UsesAFailedQuotient, LoadUsesAFailedQuotient, []uint32{3, 4}, new(uint64), 3)
}
