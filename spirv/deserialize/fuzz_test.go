package deserialize_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/deserialize"
	"github.com/spvgen/spvgen/spirv/serialize"
	reflection "github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/target"
)

// seeds returns the optimized test shaders.
func seeds(t testing.TB) (list [][]byte) {
	paths, err := filepath.Glob("testdata/seeds/*.spv")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		list = append(list, data)
	}
	return list
}

// survive checks that any bytes get an error with an offset or else a module, and that no later
// stage panics on what the decoder lets through.
func survive(t *testing.T, data []byte) {
	if s, err := reflection.Read(data); err == nil {
		if p, _, err := s.Program(target.Lavapipe(), reflection.Launch{}); err == nil {
			require.NoError(t, p.Validate())
		}
	}
	module, err := deserialize.Module(data)
	if err != nil {
		require.IsType(t, &spvbin.Error{}, err)
		return
	}
	// The decoder is laxer than spirv-val, so a later stage may still refuse the module.
	if _, err := ir.Parse("fuzz.mlir", []byte(ir.Print(module))); err == nil {
		if _, err := serialize.Modules(module); err != nil {
			require.NotContains(t, err.Error(), "is malformed")
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range seeds(f) {
		f.Add(data)
	}
	f.Fuzz(survive)
}

// TestChangedWords swaps in words from nearby, which gets past the grammar more often than bytes do.
func TestChangedWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, data := range seeds(t) {
		for range 200 {
			changed := slices.Clone(data)
			to := random.IntN(len(data) / 4)
			from := min(max(to+random.IntN(61)-30, 0), len(data)/4-1)
			copy(changed[4*to:][:2], data[4*from:])
			survive(t, changed)
		}
	}
}
