//go:build !amd64

package ir

func decodeVectors(_, _ []byte) (n int, ok bool) { return 0, true }
