package ir

import (
	"encoding/binary"
	"encoding/hex"
	"sync/atomic"

	"github.com/spvgen/spvgen/internal/sys/parallel"
	"github.com/spvgen/spvgen/internal/sys/prefault"
)

// hexJobBytes is how much a thread decodes at a time.
const hexJobBytes = 128 << 10

// decodeHex returns the bytes that pairs of hexadecimal digits spell, and whether digits holds nothing else.
func decodeHex(digits []byte) (data []byte, ok bool) {
	data = make([]byte, len(digits)/2)
	var failed atomic.Bool
	parallel.Ranges(len(data), hexJobBytes, func(lo, hi int) {
		prefault.ForWriting(data[lo:hi])
		n, valid := decodeVectors(data[lo:hi], digits[2*lo:2*hi])
		if !valid || !decodeWords(data[lo+n:hi], digits[2*(lo+n):2*hi]) {
			failed.Store(true)
		}
	})
	return data, len(digits)%2 == 0 && !failed.Load()
}

// decodeWords takes eight digits at a time in one word, which is several times as fast as a table.
func decodeWords(data, digits []byte) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	valid := uint64(tops)
	for ; len(data) >= 4 && len(digits) >= 8; data, digits = data[4:], digits[8:] {
		word := binary.LittleEndian.Uint64(digits)
		// Adding 0x80-c to an ASCII byte sets its top bit if it is at least c.
		lower := word | 0x20*ones
		number := (word + (0x80-'0')*ones) &^ (word + (0x7f-'9')*ones)
		letter := (lower + (0x80-'a')*ones) &^ (lower + (0x7f-'f')*ones)
		valid &= (number | letter) &^ word

		nibbles := word&(0x0f*ones) + 9*(word>>6&ones)
		pairs := (nibbles<<4 | nibbles>>8) & 0x00ff00ff00ff00ff
		pairs = (pairs | pairs>>8) & 0x0000ffff0000ffff
		binary.LittleEndian.PutUint32(data, uint32(pairs|pairs>>16))
	}
	_, err := hex.Decode(data, digits)
	return err == nil && valid == tops
}
