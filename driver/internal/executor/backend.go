package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spvgen/spvgen/driver/internal/executor/machine"
	"github.com/spvgen/spvgen/driver/internal/executor/native"
	"github.com/spvgen/spvgen/driver/internal/executor/native/low"
	"github.com/spvgen/spvgen/driver/internal/executor/translate"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/patch"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/target"
)

const (
	// maxBufferBytes is modest because Go ends the process when an allocation fails.
	maxBufferBytes = min(1<<32, math.MaxInt) - program.Padding
	maxInvocations = 1 << 15
)

// backend implements hal.Backend.
type backend struct {
	target       *target.Target
	subgroupSize int
	sanitizer    *machine.Sanitizer // or nil
	strict       *target.Target     // the target in strict mode, or nil
	// processor is the one that kernels are compiled for. Without lanes they are interpreted.
	processor low.Machine
	crew      native.Crew
}

func (b *backend) Target() *target.Target { return b.target }

func (b *backend) Wait() error { return nil }

// Overlap implements hal.Overlapper. Buffers share nothing, so a write arrives at once.
func (b *backend) Overlap() (end func() error) { return func() error { return nil } }

func (b *backend) Close() error { return nil }

// Address implements hal.Addresser.
func (b *backend) Address(position int, _ hal.Range) (uint64, error) {
	return uint64(position+1) << 32, nil
}

type pipeline struct {
	*program.Kernel
	code *machine.Kernel
	// Either the kernel is compiled, or there is a reason why it is interpreted.
	compiled    *native.Kernel
	interpreted error
	// written has the positions of the ranges that it may write to, whatever its bindings say.
	written []int
}

func (b *backend) NewPipeline(kernel *program.Kernel, words []uint32) (_ hal.Pipeline, err error) {
	if b.strict == nil { // it then divides exactly, whatever it stands in for
		if words, err = patch.Floats(words, b.target, &target.Target{Features: target.Features{ExactDivision: true}}); err != nil {
			return nil, err
		}
	}
	module, unfit, err := spvbin.DecodeWords(words)
	if err = cmp.Or(err, unfit); err != nil {
		return nil, err
	}
	size := kernel.WorkgroupSize
	if min(size[0], size[1], size[2]) < 1 || float64(size[0])*float64(size[1])*float64(size[2]) > maxInvocations {
		return nil, fmt.Errorf("the built-in executor's workgroups have from 1 to %d invocations", maxInvocations)
	}
	translated, err := translate.Kernel(module, translate.Options{
		Kernel: kernel, SubgroupSize: cmp.Or(kernel.SubgroupSize, b.subgroupSize), Sanitize: b.sanitizer != nil, Strict: b.strict,
	})
	if err != nil {
		return nil, err
	}
	code, err := machine.NewKernel(translated)
	if err != nil {
		return nil, err
	}
	p := &pipeline{Kernel: kernel, code: code, interpreted: errNoMachineCode}
	for _, r := range translated.Regions {
		if r.Written && r.Position >= 0 {
			p.written = append(p.written, r.Position)
		}
	}
	if b.processor.Lanes > 0 {
		p.compiled, p.interpreted = native.Compile(translated, b.processor)
	}
	return p, nil
}

var errNoMachineCode = errors.New("this device makes no machine code")

// Interpreted implements hal.Interpreter.
func (b *backend) Interpreted(p hal.Pipeline) error { return p.(*pipeline).interpreted }

func (p *pipeline) Release() {
	if p.compiled != nil {
		p.compiled.Release()
	}
}

// command is a hal.Command in the machine's terms.
type command struct {
	kind     hal.CommandKind
	barrier  bool
	ranges   []machine.Range
	pipeline *pipeline
	launch   machine.Launch
}

type batch struct {
	*backend
	commands []command
	times    []time.Duration
}

func (b *backend) Record(commands []hal.Command, _ bool) (hal.Batch, error) {
	recorded := &batch{b, make([]command, len(commands)), make([]time.Duration, len(commands))}
	for i, c := range commands {
		recorded.commands[i] = record(c)
		recorded.commands[i].launch.Strict = b.strict != nil
	}
	return recorded, nil
}

func record(c hal.Command) command {
	recorded := command{kind: c.Kind, barrier: c.Barrier, ranges: make([]machine.Range, len(c.Ranges))}
	for i, r := range c.Ranges {
		recorded.ranges[i] = machine.Range{Buffer: r.Buffer.(*buffer).memory, Offset: r.Offset, Size: r.Size, Used: r.Size}
		if i < len(c.Unpadded) {
			recorded.ranges[i].Used = c.Unpadded[i]
		}
	}
	if c.Kind != hal.Launch {
		return recorded
	}
	p := c.Pipeline.(*pipeline)
	for i, b := range p.Bindings {
		if r := &recorded.ranges[i]; b.Format != "" {
			r.Size = r.Used
		}
	}
	recorded.pipeline = p
	recorded.launch = machine.Launch{Groups: c.Groups, Ranges: recorded.ranges, PushConstants: spvbin.Bytes(c.PushConstants)}
	return recorded
}

func (b *batch) Submit(ctx context.Context) error {
	for i := range b.commands {
		c, start := &b.commands[i], time.Now()
		if b.sanitizer != nil && (i == 0 || c.barrier) {
			b.sanitizer.Barrier()
		}
		c.launch.Stop = ctx.Done()
		if err := cmp.Or(b.run(c), ctx.Err()); err != nil {
			return err
		}
		b.times[i] = time.Since(start)
	}
	return nil
}

func (b *batch) run(c *command) error {
	for i, r := range c.ranges {
		r.Buffer.Prepare(c.kind == hal.Launch && slices.Contains(c.pipeline.written, i) || c.kind != hal.Launch && i == 0)
	}
	switch {
	case c.kind == hal.Copy:
		machine.Copy(c.ranges[0], c.ranges[1])
	case c.kind == hal.Zero:
		machine.Zero(c.ranges[0])
	case c.pipeline.compiled != nil:
		b.crew.Run(c.pipeline.compiled, &c.launch)
	case b.sanitizer == nil:
		return c.pipeline.code.Run(&c.launch)
	default:
		return c.pipeline.locate(b.sanitizer.Run(c.pipeline.code, &c.launch))
	}
	if b.sanitizer != nil {
		return b.sanitizer.Transfer(c.ranges)
	}
	return nil
}

// locate puts a fault at its instruction's place in the source, or else at the kernel's.
func (p *pipeline) locate(err error) error {
	if fault, ok := errors.AsType[*machine.Fault](err); ok && cmp.Or(fault.Loc, p.Loc) != "" {
		return &hal.Fault{Loc: cmp.Or(fault.Loc, p.Loc), Text: fault.Text}
	}
	return err
}

func (b *batch) Times() ([]time.Duration, error) { return b.times, nil }

func (b *batch) Release() {}
