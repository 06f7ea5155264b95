package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/program"
)

// input is an array from --input.
type input struct {
	*array.Array
	name string
	form form
}

// readInputs reads the values of --input, and checks them against p unless that is nil.
// A few characters can spell a huge array, so such a one gets its elements only after the check.
func readInputs(texts []string, p *program.Program) ([]input, error) {
	failed := func(i int, err error) error { return fmt.Errorf("input %d (%.60s): %w", i, texts[i], err) }
	var inputs []input
	positions := make([]int, len(texts))
	for i, text := range texts {
		more, err := peekInput(splitValue(text, p == nil), p, len(inputs))
		if err != nil {
			return nil, failed(i, err)
		}
		positions[i], inputs = len(inputs), append(inputs, more...)
	}
	if p != nil {
		if err := p.CheckArgs(arraysOf(inputs)); err != nil {
			return nil, err
		}
	}
	for i, text := range texts {
		if v := splitValue(text, p == nil); v.file == "" {
			var err error
			if inputs[positions[i]].Array, err = array.Parse(v.text, uint64(positions[i])); err != nil {
				return nil, failed(i, err)
			}
		}
	}
	return inputs, nil
}

func arraysOf(inputs []input) []*array.Array {
	arrays := make([]*array.Array, len(inputs))
	for i, in := range inputs {
		arrays[i] = in.Array
	}
	return arrays
}

// peekInput returns the arrays of a file, or else an array of the type that v spells, with no data.
func peekInput(v value, p *program.Program, position int) (inputs []input, err error) {
	if v.file == "" {
		dtype, shape, err := array.ParseType(v.spelled)
		switch _, rest, assigns := strings.Cut(v.text, "="); {
		case err == nil || !assigns || v.name != "" || startsWithNumber(v.spelled):
		case p == nil:
			err = fmt.Errorf("%w; after a name comes a value with its type, as in %s=2xf32=1,2", err, v.spelled)
		case !startsWithNumber(rest) || strings.Contains(rest, "x"):
			err = fmt.Errorf("%w; this program takes its inputs in order, without names", err)
		}
		return []input{{Array: &array.Array{DType: dtype, Shape: shape}, name: v.name}}, err
	}
	arrays, f, err := v.load()
	if err != nil {
		return nil, err
	}
	if v.name != "" && len(arrays) != 1 {
		return nil, fmt.Errorf("a name is for one array, and the file has %d", len(arrays))
	}
	for _, a := range arrays {
		if p != nil && a.Record != nil {
			return nil, errors.New("a structured array is for a shader's buffer; save each field as an array of its own")
		}
		if p != nil && f != typed && position < len(p.Args) {
			if a, err = fit(a, f, p.Args[position]); err != nil {
				return nil, err
			}
		}
		inputs = append(inputs, input{a, v.name, f})
	}
	return inputs, nil
}
