package deserialize_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
)

// The compiler's portable kernels survive a round trip, and upstream can serialize their text.
func TestOwnKernels(t *testing.T) {
	for _, group := range []string{"memref", "tensor", "control", "numeric", "models"} {
		conformance.Each(t, group+"/*", func(t *testing.T, c conformance.Case) {
			t.Parallel()
			p, err := spvgen.Compile(spvgen.MLIR(c.Path, c.Text), spvgen.Options{DemoteF64: true})
			require.NoError(t, err)
			if len(p.Kernels) == 0 {
				return
			}
			text, _ := roundTrip(t, spvbin.Bytes(p.SPIRV))
			upstream := spvtest.Run(t, []byte(text), "mlir-translate-22", "--no-implicit-module", "--serialize-spirv")
			spvtest.Run(t, upstream, "spirv-val", "-")
		})
	}
}
