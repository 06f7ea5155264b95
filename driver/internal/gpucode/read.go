package main

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// kernel is what a driver has made of one.
type kernel struct {
	path, name string
	// registers are those of an invocation. Intel's are all that it has.
	registers, spills int
	loop              mix
}

// kind is a kind of instruction.
type kind int

const (
	multiplyAdd kind = iota
	matrixProduct
	sharedAccess
	bufferAccess
	other
)

// mix counts instructions by their kind.
type mix [other + 1]int

func (m mix) length() (n int) {
	for _, count := range m {
		n += count
	}
	return n
}

func (m mix) share() float64 { return float64(m[multiplyAdd]) / float64(max(m.length(), 1)) }

func (g gpu) kernels(dump string) (kernels []kernel) {
	for _, part := range strings.Split(dump, marker)[1:] {
		title, rest, _ := strings.Cut(part, "\n")
		k := g.read(rest)
		k.name, k.path, _ = strings.Cut(title, " ")
		kernels = append(kernels, k)
	}
	return kernels
}

// number returns that which a pattern captures, or -1.
func number(text, pattern string) int {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		n, _ := strconv.Atoi(match[1]) // it is digits
		return n
	}
	return -1
}

// syntax has the patterns of an assembly language. Those of a label and of a jump capture its name.
type syntax struct {
	label, instruction, jump *regexp.Regexp
	kinds                    [other]*regexp.Regexp
}

func newSyntax(label, instruction, jump string, kinds [other]string) (s syntax) {
	s.label, s.instruction, s.jump = regexp.MustCompile(label), regexp.MustCompile(instruction), regexp.MustCompile(jump)
	for i, pattern := range kinds {
		s.kinds[i] = regexp.MustCompile(pattern)
	}
	return s
}

var (
	amdSyntax = newSyntax(`^(BB\d+):`, `^\t\w`, `^\ts_c?branch\w* (BB\d+)`, [...]string{
		`^\tv_(dual_)?((fma|fmac|mac|mad)[ak]*_f32|fma_mix|mad_mix|dot4)`, `^\tv_wmma`, `^\tds_`, `^\t(buffer|global|scratch)_`})
	intelSyntax = newSyntax(`^(LABEL\d+):`, `^(\([^ ]+\) )?[a-z][\w. ]*\(\d+\)`, `while\(\d+\) +JIP: +(LABEL\d+)`, [...]string{
		`^(mad\(\d+\) +\S+F |dp4a)`, `^dpas`, `send.*(slm|Surface = 254)`, `send`})
)

// innerLoop returns the loop that multiplies most, or else the longest, without the loops inside. Code without a loop counts as one.
func (s syntax) innerLoop(assembly string) mix {
	// A send of Intel's is described on the next line.
	assembly = strings.ReplaceAll(assembly, "\n"+strings.Repeat(" ", 16), " ")
	var code []kind
	var loops []mix
	const counted = other + 1
	closeLoop := func(start int) {
		var m mix
		for i, k := range code[start:] {
			if k != counted {
				m[k]++
			}
			code[start+i] = counted
		}
		loops = append(loops, m)
	}
	labels := map[string]int{}
	for line := range strings.Lines(assembly) {
		if match := s.label.FindStringSubmatch(line); match != nil {
			labels[match[1]] = len(code)
		} else if s.instruction.MatchString(line) {
			code = append(code, s.kindOf(line))
		}
		if match := s.jump.FindStringSubmatch(line); match != nil {
			if start, back := labels[match[1]]; back {
				closeLoop(start)
			}
		}
	}
	if len(loops) == 0 {
		closeLoop(0)
	}
	return slices.MaxFunc(loops, func(x, y mix) int {
		return cmp.Or(x[matrixProduct]-y[matrixProduct], x[multiplyAdd]-y[multiplyAdd], x.length()-y.length())
	})
}

func (s syntax) kindOf(line string) kind {
	for k, pattern := range s.kinds {
		if pattern.MatchString(line) {
			return kind(k)
		}
	}
	return other
}

func readRADV(dump string) kernel {
	_, assembly, _ := strings.Cut(dump, "\ndisasm:")
	return kernel{registers: number(dump, `\nVGPRs: (\d+)`), loop: amdSyntax.innerLoop(assembly),
		spills: number(dump, `\nSpilled VGPRs: (\d+)`) + number(dump, `\nSpilled SGPRs: (\d+)`)}
}

// readANV takes the last of the widths that the driver has compiled, which is the one that it runs.
func readANV(dump string) kernel {
	const registerFile = 1024
	dump = dump[max(strings.LastIndex(dump, "\nNative code"), 0):]
	return kernel{registers: registerFile / number(dump, `\nSIMD(\d+) shader`), spills: number(dump, `(\d+):\d+ spills`), loop: intelSyntax.innerLoop(dump)}
}
