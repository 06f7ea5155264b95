package toolbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/ir"
)

// Session is one use of the opt command: passes, and the habits of mlir-opt around them.
type Session struct {
	Passes  Pipeline
	Context pass.Context
	// Log gets remarks, dumps, timings, and the errors of a file that has several.
	Log io.Writer

	Generic, Split, VerifyDiagnostics, AllowUnregistered bool
	PrintAfterAll, Timing                                bool
	PrintAfter                                           []string

	timings []timing
	mark    time.Time
}

const splitMarker = "// -----"

// Run transforms a source and returns its text. If parts of a split source fail, the text has the others.
func (s *Session) Run(name string, source []byte) (text []byte, err error) {
	if s.AllowUnregistered {
		defineUnknown(source)
	}
	parts := [][]byte{source}
	if s.Split {
		parts = splitParts(source)
	}
	var outputs []string
	failed := 0
	for _, part := range parts {
		var output string
		if output, err = s.runPart(name, part); err != nil && len(parts) > 1 {
			s.log("%v\n", err)
			failed++
		}
		outputs = append(outputs, output)
	}
	if s.Timing {
		s.printTimings()
	}
	if failed > 0 {
		err = fmt.Errorf("%d of %d parts of %s failed", failed, len(parts), name)
	}
	return []byte(strings.Join(outputs, "\n"+splitMarker+"\n")), err
}

// splitParts cuts source at its markers. Each part starts with enough empty lines to keep its line numbers.
func splitParts(source []byte) [][]byte {
	parts, lines := [][]byte{nil}, 0
	for line := range bytes.Lines(source) {
		if lines++; string(bytes.TrimSpace(line)) == splitMarker {
			parts = append(parts, bytes.Repeat([]byte("\n"), lines))
		} else {
			parts[len(parts)-1] = append(parts[len(parts)-1], line...)
		}
	}
	return parts
}

func (s *Session) runPart(name string, source []byte) (string, error) {
	var seen []diagnostic
	c := s.Context
	c.Verify, c.After = true, s.after
	c.Remark = func(at ir.Loc, message string) {
		if seen = append(seen, diagnostic{"remark", at, message}); !s.VerifyDiagnostics {
			s.log("%v: remark: %s\n", at, message)
		}
	}
	text, err := s.transform(&c, name, source)
	fault, located := errors.AsType[*ir.Error](err)
	if !s.VerifyDiagnostics || err != nil && !located {
		return text, err
	}
	if located {
		seen = append(seen, diagnostic{"error", fault.Loc, fault.Message})
	}
	mismatches := compareDiagnostics(name, source, seen)
	for _, mismatch := range mismatches {
		s.log("%s\n", mismatch)
	}
	if len(mismatches) > 0 {
		return text, errors.New("the diagnostics are not those expected")
	}
	return text, nil
}

func (s *Session) transform(c *pass.Context, name string, source []byte) (string, error) {
	s.mark = time.Now()
	module, err := ir.Parse(name, source)
	s.charge("Parser")
	if err != nil {
		return "", err
	}
	if err := s.Passes.Run(c, module); err != nil {
		return "", err
	}
	defer s.charge("Output")
	return s.print(module), nil
}

func (s *Session) print(op *ir.Op) string {
	if s.Generic {
		return ir.PrintGeneric(op)
	}
	return ir.Print(op)
}

func (s *Session) after(name string, op *ir.Op) {
	s.charge(name)
	if s.PrintAfterAll || slices.Contains(s.PrintAfter, name) {
		s.log("// -----// IR Dump After %s //----- //\n%s\n", name, s.print(op))
		s.charge("Output")
	}
}

func (s *Session) log(format string, args ...any) { _, _ = fmt.Fprintf(s.Log, format, args...) }

type timing struct {
	name  string
	spent time.Duration
}

// charge adds the time since the last charge to a name.
func (s *Session) charge(name string) {
	i := slices.IndexFunc(s.timings, func(t timing) bool { return t.name == name })
	if i < 0 {
		i, s.timings = len(s.timings), append(s.timings, timing{name: name})
	}
	now := time.Now()
	s.timings[i].spent += now.Sub(s.mark)
	s.mark = now
}

func (s *Session) printTimings() {
	total := timing{name: "Total"}
	for _, t := range s.timings {
		total.spent += t.spent
	}
	rule := "===" + strings.Repeat("-", 73) + "==="
	s.log("%s\n%54s\n%s\n", rule, "... Execution time report ...", rule)
	s.log("  Total Execution Time: %.4f seconds\n\n  ----Wall Time----  ----Name----\n", total.spent.Seconds())
	for _, t := range append(s.timings, total) {
		s.log("  %8.4f (%5.1f%%)  %s\n", t.spent.Seconds(), 100*float64(t.spent)/float64(max(total.spent, 1)), t.name)
	}
}

// defineUnknown registers, for the rest of the process, the ops and types in source that no dialect knows.
// Such an op takes anything, and may have any effect.
func defineUnknown(source []byte) {
	for _, match := range regexp.MustCompile(`"([\w$]+\.[\w$.]+|\w+)"\s*\(`).FindAllSubmatch(source, -1) {
		if name := string(match[1]); ir.LookupOp(name) == nil {
			ir.Define(ir.OpDef{Name: name, Operands: "operands:any...", Results: "results:any...", Regions: -1, Traits: ir.NoTerminator})
		}
	}
	extended := []string{"arith", "bufferization", "gpu", "linalg", "spirv", "tensor"}
	for _, match := range regexp.MustCompile(`!(\w+)[.<]`).FindAllSubmatch(source, -1) {
		if name := string(match[1]); !slices.Contains(extended, name) {
			ir.DefineDialect(name, ir.Dialect{})
		}
	}
}
