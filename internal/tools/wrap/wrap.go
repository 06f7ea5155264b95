// Package wrap writes the C and the Go through which an application uses a compiled function.
package wrap

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/device/abi"
)

// writer builds a source file.
type writer struct{ bytes.Buffer }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.Buffer, format+"\n", args...) }

// comment writes text, which may come from the source of a program, so that no compiler finds anything else in it.
func (w *writer) comment(prefix, text string) {
	for line := range strings.Lines(text) {
		line = strings.Map(func(r rune) rune {
			if r < ' ' || r > '~' || r == '\\' {
				return '_'
			}
			return r
		}, strings.TrimRight(line, "\n"))
		w.line("//%s%s", prefix, strings.ReplaceAll(line, "??", "?_")) // a trigraph may be a backslash
	}
}

func (w *writer) words(indent string, words []uint32) {
	const perLine = 8
	for ; len(words) > 0; words = words[min(perLine, len(words)):] {
		w.WriteString(indent)
		for _, word := range words[:min(perLine, len(words))] {
			fmt.Fprintf(&w.Buffer, "0x%08x, ", word)
		}
		w.Truncate(w.Len() - 1)
		w.WriteByte('\n')
	}
}

// coder writes the formulas of one function. A part that is used more than once gets a variable, just before its first use.
type coder struct {
	*writer
	// form is the language, and define the format that declares a variable: its type, name and value are arguments 1 to 3.
	form     func(*abi.Formula) (_ abi.Form, alone bool)
	define   string
	uses     map[*abi.Formula]int
	variable map[*abi.Formula]string
}

func newCoder(w *writer, form func(*abi.Formula) (abi.Form, bool), define string, all []*abi.Formula) *coder {
	c := &coder{w, form, define, map[*abi.Formula]int{}, map[*abi.Formula]string{}}
	count := func(parts []*abi.Formula) {
		for _, part := range parts {
			c.uses[part]++
		}
	}
	count(all)
	abi.Walk(func(f *abi.Formula) { count(f.Args) }, all...)
	return c
}

// expression returns the text of f, having declared the variables that it needs.
func (c *coder) expression(f *abi.Formula) string {
	spell := func(f *abi.Formula) string {
		return abi.Spell(f, func(part *abi.Formula) (abi.Form, bool) {
			if name := c.variable[part]; name != "" {
				return abi.Form{Format: name}, true
			}
			return c.form(part)
		})
	}
	abi.Walk(func(part *abi.Formula) {
		if c.uses[part] > 1 && len(part.Args) > 0 && c.variable[part] == "" {
			name, t := fmt.Sprint("t", len(c.variable)), "int64_t"
			if part.IsCondition() {
				t = "bool"
			}
			c.line(c.define, t, name, spell(part))
			c.variable[part] = name
		}
	}, f)
	return spell(f)
}

func conditions(s *abi.Shader) (all []*abi.Formula) {
	for _, limit := range s.Limits {
		all = append(all, limit.Holds)
	}
	return all
}

func byteSizes(s *abi.Shader) (all []*abi.Formula) {
	for _, b := range s.Buffers {
		all = append(all, b.Bytes)
	}
	return all
}

// passedAs returns the type of the word, or the two, that hold a scalar. A narrow float is passed as its bits.
func passedAs(s *abi.Scalar) array.DType {
	switch {
	case s.DType.Size() >= 4:
		return s.DType
	case s.DType.IsSigned():
		return array.I32
	}
	return array.U32
}
