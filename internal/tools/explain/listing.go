package explain

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
)

// listing is the part of a text that a page has room for.
type listing struct {
	lines []string
	// total counts the lines of the whole text.
	total int
}

// list returns the first lines of a text, up to about budget bytes.
func list(text []byte, lineBytes, budget int) (l listing) {
	for line := range bytes.Lines(text) {
		if l.total++; budget > 0 {
			shown := shorten(bytes.TrimRight(line, "\r\n"), lineBytes)
			l.lines, budget = append(l.lines, shown), budget-len(shown)-1
		}
	}
	return l
}

// keep drops all but the first n lines.
func (l *listing) keep(n int) { l.lines = l.lines[:min(n, len(l.lines))] }

// fit drops the lines beyond about budget bytes.
func (l *listing) fit(budget int) {
	for n, line := range l.lines {
		if budget -= len(line) + 1; budget < 0 {
			l.keep(n)
			return
		}
	}
}

// shorten cuts the middle out of a long line, as its end has the type of any weights in it.
func shorten(line []byte, limit int) string {
	if len(line) <= limit {
		return printable(string(line))
	}
	head, tail := line[:limit/3], line[len(line)-limit/6:]
	return printable(fmt.Sprintf("%s ⟨%s cut⟩ %s", head, size(int64(len(line)-len(head)-len(tail))), tail))
}

// printable replaces invalid UTF-8, and the characters that would break or reorder a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
