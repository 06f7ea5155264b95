package plan

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/spvgen/spvgen/internal/dialect/all"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

func TestLiveTemporariesNeverOverlap(t *testing.T) {
	const limit = 4096
	random := rand.New(rand.NewPCG(1, 2))
	temporaries := make([]*temporary, 300)
	for i := range temporaries {
		first := random.IntN(200)
		temporaries[i] = &temporary{size: 32 * (1 + random.Int64N(40)), first: first, last: first + random.IntN(20)}
	}
	arenas := layOut(temporaries, limit)
	for i, a := range temporaries {
		require.LessOrEqual(t, a.offset+a.size, min(arenas[a.arena], limit))
		for _, b := range temporaries[:i] {
			apart := a.arena != b.arena || a.last < b.first || b.last < a.first ||
				a.offset+a.size <= b.offset || b.offset+b.size <= a.offset
			require.True(t, apart, "%+v and %+v", a, b)
		}
	}
}

func arenasOf(t *testing.T, body string) []int64 {
	module, err := ir.Parse("test", []byte(`
		!m = memref<200xf32>
		func.func @main(%in: !m, %n: index) -> !m {
		  %a = memref.alloc() : !m
		  %b = memref.alloc() : !m
		  %c = memref.alloc() : !m
		  %out = memref.alloc() : !m
		  `+body+`
		  return %out : !m
		}`))
	require.NoError(t, err)
	return planMemory(module.Lookup("main"), target.Portable()).arenas
}

const chain = `
	memref.copy %in, %a : !m to !m
	memref.copy %a, %b : !m to !m
	memref.copy %b, %c : !m to !m
	memref.copy %c, %out : !m to !m`

func TestAChainNeedsTwoAlignedPlacesAndTheResultNone(t *testing.T) {
	assert.Equal(t, []int64{2 * 1024}, arenasOf(t, chain))
}

func TestALoopKeepsOuterBuffersAlive(t *testing.T) {
	assert.Equal(t, []int64{3 * 1024}, arenasOf(t, "scf.for %i = %n to %n step %n {"+chain+"}"))
}
