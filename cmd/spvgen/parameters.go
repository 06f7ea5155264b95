package main

import (
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// load loads the session's program, with its parameters from the file that --parameters names.
func (s *session) load() (*driver.Executable, error) {
	if s.parameters != nil {
		return s.device.NewParameters(s.parameters).Load(s.program)
	}
	if i := slices.IndexFunc(s.program.Globals, func(g program.Global) bool { return g.Parameter != nil && !g.Mutable }); i >= 0 {
		return nil, fmt.Errorf("%s has the parameter %q; give its safetensors or GGUF file with --parameters", s.name, s.program.Globals[i].Parameter.Name)
	}
	return s.device.Load(s.program)
}

// fillParameters gives the kept module the data of the resources that it lacks, for the reference interpreter.
func (s *session) fillParameters() error {
	if s.parameters == nil {
		return nil
	}
	for op := range s.module.Walk() {
		for _, attr := range op.Attrs() {
			dense, ok := attr.Value.(*ir.DenseAttr)
			if !ok || dense.Resource == "" || dense.Data != nil {
				continue
			}
			// One that the file lacks, or has in another size, is not used, or the program would not have loaded.
			dtype, shape, content, err := s.parameters.Parameter(dense.Resource)
			size, _ := array.ByteSize(dtype, shape)
			if err != nil || int64(size) != dense.Type.NumElements()*int64(dense.Type.Elem().Bytes()) {
				continue
			}
			filled := &ir.DenseAttr{Type: dense.Type, Data: make([]byte, size)}
			if n, err := content.ReadAt(filled.Data, 0); n < size {
				return err
			}
			op.SetAttr(attr.Name, filled)
		}
	}
	return nil
}
