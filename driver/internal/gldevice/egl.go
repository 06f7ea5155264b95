//go:build opengl

package gldevice

import (
	"fmt"
	"sync"

	"github.com/ebitengine/purego"
)

const (
	eglPlatformSurfaceless = 0x31DD
	eglOpenGLAPI           = 0x30A2
	eglNone                = 0x3038
	eglContextMajorVersion = 0x3098
	eglContextMinorVersion = 0x30FB
	eglContextProfileMask  = 0x30FD
	eglContextRobustAccess = 0x31B2
	eglCoreProfileBit      = 1
)

// egl holds the functions of EGL 1.5. The library is loaded at run time, so that a program that
// brings its own context does not need it.
type egl struct {
	getPlatformDisplay func(platform uint32, native, attributes uintptr) uintptr
	initialize         func(display uintptr, major, minor *int32) uint32
	bindAPI            func(api uint32) uint32
	createContext      func(display, config, share uintptr, attributes *int32) uintptr
	makeCurrent        func(display, draw, read, context uintptr) uint32
	destroyContext     func(display, context uintptr) uint32
	releaseThread      func() uint32
	getError           func() int32
}

var loadEGL = sync.OnceValues(func() (*egl, error) {
	library, err := purego.Dlopen("libEGL.so.1", purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	e := &egl{}
	for _, f := range []struct {
		name    string
		pointer any
	}{
		{"eglGetPlatformDisplay", &e.getPlatformDisplay},
		{"eglInitialize", &e.initialize},
		{"eglBindAPI", &e.bindAPI},
		{"eglCreateContext", &e.createContext},
		{"eglMakeCurrent", &e.makeCurrent},
		{"eglDestroyContext", &e.destroyContext},
		{"eglReleaseThread", &e.releaseThread},
		{"eglGetError", &e.getError},
	} {
		address, err := purego.Dlsym(library, f.name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(f.pointer, address)
	}
	return e, nil
})

// makeContext makes a 4.5 core context with no surface, and makes it current on this thread.
// The display is never terminated, since all of the process shares it.
func makeContext() (destroy func(), err error) {
	e, err := loadEGL()
	if err != nil {
		return nil, err
	}
	display := e.getPlatformDisplay(eglPlatformSurfaceless, 0, 0)
	if display == 0 || e.initialize(display, nil, nil) == 0 {
		return nil, e.failure("has no surfaceless display")
	}
	if e.bindAPI(eglOpenGLAPI) == 0 {
		return nil, e.failure("does not offer desktop OpenGL")
	}
	attributes := []int32{
		eglContextMajorVersion, 4,
		eglContextMinorVersion, 5,
		eglContextProfileMask, eglCoreProfileBit,
		eglContextRobustAccess, 1,
		eglNone,
	}
	context := e.createContext(display, 0, 0, &attributes[0])
	if context == 0 {
		return nil, e.failure("cannot make an OpenGL 4.5 context with robust access")
	}
	destroy = func() {
		e.makeCurrent(display, 0, 0, 0)
		e.destroyContext(display, context)
		e.releaseThread()
	}
	if e.makeCurrent(display, 0, 0, context) == 0 {
		defer destroy()
		return nil, e.failure("cannot use a context without a surface")
	}
	return destroy, nil
}

func (e *egl) failure(what string) error { return fmt.Errorf("EGL %s (error %#x)", what, e.getError()) }
