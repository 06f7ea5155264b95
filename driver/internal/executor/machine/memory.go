package machine

import (
	"encoding/binary"

	"github.com/spvgen/spvgen/driver/internal/executor/code"
)

// region is the memory of a code.Region.
type region struct {
	*code.Region
	data []byte
	// Lane l sees size bytes of data from bases[l].
	size  uint64
	bases []uint64
}

func newRegion(r *code.Region, invocations, lanes int) region {
	made := region{Region: r, size: r.Size, bases: make([]uint64, lanes)}
	sharers := 1
	if r.Space == code.Shared {
		sharers = invocations
	}
	for l := range made.bases {
		made.bases[l] = uint64(l/sharers) * r.Size
	}
	made.data = make([]byte, uint64(lanes/sharers)*r.Size)
	return made
}

func (r *region) bind(l *Launch) {
	if r.Space < code.Shared {
		r.data = l.Bytes(r.Region)
		r.size = uint64(len(r.data))
	}
}

// address returns the offset in its region that a lane accesses.
func (s *step) address(lane int32) uint64 { return s.A[lane]*s.Stride + s.Offset }

// place returns the bytes that a lane accesses, or nil if they are out of bounds.
func (s *step) place(lane int32) []byte {
	at, r := s.address(lane), s.region
	if at >= r.size || r.size-at < uint64(s.Bytes) {
		return nil
	}
	return r.data[r.bases[lane]+at:][:s.Bytes]
}

func decode(place []byte) uint64 {
	switch len(place) {
	case 1:
		return uint64(place[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(place))
	case 4:
		return uint64(binary.LittleEndian.Uint32(place))
	case 8:
		return binary.LittleEndian.Uint64(place)
	}
	return 0
}

func encode(place []byte, x uint64) {
	switch len(place) {
	case 1:
		place[0] = byte(x)
	case 2:
		binary.LittleEndian.PutUint16(place, uint16(x))
	case 4:
		binary.LittleEndian.PutUint32(place, uint32(x))
	case 8:
		binary.LittleEndian.PutUint64(place, x)
	}
}

// wordsInStep reports whether a step can take the loops for words that all lanes access.
func (m *machine) wordsInStep(s *step) bool { return s.Bytes == 4 && m.dense() && s.region.size >= 4 }

func (m *machine) load(s *step) {
	switch r := s.region; {
	case !m.wordsInStep(s):
		for _, l := range m.active {
			s.D[l] = decode(s.place(l))
		}
	case r.Space < code.Shared:
		loadWords(s.D[m.lo:m.hi], s.A[m.lo:m.hi], r.data, s.Stride, s.Offset)
	default:
		to, indices, bases := s.D[m.lo:m.hi], s.A[m.lo:m.hi], r.bases[m.lo:m.hi]
		data, stride, offset, last := r.data, s.Stride, s.Offset, r.size-4
		for i := range to {
			if at := indices[i]*stride + offset; at <= last {
				to[i] = uint64(binary.LittleEndian.Uint32(data[bases[i]+at:]))
			} else {
				to[i] = 0
			}
		}
	}
}

func loadWords(to, indices []uint64, data []byte, stride, offset uint64) {
	indices, last := indices[:len(to)], uint64(len(data))-4
	for i := range to {
		if at := indices[i]*stride + offset; at <= last {
			to[i] = uint64(binary.LittleEndian.Uint32(data[at : at+4 : at+4]))
		} else {
			to[i] = 0
		}
	}
}

func (m *machine) store(s *step) {
	if !m.wordsInStep(s) {
		for _, l := range m.active {
			encode(s.place(l), s.B[l])
		}
		return
	}
	values, indices, bases := s.B[m.lo:m.hi], s.A[m.lo:m.hi], s.region.bases[m.lo:m.hi]
	data, stride, offset, last := s.region.data, s.Stride, s.Offset, s.region.size-4
	for i, x := range values {
		if at := indices[i]*stride + offset; at <= last {
			at += bases[i]
			binary.LittleEndian.PutUint32(data[at:at+4:at+4], uint32(x))
		}
	}
}

// atomic takes one lock for the whole batch, which is cheaper than a locked instruction for each lane.
func (m *machine) atomic(s *step) {
	if s.region.Space == code.Buffer {
		m.kernel.atomics.Lock()
		defer m.kernel.atomics.Unlock()
	}
	for _, l := range m.active {
		place := s.place(l)
		old := decode(place)
		if updated := m.scalar.Apply(s.Op.Run, old, s.B[l], s.C[l]); updated != old {
			encode(place, updated)
		}
		s.D[l] = old
	}
}
