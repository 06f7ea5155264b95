//go:build !unix

package infile

func mapFile(string) (content []byte, release func()) { return nil, nil }

func forget([]byte) {}
