package toolbox

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// diagnostic is an error or a remark that a run gave.
type diagnostic struct {
	severity string
	at       ir.Loc
	message  string
}

// expectation is a comment such as "expected-error @+1 {{text}}".
type expectation struct {
	severity, text string
	// written is the line of the comment, and line that of the diagnostic, or 0 for an unknown place.
	written, line int
	pattern       *regexp.Regexp
	met           bool
}

// compareDiagnostics returns a message for each diagnostic that source does not expect, and for each that is missing.
func compareDiagnostics(name string, source []byte, seen []diagnostic) (mismatches []string) {
	expected, err := readExpectations(name, string(source))
	if err != nil {
		return []string{err.Error()}
	}
	for _, d := range seen {
		_, line, _ := d.at.Position()
		fits := func(e expectation) bool {
			return e.severity == d.severity && e.line == line && e.pattern.MatchString(d.message)
		}
		i := slices.IndexFunc(expected, func(e expectation) bool { return !e.met && fits(e) })
		if i >= 0 {
			expected[i].met = true
		} else if d.severity != "note" && !slices.ContainsFunc(expected, fits) {
			mismatches = append(mismatches, d.at.Errorf("unexpected %s: %s", d.severity, d.message).Error())
		}
	}
	for _, e := range expected {
		if !e.met {
			mismatches = append(mismatches, fmt.Sprintf("%s:%d:1: error: expected %s %q was not produced", name, e.written, e.severity, e.text))
		}
	}
	return mismatches
}

func readExpectations(name, source string) (expected []expectation, err error) {
	comment := regexp.MustCompile(`expected-(error|warning|remark|note)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}`)
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		match := comment.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		e := expectation{severity: match[1], text: match[4], written: i + 1}
		switch place := match[3]; place {
		case "unknown":
		case "above", "below":
			// These mean the nearest line that is not itself an expectation.
			step := map[string]int{"above": -1, "below": 1}[place]
			for e.line = e.written; e.line >= 1 && e.line <= len(lines) && comment.MatchString(lines[e.line-1]); {
				e.line += step
			}
		default:
			offset, _ := strconv.Atoi(place)
			e.line = e.written + offset
		}
		if e.pattern, err = patternOf(e.text, match[2] != ""); err != nil {
			return nil, fmt.Errorf("%s:%d:1: error: %w", name, e.written, err)
		}
		expected = append(expected, e)
	}
	return expected, nil
}

// patternOf matches text as it is, but with embedded, takes what is in double braces for regular expressions.
func patternOf(text string, embedded bool) (*regexp.Regexp, error) {
	var pattern strings.Builder
	for embedded {
		literal, rest, _ := strings.Cut(text, "{{")
		expression, rest, found := strings.Cut(rest, "}}")
		if !found {
			break
		}
		pattern.WriteString(regexp.QuoteMeta(literal) + "(?:" + expression + ")")
		text = rest
	}
	return regexp.Compile(pattern.String() + regexp.QuoteMeta(text))
}
