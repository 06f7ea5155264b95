package transform

import (
	"cmp"
	"io"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/ir"
)

// Main is the sequence at which a script starts.
const Main = "__transform_main"

// Options steer the run of a script.
type Options struct {
	Context *pass.Context
	// Entry names the first sequence; empty means [Main].
	Entry string
	// Libraries are modules that define the sequences which the payload's module lacks or only declares.
	Libraries []*ir.Op
	// Out is where transform.print writes.
	Out io.Writer
	// RunPasses applies a pipeline, spelled as for opt, to an op.
	RunPasses func(op *ir.Op, pipeline string) error
}

type interpreter struct {
	Options
	// top holds all payload that has not been erased.
	top, root *ir.Op
	// frames has the handles of each sequence that is running.
	frames     []map[*ir.Value]*handle
	successors map[*ir.Op]*ir.Op
}

// Run applies a script to root. The script is in root or in a library.
func Run(root *ir.Op, o Options) error {
	in := &interpreter{Options: o, top: root, root: root, successors: map[*ir.Op]*ir.Op{}}
	for in.top.Parent() != nil {
		in.top = in.top.Parent()
	}
	name := cmp.Or(o.Entry, Main)
	entry := in.find(name, root)
	if entry == nil {
		return root.Loc.Errorf("could not find a nested named sequence with name: %s", name)
	}
	if args := entry.Body(0).Args(); len(args) != 1 || KindOf(args[0].Type()) != Ops {
		return entry.Errorf("starts a script, and so needs one argument, a handle to ops")
	}
	_, err := (&Call{Op: entry, interpreter: in}).invoke(entry, []*handle{{ops: []*ir.Op{root}}}, false)
	return err
}

// find returns the definition of a sequence in one of modules or of the libraries, or nil.
func (in *interpreter) find(name string, modules ...*ir.Op) *ir.Op {
	for _, module := range append(modules, in.Libraries...) {
		for op := range module.Walk() {
			if op.Is(namedSequence) && op.StringAttr("sym_name") == name && op.Body(0) != nil {
				return op
			}
		}
	}
	return nil
}

// maxDepth stops sequences that include each other without end.
const maxDepth = 200

// invoke runs a named sequence.
func (c *Call) invoke(sequence *ir.Op, args []*handle, suppress bool) ([]*handle, error) {
	if len(c.frames) == maxDepth {
		return nil, c.Abort(nil, "is more than %d sequences deep: recursion is not allowed", maxDepth)
	}
	c.frames = append(c.frames, map[*ir.Value]*handle{})
	defer func() { c.frames = c.frames[:len(c.frames)-1] }()
	return c.block(sequence.Body(0), args, suppress)
}

// block runs the ops of a block, and returns what it yields. With suppress, it goes on after silenceable failures.
func (c *Call) block(b *ir.Block, args []*handle, suppress bool) ([]*handle, error) {
	for i, arg := range b.Args() {
		if err := c.bind(arg, args[i].clone()); err != nil {
			return nil, err
		}
	}
	for op := b.First(); op != b.Last(); op = op.Next() {
		if err := c.apply(op); err != nil && (!suppress || !silenceable(err)) {
			return nil, err
		}
		if op.Block() != b {
			return nil, c.Abort(nil, "was erased by its own script")
		}
	}
	var yielded []*handle
	last := &Call{Op: b.Last(), interpreter: c.interpreter}
	for _, v := range last.Op.Args() {
		if err := last.checkUse(v); err != nil {
			return nil, err
		}
		yielded = append(yielded, c.get(v).clone())
	}
	return yielded, nil
}

// apply runs one op, and binds its results even if it fails.
func (in *interpreter) apply(op *ir.Op) error {
	c := &Call{Op: op, interpreter: in}
	def, ok := op.Def.Info.(*Def)
	if !ok || def.Apply == nil && def.Each == nil {
		return c.Abort(nil, "cannot be run as a step of a script")
	}
	for range op.NumResults() {
		c.results = append(c.results, &handle{})
	}
	doomed, err := c.checkOperands()
	if err == nil {
		err = c.run(def)
		for _, handles := range doomed {
			for h, at := range handles {
				h.consumer, h.lost = op, at
			}
		}
	}
	if err != nil && !silenceable(err) {
		return err
	}
	for i, v := range op.Results() {
		if err := c.bind(v, in.refresh(c.results[i])); err != nil {
			return err
		}
	}
	return err
}

// checkOperands returns the handles that the call will make invalid.
func (c *Call) checkOperands() (doomed []map[*handle]ir.Loc, err error) {
	for _, v := range c.Op.Args() {
		if err := c.checkUse(v); err != nil {
			return nil, err
		}
	}
	for i, v := range c.Op.Args() {
		if KindOf(v.Type()) == Params || !consumes(c.Op, i) {
			continue
		}
		h := c.get(v)
		if len(distinct(h.ops))+len(distinct(h.values)) < h.len() {
			return nil, c.Fail(nil, "consumes operand #%d, which points to a payload entity more than once", i)
		}
		doomed = append(doomed, c.doomed(h))
	}
	return doomed, nil
}

func (c *Call) run(def *Def) (err error) {
	var target *ir.Op
	defer func() { err = c.failure(target, err) }()
	defer pass.Recover(c.Op.Name(), &err)
	if def.Apply != nil {
		return def.Apply(c)
	}
	var first error
	for _, target = range c.Ops(c.Op.Arg(0)) {
		// The turn of an op around this one may have replaced it.
		current := c.current(target)
		if current == nil {
			return c.Abort(target, "has erased a payload op before its turn: the handle lists an op before one nested in it")
		}
		err := def.Each(c, current)
		if err != nil && !silenceable(err) {
			return err
		}
		first = cmp.Or(first, err)
	}
	return first
}
