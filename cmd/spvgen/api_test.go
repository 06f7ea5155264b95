package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest/exports"
	"github.com/spvgen/spvgen/internal/tools/toolbox"
)

const apiListing = "../../api.txt"

var (
	updateAPI = flag.Bool("update-api", false, "write additions to api.txt")
	breakAPI  = flag.Bool("break-api", false, "with -update-api, also drop the lines that no longer hold")
)

// TestAPI compares the commands, the flags, and the Go names and passes that the manual shows with their listing.
func TestAPI(t *testing.T) {
	current := append(exports.List(t, manual(t, "packages.md")), commandLines(rootCommand())...)
	current = append(current, passLines(manual(t, "passes.md"))...)
	slices.Sort(current)
	text, err := os.ReadFile(apiListing)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	slices.Sort(promised)

	if gone := missing(promised, current); gone != "" && !*breakAPI {
		t.Fatalf("This breaks the API, by removing or changing:\n%s", gone)
	}
	if *updateAPI {
		require.NoError(t, os.WriteFile(apiListing, []byte(strings.Join(current, "\n")+"\n"), 0o644))
	} else if added := missing(current, promised); added != "" {
		t.Fatalf("If users need these for good, list them with `make api`:\n%s", added)
	}
}

// missing returns the lines that a sorted list lacks.
func missing(lines, sorted []string) string {
	var text strings.Builder
	for _, line := range lines {
		if _, found := slices.BinarySearch(sorted, line); !found {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}

func manual(t *testing.T, page string) string {
	text, err := os.ReadFile("../../docs/" + page)
	require.NoError(t, err)
	return string(text)
}

// passLines lists the passes in opt's help that have a row in a table of page, and their options.
func passLines(page string) (lines []string) {
	var pass, row string
	for line := range strings.Lines(toolbox.Help()) {
		if !strings.HasPrefix(line, " ") {
			continue
		}
		word := strings.Fields(line)[0]
		if name, ok := strings.CutPrefix(word, "--"); ok {
			pass, row = "pass "+name, regexp.MustCompile("(?m)^\\|[^|\n]*`"+name+"`.*").FindString(page)
			if row != "" {
				lines = append(lines, pass)
			}
		} else if row != "" {
			option, _, _ := strings.Cut(word, "=")
			lines = append(lines, pass+": "+option)
		}
	}
	return lines
}

func commandLines(cmd *cobra.Command) []string {
	cmd.InitDefaultVersionFlag()
	prefix := "command " + cmd.CommandPath()
	lines := []string{prefix}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("%s: --%s %s = %q", prefix, f.Name, f.Value.Type(), f.DefValue))
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s: -%s is --%s", prefix, f.Shorthand, f.Name))
		}
	})
	for _, sub := range cmd.Commands() {
		lines = append(lines, commandLines(sub)...)
	}
	return lines
}
