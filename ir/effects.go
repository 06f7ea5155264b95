package ir

// Effects is what running an op may do besides computing its results.
type Effects uint8

// The effects, from least to most.
const (
	// Pure ops may be removed, repeated and reordered.
	Pure Effects = iota
	// Reads means reading or allocating memory. Such an op may be removed if it is unused.
	Reads
	// Writes means anything else.
	Writes
)

// Effects returns the greatest effect of op and the ops in it.
func (op *Op) Effects() Effects {
	e := Writes
	switch {
	case op.Has(NoEffects):
		e = Pure
	case op.Has(ReadOnly):
		e = Reads
	case op.Has(ViaMemRefs):
		e = Pure
		for _, u := range op.operands {
			if u.value.typ.IsMemRef() {
				return Writes
			}
		}
	}
	for _, r := range op.regions {
		for _, b := range r.blocks {
			for inner := b.first; inner != nil && e < Writes; inner = inner.next {
				e = max(e, inner.Effects())
			}
		}
	}
	return e
}
