package weights

import (
	"bytes"
	"hash/crc32"
)

// Set numbers blobs so that equal ones, such as tied weights, have the same number.
type Set struct {
	blobs    [][]byte
	bySample map[sample][]int
}

// sample tells most blobs apart without reading them whole.
type sample struct {
	size int
	sum  uint32
}

// Number returns the number of data, which is a new one unless the set has an equal blob.
func (s *Set) Number(data []byte) int {
	const runs, runBytes = 64, 64
	key := sample{size: len(data)}
	for at := 0; at < len(data); at += max(runBytes, len(data)/runs) {
		key.sum = crc32.Update(key.sum, crc32.IEEETable, data[at:min(len(data), at+runBytes)])
	}
	for _, n := range s.bySample[key] {
		if bytes.Equal(s.blobs[n], data) {
			return n
		}
	}
	if s.bySample == nil {
		s.bySample = map[sample][]int{}
	}
	s.bySample[key], s.blobs = append(s.bySample[key], len(s.blobs)), append(s.blobs, data)
	return len(s.blobs) - 1
}
