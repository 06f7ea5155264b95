// Package opengl runs programs in an application's context of OpenGL 4.5 with GL_ARB_gl_spirv, on Linux.
// For a context of its own, use driver.Open("opengl").
//
// It needs cgo and libGL, so it is empty without the build tag opengl. Programs must be compiled for
// the device's own target, or for the target "opengl".
package opengl
