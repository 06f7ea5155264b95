//go:build opengl

package gldevice

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"

	"github.com/go-gl/gl/v4.5-core/gl"

	"github.com/spvgen/spvgen/driver/internal/hal"
)

// thread is the OS thread that a context is current on. On any other, OpenGL calls silently do
// nothing, so they all go through do.
type thread struct {
	// jobs is nil if the thread is the caller's, which then has the number id.
	jobs chan func()
	id   int
	// stopped is closed once the context is destroyed.
	stopped chan struct{}
	// releases wait for the next job, since they have no way to report a wrong thread.
	releases []func()
}

func currentThread() *thread { return &thread{id: syscall.Gettid()} }

// startThread starts a thread that owns a headless context.
func startThread() (*thread, error) {
	t := &thread{jobs: make(chan func()), stopped: make(chan struct{})}
	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(t.stopped)
		destroy, err := makeContext()
		if started <- err; err != nil {
			return
		}
		defer destroy()
		for job := range t.jobs {
			job()
		}
	}()
	return t, <-started
}

func (t *thread) borrowed() bool { return t.jobs == nil }

func (t *thread) stop() {
	if !t.borrowed() {
		close(t.jobs)
		<-t.stopped
	}
}

// do runs work on the thread, and returns its error or else OpenGL's.
func (t *thread) do(work func() error) error {
	if t.borrowed() {
		if syscall.Gettid() != t.id {
			return errors.New("the OpenGL context belongs to another thread: use the device only from the goroutine that opened it, under runtime.LockOSThread")
		}
		return t.run(work)
	}
	done := make(chan error, 1)
	t.jobs <- func() { done <- t.run(work) }
	return <-done
}

func (t *thread) run(work func() error) error {
	if gl.GetString(gl.VERSION) == nil {
		return errors.New("no OpenGL context is current on this thread")
	}
	for _, release := range t.releases {
		release()
	}
	t.releases = nil
	_ = takeError() // the owner of a borrowed context may have left one
	if err := work(); err != nil {
		return err
	}
	return takeError()
}

// release frees an object now, or at the next job if the context is out of reach.
func (t *thread) release(free func()) {
	err := t.do(func() error {
		free()
		free = nil
		return nil
	})
	if err != nil && free != nil {
		t.releases = append(t.releases, free)
	}
}

var errorNames = map[uint32]string{
	gl.INVALID_ENUM:      "GL_INVALID_ENUM",
	gl.INVALID_VALUE:     "GL_INVALID_VALUE",
	gl.INVALID_OPERATION: "GL_INVALID_OPERATION",
	gl.OUT_OF_MEMORY:     "GL_OUT_OF_MEMORY",
	gl.CONTEXT_LOST:      "GL_CONTEXT_LOST",
}

// takeError clears the error flags, and returns the first.
func takeError() error {
	const maxFlags = 8 // a lost context may report errors without end
	code := gl.GetError()
	if code == gl.NO_ERROR {
		return nil
	}
	for range maxFlags {
		if gl.GetError() == gl.NO_ERROR {
			break
		}
	}
	name, ok := errorNames[code]
	if !ok {
		name = fmt.Sprintf("error %#x", code)
	}
	err := errors.New("OpenGL reports " + name)
	switch code {
	case gl.OUT_OF_MEMORY:
		return hal.Mark(hal.ErrOutOfMemory, err)
	case gl.CONTEXT_LOST:
		return hal.Mark(hal.ErrDeviceLost, err)
	}
	return err
}
