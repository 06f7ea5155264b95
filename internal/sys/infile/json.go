package infile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// DecodeJSON is json.Unmarshal for a file. Its errors give the line.
func DecodeJSON(data []byte, into any) error {
	if err := Expect(data, JSON); err != nil {
		return err
	}
	text := Text(data)
	line := func(offset int64) int { return 1 + bytes.Count(text[:max(offset-1, 0)], []byte("\n")) }
	err := json.Unmarshal(text, into)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", line(e.Offset), err)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: expected %s, not a JSON %s", line(e.Offset), e.Type.Kind(), e.Value)
	}
	return err
}
