package program

import "strings"

// layOutJSON spreads compact JSON over lines. An object or a list stays on one line unless it holds
// an object, which gives a line to each step and to each binding.
func layOutJSON(compact []byte) []byte {
	spread := containersOfObjects(compact)
	out := make([]byte, 0, 2*len(compact))
	var open []bool // whether each enclosing container is spread
	newline := func() {
		out = append(out, '\n')
		out = append(out, strings.Repeat("  ", len(open))...)
	}
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; c {
		case '"':
			end := endOfString(compact, i)
			out = append(out, compact[i:end+1]...)
			i = end
		case '{', '[':
			out = append(out, c)
			if open = append(open, spread[i]); spread[i] {
				newline()
			}
		case '}', ']':
			wasSpread := open[len(open)-1]
			if open = open[:len(open)-1]; wasSpread {
				newline()
			}
			out = append(out, c)
		case ',', ':':
			out = append(out, c)
			if c == ',' && open[len(open)-1] {
				newline()
			} else {
				out = append(out, ' ')
			}
		default:
			out = append(out, c)
		}
	}
	return append(out, '\n')
}

// containersOfObjects marks the position of each opening bracket that has an object inside.
func containersOfObjects(compact []byte) []bool {
	marks := make([]bool, len(compact))
	var open []int
	for i := 0; i < len(compact); i++ {
		switch compact[i] {
		case '"':
			i = endOfString(compact, i)
		case '{':
			for _, outer := range open {
				marks[outer] = true
			}
			open = append(open, i)
		case '[':
			open = append(open, i)
		case '}', ']':
			open = open[:len(open)-1]
		}
	}
	return marks
}

// endOfString returns the position of the quote that ends the string at start.
func endOfString(compact []byte, start int) int {
	i := start + 1
	for ; compact[i] != '"'; i++ {
		if compact[i] == '\\' {
			i++
		}
	}
	return i
}
