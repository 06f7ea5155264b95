//go:build !amd64

package native

import "github.com/spvgen/spvgen/driver/internal/executor/native/low"

// Machines lists those that this process can run code for.
func Machines() []low.Machine { return nil }

func enter(*byte) { panic("no code is compiled for this processor") }
