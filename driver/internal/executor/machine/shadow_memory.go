package machine

import (
	"math/bits"

	"github.com/spvgen/spvgen/driver/internal/executor/alu"
	"github.com/spvgen/spvgen/driver/internal/executor/code"
	"github.com/spvgen/spvgen/spirv/spec"
)

// shadowRegion is what the sanitizer knows of a region.
type shadowRegion struct {
	*region
	// used is the size without a buffer's padding.
	used uint64
	// tainted has a bit for each bit of data, and origins an ID for each byte, which is 0 where
	// nothing was written. Buffers have no origins, since storing a tainted value there is a fault.
	tainted []byte
	origins []originID
	// buffer holds the history, in which the region begins at start. It is nil unless others may write.
	buffer *Buffer
	start  uint64
}

// spot is a byte of memory. Each workgroup has its own shared memory.
type spot struct {
	buffer    *Buffer
	at, group uint64
}

func newShadowRegion(r *region) shadowRegion {
	made := shadowRegion{region: r, used: r.size, tainted: make([]byte, len(r.data)), origins: make([]originID, len(r.data))}
	if r.Space == code.Shared {
		made.buffer = &Buffer{history: newHistory(r.size)}
	}
	return made
}

func (s *shadow) bind(l *Launch) {
	for i := range s.regions {
		r := &s.regions[i]
		switch bound, ok := l.rangeOf(r.Region); {
		case r.Space == code.PushConstants:
			r.used, r.tainted = r.size, make([]byte, r.size)
		case r.Space != code.Buffer:
		case ok:
			r.used, r.tainted, r.buffer, r.start = uint64(bound.Used), bound.undefined(), bound.Buffer, uint64(bound.Offset)
		default:
			r.used, r.tainted, r.buffer = 0, nil, nil
		}
	}
}

// forget prepares shared memory for a new workgroup.
func (r *shadowRegion) forget() {
	if r.forgetRange(0, r.size); r.Zeroed {
		clear(r.tainted)
	}
	for _, page := range r.buffer.history {
		clear(page)
	}
}

func (r *shadowRegion) forgetRange(at, size uint64) {
	clear(r.origins[at:][:size])
	for i := range size {
		r.tainted[at+i] = 0xff
	}
}

func (s *shadow) checkIndex(st *step) {
	s.use(st.Site, st.Args[0], "forms an address from")
	for _, l := range s.m.active {
		if st.A[l] >= st.B[l] {
			index := alu.Signed(st.A[l], s.m.program.Regs[st.Args[0]].Width)
			s.fail(st.Site, l, "out of bounds", "uses the index %d where %s has %d %s", index, st.Region.Name, st.B[l], st.Things)
		}
	}
}

func (s *shadow) checkAlignment(st *step) {
	s.use(st.Site, st.Args[0], "forms an address from")
	for _, l := range s.m.active {
		if st.A[l]%st.Stride != 0 {
			s.fail(st.Site, l, "misaligned address", "accesses %#x, which is not a multiple of %d", st.A[l], st.Stride)
		}
	}
}

func (s *shadow) checkChoice(st *step) {
	for _, l := range s.m.active {
		if st.Choice.At(st.A[l]) == nil {
			s.fail(st.Site, l, "out of bounds", "accesses the address %#x, which is in no buffer", st.A[l])
		}
	}
}

// visit is one lane's access to memory.
type visit struct {
	*step
	r    *shadowRegion
	lane int32
	// at is the position in the region's data, and tainted the shadow of the bytes there.
	at      uint64
	tainted []byte
}

func (s *shadow) access(st *step, dst *taints) {
	r := &s.regions[st.Region.Index]
	if st.Kind == code.Atomic || r.Space == code.Buffer {
		for _, arg := range st.Args[1:] {
			s.use(st.Site, arg, "stores")
		}
	}
	for _, l := range s.m.active {
		at := st.address(l)
		// A load may run into the padding, and so may the word of an atomic on a narrower element.
		if st.place(l) == nil || st.Kind == code.Store && at+uint64(st.Bytes) > r.used || st.Kind == code.Atomic && at >= r.used {
			index := alu.Signed(st.A[l], s.m.program.Regs[st.Args[0]].Width)
			s.fail(st.Site, l, "out of bounds", "accesses %d bytes at offset %d of %s, which has %d",
				st.Bytes, index*int64(st.Stride)+int64(st.Offset), r.Name, r.used)
		}
		at += r.bases[l]
		switch v := (visit{st, r, l, at, r.tainted[at:][:st.Bytes]}); st.Kind {
		case code.Load:
			s.load(&v, dst)
		case code.Store:
			s.store(&v)
		default:
			s.atomic(&v, dst)
		}
	}
}

// taintAt returns the taint of the memory that is visited.
func (s *shadow) taintAt(v *visit) (uint64, originID) {
	taint, cause := decode(v.tainted), uninitializedMemory
	if end := v.at + uint64(v.Bytes); v.r.Space == code.Buffer && end > v.r.used {
		inside := alu.Mask(8 * int(max(v.r.used, v.at)-v.at))
		if taint&inside == 0 {
			cause = padding
		}
		taint |= alu.Mask(8*v.Bytes) &^ inside
	}
	if taint == 0 {
		return 0, 0
	}
	if v.r.Space >= code.Shared {
		if from := v.r.origins[v.at+uint64(bits.TrailingZeros64(taint)/8)]; from != 0 {
			return taint, from
		}
	}
	return taint, s.intern(origin{cause: cause, inst: v.Inst})
}

func (s *shadow) load(v *visit, dst *taints) {
	taint, from := s.taintAt(v)
	if racy, cause := s.noteRead(v); racy != 0 {
		taint, from = taint|racy, cause
	}
	dst.set(v.lane, taint&s.resultMask(v.step), from)
}

func (s *shadow) store(v *visit) {
	s.noteWrite(v, 0, v.Bytes)
	value := s.of(v.Args[1])
	encode(v.tainted, value.bits[v.lane])
	if v.r.Space >= code.Shared && value.bits[v.lane] != 0 {
		for i := range v.tainted {
			v.r.origins[v.at+uint64(i)] = value.origins[v.lane]
		}
	}
}

// atomic allows for elements that are packed in a word: And, Or and a swap write only the bytes that they can
// change, and a word that is partly initialized may be loaded, by an Or with 0 too, and swapped whole.
func (s *shadow) atomic(v *visit, dst *taints) {
	taint, from := s.taintAt(v)
	whole := alu.Mask(8 * v.Bytes)
	switch v.Atomic {
	case spec.OpAtomicLoad:
		if racy, cause := s.noteRead(v); racy != 0 {
			dst.set(v.lane, racy, cause)
		} else if taint == whole {
			dst.set(v.lane, taint, from)
		}
	case spec.OpAtomicAnd, spec.OpAtomicOr:
		changed := v.B[v.lane]
		if v.Atomic == spec.OpAtomicAnd {
			changed ^= whole
		}
		s.noteChange(v, changed)
		encode(v.tainted, taint&^changed)
		if changed != 0 || taint == whole {
			dst.set(v.lane, taint, from)
		}
	case spec.OpAtomicCompareExchange:
		s.noteChange(v, v.B[v.lane]^v.C[v.lane])
		if taint == whole {
			s.failOnUse(v.Site, v.lane, from, "updates")
		}
	case spec.OpAtomicStore, spec.OpAtomicExchange:
		s.noteWrite(v, 0, v.Bytes)
		encode(v.tainted, 0)
		dst.set(v.lane, taint, from)
	default:
		s.noteWrite(v, 0, v.Bytes)
		if taint == whole {
			s.failOnUse(v.Site, v.lane, from, "updates")
		}
	}
}

// noteChange records a write of the bytes in which changed has a bit.
func (s *shadow) noteChange(v *visit, changed uint64) {
	for i := range v.Bytes {
		if byte(changed>>(8*i)) != 0 {
			s.noteWrite(v, i, i+1)
		}
	}
}

func (s *shadow) stamp(v *visit) stamp {
	return stamp{
		inst: v.Inst, command: s.command, group: uint32(s.group),
		epoch: s.epochs[v.r.Space], wave: s.waves[v.lane/int32(s.subgroupSize)], lane: uint16(v.lane),
	}
}

func (s *shadow) spot(v *visit, i int) spot {
	place := spot{buffer: v.r.buffer, at: v.r.start + v.at + uint64(i)}
	if v.r.Space == code.Shared {
		place.group = s.group
	}
	return place
}

// noteRead records a load, and returns the bits of it that race with a write.
func (s *shadow) noteRead(v *visit) (racy uint64, from originID) {
	if v.r.buffer == nil {
		return 0, 0
	}
	now := s.stamp(v)
	check := func(write stamp, i, n int) {
		switch r := s.conflict(write, now); r {
		case ordered:
		case betweenCommands:
			s.failOnConflict(v, "reads", r, write)
		default:
			racy |= alu.Mask(8*n) << (8 * i)
			from = s.intern(origin{race, v.Inst, write.inst, r})
		}
	}
	for i, n := 0, 1; i < v.Bytes; i += n {
		if s.replaying {
			for _, write := range s.contested[s.spot(v, i)] {
				check(write, i, 1)
			}
			continue
		}
		var c *cell
		c, n = v.r.buffer.history.cell(s.spot(v, i).at, v.Bytes-i)
		check(c.write, i, n)
		s.record(&c.read, now)
	}
	return racy, from
}

// noteWrite records a write of the visited bytes from i up to end.
func (s *shadow) noteWrite(v *visit, i, end int) {
	if v.r.buffer == nil || s.replaying {
		return
	}
	now := s.stamp(v)
	for i < end {
		c, n := v.r.buffer.history.cell(s.spot(v, i).at, end-i)
		if r := s.conflict(c.write, now); r != ordered {
			s.failOnConflict(v, "writes", r, c.write)
		}
		switch r := s.conflict(c.read, now); r {
		case ordered:
		case betweenCommands:
			s.failOnConflict(v, "writes", r, c.read)
		default:
			for j := range n {
				s.contest(s.spot(v, i+j), now)
			}
		}
		s.record(&c.write, now)
		i += n
	}
}

// contest notes a write for the second run. A few for each byte keep that run's time linear.
func (s *shadow) contest(place spot, write stamp) {
	const enough = 16
	writes := s.contested[place]
	if n := len(writes); n < enough && (n == 0 || writes[n-1] != write) {
		s.contested[place] = append(writes, write)
	}
}

func (s *shadow) failOnConflict(v *visit, verb string, r relation, other stamp) {
	by := ""
	if r != betweenCommands {
		by = ", by " + s.invocation(uint64(other.group), int(other.lane))
	}
	s.fail(v.Site, v.lane, r, "%s offset %d of %s, with no barrier after %s%s", verb, v.at, v.r.Name, describe(other.inst), by)
}
