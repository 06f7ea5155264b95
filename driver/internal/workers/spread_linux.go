package workers

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// A thread starts with the name of the one that made it, which tells the driver's from Go's.
	driverName = "spvgen-driver"
	// lavapipe names the threads that draw. It then starts as many that compute, and leaves those their name.
	drawingName = "llvmpipe-"
)

var creating sync.Mutex

// Spread calls create, which makes a lavapipe device, and deals out the processors among the compute threads that it starts.
// That only affects speed, so whatever fails is left as it is.
func Spread(create func()) {
	creating.Lock()
	defer creating.Unlock()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	old := threads()
	var own [16]byte
	_, _, _ = unix.Syscall(unix.SYS_PRCTL, unix.PR_GET_NAME, uintptr(unsafe.Pointer(&own)), 0)
	rename(driverName)
	create()
	rename(unix.ByteSliceToString(own[:]))

	var computing []int
	drawing := 0
	for _, t := range started(old) {
		if t.name == driverName {
			neverPreempt(t.id)
		}
		if strings.HasPrefix(t.name, drawingName) {
			drawing++
		} else if t.name == driverName && len(computing) < drawing {
			computing = append(computing, t.id)
		}
	}
	var allowed unix.CPUSet
	if len(computing) > 1 && unix.SchedGetaffinity(0, &allowed) == nil && len(computing) <= allowed.Count() {
		for i, set := range deal(&allowed, len(computing)) {
			_ = unix.SchedSetaffinity(computing[i], &set)
		}
	}
}

// neverPreempt lets a thread that wakes this one run on. lavapipe wakes its threads while it holds the lock that they need.
func neverPreempt(id int) {
	if attr, err := unix.SchedGetAttr(id, 0); err == nil && attr.Policy == unix.SCHED_NORMAL {
		attr.Policy = unix.SCHED_BATCH
		_ = unix.SchedSetAttr(id, attr, 0)
	}
}

// started returns the threads that are not old, once each has had the time to take a name, and has gone to sleep.
func started(old []thread) (fresh []thread) {
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Microsecond) {
		fresh = slices.DeleteFunc(threads(), func(t thread) bool {
			return slices.ContainsFunc(old, func(o thread) bool { return o.id == t.id })
		})
		if !slices.ContainsFunc(fresh, func(t thread) bool { return t.name == driverName && !t.asleep }) {
			break
		}
	}
	return fresh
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

type thread struct {
	id     int
	name   string
	asleep bool
}

// threads returns those of the process, the oldest first.
func threads() (all []thread) {
	folder, err := os.Open("/proc/self/task")
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }()
	names, _ := folder.Readdirnames(0)
	for _, name := range names {
		var t thread
		status, _ := os.ReadFile("/proc/self/task/" + name + "/status")
		for line := range strings.Lines(string(status)) {
			switch key, value, _ := strings.Cut(strings.TrimSpace(line), ":\t"); key {
			case "Name":
				t.name = value
			case "State":
				t.asleep = strings.HasPrefix(value, "S")
			case "Pid", "NSpid":
				// In a container, /proc may number threads as the host does. The last number is the one that system calls take.
				t.id, _ = strconv.Atoi(value[strings.LastIndexByte(value, '\t')+1:])
			}
		}
		all = append(all, t)
	}
	return all
}

// rename names the calling thread.
func rename(name string) {
	text, _ := unix.BytePtrFromString(name)
	_, _, _ = unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_NAME, uintptr(unsafe.Pointer(text)), 0)
}
