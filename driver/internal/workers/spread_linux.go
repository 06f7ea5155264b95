package workers

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// A thread starts with the name of the one that made it, which tells the driver's from Go's.
	driverName = "spvgen-driver"
	// lavapipe names the threads that draw. It then starts as many that compute, and leaves those their name.
	drawingName = "llvmpipe-"
)

var creating sync.Mutex

// Spread calls create, which makes a device, and deals out the processors among the compute threads that it starts.
// That only affects speed, so whatever fails is left as it is.
func Spread(create func()) {
	creating.Lock()
	defer creating.Unlock()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	self, old := unix.Gettid(), threads()
	if !slices.Contains(old, self) {
		create() // /proc is missing, or numbers the threads of another namespace
		return
	}
	own := nameOf(self)
	rename(self, driverName)
	create()
	rename(self, own)

	var computing []int
	drawing := 0
	for _, id := range threads() {
		switch name := nameOf(id); {
		case slices.Contains(old, id):
		case strings.HasPrefix(name, drawingName):
			drawing++
		case name == driverName && len(computing) < drawing:
			computing = append(computing, id)
		}
	}
	var allowed unix.CPUSet
	if len(computing) > 1 && unix.SchedGetaffinity(0, &allowed) == nil && len(computing) <= allowed.Count() {
		for i, set := range deal(&allowed, len(computing)) {
			_ = unix.SchedSetaffinity(computing[i], &set)
		}
	}
}

// deal divides a set into n, which leaves the system a choice where there are more processors than threads.
func deal(all *unix.CPUSet, n int) []unix.CPUSet {
	sets := make([]unix.CPUSet, n)
	for cpu, dealt := 0, 0; dealt < all.Count(); cpu++ {
		if all.IsSet(cpu) {
			sets[dealt%n].Set(cpu)
			dealt++
		}
	}
	return sets
}

// threads returns those of the process, the oldest first.
func threads() (ids []int) {
	folder, err := os.Open("/proc/self/task")
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(0)
	for _, name := range names {
		id, _ := strconv.Atoi(name)
		ids = append(ids, id)
	}
	return ids
}

func namePath(id int) string { return "/proc/self/task/" + strconv.Itoa(id) + "/comm" }

func nameOf(id int) string {
	name, _ := os.ReadFile(namePath(id))
	return strings.TrimSuffix(string(name), "\n")
}

func rename(id int, name string) { _ = os.WriteFile(namePath(id), []byte(name), 0) }
