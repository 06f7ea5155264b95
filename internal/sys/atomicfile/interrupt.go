package atomicfile

import (
	"os"
	"os/signal"
	"syscall"
)

var exitOnInterrupt bool

// ExitOnInterrupt makes a signal that comes during a [Write] remove the temporary files before it ends the process.
// It is for a command's main function: a library must leave signals to its application.
func ExitOnInterrupt() { exitOnInterrupt = true }

// watch handles signals until stop is called.
func (b *batch) watch() (stop func()) {
	signals, done := make(chan os.Signal, 1), make(chan struct{})
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		defer close(done)
		if s, ok := <-signals; ok {
			b.mu.Lock()
			b.removePending()
			os.Exit(128 + int(s.(syscall.Signal))) // as a shell reports a signal
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
		<-done
	}
}
