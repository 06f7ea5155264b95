package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// shownCommand matches an indented `go run` or `spvgen` command, and the block after it if the word "prints" comes between.
var shownCommand = regexp.MustCompile(`(?m)^    ((?:go run|spvgen) .*)\n(?:\n.*prints.*\n\n((?:    .*\n)+))?`)

func TestReadmeCommands(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	compared := 0
	for _, shown := range shownCommand.FindAllStringSubmatch(string(readme), -1) {
		// This test's own binary is on the path as spvgen, and need not be built again.
		line := strings.Replace(shown[1], "go run ./cmd/spvgen", "spvgen", 1)
		var stderr strings.Builder
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir, cmd.Stderr = "../..", &stderr
		out, err := cmd.Output()
		require.NoError(t, err, "%s\n%s", line, &stderr)
		if shown[2] != "" {
			assert.Equal(t, regexp.MustCompile(`(?m)^    `).ReplaceAllString(shown[2], ""), string(out), line)
			compared++
		}
	}
	assert.Positive(t, compared, "the README shows no command with its output")
}
