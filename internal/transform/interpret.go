package transform

import (
	"cmp"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/ir"
)

// Main is the sequence at which a script starts.
const Main = "__transform_main"

type interpreter struct {
	Context *pass.Context
	// top holds all payload that has not been erased.
	top, root *ir.Op
	// frames has the handles of each sequence that is running.
	frames []map[*ir.Value]*handle
	steps  int
}

// Entries returns where a script starts: at the named sequence, or failing that, at each transform.sequence
// that is in no other op of a script. It takes the first of modules that has either.
func Entries(name string, modules ...*ir.Op) (entries []*ir.Op) {
	for _, module := range modules {
		if entry := find(name, module); entry != nil {
			return []*ir.Op{entry}
		}
		for _, op := range Outermost(module) {
			if op.Is(sequence) && name == Main {
				entries = append(entries, op)
			}
		}
		if entries != nil {
			break
		}
	}
	return entries
}

// Outermost returns the ops of scripts that are directly in module, or in the modules in it.
func Outermost(module *ir.Op) (ops []*ir.Op) {
	if !module.Is(ir.Module) {
		return nil
	}
	for op := range module.Body(0).Ops() {
		if op.Def.Dialect() == "transform" {
			ops = append(ops, op)
		} else {
			ops = append(ops, Outermost(op)...)
		}
	}
	return ops
}

// find returns the definition of a sequence in one of modules, or nil.
func find(name string, modules ...*ir.Op) *ir.Op {
	for _, module := range modules {
		for _, op := range Outermost(module) {
			if op.Is(namedSequence) && op.StringAttr("sym_name") == name && op.Body(0) != nil {
				return op
			}
		}
	}
	return nil
}

// Run applies to root the script that starts at entries; see [Entries].
func Run(c *pass.Context, root *ir.Op, entries ...*ir.Op) error {
	in := &interpreter{Context: c, top: root, root: root}
	for in.top.Parent() != nil {
		in.top = in.top.Parent()
	}
	for _, entry := range entries {
		if args := entry.Body(0).Args(); len(args) != 1 || KindOf(args[0].Type()) != Ops {
			return entry.Errorf("starts a script, and so needs one argument, a handle to ops")
		}
		call := &Call{Op: entry, interpreter: in}
		if _, err := call.invoke(entry, []*handle{{ops: []*ir.Op{root}}}, suppresses(entry)); err != nil {
			return err
		}
	}
	return nil
}

// Limits on a script, which docs/transform.md states.
const (
	maxDepth   = 200 // of sequences that include each other
	maxSteps   = 1 << 24
	maxEntries = 1 << 20 // of a handle
)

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
	if in.steps++; in.steps > maxSteps {
		return c.Abort(nil, "takes the script over its limit of %d steps", maxSteps)
	}
	for range op.NumResults() {
		c.results = append(c.results, &handle{})
	}
	doomed, err := c.checkOperands(def)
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
func (c *Call) checkOperands(def *Def) (doomed []map[*handle]ir.Loc, err error) {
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
		if !def.Repeats && len(distinct(h.ops))+len(distinct(h.values)) < h.len() {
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

// Erase removes the scripts from a module, and the modules that held nothing else.
func Erase(module *ir.Op) {
	for _, op := range Outermost(module) {
		parent := op.Parent()
		op.Erase()
		if parent.SetAttr("transform.with_named_sequence", nil); parent != module && parent.Body(0).First() == nil {
			parent.Erase()
		}
	}
}
