// Spvgen compiles MLIR, Go and ONNX to SPIR-V and runs it on Vulkan. docs/command.md is its manual.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/sys/atomicfile"
	"github.com/spvgen/spvgen/internal/sys/progress"
	"github.com/spvgen/spvgen/internal/transform"
	"github.com/spvgen/spvgen/ir"
)

// Exit codes.
const (
	exitFailure = 1 // bad input, or a failed run
	exitUsage   = 2
)

func main() {
	// Most of what a compilation allocates stays live, so early collections only cost time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
	}
	progress.Enable()
	atomicfile.ExitOnInterrupt()
	cmd, err := rootCommand().ExecuteC()
	if err == nil {
		return
	}
	if f, ok := errors.AsType[failure](err); ok {
		fmt.Fprintln(os.Stderr, f.message())
		os.Exit(exitFailure)
	}
	fmt.Fprintf(os.Stderr, "spvgen: error: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
	os.Exit(exitUsage)
}

// version is set by the linker in a release.
var version string

// buildVersion returns the release, or else the version that the go command took from the module or from git.
func buildVersion() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", cmp.Or(name, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "spvgen",
		Short:         "Compile MLIR, Go and ONNX to SPIR-V, and run it on Vulkan",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(*cobra.Command, []string) error { return errors.New("a command is needed") },
	}
	root.AddCommand(
		compileCommand(),
		generateCommand(),
		runCommand(),
		benchCommand(),
		tuneCommand(),
		optCommand(),
		explainCommand(),
		serializeCommand(),
		deserializeCommand(),
		reflectCommand(),
		devicesCommand(),
	)
	return root
}

// failure is an error of a command that was used correctly. Any other error is bad usage.
type failure struct{ error }

func (f failure) message() string {
	switch f.error.(type) {
	case *ir.Error, *driver.Error, *transform.Failure:
		return f.Error()
	}
	return "spvgen: error: " + f.Error()
}

// action adapts the work of a command, so that its errors are not taken for bad usage.
func action(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := work(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// oneFile is the argument rule of a command that takes FILE.
func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one FILE, or - for standard input", cmd.Name())
	}
	return nil
}
