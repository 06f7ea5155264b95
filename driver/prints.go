package driver

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/sys/hostprint"
	"github.com/spvgen/spvgen/program"
)

// prints is the buffer that a call's kernels print to.
type prints struct {
	*allocation
	formats []program.Format
	// stale is set if the buffer may not be empty.
	stale bool
}

// printBuffer returns the buffer of an OpPrintBuffer.
func (q *queue) printBuffer(formats []program.Format) (s span, err error) {
	if q.prints.allocation == nil {
		if q.prints.allocation, err = newAllocation(q.exe.device.backend, 4*program.PrintWords, true); err != nil {
			return span{}, err
		}
		q.prints.stale = true
	}
	q.prints.formats = formats
	return span{q.prints.allocation, 0, 4 * program.PrintWords}, nil
}

// isUsedBy reports whether a step binds the buffer.
func (p *prints) isUsedBy(s *program.Step, buffers []span) bool {
	return p.allocation != nil && slices.ContainsFunc(s.Bufs, func(b program.Buf) bool { return buffers[b].allocation == p.allocation })
}

// ready empties the buffer, if need be, for a batch that is about to run.
func (p *prints) ready() error {
	wasStale := p.stale
	if p.stale = true; wasStale {
		return p.buffer.Write(0, make([]byte, 4*program.PrintWords))
	}
	return nil
}

// drain prints the records, those of each invocation together, so that the text is the same from run to run.
func (p *prints) drain(out io.Writer) error {
	var header [4 * program.PrintStart]byte
	if err := p.buffer.Read(0, header[:]); err != nil {
		return err
	}
	data := make([]byte, 4*min(word(header[:], program.PrintCursor), program.PrintCapacity))
	if err := p.buffer.Read(int64(len(header)), data); err != nil {
		return err
	}
	if err := p.buffer.Write(0, make([]byte, len(header)+len(data))); err != nil {
		return err
	}
	if p.stale = false; out == io.Discard {
		return nil
	}
	records := p.split(data)
	slices.SortStableFunc(records, func(a, b []byte) int {
		return cmp.Or(cmp.Compare(word(a, 3), word(b, 3)), cmp.Compare(word(a, 2), word(b, 2)), cmp.Compare(word(a, 1), word(b, 1)))
	})
	w := bufio.NewWriter(out)
	for _, record := range records {
		_, _ = w.WriteString(formatRecord(p.formats[word(record, 0)-1], record[4*program.PrintHeader:])) // Flush reports a failure
	}
	if lost := word(header[:], program.PrintCount) - uint32(len(records)); lost != 0 && len(data) == 4*program.PrintCapacity {
		_, _ = fmt.Fprintf(w, "[%d more prints were lost: one launch can print %d MiB of values]\n", lost, 4*program.PrintCapacity>>20)
	}
	return w.Flush()
}

func word(data []byte, i int) uint32 { return binary.LittleEndian.Uint32(data[4*i:]) }

// split stops at a record that is not whole.
func (p *prints) split(data []byte) (records [][]byte) {
	sizes := make([]int, len(p.formats))
	for i, f := range p.formats {
		sizes[i], _ = f.Words() // the plan has been validated
	}
	for len(data) > 0 && word(data, 0)-1 < uint32(len(sizes)) {
		size := 4 * sizes[word(data, 0)-1]
		if size > len(data) {
			break
		}
		records, data = append(records, data[:size]), data[size:]
	}
	return records
}

func formatRecord(f program.Format, data []byte) string {
	args := make([]*array.Array, len(f.Args))
	for i, text := range f.Args {
		dtype, shape, _ := array.ParseType(text) // the plan has been validated
		args[i], _ = array.New(dtype, shape...)
		for element := range slices.Chunk(args[i].Data, dtype.Size()) {
			data = data[max(copy(element, data), 4):]
		}
	}
	return hostprint.Printf(f.Text, args)
}
