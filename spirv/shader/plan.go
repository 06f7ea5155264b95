package shader

import (
	"slices"

	"github.com/spvgen/spvgen/program"
)

func launchIndex(plan *program.Plan) int {
	return slices.IndexFunc(plan.Steps, func(s program.Step) bool { return s.Op == program.OpLaunch })
}

func beforeLaunch(plan *program.Plan, step program.Step) {
	plan.Steps = slices.Insert(plan.Steps, launchIndex(plan), step)
}

func addConstant(plan *program.Plan, value int64) program.Reg {
	reg := program.Reg(plan.Scalars)
	plan.Scalars++
	beforeLaunch(plan, program.Step{Op: program.OpConst, Out: []program.Reg{reg}, Value: value})
	return reg
}

// bindOwn adds a step that defines a buffer, and makes that the kernel's next binding.
func bindOwn(plan *program.Plan, kernel *program.Kernel, kind program.BindingKind, define program.Step) program.Buf {
	buffer := program.Buf(plan.Buffers)
	plan.Buffers++
	define.OutBufs = []program.Buf{buffer}
	beforeLaunch(plan, define)
	launch := &plan.Steps[launchIndex(plan)]
	launch.Bufs = append(launch.Bufs, buffer)
	kernel.Bindings = append(kernel.Bindings, program.Binding{Binding: len(kernel.Bindings), Kind: kind, Read: true, Write: true})
	return buffer
}

func launchPlan(buffers int, scalars []int64, perCall bool) program.Plan {
	plan := program.Plan{Buffers: buffers, Scalars: len(scalars)}
	launch := program.Step{Op: program.OpLaunch}
	for i, value := range scalars {
		step := program.Step{Op: program.OpConst, Value: value}
		if perCall {
			step = program.Step{Op: program.OpArg, Index: buffers + i}
		}
		step.Out, launch.In = []program.Reg{program.Reg(i)}, append(launch.In, program.Reg(i))
		plan.Steps = append(plan.Steps, step)
	}
	for i := range buffers {
		launch.Bufs = append(launch.Bufs, program.Buf(i))
		plan.Steps = append(plan.Steps, program.Step{Op: program.OpArg, Index: i, OutBufs: []program.Buf{program.Buf(i)}})
	}
	plan.Steps = append(plan.Steps, launch, program.Step{Op: program.OpReturn})
	return plan
}
