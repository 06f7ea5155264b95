package ir

import "golang.org/x/sys/cpu"

// decodeVectors decodes a prefix of data with vector instructions, and returns its length.
func decodeVectors(data, digits []byte) (n int, ok bool) {
	const vectorBytes = 32
	n = len(data) &^ (vectorBytes - 1)
	if n == 0 || !cpu.X86.HasAVX2 {
		return 0, true
	}
	return n, decodeAVX2(data[:n], digits[:2*n])
}

// decodeAVX2 needs a positive multiple of 32 bytes, and two digits for each.
//
//go:noescape
func decodeAVX2(data, digits []byte) bool
