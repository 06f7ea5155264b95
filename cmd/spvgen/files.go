package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spvgen/spvgen/internal/sys/atomicfile"
	"github.com/spvgen/spvgen/internal/sys/infile"
)

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

// readInput returns the content of a file, and the name that errors give it.
func readInput(path string) (name string, data []byte, err error) {
	if path == standardStream {
		data, err = infile.ReadOpen(os.Stdin, infile.MaxMapped)
		return "<stdin>", data, err
	}
	mapped, err := infile.Map(path) // locations refer to it until the process ends
	fitHeap(len(mapped.Content))
	return path, mapped.Content, err
}

// checkOutputs refuses, before any work is done, a path that cannot be written or that is one of the inputs.
func checkOutputs(inputs []string, paths ...string) error {
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == standardStream })
	for _, path := range paths {
		if input := inputAt(path, inputs); input != "" {
			return fmt.Errorf("the output %s would overwrite the input %s", path, input)
		}
	}
	return atomicfile.Check(paths...)
}

// inputAt returns the input that is the file at path, by whatever name, or "".
func inputAt(path string, inputs []string) string {
	output, err := os.Stat(path)
	if err != nil || !output.Mode().IsRegular() {
		return ""
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		if input == standardStream {
			input = "<stdin>"
			info, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(output, info) {
			return input
		}
	}
	return ""
}

// checkFolder refuses a folder that can neither be written to nor made.
func checkFolder(folder string) error {
	existing := folder
	for {
		if _, err := os.Lstat(existing); !errors.Is(err, fs.ErrNotExist) || existing == filepath.Dir(existing) {
			break
		}
		existing = filepath.Dir(existing)
	}
	if err := atomicfile.Check(filepath.Join(existing, ".spvgen-probe")); err != nil {
		return fmt.Errorf("cannot write to the folder %s: %w", folder, errors.Unwrap(err))
	}
	return nil
}

// isStream reports whether an output, such as /dev/null, has nothing beside it.
func isStream(path string) bool { return path == standardStream || atomicfile.IsStream(path) }

// writeOutput replaces a file atomically.
func writeOutput(path string, data []byte) error {
	if path == standardStream {
		_, err := os.Stdout.Write(data)
		return err
	}
	return atomicfile.Write(atomicfile.Bytes(path, data))
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
