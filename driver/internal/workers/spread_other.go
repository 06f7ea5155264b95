//go:build !linux

package workers

// Spread calls create.
func Spread(create func()) { create() }
