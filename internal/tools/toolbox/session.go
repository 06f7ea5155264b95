package toolbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// Session is one use of the opt command: passes, and the habits of mlir-opt around them.
type Session struct {
	Passes  Pipeline
	Context pass.Context
	Watcher

	Split, VerifyDiagnostics, AllowUnregistered bool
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
	s.Report()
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
	c.Verify, c.After = true, s.After
	c.Remark = func(at ir.Loc, message string) {
		if seen = append(seen, diagnostic{"remark", at, message}); !s.VerifyDiagnostics {
			s.log("%v: remark: %s\n", at, message)
		}
	}
	c.Print = os.Stdout
	text, err := s.transform(&c, name, source)
	fault, located := errors.AsType[*ir.Error](err)
	if !s.VerifyDiagnostics || err != nil && !located {
		return text, err
	}
	if located {
		seen = append(seen, diagnostic{"error", fault.Loc, fault.Message})
	}
	if failure, ok := errors.AsType[*transform.Failure](err); ok {
		for _, note := range failure.Notes {
			seen = append(seen, diagnostic{"note", note.Loc, note.Message})
		}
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
	module, err := s.Parse(name, source)
	if err != nil {
		return "", err
	}
	if err := s.Passes.Run(c, module); err != nil {
		return "", err
	}
	defer s.Charge("Output")
	return s.print(module), nil
}

// defineUnknown registers, for the rest of the process, the ops and types in source that no dialect knows.
// Such an op takes anything, and may have any effect.
func defineUnknown(source []byte) {
	for _, match := range regexp.MustCompile(`"([\w$]+\.[\w$.]+|\w+)"\s*\(`).FindAllSubmatch(source, -1) {
		if name := string(match[1]); ir.LookupOp(name) == nil {
			ir.Define(ir.OpDef{Name: name, Operands: "operands:any...", Results: "results:any...", Regions: -1, Traits: ir.NoTerminator})
		}
	}
	extended := []string{"arith", "bufferization", "gpu", "linalg", "spirv", "tensor", "transform"}
	for _, match := range regexp.MustCompile(`!(\w+)[.<]`).FindAllSubmatch(source, -1) {
		if name := string(match[1]); !slices.Contains(extended, name) {
			ir.DefineDialect(name, ir.Dialect{})
		}
	}
}
