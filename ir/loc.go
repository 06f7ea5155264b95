package ir

import (
	"bytes"
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

type source struct {
	name  string
	text  []byte
	lines *lines // nil where the text is not at hand; a Loc's offset is then its line
}

func newSource(name string, text []byte) *source {
	return &source{name, text, &lines{starts: []int{0}}}
}

// lines indexes a text only as far as it is asked to, since most of a model's file is weights at the end.
type lines struct {
	mu      sync.Mutex
	starts  []int
	scanned int
}

// find returns the number of the line that holds an offset of text, and where that line starts.
func (l *lines) find(text []byte, offset int) (line, start int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.scanned < offset {
		if n := bytes.IndexByte(text[l.scanned:offset], '\n'); n < 0 {
			l.scanned = offset
		} else {
			l.scanned += n + 1
			l.starts = append(l.starts, l.scanned)
		}
	}
	line = sort.SearchInts(l.starts, offset+1)
	return line, l.starts[line-1]
}

// Loc is a place in a source file. The zero Loc is unknown.
type Loc struct {
	src    *source
	offset int
}

// At returns a line of a file whose text is not at hand, such as the Go code that builds an op.
func At(file string, line int) Loc { return Loc{&source{name: file}, line} }

// File is a source in another language, whose places become those of ops.
type File struct{ src *source }

// NewFile returns the file with a name and a text, which must not change afterwards.
func NewFile(name string, text []byte) File { return File{newSource(name, text)} }

// At returns the place of a byte of the text.
func (f File) At(offset int) Loc { return Loc{f.src, min(offset, len(f.src.text))} }

// Position returns the file's name, and the line and column, counted from 1. What is unknown is 0.
// Columns count characters.
func (l Loc) Position() (file string, line, column int) {
	if l.src == nil {
		return "", 0, 0
	}
	if l.src.lines == nil {
		return l.src.name, l.offset, 0
	}
	line, start := l.src.lines.find(l.src.text, l.offset)
	before := l.src.text[start:l.offset]
	// A longer line holds weights, which are ASCII.
	counted := min(len(before), 1<<12)
	return l.src.name, line, utf8.RuneCount(before[:counted]) + len(before) - counted + 1
}

// String returns FILE:LINE:COL, FILE:LINE if there is no column, or "" for an unknown place.
func (l Loc) String() string {
	if l.src == nil {
		return ""
	}
	file, line, column := l.Position()
	if column == 0 {
		return fmt.Sprintf("%s:%d", file, line)
	}
	return fmt.Sprintf("%s:%d:%d", file, line, column)
}

// Errorf returns an error at l.
func (l Loc) Errorf(format string, args ...any) *Error {
	return &Error{l, fmt.Sprintf(format, args...)}
}

// Error is a fault in a program.
type Error struct {
	Loc     Loc
	Message string
}

// Error returns "FILE:LINE:COL: error: ...", then the line with a caret below it.
func (e *Error) Error() string {
	if e.Loc.src == nil {
		return "error: " + e.Message
	}
	if e.Loc.src.lines == nil {
		return fmt.Sprintf("%s: error: %s", e.Loc, e.Message)
	}
	// A line may hold megabytes of weights, so only the caret's surroundings are shown.
	const reach = 120
	text, at := e.Loc.src.text, e.Loc.offset
	before := text[max(at-reach, 0):at]
	before = before[bytes.LastIndexByte(before, '\n')+1:]
	after, _, _ := bytes.Cut(text[at:min(at+reach, len(text))], []byte("\n"))
	line := strings.Map(func(r rune) rune {
		if r < ' ' {
			return ' '
		}
		return r
	}, string(before)+string(after))
	return fmt.Sprintf("%s: error: %s\n%s\n%s^", e.Loc, e.Message,
		strings.TrimRight(line, " "), strings.Repeat(" ", utf8.RuneCount(before)))
}
