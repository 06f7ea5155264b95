package deserialize

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/ir"
)

// In SPIR-V a value can be used wherever its definition dominates; in the IR, only within its region.
// A value that is used further out leaves as a result of its construct. If it reaches its use by a
// break or a continue instead, it becomes an argument of the block that those lead to.

// value is an IR value with its place in the binary's control flow.
type value struct {
	ir     *ir.Value
	block  *spvbin.Block
	scope  *spvbin.Construct // whose region holds it
	result *value            // of that construct, once the value is yielded
}

func (f *function) newValue(v *ir.Value, block *spvbin.Block, scope *spvbin.Construct) *value {
	return f.slab.New(value{ir: v, block: block, scope: scope})
}

// move names the value that stands for another from a block on.
type move struct {
	from *value
	to   *spvbin.Block
}

// route returns what stands for v in a block, within a construct.
func (f *function) route(user *spvbin.Inst, v *value, at *spvbin.Block, scope *spvbin.Construct) *ir.Value {
	for v.scope.Depth > 0 && !v.scope.Encloses(scope) {
		merge := v.scope.Merge
		if v.block == merge {
			v = f.yield(v)
			continue
		}
		switch through := exitFor(v, at); {
		case through == merge && !slices.ContainsFunc(merge.Preds, isDead):
			v = f.yield(v)
		case through != nil:
			v = f.carry(user, v, through)
		case at.Reachable():
			panic(user.Errorf("an operand comes out of a construct by no structured way"))
		case !merge.Reachable() && f.region(v.scope).merge != nil:
			v = f.yield(v)
		default:
			return f.undef(v.ir.Type())
		}
	}
	return v.ir
}

func isDead(b *spvbin.Block) bool { return !b.Reachable() }

// exitFor finds a merge block or continue target, beyond v's region, on every path from v to at.
func exitFor(v *value, at *spvbin.Block) *spvbin.Block {
	for c := v.scope; c.Header != nil; c = c.Parent {
		if c != v.scope && c.IsLoop() && v.block.Dominates(c.Continue) && c.Continue.Dominates(at) {
			return c.Continue
		}
		if v.block.Dominates(c.Merge) && c.Merge.Dominates(at) {
			return c.Merge
		}
	}
	return nil
}

// yield makes v a result of its construct.
func (f *function) yield(v *value) *value {
	if v.result == nil {
		r := f.region(v.scope)
		r.op.AddResults(v.ir.Type())
		v.result = f.newValue(r.op.Result(len(r.yields)), v.scope.Merge, v.scope.Parent)
		r.yields = f.valueLists.Append(r.yields, v.ir)
	}
	return v.result
}

// carry makes v an argument of a merge block or a continue target.
func (f *function) carry(user *spvbin.Inst, v *value, to *spvbin.Block) *value {
	key := move{v, to}
	if f.carried[key] != nil {
		return f.carried[key]
	}
	f.spend(user, 16*len(to.Preds))
	for _, pred := range to.Preds {
		if pred.EdgeTo(to) == spvbin.Back {
			continue
		}
		var arg *ir.Value
		if pred.Reachable() {
			arg = f.route(user, v, pred, pred.Out())
		} else {
			arg = f.undef(v.ir.Type())
		}
		edge := f.edge(pred, to)
		edge.carried = append(edge.carried, arg)
	}
	scope := to.Closes
	if scope == nil {
		scope = to.Continues
	}
	f.carried[key] = f.newValue(f.nodes[to.Index].landing.AddArg(v.ir.Type()), to, scope)
	return f.carried[key]
}

// viaContinue passes a nested construct's result, which stands for v, through an argument of the
// loop's continue target. MLIR 22 writes id 0 for such a result if it goes straight to a back edge.
func (f *function) viaContinue(user *spvbin.Inst, v *value, loop *spvbin.Construct, result *ir.Value) *ir.Value {
	for v.ir != result && v.result != nil {
		v = v.result
	}
	target := loop.Continue
	if v.ir != result || v.scope != loop || v.block == target || !v.block.Dominates(target) {
		return result
	}
	return f.carry(user, v, target).ir
}
