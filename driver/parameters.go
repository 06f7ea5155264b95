package driver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/sys/strided"
	"github.com/spvgen/spvgen/program"
)

// ParameterSource has arrays by name. A file of package weights is one, and so is [Arrays].
type ParameterSource interface {
	// Parameter returns the type of an array, and its bytes. It must not use the device.
	Parameter(name string) (dtype array.DType, shape []int, data io.ReaderAt, err error)
}

// Arrays is a ParameterSource in memory.
type Arrays map[string]*array.Array

// Parameter implements [ParameterSource].
func (arrays Arrays) Parameter(name string) (dtype array.DType, shape []int, data io.ReaderAt, err error) {
	a := arrays[name]
	if a == nil {
		return 0, nil, nil, errors.New("no array has that name")
	}
	return a.DType, a.Shape, bytes.NewReader(a.Data), a.Check()
}

// Parameters loads programs that have named parameters or named state. Those that it has loaded share each of them,
// which stays on the device until the last executable that uses it is closed.
type Parameters struct {
	device *Device
	source ParameterSource
	held   map[string][]*parameter // by name, one for each layout
}

// parameter is a global that executables share.
type parameter struct {
	*program.Parameter
	*allocation
	owner *Parameters
	state bool
	users int
}

// NewParameters returns a loader of programs whose parameters come from source. That may be nil if they only share state.
func (d *Device) NewParameters(source ParameterSource) *Parameters {
	return &Parameters{device: d, source: source, held: map[string][]*parameter{}}
}

// Device returns the one that the programs are loaded on.
func (ps *Parameters) Device() *Device { return ps.device }

// Load is [Device.Load]. It also checks the program's parameters against the source, and uploads those that the device lacks.
// The executable does not need the source afterwards.
func (ps *Parameters) Load(p *program.Program) (*Executable, error) { return ps.device.load(p, ps) }

// bind gives an executable its parameters. All are checked before any is uploaded.
func (ps *Parameters) bind(e *Executable) error {
	globals := e.program.Globals
	contents := make([]io.ReaderAt, len(globals))
	for i := range globals {
		var err error
		if g := &globals[i]; g.Parameter != nil && !g.Mutable && ps.find(g) == nil {
			if contents[i], err = ps.open(g.Parameter); err != nil {
				return badArgument("parameter %q: %w", g.Parameter.Name, err)
			}
		}
	}
	var stream strided.Stream
	for i := range globals {
		g := &globals[i]
		if g.Parameter == nil {
			continue
		}
		held := ps.find(g)
		if held == nil {
			var err error
			if held, err = ps.upload(g, contents[i], &stream); err != nil {
				return fmt.Errorf("parameter %q: %w", g.Parameter.Name, err)
			}
		}
		held.users++
		e.globals[i], e.parameters = held.allocation, append(e.parameters, held)
	}
	return nil
}

func sameType(a, b *program.Parameter) bool {
	return a.DType == b.DType && slices.Equal(a.Shape, b.Shape)
}

func typeOf(p *program.Parameter) string {
	return (&array.Array{DType: p.DType, Shape: p.Shape}).Type()
}

func elementsOf(p *program.Parameter) int64 {
	size, _ := array.ByteSize(p.DType, p.Shape) // the program is valid
	return int64(size / p.DType.Size())
}

// layoutOf spells equal layouts alike.
func layoutOf(p *program.Parameter) strided.Layout {
	if p.Layout != nil {
		return p.Layout.Merged()
	}
	return strided.Layout{Sizes: []int64{elementsOf(p)}, Strides: []int64{1}}.Merged()
}

// find returns what the device holds for a global, or nil.
func (ps *Parameters) find(g *program.Global) *parameter {
	want := layoutOf(g.Parameter)
	for _, held := range ps.held[g.Parameter.Name] {
		have := layoutOf(held.Parameter)
		if held.state == g.Mutable && sameType(held.Parameter, g.Parameter) &&
			have.Offset == want.Offset && slices.Equal(have.Sizes, want.Sizes) && slices.Equal(have.Strides, want.Strides) {
			return held
		}
	}
	return nil
}

func (ps *Parameters) open(want *program.Parameter) (io.ReaderAt, error) {
	if ps.source == nil {
		return nil, errors.New("the program does not hold its data, and was given no source of parameters")
	}
	dtype, shape, data, err := ps.source.Parameter(want.Name)
	if have := (&program.Parameter{DType: dtype, Shape: shape}); err == nil && !sameType(have, want) {
		err = fmt.Errorf("the program needs %s, but the source has %s", typeOf(want), typeOf(have))
	}
	return data, err
}

func (ps *Parameters) upload(g *program.Global, content io.ReaderAt, stream *strided.Stream) (*parameter, error) {
	p := g.Parameter
	for _, other := range ps.held[p.Name] {
		if other.state != g.Mutable {
			return nil, badArgument("it is state to one program, and a constant to another")
		}
		if other.state {
			return nil, badArgument("the state is %s to this program, but %s to another", typeOf(p), typeOf(other.Parameter))
		}
	}
	a, err := newAllocation(ps.device.backend, g.Size, false)
	if err != nil {
		return nil, err
	}
	if g.Mutable {
		content = zeros{}
	}
	if err := stream.Copy(layoutOf(p), content, elementsOf(p), p.DType.Size(), a.buffer.Write); err != nil {
		a.buffer.Release()
		return nil, err
	}
	held := &parameter{Parameter: p, allocation: a, owner: ps, state: g.Mutable}
	ps.held[p.Name] = append(ps.held[p.Name], held)
	return held, nil
}

type zeros struct{}

func (zeros) ReadAt(to []byte, _ int64) (int, error) {
	clear(to)
	return len(to), nil
}

// releaseGlobals frees an executable's own globals, and the parameters that no other uses.
func (e *Executable) releaseGlobals() {
	for i, a := range e.globals {
		if a != nil && e.program.Globals[i].Parameter == nil {
			a.buffer.Release()
		}
	}
	for _, p := range e.parameters {
		if p.users--; p.users == 0 {
			p.buffer.Release()
			p.owner.held[p.Name] = slices.DeleteFunc(p.owner.held[p.Name], func(other *parameter) bool { return other == p })
		}
	}
	e.globals, e.parameters = nil, nil
}
