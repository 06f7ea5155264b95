package program

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"runtime"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/sys/infile"
	"github.com/spvgen/spvgen/spirv/spec"
)

const (
	formatName    = "spvgen-plan"
	newestVersion = 2

	// inlineBytes is the size up to which the data of a global is kept in the plan.
	inlineBytes = 256
	// dataAlignment divides the offset of every global in the data file.
	dataAlignment = 64
)

// Files is a program as it is stored.
type Files struct {
	SPIRV []byte // OUT.spv
	Plan  []byte // OUT.json
	Data  []byte // OUT.data, which is empty unless there are large constants
}

type planHeader struct {
	Format    string `json:"format"`
	Version   int    `json:"version"`
	SPIRVHash string `json:"spirv_sha256"`
	DataCRC   string `json:"data_crc32c,omitempty"` // over a model's weights, some thirty times as fast as SHA-256
}

type planFile struct {
	planHeader
	Globals []storedGlobal `json:"globals,omitempty"`
	*Program
}

type storedGlobal struct {
	Name    string `json:"name,omitempty"`
	Size    int64  `json:"size"`
	Mutable bool   `json:"mutable,omitempty"`
	Hex     string `json:"hex,omitempty"`
	Offset  *int64 `json:"offset,omitempty"` // in the data file

	Parameter *Parameter `json:"parameter,omitempty"`
}

// Encode returns the files of the program. The same program always gives the same bytes.
func (p *Program) Encode() (Files, error) {
	defer runtime.KeepAlive(p) // its globals may lie in a mapped file
	if err := p.Validate(); err != nil {
		return Files{}, err
	}
	globals, data := storeGlobals(p.Globals)
	files, err := p.encode(globals, data)
	if len(data) > 0 {
		files.Data = bytes.Join(data, nil)
	}
	return files, err
}

// version returns the oldest that serves. A host for version 1 would pass over what version 2 adds: it would bind the
// wrong things, misjudge the size of an element, take zeros for a parameter, or leave the size of subgroups to a driver that varies it.
func (p *Program) version() int {
	if slices.ContainsFunc(slices.Concat(p.Args, p.Results), func(t Type) bool { return t.DType > array.F64 }) || printsNewerType(p.Plan.Steps) {
		return 2
	}
	if slices.ContainsFunc(p.Globals, func(g Global) bool { return g.Parameter != nil }) {
		return 2
	}
	for _, k := range p.Kernels {
		if k.SubgroupSize != 0 && p.Target.MinSubgroupSize != 0 {
			return 2
		}
		if len(k.Samplers)+len(k.Capabilities) > 0 || slices.ContainsFunc(k.Bindings, func(b Binding) bool {
			return b != Binding{Binding: b.Binding, Kind: b.Kind, Read: b.Read, Write: b.Write} || b.Kind != StorageBuffer && !b.Kind.IsTexelBuffer()
		}) {
			return 2
		}
	}
	return 1
}

func printsNewerType(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool {
		return s.DType > array.F64 || slices.ContainsFunc([][]Step{s.Cond, s.Body, s.Else}, printsNewerType)
	})
}

// encode returns the module and the plan, given what storeGlobals returned.
func (p *Program) encode(globals []storedGlobal, data [][]byte) (Files, error) {
	// A driver would refuse a bad module too, but perhaps only on a user's machine.
	if _, err := p.KernelModules(); err != nil {
		return Files{}, fmt.Errorf("the program is invalid: %w", err)
	}
	words := p.SPIRV
	if len(words) == 0 {
		words = spvbin.Empty(spec.ExecutionModelGLCompute) // Vulkan wants an entry point in every module
	}
	module := spvbin.Bytes(words)
	header := planHeader{Format: formatName, Version: p.version(), SPIRVHash: hash(module), DataCRC: checksum(data...)}
	stored := *p
	stored.Target = new(*p.Target)
	stored.Target.Capabilities = nil // each kernel lists those that it needs
	compact, err := json.Marshal(planFile{header, globals, &stored})
	if err != nil {
		return Files{}, err
	}
	return Files{SPIRV: module, Plan: layOutJSON(compact)}, nil
}

// storeGlobals leaves the data file in pieces, which share the memory of the globals.
func storeGlobals(globals []Global) (stored []storedGlobal, data [][]byte) {
	size, padding := 0, make([]byte, dataAlignment)
	for _, g := range globals {
		s := storedGlobal{Name: g.Name, Size: g.Size, Mutable: g.Mutable, Parameter: g.Parameter}
		if len(g.Data) <= inlineBytes {
			s.Hex = hex.EncodeToString(g.Data)
		} else {
			gap := -size & (dataAlignment - 1)
			s.Offset = new(int64(size + gap))
			data, size = append(data, padding[:gap], g.Data), size+gap+len(g.Data)
		}
		stored = append(stored, s)
	}
	return stored, data
}

func hash(data []byte) string {
	if len(data) == 0 {
		return ""
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// checksum returns the CRC-32C of pieces in a row, or "" if there are none.
func checksum(pieces ...[]byte) string {
	if len(pieces) == 0 {
		return ""
	}
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	for _, piece := range pieces {
		_, _ = sum.Write(piece) // a hash cannot fail
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Decode reads a program from its files, and checks that they belong together.
// The program shares memory with files.Data.
func Decode(files Files) (*Program, error) {
	var header planHeader
	if err := infile.DecodeJSON(files.Plan, &header); err != nil {
		return nil, fmt.Errorf("not a launch plan: %w", err)
	}
	if err := header.check(files); err != nil {
		return nil, err
	}
	plan := planFile{Program: &Program{}}
	if err := infile.DecodeJSON(files.Plan, &plan); err != nil {
		return nil, fmt.Errorf("bad launch plan: %w", err)
	}
	p := plan.Program
	var err error
	if p.SPIRV, err = spvbin.Words(files.SPIRV); err != nil {
		return nil, err
	}
	for _, s := range plan.Globals {
		data, err := s.data(files.Data)
		if err != nil {
			return nil, fmt.Errorf("bad launch plan: global %s: %w", s.Name, err)
		}
		p.Globals = append(p.Globals, Global{Name: s.Name, Size: s.Size, Data: data, Mutable: s.Mutable, Parameter: s.Parameter})
	}
	if err := p.Validate(); err != nil {
		return nil, fmt.Errorf("bad launch plan: %w", err)
	}
	return p, nil
}

func (h planHeader) check(files Files) error {
	switch {
	case h.Format != formatName:
		return fmt.Errorf("not a launch plan: its format is not %q", formatName)
	case h.Version < 1 || h.Version > newestVersion:
		return fmt.Errorf("the plan has version %d, and this build reads versions 1 to %d; compile the program again, or update spvgen", h.Version, newestVersion)
	case h.SPIRVHash != hash(files.SPIRV):
		return errors.New("the plan was written for another .spv file; compile the program again")
	case h.DataCRC != "" && len(files.Data) == 0:
		return errors.New("the plan's .data file, which holds its constants, is missing")
	case h.DataCRC != "" && h.DataCRC != checksum(files.Data):
		return errors.New("the plan was written for another .data file; compile the program again")
	}
	return nil
}

func (s storedGlobal) data(file []byte) ([]byte, error) {
	switch {
	case s.Offset != nil:
		if *s.Offset < 0 || s.Size < 0 || s.Size > int64(len(file))-*s.Offset {
			return nil, errors.New("it lies outside the .data file")
		}
		return file[*s.Offset : *s.Offset+s.Size], nil
	case s.Hex != "":
		return hex.DecodeString(s.Hex)
	}
	return nil, nil
}
