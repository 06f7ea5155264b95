package vkdevice_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/spvgen/spvgen/driver/internal/vkdevice"
)

// confined returns the masks of processors of the threads that may use fewer than the process.
func confined(t *testing.T) (masks []string) {
	allowed := func(status string) string {
		text, _ := os.ReadFile(status) // the thread may have ended
		return regexp.MustCompile(`Cpus_allowed:.*`).FindString(string(text))
	}
	threads, err := filepath.Glob("/proc/self/task/*/status")
	require.NoError(t, err)
	for _, thread := range threads {
		if mask := allowed(thread); mask != "" && mask != allowed("/proc/self/status") {
			masks = append(masks, mask)
		}
	}
	return masks
}

// canConfine reports whether the system lets a thread choose its processors, and shows the choice. Some sandboxes do not.
func canConfine(t *testing.T) bool {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, one unix.CPUSet
	if unix.SchedGetaffinity(0, &all) != nil || all.Count() < 2 {
		return false
	}
	for cpu := 0; one.Count() == 0; cpu++ {
		if all.IsSet(cpu) {
			one.Set(cpu)
		}
	}
	defer func() { _ = unix.SchedSetaffinity(0, &all) }()
	return unix.SchedSetaffinity(0, &one) == nil && len(confined(t)) > 0
}

func TestLavapipesWorkersGetProcessorsOfTheirOwn(t *testing.T) {
	t.Setenv("LP_NUM_THREADS", "2")
	if os.Getenv("WORKERS_TEST") == "" {
		if !canConfine(t) {
			t.Skip("threads cannot have processors of their own here")
		}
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
	assert.NotEqual(t, sets[0], sets[1])
}
