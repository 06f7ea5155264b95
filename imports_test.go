package spvgen_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/stretchr/testify/assert"
)

// below lists, for each group in internal/, the other groups that its packages may import.
var below = map[string][]string{
	"sys":       {},
	"floats":    {},
	"dialect":   {"floats"},
	"spv":       {"sys"},
	"core":      {"sys", "dialect"},
	"front":     {"sys", "dialect", "core"},
	"transform": {"sys", "dialect", "core", "front", "device"},
	"device":    {"sys", "floats", "dialect", "core", "spv"},
	"codegen":   {"sys", "dialect", "core", "device"},
	"compiler":  {"sys", "dialect", "core", "front", "transform", "codegen", "device"},
	"tools":     {"sys", "dialect", "core", "spv", "front", "transform", "codegen", "device", "compiler"},
	"spvtest":   {"sys", "dialect", "core", "spv", "front", "transform", "codegen", "device", "compiler", "tools"},
}

func TestImportsPointDown(t *testing.T) {
	group := func(path string) (string, bool) {
		rest, ok := strings.CutPrefix(path, "github.com/spvgen/spvgen/internal/")
		name, _, _ := strings.Cut(rest, "/")
		return name, ok
	}
	for line := range strings.Lines(spvtest.Go(t, ".", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./internal/...")) {
		paths := strings.Fields(line)
		from, _ := group(paths[0])
		assert.Contains(t, below, from, "%s is in no group", paths[0])
		for _, path := range paths[1:] {
			if to, ok := group(path); ok && to != from {
				assert.True(t, slices.Contains(below[from], to), "%s must not import %s", paths[0], path)
			}
		}
	}
}
