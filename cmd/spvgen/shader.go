package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/shader"
)

// shaderFlags launch a compute shader from another compiler, which has no plan.
type shaderFlags struct {
	grid                gridFlag
	push, uniform, spec settingsFlag
	zeros               bool
}

func (f *shaderFlags) register(cmd *cobra.Command) {
	f.push, f.uniform, f.spec = settingsFlag{}, settingsFlag{}, settingsFlag{}
	cmd.Flags().Var(&f.grid, "grid", "run FILE as a SPIR-V compute shader, on this many workgroups")
	cmd.Flags().Var(f.push, "push", "set a shader's push constant, by name or position")
	cmd.Flags().Var(f.uniform, "uniform", "set a member of a shader's uniform block, as in scale=2 or lights[1].color=1,0,0")
	cmd.Flags().BoolVar(&f.zeros, "zeros", false, "fill with zeros each of a shader's bindings, members and push constants that is not given")
	cmd.Flags().Var(f.spec, "spec", "set a shader's specialization constant, by name or id")
}

// load returns the shader in a file, or nil if the file is MLIR or a compiled program.
func (f *shaderFlags) load(path string) (*shader.Shader, error) {
	if f.grid.given {
		return readShader(path)
	}
	if len(f.push)+len(f.uniform)+len(f.spec) > 0 || f.zeros {
		return nil, errors.New("--push, --uniform, --spec and --zeros are for a SPIR-V shader, which needs --grid")
	}
	if _, err := os.Stat(program.PlanPath(path)); !strings.HasSuffix(path, ".spv") || !errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if _, err := readShader(path); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s needs its launch plan, %s, or else --grid to run as a plain shader", path, program.PlanPath(path))
}

func (f *shaderFlags) prepare(s *session, entry string, inputs []input) (err error) {
	launch := shader.Launch{Entry: entry, Grid: f.grid.counts, Bind: map[string]driver.Value{}, Push: f.push, Values: map[string]any{}, Spec: f.spec, Zeros: f.zeros}
	for name, text := range f.uniform {
		launch.Values[name] = text
	}
	for _, in := range inputs {
		switch {
		case in.name == "":
			launch.Inputs = append(launch.Inputs, in.Array)
		case launch.Bind[in.name] != nil:
			return fmt.Errorf("the input %s is given twice", in.name)
		default:
			launch.Bind[in.name] = in.Array
		}
	}
	if s.program, s.args, err = s.shader.Program(s.device.Target(), launch); err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	if s.bindings, err = s.shader.Arguments(s.device.Target(), launch); err != nil {
		return err
	}
	s.executable, err = s.device.Load(s.program)
	return err
}

// describeArgument fills in what the shader says of its argument i.
func (s *session) describeArgument(o *output, i int) {
	if i < len(s.bindings) {
		o.aliases, o.main = s.bindings[i].Names, strings.HasPrefix(s.bindings[i].Kind, "storage")
	}
}

// gridFlag is X, X,Y or X,Y,Z.
type gridFlag struct {
	counts [3]int
	given  bool
}

func (*gridFlag) Type() string   { return "X,Y,Z" }
func (*gridFlag) String() string { return "" }

func (g *gridFlag) Set(text string) error {
	*g = gridFlag{[3]int{1, 1, 1}, true}
	for axis, part := range strings.Split(text, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil || n < 0 || axis >= len(g.counts) {
			return errors.New("it must be one to three counts, such as 64,64,1")
		}
		g.counts[axis] = n
	}
	if slices.Contains(g.counts[:], 0) {
		g.counts = [3]int{0, 1, 1} // a launch takes a final 0 for an axis left out
	}
	return nil
}

// settingsFlag gathers NAME=VALUE pairs.
type settingsFlag map[string]string

func (settingsFlag) Type() string   { return "NAME=VALUE" }
func (settingsFlag) String() string { return "" }

func (s settingsFlag) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok || name == "" {
		return errors.New("it must be NAME=VALUE")
	}
	s[name] = value
	return nil
}
