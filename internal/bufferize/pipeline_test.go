package bufferize_test

import (
	"testing"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/pass"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/target"
)

// The passes after bufferization rely on what it promises about roots and views.
func TestRandomProgramsThroughPipeline(t *testing.T) {
	compile := func(module *ir.Op) error {
		_, err := compiler.Compile(module, pass.Context{Target: target.Lavapipe(), Verify: true})
		return err
	}
	for seed := range uint64(*programs / 10) {
		passtest.Preserves(t, randomProgram(seed), compile, randomInputs...)
	}
}
