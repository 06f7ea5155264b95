// Package convert takes all the kernels of an outlined module to the spirv dialect, in parallel.
package convert

import (
	"encoding/json"

	"github.com/spvgen/spvgen/internal/core/pass"
	"github.com/spvgen/spvgen/internal/device/launch"
	"github.com/spvgen/spvgen/internal/device/legal"
	"github.com/spvgen/spvgen/internal/dialect/gpu"
	"github.com/spvgen/spvgen/internal/sys/parallel"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/scf2spirv"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/target"
)

// interfaceAttr on a spirv.module says, as JSON, what a host must know to launch it.
const interfaceAttr = "spvgen.interface"

// launchInfo is the content of [interfaceAttr]: a [scf2spirv.Kernel] without its module.
type launchInfo struct {
	program.Kernel
	BindingArgs []int `json:"binding_args"`
	ParamArgs   []int `json:"param_args,omitempty"`
}

// ModuleName returns the name of the spirv.module that the gpu.func of the given name becomes.
func ModuleName(kernel string) string { return "__spv__" + kernel }

func kernels(module *ir.Op) (all []*ir.Op) {
	for holder := range module.Body(0).Ops() {
		if !holder.Is(gpu.Module) {
			continue
		}
		for fn := range holder.Body(0).Ops() {
			if fn.Is(gpu.Func) && fn.Attr(gpu.KernelAttr) != nil {
				all = append(all, fn)
			}
		}
	}
	return all
}

// Prepare checks the types in each kernel, simplifies its buffers and control flow, and notes the steps that it needs.
func Prepare(module *ir.Op, t *target.Target) error {
	all := kernels(module)
	return parallel.Each(len(all), func(i int) (err error) {
		defer pass.Recover("prepare-kernels", &err)
		fn := all[i]
		if fn.SetAttr(launch.InBoundsAttr, nil); inBounds(fn) {
			fn.SetAttr(launch.InBoundsAttr, ir.UnitAttr{})
		}
		// Only a window has a layout, and its offset is that of the binding.
		for _, arg := range fn.Body(0).Args() {
			if arg.Type().IsMemRef() {
				arg.SetType(arg.Type().WithLayout(nil))
			}
		}
		cutConstants(fn)
		noteWholeArguments(fn)
		return scf2spirv.Prepare(fn, t)
	})
}

// inBounds reports whether every access of a kernel to a buffer is known to stay inside it.
func inBounds(fn *ir.Op) bool {
	args, _, _ := gpu.Params(fn)
	for _, arg := range args {
		for use := range arg.Uses() {
			if arg.Type().IsMemRef() && use.Op.Attr(launch.InBoundsAttr) == nil {
				return false
			}
		}
	}
	return true
}

// Each returns the pass function that applies a step to each kernel.
func Each(step legal.Step) func(*pass.Context, *ir.Op) error {
	return func(c *pass.Context, module *ir.Op) error {
		all := kernels(module)
		return parallel.Each(len(all), func(i int) (err error) {
			defer pass.Recover(step.Name, &err)
			step.Run(all[i], c.Target)
			return nil
		})
	}
}

// ToSPIRV adds a spirv.module for each kernel. The launches name the gpu.func, so that stays.
func ToSPIRV(module *ir.Op, t *target.Target) error {
	all := kernels(module)
	converted := make([]*ir.Op, len(all))
	err := parallel.Each(len(all), func(i int) error {
		cutConstants(all[i]) // emulation has made new addresses
		k, err := scf2spirv.Emit(all[i], t)
		if err != nil {
			return err
		}
		k.InBounds = all[i].Attr(launch.InBoundsAttr) != nil
		cutParameters(k, all[i])
		text, err := json.Marshal(launchInfo{k.Kernel, k.BindingArgs, k.ParamArgs})
		converted[i] = k.Module.SetAttr("sym_name", ir.StringAttr(ModuleName(k.Name))).SetAttr(interfaceAttr, ir.StringAttr(text))
		return err
	})
	if err == nil {
		Add(module, converted)
	}
	return err
}

// Modules returns the spirv.module ops in module, in order.
func Modules(module *ir.Op) (all []*ir.Op) {
	for op := range module.Body(0).Ops() {
		if op.Is(spirv.Module) {
			all = append(all, op)
		}
	}
	return all
}

// ByName returns the spirv.module ops in module.
func ByName(module *ir.Op) map[string]*ir.Op {
	named := map[string]*ir.Op{}
	for _, op := range Modules(module) {
		named[op.StringAttr("sym_name")] = op
	}
	return named
}

// Add moves spirv.module ops to the end of module, and removes any that had their names.
func Add(module *ir.Op, converted []*ir.Op) {
	named := ByName(module)
	for _, op := range converted {
		if old := named[op.StringAttr("sym_name")]; old != nil {
			old.Erase()
		}
		module.Body(0).Insert(op, nil)
	}
}

// Take returns the kernel that [ToSPIRV] left in a spirv.module, which is then a plain one.
func Take(converted *ir.Op) (*scf2spirv.Kernel, error) {
	var info launchInfo
	err := json.Unmarshal([]byte(converted.StringAttr(interfaceAttr)), &info)
	converted.SetAttr(interfaceAttr, nil)
	return &scf2spirv.Kernel{Kernel: info.Kernel, Module: converted, BindingArgs: info.BindingArgs, ParamArgs: info.ParamArgs}, err
}
