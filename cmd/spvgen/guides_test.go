package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/testenv"
)

func TestReadme(t *testing.T) {
	follow(t, spvtest.Path("README.md"), spvtest.Path("."))
}

func TestGuides(t *testing.T) {
	for _, name := range devices.Names {
		devices.Get(t, name)
	}
	pages, err := filepath.Glob(spvtest.Path("docs/guides/*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for _, page := range pages {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			follow(t, page, t.TempDir())
		})
	}
}

var (
	savedAs = regexp.MustCompile("\\bas\\s+`([^`]+)`:$")
	failing = regexp.MustCompile(`\bfails\b[^.]*:$`)
)

// follow does in dir what a page says, from top to bottom. Each fenced block is one of these:
//
//   - A file, if the sentence before it ends in "as `NAME`:". It is written.
//   - Commands, marked "sh". One shell runs them in dir, and ../spvgen stands for this checkout.
//   - What the commands before it print, marked "text". They must fail if the sentence before it says "fails".
//   - Anything that needs root, a large download or the reader's own files, marked "untested" after its language.
//   - Otherwise a quotation, from a file in dir or from an example.
//
// Outputs and quotations are compared apart from spacing, and "..." stands for any text.
func follow(t *testing.T, page, dir string) {
	blocks, compared := fencedBlocks(readText(t, page)), 0
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		switch name := savedAs.FindStringSubmatch(b.lead); {
		case strings.HasSuffix(b.info, " untested"):
		case name != nil:
			path := filepath.Join(dir, name[1])
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(t, os.WriteFile(path, []byte(b.text), 0o644))
		case b.info == "sh":
			printed, err := shell(t, dir, b.text)
			mustFail := false
			if i+1 < len(blocks) && blocks[i+1].info == "text" {
				i, compared = i+1, compared+1
				mustFail = failing.MatchString(blocks[i].lead)
				require.Regexp(t, "^"+pattern(blocks[i].text)+"$", squeeze(printed), "%s:%d: the commands print\n%s", page, blocks[i].line, printed)
			}
			require.Equal(t, mustFail, err != nil, "%s:%d: whether the commands fail (%v)\n%s", page, b.line, err, printed)
		default:
			requireQuoted(t, page, b, examplesText(t)+folderText(t, dir))
		}
	}
	require.Positive(t, compared, "%s shows no command with its output", page)
}

var downloading = regexp.MustCompile(`(?m)^go: downloading .*\n`)

// shell runs commands until one fails, and returns what a terminal would show.
func shell(t *testing.T, dir, commands string) (string, error) {
	// This test's own binary is on the path as spvgen, and need not be built again.
	// The checkout goes by its own path, and not by a link, since that is a key of Go's build cache.
	commands = strings.NewReplacer("go run ./cmd/spvgen", "spvgen", "../spvgen", `"$CLONE"`).Replace(commands)
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	cmd.Dir = dir
	// The reader's module takes the versions of ours, whose sums go.sum has checked.
	cmd.Env = append(cmd.Environ(), "CLONE="+spvtest.Path("."), "GOWORK=off", "GOSUMDB=off")
	out, err := cmd.CombinedOutput()
	const notFound = 127
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == notFound {
		testenv.Missing(t, "%s", out)
	}
	return downloading.ReplaceAllString(string(out), ""), err
}
