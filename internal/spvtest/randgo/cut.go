package randgo

import (
	"slices"
	"strings"
)

// Cut is a line with those nested in it, from the first to before the last number.
type Cut [2]int

// Cuts returns all that p has, each before those inside it.
func (p *Program) Cuts() (cuts []Cut) {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, "\t")) }
	closes := func(line string) bool { return line[depth(line)] == '}' }
	for i, line := range p.lines {
		if closes(line) || strings.Contains(line, "kernel") || strings.HasPrefix(line, "func Kernel") {
			continue
		}
		end := i + 1
		for end < len(p.lines) && (depth(p.lines[end]) > depth(line) || depth(p.lines[end]) == depth(line) && closes(p.lines[end])) {
			end++
		}
		cuts = append(cuts, Cut{i, end})
	}
	return cuts
}

// Without returns p less some cuts. It may not compile.
func (p *Program) Without(cuts ...Cut) *Program {
	smaller := *p
	smaller.lines = nil
	for i, line := range p.lines {
		if !slices.ContainsFunc(cuts, func(c Cut) bool { return c[0] <= i && i < c[1] }) {
			smaller.lines = append(smaller.lines, line)
		}
	}
	return &smaller
}
