package weights

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/floats/quant"
)

// plainTypes has the element types by their names in both kinds of file.
var plainTypes = map[string]array.DType{
	"BOOL": array.Bool, "I8": array.I8, "I16": array.I16, "I32": array.I32, "I64": array.I64,
	"U8": array.U8, "U16": array.U16, "U32": array.U32, "U64": array.U64,
	"F16": array.F16, "BF16": array.BF16, "F32": array.F32, "F64": array.F64, "C64": array.C64,
	"F8_E5M2": array.F8E5M2, "F8_E4M3": array.F8E4M3FN, "F8_E8M0": array.F8E8M0FNU,
}

// maxEntryBytes bounds the text of one tensor's entry, whose numbers take more room once they are parsed.
const maxEntryBytes = 1 << 16

// parseSafetensors reads a length, and then a JSON object with an entry for each tensor.
func (f *File) parseSafetensors(content []byte) error {
	size := binary.LittleEndian.Uint64(content)
	switch {
	case size > maxHeaderBytes:
		return fmt.Errorf("a safetensors header of %d bytes is over the limit of %d MiB", size, maxHeaderBytes>>20)
	case int(size) > len(content)-8:
		return errors.New("the file is cut short, in its header")
	}
	header := content[8:][:size]
	if !json.Valid(header) {
		return fmt.Errorf("the safetensors header is not JSON: %w", json.Unmarshal(header, new(struct{})))
	}
	err := members(header, func(name string, value json.RawMessage) error {
		if name == "__metadata__" {
			return f.parseMetadata(value)
		}
		if err := f.parseEntry(name, value); err != nil {
			return fmt.Errorf("tensor %.200q: %w", name, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return f.place(8 + int(size))
}

// members visits those of a valid JSON object. Unlike a map, it shows a name that comes twice.
func members(object []byte, each func(name string, value json.RawMessage) error) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if open, _ := decoder.Token(); open == nil {
		return nil
	} else if open != json.Delim('{') {
		return errors.New("the metadata is not a JSON object")
	}
	for count := 0; decoder.More(); count++ {
		if count > maxEntries {
			return fmt.Errorf("the header is over the limit of %d entries", maxEntries)
		}
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		if err := each(name.(string), value); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) parseMetadata(object []byte) error {
	return members(object, func(key string, value json.RawMessage) error {
		var text string
		if json.Unmarshal(value, &text) != nil || len(f.Metadata) > maxEntries {
			return fmt.Errorf("the metadata %.200q is not a string, or is one too many", key)
		}
		f.Metadata[key] = text
		return nil
	})
}

func (f *File) parseEntry(name string, text []byte) error {
	var entry struct {
		DType   string   `json:"dtype"`
		Shape   []uint64 `json:"shape"`
		Offsets []uint64 `json:"data_offsets"`
	}
	if len(text) > maxEntryBytes || json.Unmarshal(text, &entry) != nil ||
		entry.DType == "" || quant.Formats[entry.DType] != nil || entry.Shape == nil || len(entry.Offsets) != 2 {
		return errors.New("its entry is not a dtype, a shape and two data_offsets")
	}
	begin, end := entry.Offsets[0], entry.Offsets[1]
	if begin > end || end > maxOffset {
		return fmt.Errorf("it cannot lie from byte %d to %d", begin, end)
	}
	t := &Tensor{Name: name, Format: entry.DType, DType: plainTypes[entry.DType], offset: int(begin), size: int(end - begin)}
	if err := f.add(t, entry.Shape); err != nil {
		return err
	}
	if t.size != int(end-begin) {
		return fmt.Errorf("%s of shape %v takes %d bytes, not %d", t.Format, t.Shape, t.size, end-begin)
	}
	return nil
}
