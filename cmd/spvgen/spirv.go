package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/spirv"
	"github.com/spvgen/spvgen/spirv/deserialize"
	"github.com/spvgen/spvgen/spirv/serialize"
)

func serializeCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "serialize FILE.mlir -o OUT.spv",
		Short: "Write the spirv.module ops of a file as one SPIR-V binary",
		Args:  oneFile,
		RunE:  action(func(_ *cobra.Command, args []string) error { return serializeFile(args[0], output) }),
	}
	cmd.Flags().StringVarP(&output, "output", "o", standardStream, "the `path` to write to")
	return cmd
}

func serializeFile(path, output string) error {
	if err := checkOutputs([]string{path}, output); err != nil {
		return err
	}
	name, source, err := readInput(path)
	if err != nil {
		return err
	}
	root, err := ir.Parse(name, source)
	if err != nil {
		return err
	}
	var modules []*ir.Op
	for op := range root.Walk() {
		if op.Is(spirv.Module) {
			modules = append(modules, op)
		}
	}
	if len(modules) == 0 {
		return root.Loc.Errorf("the file has no spirv.module; 'spvgen compile' takes other dialects")
	}
	words, unfit, err := serialize.Checked(modules...)
	if err != nil {
		return err
	}
	if unfit != nil {
		fmt.Fprintln(os.Stderr, strings.Replace(unfit.Error(), "error: ", "warning: ", 1))
	}
	return writeOutput(output, spvbin.Bytes(words))
}

func deserializeCommand() *cobra.Command {
	var output string
	var generic bool
	cmd := &cobra.Command{
		Use:   "deserialize FILE.spv -o OUT.mlir",
		Short: "Read any SPIR-V binary into the spirv dialect",
		Args:  oneFile,
		RunE: action(func(_ *cobra.Command, args []string) error {
			if err := checkOutputs(args, output); err != nil {
				return err
			}
			name, data, err := readInput(args[0])
			if err != nil {
				return err
			}
			module, err := deserialize.Module(data)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if generic {
				return writeOutput(output, []byte(ir.PrintGeneric(module)))
			}
			return writeOutput(output, []byte(ir.Print(module)))
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", standardStream, "the `path` to write to")
	cmd.Flags().BoolVar(&generic, "mlir-print-op-generic", false, "print every op in generic form")
	return cmd
}
