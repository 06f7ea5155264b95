//go:build novulkan && cgo && linux

package main

// The flag parser imports net, which with cgo would link the C library dynamically.

// #cgo LDFLAGS: -static
import "C"
