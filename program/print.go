package program

import (
	"fmt"

	"github.com/spvgen/spvgen/array"
)

// The layout of the print buffer, in 32-bit words. A kernel prints by appending a record: the number of its format
// plus 1, the global id of the invocation in x, y and z, and then each scalar in a word, or in two if it has 64 bits.
const (
	// PrintCursor is the word that counts the words of the records, and PrintCount the one that counts the records.
	PrintCursor, PrintCount = 0, 1
	// PrintStart is where the first record goes.
	PrintStart = 2
	// PrintCapacity bounds the cursor. A record that would end past it is lost.
	PrintCapacity = 1 << 20
	// PrintHeader is the size of a record without its scalars, and maxPrintRecord the most that one may have.
	PrintHeader, maxPrintRecord = 4, 1024
	// PrintWords is the size of the buffer, which has room for a lost record.
	PrintWords = PrintStart + PrintCapacity + maxPrintRecord
)

// Format is a printf in a kernel.
type Format struct {
	Text string `json:"text"`
	// Args are types such as "i32" and "4xf32".
	Args []string `json:"args,omitempty"`
}

// Words returns the size of the format's records.
func (f Format) Words() (int, error) {
	words := PrintHeader
	for _, arg := range f.Args {
		dtype, shape, err := array.ParseType(arg)
		if err != nil {
			return 0, err
		}
		size, err := array.ByteSize(dtype, shape)
		if err != nil {
			return 0, err
		}
		if words += size / min(dtype.Size(), 4); words > maxPrintRecord {
			return 0, fmt.Errorf("the values to print take more than %d words", maxPrintRecord-PrintHeader)
		}
	}
	return words, nil
}

func validateFormats(formats []Format) error {
	for i, f := range formats {
		if _, err := f.Words(); err != nil {
			return fmt.Errorf("format %d: %w", i, err)
		}
	}
	return nil
}
