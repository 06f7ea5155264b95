package main

import (
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/program"
)

// readArgs reads the values of --input, and checks them against p unless that is nil.
// A few characters can spell a huge array, so such a one gets its elements only after the check.
func readArgs(inputs []string, p *program.Program) ([]*array.Array, error) {
	failed := func(i int, err error) error { return fmt.Errorf("input %d (%.60s): %w", i, inputs[i], err) }
	var args []*array.Array
	positions := make([]int, len(inputs))
	for i, text := range inputs {
		arrays, err := peekInput(text)
		if err != nil {
			return nil, failed(i, err)
		}
		positions[i], args = len(args), append(args, arrays...)
	}
	if p != nil {
		if err := p.CheckArgs(args); err != nil {
			return nil, err
		}
	}
	for i, text := range inputs {
		if strings.HasPrefix(text, "@") {
			continue
		}
		var err error
		if args[positions[i]], err = array.Parse(text, uint64(positions[i])); err != nil {
			return nil, failed(i, err)
		}
	}
	return args, nil
}

// peekInput returns the arrays of a file, or else an array of the type that text spells, with no data.
func peekInput(text string) ([]*array.Array, error) {
	if path, ok := strings.CutPrefix(text, "@"); ok {
		return array.LoadAll(path)
	}
	spelled, _, _ := strings.Cut(text, "=")
	dtype, shape, err := array.ParseType(spelled)
	return []*array.Array{{DType: dtype, Shape: shape}}, err
}
