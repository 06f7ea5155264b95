package driver

import (
	"slices"

	"github.com/spvgen/spvgen/program"
)

const noArgument = -1

// resultAllocation describes a step that allocates a result and nothing else.
// Such a step can take the caller's buffer, which saves a copy.
type resultAllocation struct {
	result int
	// replaces is a tensor argument that the result may share its buffer with, or noArgument:
	// the result starts as a copy of it, and no later step uses it.
	replaces int
}

func resultAllocations(p *program.Program) map[*program.Step]resultAllocation {
	steps, registers := p.Plan.Steps, traceRegisters(p)
	resultIn := map[program.Buf]int{}
	returned := steps[len(steps)-1].Bufs
	for i, t := range p.Results {
		if t.Kind != program.Scalar {
			resultIn[returned[0]], returned = i, returned[1:]
		}
	}
	found := map[*program.Step]resultAllocation{}
	for i := range steps {
		if s := &steps[i]; s.Op == program.OpAlloc && registers[s.OutBufs[0]].definitions == 1 {
			if index, ok := resultIn[s.OutBufs[0]]; ok {
				found[s] = resultAllocation{index, replacedArgument(p, registers, s.OutBufs[0])}
			}
		}
	}
	return found
}

// register says how a plan uses a buffer register. Times are positions among the outermost steps.
type register struct {
	definitions int
	// argument is the one that it is set to, or noArgument.
	argument int
	// first and last are the times of its uses. If another register is set from it, last is past the end.
	first, last int
}

func traceRegisters(p *program.Program) []register {
	never := len(p.Plan.Steps)
	registers := slices.Repeat([]register{{argument: noArgument, first: never}}, p.Plan.Buffers)
	var visit func(s *program.Step, time int)
	visit = func(s *program.Step, time int) {
		for _, b := range s.OutBufs {
			registers[b].definitions++
			if s.Op == program.OpArg {
				registers[b].argument = s.Index
			}
		}
		for _, b := range s.Bufs {
			r := &registers[b]
			if r.first, r.last = min(r.first, time), max(r.last, time); len(s.OutBufs) > 0 {
				r.last = never
			}
		}
		for _, nested := range [...][]program.Step{s.Cond, s.Body, s.Else} {
			for i := range nested {
				visit(&nested[i], time)
			}
		}
	}
	for i := range p.Plan.Steps {
		visit(&p.Plan.Steps[i], i)
	}
	return registers
}

// replacedArgument returns the tensor argument whose last use is to be copied into result, as the first use of that.
func replacedArgument(p *program.Program, registers []register, result program.Buf) int {
	time := registers[result].first
	s := &p.Plan.Steps[time]
	if s.Op != program.OpCopy || s.Bufs[0] != result {
		return noArgument
	}
	index := registers[s.Bufs[1]].argument
	// A register that is set twice may hold any argument.
	usedLater := func(r register) bool {
		return r.last > time && (r.argument == index || r.argument != noArgument && r.definitions > 1)
	}
	if index == noArgument || p.Args[index].Kind != program.Tensor || slices.ContainsFunc(registers, usedLater) {
		return noArgument
	}
	return index
}
