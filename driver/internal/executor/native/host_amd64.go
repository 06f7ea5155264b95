package native

import (
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/spvgen/spvgen/driver/internal/executor/native/amd64"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
)

// Machines lists those that this process can run code for, the best first. GODEBUG=cpu.avx512f=off and cpu.avx2=off shorten it.
var Machines = sync.OnceValue(func() (machines []low.Machine) {
	// Every processor that has these also has F16C.
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2 {
		return nil
	}
	probe, err := newText([]byte{0})
	if err != nil {
		return nil
	}
	probe.release()
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL {
		machines = append(machines, amd64.AVX512)
	}
	return append(machines, amd64.AVX2)
})

// enter runs the code of a frame until that leaves.
//
//go:noescape
func enter(frame *byte)
