package explain

import (
	"bytes"
	"fmt"
	"html"
	"strconv"
	"strings"
)

// writer builds a page.
type writer struct{ bytes.Buffer }

// printf writes the markup in format. It escapes every argument but numbers, so they are safe in text
// and in quoted attributes.
func (w *writer) printf(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case int, int64, float64:
			safe[i] = arg
		default:
			safe[i] = html.EscapeString(printable(fmt.Sprint(arg)))
		}
	}
	fmt.Fprintf(&w.Buffer, format, safe...)
}

// cut says so if only the first of some things are shown.
func (w *writer) cut(shown, total int, noun string) {
	if shown < total {
		w.printf(`<p class="cut">Cut to keep the page small: this shows the first %s of %s.</p>`, digits(shown), count(total, noun))
	}
}

// fact writes an entry of a description list, unless its value is empty.
func (w *writer) fact(name, value string) {
	if value != "" {
		w.printf("<div><dt>%s</dt><dd>%s</dd></div>", name, value)
	}
}

// digits writes a count with commas.
func digits(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", digits(n/1000), n%1000)
}

func count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return digits(n) + " " + noun
}

func size(bytes int64) string {
	if bytes == unknown {
		return "dynamic"
	}
	n, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB"}
	for ; n >= 1024 && len(units) > 1; units = units[1:] {
		n /= 1024
	}
	return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") + " " + units[0]
}

// clip shortens a label to n characters, as SVG does not.
func clip(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return text
}
