package size

import (
	"math"
	"slices"
)

// op is what an atom computes.
type op uint8

const (
	opRead op = iota
	opAdd
	opMul
	opFloorDiv
	opDiv
	opMin
	opMax
	opLess
	opEqual
	opSelect
	opBroadcast
)

func apply(o op, bounds span, args ...Size) Size {
	key := struct {
		op
		args [3]Size
	}{op: o}
	copy(key.args[:], args)
	return tableOf(args...).intern(key, &atom{op: o, args: key.args, span: bounds})
}

// operands returns those of s if it is an o of two, and else s itself.
func (s Size) operands(o op) []Size {
	if a := s.lone(); a != nil && a.op == o {
		return []Size{s, a.args[0], a.args[1]}
	}
	return []Size{s}
}

// apart reports whether s + gap <= t is sure to hold, for a gap of 0 or 1.
func apart(s, t Size, gap float64) bool {
	if s.sum == nil && t.sum == nil {
		return s.c < t.c || s.c == t.c && gap == 0
	}
	// The difference tells only if neither wraps.
	small := func(x Size) bool { return x.span().lo > -1<<62 && x.span().hi < 1<<62 }
	for _, x := range s.operands(opMin) {
		for _, y := range t.operands(opMax) {
			if x == y && gap == 0 || x.span().hi < y.span().lo || small(x) && small(y) && y.Sub(x).span().lo >= gap {
				return true
			}
		}
	}
	return false
}

func atMost(s, t Size) bool { return apart(s, t, 0) }

// Less returns the truth of s < t.
func (s Size) Less(t Size) Size {
	switch {
	case apart(s, t, 1):
		return Of(1)
	case atMost(t, s):
		return Of(0)
	}
	return apply(opLess, span{0, 1}, s, t)
}

// AtMost returns the truth of s <= t.
func (s Size) AtMost(t Size) Size { return t.Less(s).Not() }

// Equal returns the truth of s == t.
func (s Size) Equal(t Size) Size {
	switch {
	case s == t:
		return Of(1)
	case apart(s, t, 1), apart(t, s, 1):
		return Of(0)
	}
	return apply(opEqual, span{0, 1}, s, t)
}

// Not returns the opposite of a truth.
func (s Size) Not() Size { return Of(1).Sub(s) }

// Or returns whether either of two truths holds. Mul is their "and".
func (s Size) Or(t Size) Size { return s.Max(t) }

// Min returns the lesser of s and t.
func (s Size) Min(t Size) Size {
	switch {
	case atMost(s, t):
		return s
	case atMost(t, s):
		return t
	}
	return apply(opMin, span{min(s.span().lo, t.span().lo), min(s.span().hi, t.span().hi)}, s, t)
}

// Max returns the greater of s and t.
func (s Size) Max(t Size) Size {
	switch {
	case atMost(t, s):
		return s
	case atMost(s, t):
		return t
	}
	return apply(opMax, span{max(s.span().lo, t.span().lo), max(s.span().hi, t.span().hi)}, s, t)
}

func either(s, t Size) span {
	return span{min(s.span().lo, t.span().lo), max(s.span().hi, t.span().hi)}
}

// Select returns yes if the truth s holds, and else no.
func (s Size) Select(yes, no Size) Size {
	switch {
	case s.Is(0):
		return no
	case s.sum == nil, yes == no:
		return yes
	}
	return apply(opSelect, either(yes, no), s, yes, no)
}

// split returns q and r with s = q*divisor + r, where q has every term that the divisor divides.
func (s Size) split(divisor term) (q, r Size) {
	var quotient, rest []term
	for _, x := range s.terms() {
		atoms, divides := slices.Clone(x.atoms), x.k%divisor.k == 0
		for _, a := range divisor.atoms {
			at := slices.Index(atoms, a)
			if divides = divides && at >= 0; divides {
				atoms = slices.Delete(atoms, at, at+1)
			}
		}
		if divides {
			quotient = append(quotient, term{x.k / divisor.k, atoms})
		} else {
			rest = append(rest, x)
		}
	}
	return tableOf(s).polynomial(quotient), tableOf(s).polynomial(rest)
}

// FloorDiv returns s / t rounded down, for a t that is not negative. A t of 0 gives an arbitrary value.
func (s Size) FloorDiv(t Size) Size {
	var whole Size
	if terms := t.terms(); len(terms) == 1 {
		whole, s = s.split(terms[0])
	}
	switch {
	case t.Is(0), s.Is(0):
		return whole
	case s == t:
		return whole.Plus(1)
	case t.sum != nil:
		return whole.Add(apply(opFloorDiv, span{min(s.span().lo, 0), max(s.span().hi, 0)}, s, t.Max(Of(1))))
	}
	rest := (s.c%t.c + t.c) % t.c
	whole, s.c = whole.Add(Of((s.c-rest)/t.c)), rest
	if s.sum == nil {
		return whole
	}
	return whole.Add(apply(opFloorDiv, span{math.Floor(s.span().lo / float64(t.c)), math.Floor(s.span().hi / float64(t.c))}, s, t))
}

// CeilDiv is FloorDiv, but rounds up.
func (s Size) CeilDiv(t Size) Size { return s.Add(t).Plus(-1).FloorDiv(t) }

// Div returns s / t rounded toward zero. A t of 0 gives an arbitrary value.
func (s Size) Div(t Size) Size {
	switch {
	case atMost(Of(0), s) && atMost(Of(0), t), t.Is(0), t.Is(1):
		return s.FloorDiv(t)
	case s.sum == nil && t.sum == nil:
		return Of(s.c / t.c)
	}
	return apply(opDiv, anything, s, t.Equal(Of(0)).Select(Of(1), t))
}

// MayStretch reports whether s may be 1 while t is not.
func (s Size) MayStretch(t Size) bool {
	if s == t || s.Equal(Of(1)).Is(0) {
		return false
	}
	// A table that is sliced to t has the size min(t, its own).
	a := s.lone()
	return a == nil || a.op != opMin || !slices.Contains(a.args[:2], t) || a.args[0] == t && a.args[1].MayStretch(Of(2)) ||
		a.args[1] == t && a.args[0].MayStretch(Of(2))
}

// Broadcast returns the size that axes of sizes s and t give together, if they fit.
func (s Size) Broadcast(t Size) Size {
	switch {
	case s.Is(1):
		return t
	case t.Is(1), s.sum == nil, slices.Contains(s.operands(opBroadcast), t):
		return s
	case t.sum == nil, slices.Contains(t.operands(opBroadcast), s):
		return t
	case !t.MayStretch(s) && slices.Contains(t.operands(opMin), s):
		return s
	case !s.MayStretch(t) && slices.Contains(s.operands(opMin), t), t.Equal(Of(1)).Is(0):
		return t
	case s.Equal(Of(1)).Is(0):
		return s
	}
	return apply(opBroadcast, either(s, t), s, t)
}
