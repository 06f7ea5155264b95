package tensor

import (
	"fmt"
	"strconv"
	"strings"
)

// Error is a misuse of an operation.
type Error struct {
	// File and Line are the place of the call in the Go source.
	File string
	Line int
	// Op is the name of the function or method, and Shapes has the shape of each of its operands.
	Op     string
	Shapes [][]int
	Reason string
}

// Error returns "FILE:LINE: error: OP of SHAPES: REASON".
func (e *Error) Error() string {
	subject := e.Op
	for i, shape := range e.Shapes {
		switch i {
		case 0:
			subject += " of "
		case len(e.Shapes) - 1:
			subject += " and "
		default:
			subject += ", "
		}
		subject += formatShape(shape)
	}
	return fmt.Sprintf("%s:%d: error: %s: %s", e.File, e.Line, subject, e.Reason)
}

func formatShape(shape []int) string {
	sizes := make([]string, len(shape))
	for axis, size := range shape {
		sizes[axis] = strconv.Itoa(size)
		if size == Dynamic {
			sizes[axis] = "?"
		}
	}
	return "[" + strings.Join(sizes, " ") + "]"
}
