package plan

import (
	"bytes"
	"slices"

	"github.com/spvgen/spvgen/internal/core/weights"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
)

// maxSplatBytes bounds the data that a few lines of source can ask for.
const maxSplatBytes = 1 << 30

// global returns the register for what a memref.get_global gets. Constants with the same bytes, such as tied weights, are one global.
func (w *writer) global(get *ir.Op) program.Buf {
	name := get.Attr("name").(ir.SymbolAttr)
	if buffer, ok := w.globals[name]; ok {
		return buffer
	}
	s := program.Step{Op: program.OpStatus, OutBufs: []program.Buf{w.newBuf()}}
	if name.Name == launch.PrintsName {
		s.Op, s.Formats = program.OpPrintBuffer, launch.Formats(w.symbols[name.Name])
	} else if name.Name != launch.StatusName {
		w.checkSize(get, get.Result(0).Type(), nil)
		s.Op, s.Index = program.OpGlobal, w.addGlobal(w.globalOf(w.symbols[name.Name], get.Result(0).Type()))
	}
	w.prologue = append(w.prologue, s)
	w.globals[name] = s.OutBufs[0]
	return s.OutBufs[0]
}

// addGlobal returns the position of g, or of an equal constant, among the program's globals.
func (w *writer) addGlobal(g program.Global) int {
	index := len(w.program.Globals)
	if !g.Mutable && g.Data != nil {
		content := w.contents.Number(g.Data)
		if content < len(w.holders) {
			return w.holders[content]
		}
		w.holders = append(w.holders, index)
	}
	w.program.Globals = append(w.program.Globals, g)
	return index
}

func (w *writer) globalOf(op *ir.Op, t *ir.Type) program.Global {
	g := program.Global{Name: op.StringAttr("sym_name"), Size: staticBytes(t), Mutable: op.Attr("constant") == nil}
	if g.Parameter = parameterOf(op, t); g.Parameter != nil {
		return g
	}
	switch value := op.Attr("initial_value").(type) {
	case nil:
		panic(op.Errorf("is defined elsewhere, so its content is unknown"))
	case *ir.DenseAttr:
		switch {
		case g.Size == 0:
		case value.Data == nil:
			panic(op.Errorf("needs the resource %q, whose data is not in the file", value.Resource))
		case int64(len(value.Data)) == g.Size:
			g.Data = value.Data
		case value.At(0).Bits != 0:
			if w.splatBytes += g.Size; w.splatBytes > maxSplatBytes {
				panic(op.Errorf("takes the globals that repeat one value other than zero over the limit of %d GiB; fill a buffer instead", maxSplatBytes>>30))
			}
			g.Data = bytes.Repeat(value.Data, int(t.NumElements()))
		}
	}
	return g
}

// parameterOf describes a global of type t that the module has declared as a parameter. It gives nil for any other.
func parameterOf(op *ir.Op, t *ir.Type) *program.Parameter {
	name, declared := weights.Declaration(op)
	if declared == nil {
		return nil
	}
	layout := weights.LayoutAtLoad(op)
	// Passes drop the signs of integers. Any other change of type would need the data.
	sameElem := t.Elem() == declared.Elem() || t.Elem().IsInt() && declared.Elem().IsInt() && t.Elem().Width() == declared.Elem().Width()
	if !declared.IsTensor() || !declared.IsStatic() || !sameElem || layout == nil && !slices.Equal(declared.Shape(), t.Shape()) {
		panic(op.Errorf("needs the parameter %q as %v, but the module declares it as %v", name, t, declared))
	}
	plain := typesOf(op, []*ir.Type{declared})[0]
	return &program.Parameter{Name: name, DType: plain.DType, Shape: plain.Shape, Layout: (*program.Layout)(layout)}
}
