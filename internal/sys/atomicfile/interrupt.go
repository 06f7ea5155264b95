package atomicfile

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

var (
	// handleSignals returns once they are handled. It is nil in a library.
	handleSignals func()
	// watched has the batches that are under way. A signal takes the lock for good.
	watched  = map[*batch]bool{}
	watching sync.Mutex
)

// ExitOnInterrupt makes a signal that comes during a [Write] remove the temporary files before it ends the process.
// It is for a command's main function: a library must leave signals to its application.
func ExitOnInterrupt() {
	// Setting this up starts threads, which would be a tenth of a small compilation if it waited for them.
	handleSignals = sync.OnceFunc(func() {
		signals := make(chan os.Signal, 1)
		for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
			if !signal.Ignored(s) {
				signal.Notify(signals, s)
			}
		}
		go func() { exit(<-signals) }()
	})
	go handleSignals()
}

func exit(s os.Signal) {
	watching.Lock()
	for b := range watched {
		b.mu.Lock()
		b.removePending()
	}
	// A shell stops its script only if the signal itself ended the command.
	signal.Reset()
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second)
	}
	os.Exit(128 + int(s.(syscall.Signal)))
}

// watch has the temporary files removed on a signal, until stop is called.
func (b *batch) watch() (stop func()) {
	if handleSignals != nil {
		handleSignals()
	}
	watching.Lock()
	defer watching.Unlock()
	watched[b] = true
	return func() {
		watching.Lock()
		defer watching.Unlock()
		delete(watched, b)
	}
}
