package vkdevice_test

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/spvgen/spvgen/driver/internal/vkdevice"
)

// confined returns the sets of processors of the threads that may use fewer than the process.
func confined(t *testing.T) (sets []unix.CPUSet) {
	var all unix.CPUSet
	require.NoError(t, unix.SchedGetaffinity(os.Getpid(), &all))
	threads, err := os.ReadDir("/proc/self/task")
	require.NoError(t, err)
	for _, thread := range threads {
		var set unix.CPUSet
		if id, _ := strconv.Atoi(thread.Name()); unix.SchedGetaffinity(id, &set) == nil && set != all {
			sets = append(sets, set)
		}
	}
	return sets
}

func TestLavapipesWorkersGetProcessorsOfTheirOwn(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("there is only one processor")
	}
	t.Setenv("LP_NUM_THREADS", "2")
	if os.Getenv("WORKERS_TEST") == "" {
		// Mesa reads the C environment, which only a new process is sure to get.
		t.Setenv("WORKERS_TEST", "1")
		out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	open(t, "swiftshader", vkdevice.Options{})
	assert.Empty(t, confined(t))

	open(t, "lavapipe", vkdevice.Options{})
	sets := confined(t)
	require.Len(t, sets, 2)
	assert.Equal(t, runtime.NumCPU(), sets[0].Count()+sets[1].Count())
	assert.NotEqual(t, sets[0], sets[1])
}
