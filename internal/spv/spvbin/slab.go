package spvbin

// Slab hands out zeroed values from chunks, which spares the allocator and the collector most of
// the work for the many small records of a large function. The zero Slab is ready for use.
type Slab[T any] struct {
	free  []T
	chunk int
}

// Take returns n values, with no room to append.
func (s *Slab[T]) Take(n int) []T {
	if n > len(s.free) {
		s.chunk = min(2*s.chunk+8, 128)
		s.free = make([]T, max(n, s.chunk))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

// New returns a pointer to a copy of v.
func (s *Slab[T]) New(v T) *T {
	p := &s.Take(1)[0]
	*p = v
	return p
}

// Append is append, with the room for a list's first few values taken from the slab.
func (s *Slab[T]) Append(list []T, v T) []T {
	if cap(list) == 0 {
		list = s.Take(2)[:0]
	}
	return append(list, v)
}
