package structured_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/ir"
)

// program is a payload with a script of its own. In a file of testdata, it is
//
//	== name
//	func.func @main ...
//	-- a script, in which all("x") matches the ops called x, and patterns(a b) applies sets to the function
//	inputs: 5x7xi32 ...     (any number of lines; without one, the static types of the arguments)
//	has: 2 scf.for, 1 scf.for/linalg.fill
//	refused: part of the message
//
// A payload that is left out is that of the program before.
type program struct {
	name, text, has, refused string
	inputs                   [][]string
}

func readPrograms(t *testing.T) (programs []program) {
	t.Helper()
	files, err := filepath.Glob("testdata/*.programs")
	require.NoError(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		var payload string
		var inputs [][]string
		for _, section := range strings.Split("\n"+string(data), "\n== ")[1:] {
			name, rest, _ := strings.Cut(section, "\n")
			own, rest, _ := strings.Cut("\n"+rest, "\n--\n")
			if own != "" {
				payload, inputs = own, nil
			}
			p, steps := program{name: name}, ""
			for line := range strings.Lines(rest) {
				switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
				case "inputs":
					inputs = append(inputs, strings.Fields(value))
				case "has":
					p.has = value
				case "refused":
					p.refused = value
				default:
					steps += line
				}
			}
			if p.text, p.inputs = payload+"\n"+script(longhand(steps)), inputs; inputs == nil {
				signature, _, _ := strings.Cut(payload[strings.Index(payload, "@main"):], ")")
				p.inputs = [][]string{regexp.MustCompile(`(\d+x)*[if]\d+`).FindAllString(signature, -1)}
			}
			programs = append(programs, p)
		}
	}
	return programs
}

func longhand(steps string) string {
	n := 0
	steps = regexp.MustCompile(`patterns\(.*\)`).ReplaceAllStringFunc(steps, func(call string) string {
		n++
		sets := strings.Fields(call[len("patterns(") : len(call)-1])
		return fmt.Sprintf("%%f%d = all(\"func.func\")\ntransform.apply_patterns to %%f%[1]d { transform.apply_patterns.%s } : H", n, strings.Join(sets, "\ntransform.apply_patterns."))
	})
	return regexp.MustCompile(`all\((".*")\)`).ReplaceAllString(steps, "S.match ops{[$1]} in %root : (H) -> H")
}

// count returns how many ops have a name, or for a/b, how many called b are somewhere in one called a.
func count(root *ir.Op, path string) (n int) {
	outer, name, nested := strings.Cut(path, "/")
	for op := range root.Walk() {
		if !nested && op.Name() == outer || nested && op.Name() == name && op.Enclosing(ir.LookupOp(outer)) != nil {
			n++
		}
	}
	return n
}

func TestPrograms(t *testing.T) {
	var results []string
	for _, p := range readPrograms(t) {
		t.Run(p.name, func(t *testing.T) {
			after, refusal := apply(t, p.text, p.inputs...)
			if p.refused != "" {
				require.ErrorContains(t, refusal, p.refused)
				return
			}
			require.NoError(t, refusal)
			require.NotEmpty(t, p.has)
			results = append(results, ir.Print(after), ir.PrintGeneric(after))
			assert.Equal(t, ir.Print(after), ir.Print(passtest.Parse(t, ir.PrintGeneric(after))))
			main := after.Lookup("main")
			rewrite.RemoveDead(main)
			for want := range strings.SplitSeq(p.has, ", ") {
				_, path, _ := strings.Cut(want, " ")
				assert.Equal(t, want, fmt.Sprint(count(main, path), " ", path), ir.Print(main))
			}
		})
	}
	spvtest.MLIROpt(t, strings.Join(results, "// -----\n"), "--split-input-file")
}
