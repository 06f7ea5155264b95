package main

import (
	"encoding/json"
	"os"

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
	data, _, err = infile.Map(path) // locations refer to it until the process ends
	fitHeap(len(data))
	return path, data, err
}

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
