package toolbox

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// kind is how an option's value is spelled in help, and so what it may be: one of these, or choices between bars.
type kind string

const (
	flag    kind = "bool"
	number  kind = "int"
	numbers kind = "int,..."
	text    kind = "string"
)

// option is a setting of a pass. Numbers are never negative.
type option struct {
	name     string
	kind     kind
	fallback string
	help     string
}

func (o option) check(value string) error {
	var err error
	switch o.kind {
	case text:
	case flag:
		_, err = strconv.ParseBool(value)
	case number:
		_, err = strconv.ParseUint(value, 10, 32)
	case numbers:
		_, err = parseNumbers(value)
	default:
		if !slices.Contains(strings.Split(string(o.kind), "|"), value) {
			return fmt.Errorf("%s must be one of %s, not %q", o.name, o.kind, value)
		}
	}
	if err != nil {
		wanted := map[kind]string{flag: "true or false", number: "a number from 0", numbers: "a list of numbers from 0"}
		return fmt.Errorf("%s must be %s, not %q", o.name, wanted[o.kind], value)
	}
	return nil
}

func parseNumbers(list string) (ns []int64, err error) {
	for item := range strings.SplitSeq(list, ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(item), 10, 31)
		if err != nil {
			return nil, err
		}
		ns = append(ns, int64(n))
	}
	return ns, nil
}

// settings holds the checked value of each option of a pass.
type settings map[string]string

func (s settings) flag(name string) bool {
	on, _ := strconv.ParseBool(s[name])
	return on
}

func (s settings) number(name string) int64 {
	n, _ := strconv.ParseInt(s[name], 10, 64)
	return n
}

func (s settings) numbers(name string) []int64 {
	ns, _ := parseNumbers(s[name])
	return ns
}

func (s settings) positions(name string) (positions []int) {
	for _, n := range s.numbers(name) {
		positions = append(positions, int(n))
	}
	return positions
}

// parseSettings reads "a=1 b=2,3 c". A value may be in braces or quotes.
func (t *tool) parseSettings(list string) (settings, error) {
	s := settings{}
	for _, o := range t.options {
		s[o.name] = o.fallback
	}
	items, err := splitOutside(list, " \t\n")
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		name, value, given := strings.Cut(item, "=")
		i := slices.IndexFunc(t.options, func(o option) bool { return o.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no option %q; it has %s", name, t.optionNames())
		}
		if value = unwrap(value); !given && t.options[i].kind == flag {
			value = "true"
		}
		if err := t.options[i].check(value); err != nil {
			return nil, err
		}
		s[name] = value
	}
	return s, nil
}

func (t *tool) optionNames() string {
	if len(t.options) == 0 {
		return "none"
	}
	names := make([]string, len(t.options))
	for i, o := range t.options {
		names[i] = o.name
	}
	return strings.Join(names, ", ")
}

func unwrap(value string) string {
	for _, pair := range []string{"{}", `""`, "''"} {
		if last := len(value) - 1; last > 0 && value[0] == pair[0] && value[last] == pair[1] {
			return value[1:last]
		}
	}
	return value
}

// maxNesting bounds the brackets of a pipeline, which is parsed by recursion.
const maxNesting = 64

// splitOutside cuts list at the separators that are in no brackets or quotes. It leaves out empty items.
func splitOutside(list, separators string) (items []string, err error) {
	var awaited []byte
	start := 0
	add := func(end int) {
		if item := strings.TrimSpace(list[start:end]); item != "" {
			items = append(items, item)
		}
		start = end + 1
	}
	for i, c := range []byte(list) {
		last := len(awaited) - 1
		switch opening := strings.IndexByte(`({"'`, c); {
		case last >= 0 && c == awaited[last]:
			awaited = awaited[:last]
		case last >= 0 && strings.IndexByte(`"'`, awaited[last]) >= 0:
		case opening >= 0 && last < maxNesting:
			awaited = append(awaited, `)}"'`[opening])
		case opening >= 0 || c == ')' || c == '}':
			return nil, fmt.Errorf("unexpected '%c' after %q", c, list[:i])
		case last < 0 && strings.IndexByte(separators, c) >= 0:
			add(i)
		}
	}
	if len(awaited) > 0 {
		return nil, fmt.Errorf("'%c' is missing at the end of %q", awaited[len(awaited)-1], list)
	}
	add(len(list))
	return items, nil
}
