package ir

import (
	"runtime"
	"sync"
	"weak"
)

// table interns types or attributes of one kind by their text, and keeps none of them alive.
type table[T any] struct {
	entries sync.Map // string -> weak.Pointer[T]
}

var (
	types   table[Type]
	lists   table[ListAttr]
	dicts   table[DictAttr]
	arrays  table[ArrayAttr]
	layouts table[StridedAttr]
	affines table[AffineMap]
	sets    table[AffineSet]
)

// intern returns the live value that is spelled text. If there is none, fresh makes it.
func (t *table[T]) intern(text string, fresh func() *T) *T {
	for {
		if entry, ok := t.entries.Load(text); ok {
			if known := entry.(weak.Pointer[T]).Value(); known != nil {
				return known
			}
			t.entries.CompareAndDelete(text, entry)
		}
		value := fresh()
		pointer := weak.Make(value)
		if _, lost := t.entries.LoadOrStore(text, pointer); !lost {
			runtime.AddCleanup(value, func(text string) { t.entries.CompareAndDelete(text, pointer) }, text)
			return value
		}
	}
}
