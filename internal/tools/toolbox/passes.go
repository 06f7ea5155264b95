package toolbox

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/core/rewrite"
	"github.com/spvgen/spvgen/internal/core/view"
	"github.com/spvgen/spvgen/internal/dialect/funcs"
	"github.com/spvgen/spvgen/internal/dialect/vector"
	"github.com/spvgen/spvgen/internal/front/bufferize"
	"github.com/spvgen/spvgen/internal/front/lower"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// steps runs the compiler's passes of the given names.
func steps(c *pass.Context, module *ir.Op, names ...string) error {
	all := compiler.Passes()
	for _, name := range names {
		if err := quietly(c, module, all[slices.IndexFunc(all, func(p pass.Pass) bool { return p.Name == name })]); err != nil {
			return err
		}
	}
	return nil
}

// holds reports whether root or an op in it satisfies a test.
func holds(root *ir.Op, test func(op *ir.Op) bool) bool {
	for op := range root.Walk() {
		if test(op) {
			return true
		}
	}
	return false
}

// hasType reports whether an operand, a result or a part of the signature of op satisfies a test.
func hasType(op *ir.Op, test func(t *ir.Type) bool) bool {
	types := ir.TypesOf(append(op.Args(), op.Results()...))
	if op.Is(funcs.Func) {
		types = slices.Concat(funcs.Type(op).Inputs(), funcs.Type(op).Outputs())
	}
	return slices.ContainsFunc(types, test)
}

func onTensors(op *ir.Op) bool { return hasType(op, (*ir.Type).IsTensor) }

func checkInline(s settings) error {
	_, err := parseList(s["default-pipeline"], funcs.Func.Name)
	return err
}

func inline(c *pass.Context, module *ir.Op, s settings) error {
	var err error
	if c.Entry != "" {
		err = steps(c, module, "inline")
	} else {
		err = lower.InlineCalls(module)
	}
	if err != nil {
		return err
	}
	afterwards := func(c *pass.Context, module *ir.Op) error {
		return Run(c, module, "func.func("+s["default-pipeline"]+")")
	}
	return quietly(c, module, pass.Pass{Name: "inline", Run: afterwards})
}

// oneShotBufferize first lowers, as the compiler does, those ops on tensors that have no counterpart on buffers.
func oneShotBufferize(c *pass.Context, module *ir.Op, s settings) error {
	if !holds(module, func(op *ir.Op) bool { return onTensors(op) || op.Def.Dialect() == "ml_program" }) {
		return nil
	}
	unranked := holds(module, func(op *ir.Op) bool {
		return op.Def.Dialect() == "tensor" && hasType(op, (*ir.Type).IsUnranked)
	})
	vectors := holds(module, func(op *ir.Op) bool {
		plain := op.Is(vector.TransferRead, vector.TransferWrite) && !op.Parent().Is(vector.Mask)
		return op.Def.Dialect() == "vector" && !plain && onTensors(op)
	})
	if unranked || vectors {
		if err := lower.InlineCalls(module); err != nil {
			return err
		}
	}
	needed := map[string]bool{
		"lift-cf-to-scf": true, "linalg-decompose": true, "lower-tensor-ops": true, "lower-tm-tensor": true,
		"lower-affine":  holds(module, func(op *ir.Op) bool { return op.Def.Dialect() == "affine" && onTensors(op) }),
		"lower-basics":  unranked || holds(module, func(op *ir.Op) bool { return op.Def.Dialect() == "ub" && onTensors(op) }),
		"lower-vectors": vectors,
	}
	if err := quietly(c, module, slices.DeleteFunc(compiler.Passes(), func(p pass.Pass) bool { return !needed[p.Name] })...); err != nil {
		return err
	}
	if s.flag("bufferize-function-boundaries") {
		return bufferize.Run(module)
	}
	return bufferize.Bodies(module)
}

func tilingOf(s settings) linalg.Tiling {
	return linalg.Tiling{
		Sizes: s.numbers("tile-sizes"), Interchange: s.positions("interchange"),
		Parallel: s["loop-type"] == "parallel", Only: s["anchor-op"],
	}
}

func checkTiling(s settings) error {
	if s["tile-sizes"] == "" {
		return errors.New("tile-sizes is needed")
	}
	return linalg.Tile(ir.NewModule(ir.Loc{}), tilingOf(s))
}

func checkLoopTiling(s settings) error {
	if slices.Contains(s.numbers("parallel-loop-tile-sizes"), 0) {
		return errors.New("a tile size cannot be 0")
	}
	return nil
}

func promote(op *ir.Op, s settings) error {
	return linalg.Promote(op, linalg.Promotion{Operands: s.positions("operands"), Alloca: s.flag("use-alloca"), Only: s["anchor-op"]})
}

func vectorize(op *ir.Op, s settings) error {
	return linalg.Vectorize(op, linalg.Vectorization{Width: int(s.number("vector-size")), Transfers: s.flag("use-transfers")})
}

func lowerToParallelLoops(op *ir.Op) {
	for fn := range view.GivenAliases(op) {
		if op.Contains(fn) {
			linalg.LowerToLoops(fn)
		}
	}
	linalg.LowerToParallelLoops(op)
	rewrite.RemoveDead(op)
}

func printDependences(c *pass.Context, op *ir.Op, _ settings) error {
	dependences, err := linalg.Dependences(op)
	if c.Remark == nil {
		return err
	}
	for _, d := range dependences {
		_, line, _ := d.From.Loc.Position()
		c.Remark(d.To.Loc, fmt.Sprintf("%v: %s depends on %s at line %d",
			d.Hazard, describe(d.To, d.ToOperand), describe(d.From, d.FromOperand), line))
	}
	return err
}

func describe(op *ir.Op, operand int) string {
	if operand >= op.NumArgs() {
		return "the body of " + op.Name()
	}
	return fmt.Sprintf("operand %d of %s", operand, op.Name())
}
