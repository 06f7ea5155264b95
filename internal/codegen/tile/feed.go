package tile

import (
	"slices"

	"github.com/spvgen/spvgen/internal/codegen/kernel"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// feed has the values of one operand in one tile. It decodes each once, in the outermost loop where that can be done.
type feed struct {
	operand
	stage *kernel.Stage
	// axes has, if the lanes share the operand, just the part of the tile that this lane loads.
	axes    []axis
	sources []*table
	shared  bool
	values  map[origin]placed
}

// origin names a value of a feed: that at a position, or for an element, in lane (lane xor mask).
type origin struct {
	position int
	element  *ir.Value
	mask     int64
}

// placed is a value, and the scope in which it is made.
type placed struct {
	value *ir.Value
	home  *scope
}

func (e *emitter) feed(stage *kernel.Stage, o operand, axes []axis) *feed {
	f := &feed{operand: o, stage: stage, axes: axes, shared: e.plan.Of(o.Sources[0]).Shared, values: map[origin]placed{}}
	// The last trips of an inner loop take too few points to share.
	if share := e.s.Share; f.shared && int64(len(axes[share])) < e.s.Lanes {
		f.shared = false
	} else if f.shared {
		f.axes = slices.Clone(axes)
		f.axes[share] = axes[share][:len(axes[share])/int(e.s.Lanes)]
	}
	for _, a := range o.Sources {
		f.sources = append(f.sources, e.table(a, f.axes))
	}
	return f
}

// takeAll returns the first arguments of a body at a point. It leaves out those that only a step of one pass
// uses, which are not yet known: to load them would keep their buffers.
func (e *emitter) takeAll(feeds []*feed, body *ir.Block, point []int) []*ir.Value {
	operands := make([]*ir.Value, len(feeds))
	for i, f := range feeds {
		if !body.Arg(i).Unused() {
			operands[i] = e.take(f, point)
		}
	}
	return operands
}

// take returns the operand at a point of the tile.
func (e *emitter) take(f *feed, point []int) *ir.Value {
	if f.decoder == nil && !f.shared {
		return f.sources[0].read(point)
	}
	var mask int64
	if share := e.s.Share; f.shared {
		point = slices.Clone(point)
		mask, point[share] = int64(point[share]/len(f.axes[share])), point[share]%len(f.axes[share])
	}
	return e.made(f, point, mask).value
}

// made returns the value that lane (lane xor mask) has at a point of its part.
func (e *emitter) made(f *feed, point []int, mask int64) placed {
	key := origin{position: position(f.axes, f.Loops, point), mask: mask}
	if len(f.sources) == 1 && !f.indexed() {
		// Overlapping windows have one element at many positions.
		key = origin{element: f.sources[0].read(point), mask: mask}
	}
	p, ok := f.values[key]
	switch {
	case ok:
	case mask > 0:
		p = e.made(f, point, 0)
		p.value = e.shuffle(p.home.b, p.value, mask)
	default:
		p.home = e.homeOf(f, point)
		p.value = f.decode(p.home.b, f.elements(point), point)
	}
	f.values[key] = p
	return p
}

// indexed reports whether the decoder asks where it is.
func (f *feed) indexed() bool {
	return slices.ContainsFunc(f.Decoder, func(op *ir.Op) bool { return op.Is(linalg.Index) })
}

// homeOf returns the outermost scope that has all that goes into the value at a point.
func (e *emitter) homeOf(f *feed, point []int) *scope {
	depth := 0
	for _, t := range f.sources {
		depth = max(depth, slices.Index(e.scopes, t.cell(point).stream.home))
	}
	for _, loop := range f.Loops {
		if f.indexed() {
			depth = max(depth, slices.Index(e.scopes, e.home(f.axes[loop][point[loop]].at)))
		}
	}
	return e.scopes[depth]
}

// elements loads what the value at a point is decoded from.
func (f *feed) elements(point []int) (elements []*ir.Value) {
	for _, t := range f.sources {
		elements = append(elements, t.read(point))
	}
	return elements
}

func (f *feed) decode(b *ir.Builder, elements []*ir.Value, point []int) *ir.Value {
	if f.decoder == nil {
		return elements[0]
	}
	return f.decoder.Inline(b, elements, func(loop int) *ir.Value { return indices(f.stage, f.axes, point)[loop].Emit(b) })[0]
}
