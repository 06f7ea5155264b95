package driver_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/vk"
	"github.com/spvgen/spvgen/internal/spvtest/testenv"
)

var soak = flag.Bool("soak", false, "look for leaks over 100,000 calls and 1,000 cycles")

// usage is what the process holds.
type usage struct {
	heap, resident, goroutines, threads, files int
}

func measureUsage(t *testing.T) usage {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	time.Sleep(20 * time.Millisecond) // for threads and goroutines that are ending
	runtime.GC()
	debug.FreeOSMemory()
	entries := func(dir string) int {
		list, err := os.ReadDir(dir)
		require.NoError(t, err)
		return len(list)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	var mapped, pages int
	_, err = fmt.Sscan(string(statm), &mapped, &pages)
	require.NoError(t, err)
	return usage{
		heap: int(stats.HeapAlloc), resident: pages * os.Getpagesize(), goroutines: runtime.NumGoroutine(),
		threads: entries("/proc/self/task"), files: entries("/proc/self/fd"),
	}
}

func length(quick, full int) int {
	if *soak {
		return full
	}
	return quick
}

// checkSteady fails if the process grows over many steps, after some that warm it up.
func checkSteady(t *testing.T, steps int, step func()) {
	for range 1 + steps/10 {
		step()
	}
	before := measureUsage(t)
	after := before
	for done := 1; done <= steps; done++ {
		if step(); done == steps || done == steps/2 {
			after = measureUsage(t)
			t.Logf("from %+v to %+v in %d steps", before, after, done)
		}
	}
	assert.Less(t, after.heap-before.heap, 128<<10, "Go heap")
	if !racing() { // the detector's own records grow
		assert.Less(t, after.resident-before.resident, 16<<20, "resident memory")
	}
	assert.LessOrEqual(t, after.goroutines, before.goroutines, "goroutines")
	assert.LessOrEqual(t, after.threads, before.threads+4+runtime.GOMAXPROCS(0), "threads, of which Go keeps a few spare")
	assert.LessOrEqual(t, after.files, before.files, "file descriptors")
}

func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// countOn returns a step of three calls.
func countOn(t *testing.T, device *driver.Device) func() {
	exe, i := load(t, device, addProgram(t)), int32(0)
	return func() {
		i++
		start := make([]int32, 1+i/5%3)
		start[0] = i
		end, err := count(t.Context(), device, exe, start)
		require.NoError(t, err)
		require.Equal(t, i+3, end[0])
	}
}

func openByName(t *testing.T, name string) *driver.Device {
	device, err := driver.Open(name)
	if errors.Is(err, driver.ErrNoDevice) {
		testenv.Missing(t, "%v", err)
	}
	require.NoError(t, err)
	return device
}

func TestLeaks(t *testing.T) {
	steps := length(300, 100_000/3+1)
	for _, name := range []string{"swiftshader", "lavapipe", "go"} {
		t.Run("calls/"+name, func(t *testing.T) {
			device := openByName(t, name)
			checkSteady(t, steps, countOn(t, device))
			require.NoError(t, device.Close())
		})
		t.Run("cycles/"+name, func(t *testing.T) {
			checkSteady(t, length(5, 1000), func() {
				device := openByName(t, name)
				exe, err := device.Load(compileFor(t, device, `func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
				  %y = arith.mulf %x, %x : tensor<3xf32>
				  return %y : tensor<3xf32>
				}`))
				require.NoError(t, err)
				require.Equal(t, "[1 4 9]", call(t, exe, "3xf32=1,2,3"))
				_, err = device.Upload(t.Context(), parse(t, "100000xi8")[0]) // Close must release this too
				require.NoError(t, err)
				require.NoError(t, device.Close())
			})
		})
	}
	// This judges no memory, which grows with each submission under the validation layer.
	t.Run("objects", func(t *testing.T) {
		step := countOn(t, newApplication(t, "swiftshader", vk.PhysicalDeviceFeatures{}).spyOn())
		step()
		live := spy.live
		for range steps {
			step()
			require.Equal(t, live, spy.live, "Vulkan objects")
		}
	})
}
