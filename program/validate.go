package program

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spvgen/spvgen/array"
)

// Limits on a plan, so that a small file cannot ask for unbounded memory or stack.
const (
	maxRegisters = 1 << 22
	maxDepth     = 1024
	maxBinding   = 1 << 16
)

// Validate returns an error unless the program is well formed: every register, kernel, global and
// message that the plan names exists, and every step has the operands that its operation needs.
func (p *Program) Validate() error {
	if p.Target == nil {
		return errors.New("the program has no target")
	}
	if err := p.Target.Validate(); err != nil {
		return fmt.Errorf("target: %w", err)
	}
	for _, t := range slices.Concat(p.Args, p.Results) {
		if err := t.validate(); err != nil {
			return fmt.Errorf("signature: %w", err)
		}
	}
	for i := range p.Kernels {
		if err := p.Kernels[i].validate(); err != nil {
			return fmt.Errorf("kernel %s: %w", p.Kernels[i].Name, err)
		}
	}
	for _, g := range p.Globals {
		if g.Size < 0 || g.Size > array.MaxBytes || len(g.Data) != 0 && int64(len(g.Data)) != g.Size {
			return fmt.Errorf("global %s has size %d and %d bytes of data", g.Name, g.Size, len(g.Data))
		}
		if err := g.validateParameter(); err != nil {
			return fmt.Errorf("parameter %q: %w", g.Parameter.Name, err)
		}
	}
	plan := &p.Plan
	if min(plan.Scalars, plan.Buffers) < 0 || max(plan.Scalars, plan.Buffers) > maxRegisters {
		return fmt.Errorf("a plan has from 0 to %d registers of each kind", maxRegisters)
	}
	if len(plan.Steps) == 0 || plan.Steps[len(plan.Steps)-1].Op != OpReturn {
		return errors.New("the plan does not end with a return")
	}
	return p.validateSteps(plan.Steps, 0)
}

func (t Type) validate() error {
	switch {
	case t.Kind != Scalar && t.Kind != Tensor && t.Kind != MemRef:
		return fmt.Errorf("unknown kind %q", t.Kind)
	case t.DType.Size() == 0:
		return errors.New("a type has no dtype")
	case t.Kind == Scalar && t.DType.IsComplex():
		return errors.New("a complex number is passed as a tensor, not as a scalar")
	case t.Kind == Scalar && len(t.Shape) > 0:
		return errors.New("a scalar has a shape")
	case len(t.Shape) > array.MaxRank:
		return fmt.Errorf("rank %d is over the limit of %d", len(t.Shape), array.MaxRank)
	case slices.ContainsFunc(t.Shape, func(n int) bool { return n < Dynamic }):
		return fmt.Errorf("%s has a negative size", t)
	}
	return nil
}

func (k *Kernel) validate() error {
	if slices.Min(k.WorkgroupSize[:]) < 1 {
		return fmt.Errorf("workgroup size %v is not positive", k.WorkgroupSize)
	}
	if n := k.SubgroupSize; n < 0 || n&(n-1) != 0 || k.FullSubgroups && (n == 0 || k.WorkgroupSize[0]%n != 0) {
		return fmt.Errorf("subgroup size %d is not a power of two, or does not fill the rows of workgroup size %v", n, k.WorkgroupSize)
	}
	numbers, err := k.validateResources()
	if err != nil {
		return err
	}
	if k.ParamBinding != nil {
		numbers = append(numbers, *k.ParamBinding)
	}
	slices.Sort(numbers)
	for i, n := range numbers {
		if n < 0 || n >= maxBinding || i > 0 && n == numbers[i-1] {
			return fmt.Errorf("binding %d is out of range or is used twice", n)
		}
	}
	for _, param := range k.Params {
		if param != ParamIndex && param != ParamWord && param != ParamPair {
			return fmt.Errorf("unknown parameter kind %q", param)
		}
	}
	return nil
}

func (p *Program) validateSteps(steps []Step, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("the plan nests more than %d deep", maxDepth)
	}
	for i := range steps {
		s := &steps[i]
		if s.Op == OpReturn && (depth > 0 || i != len(steps)-1) {
			return errors.New("the plan returns before its end")
		}
		if err := p.validateStep(s); err != nil {
			return fmt.Errorf("step %d at depth %d (%s): %w", i, depth, s.Op, err)
		}
		for _, nested := range [...][]Step{s.Cond, s.Body, s.Else} {
			if err := p.validateSteps(nested, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// operands counts the registers of a step.
type operands struct{ out, outBufs, in, bufs int }

func (o operands) String() string {
	return fmt.Sprintf("%d out, %d out_bufs, %d in and %d bufs", o.out, o.outBufs, o.in, o.bufs)
}

func (p *Program) validateStep(s *Step) error {
	want, err := p.operandsOf(s)
	if err != nil {
		return err
	}
	if got := (operands{len(s.Out), len(s.OutBufs), len(s.In), len(s.Bufs)}); got != want {
		return fmt.Errorf("it has %s, and needs %s", got, want)
	}
	if len(s.Cond) > 0 && s.Op != OpWhile || len(s.Else) > 0 && s.Op != OpIf ||
		len(s.Body) > 0 && s.Op != OpIf && s.Op != OpWhile {
		return errors.New("it has nested steps that it cannot run")
	}
	return errors.Join(
		inRange("scalar register", p.Plan.Scalars, s.Out...), inRange("scalar register", p.Plan.Scalars, s.In...),
		inRange("buffer register", p.Plan.Buffers, s.OutBufs...), inRange("buffer register", p.Plan.Buffers, s.Bufs...))
}

// operandsOf checks the fields of a step other than its registers, and says how many of those it needs.
func (p *Program) operandsOf(s *Step) (operands, error) {
	switch s.Op {
	case OpConst, OpClock:
		return operands{out: 1}, nil
	case OpArg, OpDim:
		return p.argumentOperands(s)
	case OpMove:
		return operands{len(s.In), len(s.Bufs), len(s.In), len(s.Bufs)}, nil
	case OpSelect:
		return operands{out: 1, in: 3}, nil
	case OpExtSI, OpTruncI:
		return operands{out: 1, in: 1}, integerWidth(s.Bits)
	case OpAddI, OpSubI, OpMulI, OpMulHighSI, OpMulHighUI, OpDivSI, OpDivUI, OpCeilDivSI, OpCeilDivUI,
		OpFloorDivSI, OpRemSI, OpRemUI, OpAndI, OpOrI, OpXOrI, OpShLI, OpShRSI, OpShRUI, OpMinSI, OpMinUI,
		OpMaxSI, OpMaxUI, OpEQ, OpNE, OpSLT, OpSLE, OpSGT, OpSGE, OpULT, OpULE, OpUGT, OpUGE:
		return operands{out: 1, in: 2}, integerWidth(s.Bits)
	case OpAddF, OpSubF, OpMulF, OpDivF:
		return operands{out: 1, in: 2}, nil
	case OpSIToFP, OpTruncF:
		return operands{out: 1, in: 1}, nil
	case OpAlloc:
		return operands{outBufs: 1, in: 1}, nil
	case OpSlice:
		return operands{outBufs: 1, in: 2, bufs: 1}, nil
	case OpFree:
		return operands{bufs: len(s.Bufs)}, nil
	case OpGlobal:
		return operands{outBufs: 1}, inRange("global", len(p.Globals), s.Index)
	case OpStatus:
		return operands{outBufs: 1}, nil
	case OpPrintBuffer:
		return operands{outBufs: 1}, validateFormats(s.Formats)
	case OpLaunch:
		if err := inRange("kernel", len(p.Kernels), s.Index); err != nil {
			return operands{}, err
		}
		k := &p.Kernels[s.Index]
		return operands{in: 3 + len(k.Params), bufs: len(k.Bindings)}, nil
	case OpCopy:
		return operands{in: 3, bufs: 2}, nil
	case OpZero:
		return operands{in: 2, bufs: 1}, nil
	case OpRead:
		return operands{out: 1, in: 1, bufs: 1}, elementWidth(s.Bits)
	case OpWrite:
		return operands{in: 2, bufs: 1}, elementWidth(s.Bits)
	case OpIf, OpWhile:
		return operands{in: 1}, nil
	case OpAssert:
		return operands{in: 1}, inRange("message", len(p.Messages), s.Index)
	case OpReturn:
		return p.returnOperands(), nil
	case OpPrint:
		return operands{in: 1}, hasDType(s)
	case OpPrintText:
		return operands{}, nil
	case OpPrintMemRef:
		rank := min(len(s.In)/2, array.MaxRank)
		return operands{in: 1 + 2*rank, bufs: 1}, hasDType(s)
	}
	return operands{}, errors.New("unknown operation")
}

func (p *Program) argumentOperands(s *Step) (operands, error) {
	if err := inRange("argument", len(p.Args), s.Index); err != nil {
		return operands{}, err
	}
	arg := p.Args[s.Index]
	switch {
	case s.Op == OpDim:
		return operands{out: 1}, inRange("dimension", len(arg.Shape), s.Value)
	case arg.Kind == Scalar:
		return operands{out: 1}, nil
	}
	return operands{outBufs: 1}, nil
}

func (p *Program) returnOperands() (o operands) {
	for _, t := range p.Results {
		if t.Kind == Scalar {
			o.in++
		} else {
			o.in += len(t.Shape)
			o.bufs++
		}
	}
	return o
}

func inRange[T ~int | ~int64](what string, count int, numbers ...T) error {
	for _, n := range numbers {
		if n < 0 || int64(n) >= int64(count) {
			return fmt.Errorf("there is no %s %d", what, n)
		}
	}
	return nil
}

func integerWidth(bits int) error {
	if bits < 1 || bits > 64 {
		return fmt.Errorf("bits is %d, and must be from 1 to 64", bits)
	}
	return nil
}

func elementWidth(bits int) error {
	if bits != 8 && bits != 16 && bits != 32 && bits != 64 {
		return fmt.Errorf("bits is %d, and must be 8, 16, 32 or 64", bits)
	}
	return nil
}

func hasDType(s *Step) error {
	if s.DType.Size() == 0 {
		return errors.New("it has no dtype")
	}
	if s.DType.IsComplex() && s.Op == OpPrint {
		return errors.New("a register cannot hold a complex number")
	}
	return nil
}
