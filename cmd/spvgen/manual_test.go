package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/spvtest"
)

func TestTheManualQuotesCodeThatIsRun(t *testing.T) {
	code := examplesText(t)
	for _, page := range []string{"library.md", "weights.md", "modules.md", "go-kernels.md"} {
		quoted := 0
		for _, b := range fencedBlocks(manual(t, page)) {
			if b.info == "go" {
				requireQuoted(t, page, b, code)
				quoted++
			}
		}
		assert.Positive(t, quoted, page)
	}
}

func TestLinksResolve(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):]*)\)`) // a URL has a colon
	code := regexp.MustCompile("(?m)`[^`\n]*`|^    .*")
	for _, page := range filesUnder(t, spvtest.Path("."), ".md") {
		prose := code.ReplaceAllString(fenced.ReplaceAllString(readText(t, page), ""), "")
		for _, found := range link.FindAllStringSubmatch(prose, -1) {
			file, anchor, _ := strings.Cut(found[1], "#")
			path := page
			if file != "" {
				path = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, file)
			} else if anchor != "" && !anchors(readText(t, path))[anchor] {
				t.Errorf("%s links to %s, and there is no such heading", page, found[1])
			}
		}
	}
}

var (
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns the names that GitHub gives to the headings of a page.
func anchors(page string) map[string]bool {
	names := map[string]bool{}
	for _, found := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		names[strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-")] = true
	}
	return names
}

// block is a fenced block of a Markdown page.
type block struct {
	lead string // the prose since the block before
	info string // what follows the opening fence
	text string
	line int
}

var fenced = regexp.MustCompile("(?ms)^ *```([^\n]*)\n(.*?)^ *```$")

func fencedBlocks(page string) (blocks []block) {
	end := 0
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		blocks = append(blocks, block{
			lead: strings.TrimSpace(page[end:at[0]]), info: page[at[2]:at[3]], text: page[at[4]:at[5]],
			line: 1 + strings.Count(page[:at[0]], "\n"),
		})
		end = at[1]
	}
	return blocks
}

func requireQuoted(t *testing.T, page string, b block, source string) {
	t.Helper()
	if !regexp.MustCompile(pattern(b.text)).MatchString(squeeze(source)) {
		t.Fatalf("%s:%d: no file has\n%s", page, b.line, b.text)
	}
}

// squeeze makes one space of each run of white space.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// pattern returns a regular expression for a squeezed text, in which "..." stands for anything.
func pattern(shown string) string {
	parts := strings.Split(shown, "...")
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(squeeze(part))
	}
	return strings.Join(parts, ".*")
}

// examplesText returns the code that pages may quote, all of which other tests run.
func examplesText(t *testing.T) string {
	return folderText(t, spvtest.Path("examples")) + readText(t, filesUnder(t, spvtest.Path("."), "example_test.go")...)
}

func folderText(t *testing.T, dir string) string {
	return readText(t, filesUnder(t, dir, ".go", ".mlir", ".comp", ".c", ".h")...)
}

// filesUnder lists the files whose names have one of the endings, apart from those in hidden folders.
func filesUnder(t *testing.T, dir string, endings ...string) (paths []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != dir && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		for _, ending := range endings {
			if strings.HasSuffix(path, ending) {
				paths = append(paths, path)
			}
		}
		return err
	}))
	return paths
}

// readText returns the files' contents, one after the other.
func readText(t *testing.T, paths ...string) string {
	var text strings.Builder
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		text.Write(data)
	}
	return text.String()
}
