package transform

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/ir"
)

// Failure is the error of an op of a script. Its place is in the script, and its notes point into the payload.
type Failure struct {
	Cause *ir.Error
	Notes []Note
	// Silenceable says that the payload is still whole, so that the script may choose to go on.
	Silenceable bool
}

// Note is a second place that a failure concerns.
type Note struct {
	Loc     ir.Loc
	Message string
}

func (f *Failure) Error() string {
	var text strings.Builder
	text.WriteString(f.Cause.Error())
	for _, n := range f.Notes {
		text.WriteString("\n" + strings.Replace(n.Loc.Errorf("%s", n.Message).Error(), "error: ", "note: ", 1))
	}
	return text.String()
}

func (f *Failure) Unwrap() error { return f.Cause }

// Note adds a note to f, and returns f.
func (f *Failure) Note(at ir.Loc, format string, args ...any) *Failure {
	f.Notes = append(f.Notes, Note{at, fmt.Sprintf(format, args...)})
	return f
}

// Fail returns a silenceable failure about a payload op, which may be nil. The payload must still mean what it did.
// The message follows the name of the script's op, as in "needs a linalg op".
func (c *Call) Fail(payload *ir.Op, format string, args ...any) *Failure {
	f := c.Abort(payload, format, args...)
	f.Silenceable = true
	return f
}

// Abort returns a definite failure, which ends the script. See [Call.Fail].
func (c *Call) Abort(payload *ir.Op, format string, args ...any) *Failure {
	f := &Failure{Cause: c.Op.Errorf(format, args...)}
	if payload != nil {
		return f.Note(payload.Loc, "when applied to this '%s'", payload.Name())
	}
	return f
}

// silenceable reports whether err is a silenceable failure.
func silenceable(err error) bool {
	f, ok := errors.AsType[*Failure](err)
	return ok && f.Silenceable
}

// failure makes any other error a definite failure. An *ir.Error keeps its place, as a note.
func (c *Call) failure(payload *ir.Op, err error) error {
	if _, ok := errors.AsType[*Failure](err); ok || err == nil {
		return err
	}
	if located, ok := errors.AsType[*ir.Error](err); ok {
		return c.Abort(nil, "failed: %s", located.Message).Note(located.Loc, "in the payload here")
	}
	return c.Abort(payload, "%v", err)
}
