package main

import (
	"fmt"
	"os"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vkdevice"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/target"
)

const (
	childVariable = "GPUCODE_CHILD"
	// validateVariable turns the validation layer on.
	validateVariable = "GPUCODE_VALIDATE"
	// targetVariable names a target to compile for, in place of the device's own.
	targetVariable = "GPUCODE_TARGET"
	// marker starts a line with the name of a kernel and the path of its program.
	marker = "\n@kernel "
)

// actAsChild does the work of [gpu.compile] and exits, if that has started this process.
func actAsChild() {
	if os.Getenv(childVariable) == "" {
		return
	}
	if err := makeAllPipelines(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func makeAllPipelines(paths []string) error {
	device, err := vkdevice.Open("auto", vkdevice.Options{Validate: os.Getenv(validateVariable) != ""})
	if err != nil {
		return err
	}
	as := device.Target()
	if name := os.Getenv(targetVariable); name != "" {
		if as, err = target.Load(name); err != nil {
			return err
		}
	}
	if err := device.Target().CanRun(as); err != nil {
		return err
	}
	for _, path := range paths {
		if err := makePipelines(device, as, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func makePipelines(device hal.Backend, as *target.Target, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	p, err := compiler.CompileText(path, text, compiler.Options{Target: as, Entry: "main"})
	if err != nil {
		return err
	}
	modules, err := p.KernelModules()
	if err != nil {
		return err
	}
	for i := range p.Kernels {
		fmt.Fprintf(os.Stderr, "%s%s %s\n", marker, p.Kernels[i].Name, path)
		pipeline, err := device.NewPipeline(&p.Kernels[i], modules[i])
		if err != nil {
			return err
		}
		pipeline.Release()
	}
	return nil
}
