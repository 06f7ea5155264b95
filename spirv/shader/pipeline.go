package shader

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/program"
)

// maxVariants bounds the programs that a pipeline keeps.
const maxVariants = 16

// Pipeline is a compute shader on a device, to be run many times and from any goroutine. The grid, the push
// constants and the inputs may differ each time. The driver compiles the shader again only for another entry point,
// other specialization constants, formats, samplers, levels or counts, or inputs of other types or shapes.
type Pipeline struct {
	shader *Shader
	device *driver.Device

	// turn is the lock of the fields below. It is a channel so that a wait for it can be cancelled.
	turn     chan struct{}
	variants []variant // the last used first
	out      io.Writer
	closed   bool
}

// variant is a kernel, loaded for inputs of some types.
type variant struct {
	choices, types string
	kernel         *kernel
	executable     *driver.Executable
}

// Load returns a pipeline for the shader. Whether the device can run it is checked by Run.
func (s *Shader) Load(device *driver.Device) *Pipeline {
	return &Pipeline{shader: s, device: device, turn: make(chan struct{}, 1), out: os.Stdout}
}

// SetOutput says where debugPrintfEXT prints. At first that is standard output; nil drops the text.
func (p *Pipeline) SetOutput(w io.Writer) {
	p.turn <- struct{}{}
	p.out = w
	<-p.turn
}

// Run launches the shader and waits for it. Arrays are copied to the device, and get what the shader wrote.
// Buffers stay where they are, for the next pass.
func (p *Pipeline) Run(ctx context.Context, launch Launch) error {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if p.closed {
		return driver.ErrClosed
	}
	v, d, err := p.prepare(&launch)
	if err != nil {
		return err
	}
	args := slices.Clone(d.inputs)
	for i := range args {
		if v.kernel.firstUse(d, i) != i {
			args[i] = array.FromBits(array.I64, 0)
		}
	}
	for _, n := range d.scalars() {
		args = append(args, array.FromBits(array.I64, uint64(n)))
	}
	v.executable.SetOutput(p.out)
	if err := v.executable.CallInto(ctx, nil, args...); err != nil {
		return err
	}
	for i, a := range d.records {
		a.CopyFields(d.inputs[i].(*array.Array))
	}
	return nil
}

// prepare finds or loads the variant for a launch.
func (p *Pipeline) prepare(launch *Launch) (v variant, d *dispatch, err error) {
	v.choices = fmt.Sprintf("%q %q %q %q %#v %#v", launch.Entry, launch.Spec, launch.Formats, launch.Samplers, launch.Levels, launch.Counts)
	if at := slices.IndexFunc(p.variants, func(old variant) bool { return old.choices == v.choices }); at >= 0 {
		v.kernel = p.variants[at].kernel
	} else if v.kernel, err = p.shader.kernel(p.device.Target(), launch); err != nil {
		return v, nil, err
	}
	if d, err = v.kernel.dispatch(launch, false); err != nil {
		return v, nil, err
	}
	v.types = v.kernel.types(d)
	if at := slices.IndexFunc(p.variants, func(old variant) bool { return old.choices == v.choices && old.types == v.types }); at >= 0 {
		v = p.variants[at]
		p.variants = slices.Delete(p.variants, at, at+1)
	} else if v.executable, err = p.load(v.kernel, d); err != nil {
		return v, nil, err
	}
	if p.variants = slices.Insert(p.variants, 0, v); len(p.variants) > maxVariants {
		p.variants[maxVariants].executable.Close()
		p.variants = slices.Delete(p.variants, maxVariants, len(p.variants))
	}
	return v, d, nil
}

func (p *Pipeline) load(k *kernel, d *dispatch) (*driver.Executable, error) {
	made, err := k.program(d, true)
	if err != nil {
		return nil, err
	}
	// A program's arguments must not overlap, so a value that is bound again is passed only once.
	for i := range made.Plan.Steps {
		if s := &made.Plan.Steps[i]; s.Op == program.OpArg && s.Index < len(d.inputs) && k.firstUse(d, s.Index) != s.Index {
			made.Args[s.Index] = program.Type{Kind: program.Scalar, DType: array.I64}
			s.Index = k.firstUse(d, s.Index)
		}
	}
	return p.device.Load(made)
}

// firstUse returns the first input that is the same value as input i. An image is a copy of its input,
// so it shares that only where nothing writes to it.
func (k *kernel) firstUse(d *dispatch, i int) int {
	first, isImage, written := slices.Index(d.inputs, d.inputs[i]), false, false
	for j, v := range d.inputs[:len(k.slots)] {
		if r := k.slots[j][0].resource; first != i && v == d.inputs[i] {
			isImage, written = isImage || r.kind().IsImage(), written || r.written
		}
	}
	if isImage && written {
		return i
	}
	return first
}

// types spells all that the program depends on, besides its kernel.
func (k *kernel) types(d *dispatch) string {
	var text strings.Builder
	for i, v := range d.inputs {
		fmt.Fprintln(&text, v.Type(), k.firstUse(d, i))
	}
	return text.String()
}

// Close releases what the pipeline holds on its device. Closing the device does so too.
func (p *Pipeline) Close() {
	p.turn <- struct{}{}
	for _, v := range p.variants {
		v.executable.Close()
	}
	p.variants, p.closed = nil, true
	<-p.turn
}
