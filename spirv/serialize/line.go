package serialize

import (
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv/spec"
)

// WithLines is [Modules], but marks each instruction with the place of its op, by OpLine.
func WithLines(modules ...*ir.Op) ([]uint32, error) {
	e := newEncoder()
	e.files = map[string]uint32{}
	return e.encode(modules)
}

// line marks what follows in the block as coming from loc, if lines are wanted.
func (f *function) line(loc ir.Loc) {
	if f.files == nil || f.variablesEnd == 0 || loc == f.loc {
		return
	}
	f.loc = loc
	file, line, column := loc.Position()
	if line == 0 {
		f.write(spec.OpNoLine)
		return
	}
	if f.files[file] == 0 {
		f.files[file] = f.newID()
		f.emit(spec.OpString, f.text([]uint32{f.files[file]}, file)...)
	}
	f.write(spec.OpLine, f.files[file], uint32(line), uint32(column))
}
