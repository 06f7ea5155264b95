package main

import (
	"fmt"
	"os"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vkdevice"
	"github.com/spvgen/spvgen/internal/compiler"
)

const (
	childVariable = "GPUCODE_CHILD"
	// validateVariable turns the validation layer on.
	validateVariable = "GPUCODE_VALIDATE"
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
	for _, path := range paths {
		if err := makePipelines(device, path); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func makePipelines(device hal.Backend, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	p, err := compiler.CompileText(path, text, compiler.Options{Target: device.Target(), Entry: "main"})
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
