package ir

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// ofSize returns one value from each table, in which n is spelled.
func ofSize(n int64) []Attr {
	row := MemRefType(F32, n).WithLayout(Strided([]int64{n}, 0))
	return []Attr{
		row, List(row), Dict(NamedAttr{"row", row}), Array(I64, n), Map(1, 0, Dim(0).Mul(n)),
		Set(1, 0, Constraint{Expr: Dim(0).Add(Const(n))}),
	}
}

func internedCount() (n int) {
	for _, m := range []*sync.Map{
		&types.entries, &lists.entries, &dicts.entries, &arrays.entries, &layouts.entries, &affines.entries, &sets.entries,
	} {
		for range m.Range {
			n++
		}
	}
	return n
}

func TestUnusedTypesAndAttributesDie(t *testing.T) {
	kept := ofSize(123456)
	before := internedCount()
	for n := range int64(2000) {
		ofSize(1e6 + n)
	}
	assert.Eventually(t, func() bool {
		runtime.GC()
		return internedCount() <= before+len(recentArrays)
	}, time.Minute, 10*time.Millisecond)
	for i, again := range ofSize(123456) {
		assert.Same(t, kept[i], again)
	}
}

func TestIdentityHoldsWhileValuesDie(t *testing.T) {
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range int64(2000) {
				first := TensorType(F32, 777, i%5)
				if i%500 == 0 {
					runtime.GC()
				}
				assert.Same(t, first, TensorType(F32, 777, i%5))
			}
		})
	}
	group.Wait()
}
