// Package gldevice is the backend for OpenGL 4.5. Without the build tag opengl it only says how to get it.
package gldevice
