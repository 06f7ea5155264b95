package language

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/vulkan"
	"github.com/spvgen/spvgen/spvgentest"
)

func onEach(t *testing.T, test func(t *testing.T, device *driver.Device)) {
	for _, name := range []string{"go", "swiftshader", "lavapipe"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			device, _ := driver.Open("go")
			if name != "go" {
				device = spvgentest.Open(t, name, vulkan.Options{})
			}
			defer device.Close()
			test(t, device)
		})
	}
}

func series[T int32 | float32 | uint64](n int, scale T) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(i*7919%101) * scale
	}
	return x
}

func TestValues(t *testing.T) {
	edges := []int64{0, 1, -1, 7, 8, 31, 32, 63, 64, -128, 65535, math.MinInt32, math.MaxInt32, 1 << 32, math.MinInt64, math.MaxInt64}
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	onEach(t, func(t *testing.T, d *driver.Device) {
		spvgentest.Compare(t, d, Integers, LoadIntegers, edges, make([]Results, len(edges)*len(edges)))
		spvgentest.Compare(t, d, Bits, LoadBits, series[uint64](70, 0x9E3779B97F4A7C15), make([][8]uint64, 70))
		spvgentest.Compare(t, d, Singles, LoadSingles, []float32{0, -1.5, 0.3, 7, nan, inf, -inf}, make([][9]float32, 7), array.Tolerance{Rel: 2e-6})
		record := Record{Small: -5, Wide: 1 << 40, At: [2]complex64{1 + 2i, 3i}}
		spvgentest.Compare(t, d, Structs, LoadStructs, []Record{record, {}, {Flag: true}, record, {Small: 9}}, record)
		spvgentest.Compare(t, d, Arrays, LoadArrays, series[int32](96, -3), make([][5]int32, 12))
		spvgentest.Compare(t, d, Tables, LoadTables, []int32{5, 6, 7}, []byte{1, 2})
		grids := []grid{{Tag: 1}, {Tag: 2}, {Tag: 3}, {Tag: 4}}
		for i := range grids {
			grids[i].Cells[39] = [50]float32(series(50, float32(i+1)))
		}
		spvgentest.Compare(t, d, Large, LoadLarge, grids)
		spvgentest.Compare(t, d, Scratch, LoadScratch, [][16]uint8{{2, 5, 15: 9}, {4, 6}, {1, 7}, {8, 8}}, 1<<17, new(float32))
		spvgentest.Compare(t, d, Swaps, LoadSwaps, series[int32](9, 1), series[int32](9, 3), series[int32](9, 1))
		spvgentest.Compare(t, d, Halves, LoadHalves, [][2]uint16{{1, 65535}, {3, 4}, {5, 6}}, [][4]int16{{-1, 2, 3, 4}, {5, 6, -7, 8}, {9}})
		if _, err := LoadDoubles(d); !d.Target().Float64 {
			if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "float64") {
				t.Errorf("float64 is not refused: %v", err)
			}
			return
		}
		spvgentest.Compare(t, d, Doubles, LoadDoubles, []float64{0.25, -1.5, 3, 9.75}, make([][8]float64, 4), array.Tolerance{Rel: 1e-13})
	})
}

func TestControl(t *testing.T) {
	onEach(t, func(t *testing.T, d *driver.Device) {
		spvgentest.Compare(t, d, Control, LoadControl, make([][5]int, 60))
		spvgentest.Compare(t, d, Relax, LoadRelax, series[int32](20, 1), make([]int32, 20))
	})
}

func TestFaults(t *testing.T) {
	onEach(t, func(t *testing.T, d *driver.Device) {
		spvgentest.Compare(t, d, Unbounded, LoadUnbounded, []int32{1}, []int64{1 << 62})
		fault, err := LoadFault(d)
		if err != nil {
			t.Fatal(err)
		}
		for way, want := range []string{"control.go:93:9: error: integer divide by zero", "control.go:95:9: error: negative shift amount",
			"control.go:97:11: error: slice bounds out of range in x[n:]", "control.go:100:16: error: index out of range in x[j]",
			"control.go:107:4: error: nil pointer dereference", "control.go:110:5: error: panic: negative"} {
			if err := fault.Call(t.Context(), way, -min(way, 1), make([]int32, 8)); !errors.Is(err, driver.ErrAssertion) || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
			spvgentest.Compare(t, d, Fault, LoadFault, way, 5, []int32{1, 2, 3, 4, 5, 6, 7, 8})
		}
	})
}

func TestParallel(t *testing.T) {
	onEach(t, func(t *testing.T, d *driver.Device) {
		for _, n := range []int{0, 50, 1000, 70001} {
			spvgentest.Compare(t, d, Reductions, LoadReductions, series[float32](n, 0.5), series[float32](n, -0.25))
		}
		spvgentest.Compare(t, d, Atomics, LoadAtomics, series[int32](500, -2), &Tally{Low: 3}, make([]int, 3))
		spvgentest.Compare(t, d, Idle, LoadIdle, [][4]int16{2: {1, 2, 3, 4}, 3: {5, -6, 7, 8}}, []int32{0, 1, 0, 1})
		spvgentest.Compare(t, d, Box, LoadBox, make([]int32, 42))
		spvgentest.Compare(t, d, Groups, LoadGroups, series[int32](512, 3), make([][5]int32, 512))
	})
}

func TestArgumentsMayShareWhatIsOnlyRead(t *testing.T) {
	d, _ := driver.Open("go")
	x := series[float32](9, 1)
	reductions, _ := LoadReductions(d)
	want, _, _, _, _ := Reductions(x, x)
	if got, _, _, _, _, err := reductions.Call(t.Context(), x, x); err != nil || got != want {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	both := make([]int32, 8)
	relax, _ := LoadRelax(d)
	if _, err := relax.Call(t.Context(), both[:5], both[3:]); !errors.Is(err, driver.ErrArgument) || !strings.Contains(err.Error(), "writes to now, which shares memory with next") {
		t.Error(err)
	}
	atomics, _ := LoadAtomics(d)
	if err := atomics.Call(t.Context(), nil, nil, nil); !errors.Is(err, driver.ErrArgument) || !strings.Contains(err.Error(), "tally of Atomics is nil") {
		t.Error(err)
	}
}
