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
	"github.com/spvgen/spvgen/internal/spv/texel"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/shader"
)

// shaderFlags launch a compute shader from another compiler, which has no plan.
type shaderFlags struct {
	grid                gridFlag
	push, uniform, spec settingsFlag
	formats, samplers   settingsFlag
	levels, counts      countsFlag
	zeros               bool
}

func (f *shaderFlags) register(cmd *cobra.Command) {
	f.push, f.uniform, f.spec = settingsFlag{}, settingsFlag{}, settingsFlag{}
	f.formats, f.samplers, f.levels, f.counts = settingsFlag{}, settingsFlag{}, countsFlag{}, countsFlag{}
	cmd.Flags().Var(&f.grid, "grid", "run FILE as a SPIR-V compute shader, on this many workgroups")
	cmd.Flags().Var(f.push, "push", "set a shader's push constant, by name or position")
	cmd.Flags().Var(f.uniform, "uniform", "set a member of a shader's uniform block, as in scale=2 or lights[1].color=1,0,0")
	cmd.Flags().BoolVar(&f.zeros, "zeros", false, "fill with zeros each of a shader's bindings, members and push constants that is not given")
	cmd.Flags().Var(f.spec, "spec", "set a shader's specialization constant, by name or id")
	cmd.Flags().Var(f.formats, "format", "give a format to a shader's image that declares none, as in photo=rgba8_srgb")
	cmd.Flags().Var(f.samplers, "sampler", "set a shader's sampler, as in photo=linear,repeat (default nearest,clamp)")
	cmd.Flags().Var(f.levels, "levels", "give a shader's sampled image this many mip levels, each with an input")
	cmd.Flags().Var(f.counts, "count", "give a length to a shader's array of descriptors that has none")
}

// load returns the shader in a file, or nil if the file is MLIR or a compiled program.
func (f *shaderFlags) load(path string) (*shader.Shader, error) {
	if f.grid.given {
		return readShader(path)
	}
	if len(f.push)+len(f.uniform)+len(f.spec)+len(f.formats)+len(f.samplers)+len(f.levels)+len(f.counts) > 0 || f.zeros {
		return nil, errors.New("--push, --uniform, --spec, --zeros and the settings of images are for a SPIR-V shader, which needs --grid")
	}
	if _, err := os.Stat(program.PlanPath(path)); !strings.HasSuffix(path, ".spv") || !errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if _, err := readShader(path); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s needs its launch plan, %s, or else --grid to run as a plain shader", path, program.PlanPath(path))
}

func (f *shaderFlags) launch(entry string, inputs []input) (shader.Launch, error) {
	launch := shader.Launch{
		Entry: entry, Grid: f.grid.counts, Bind: map[string]driver.Value{}, Push: f.push, Values: map[string]any{}, Spec: f.spec,
		Formats: f.formats, Samplers: f.samplers, Levels: f.levels, Counts: f.counts, Zeros: f.zeros,
	}
	for name, text := range f.uniform {
		launch.Values[name] = text
	}
	for _, in := range inputs {
		switch {
		case in.name == "":
			launch.Inputs = append(launch.Inputs, in.Array)
		case launch.Bind[in.name] != nil:
			return launch, fmt.Errorf("the input %s is given twice", in.name)
		default:
			launch.Bind[in.name] = in.Array
		}
	}
	return launch, nil
}

func (f *shaderFlags) prepare(s *session, entry string, inputs []input) error {
	launch, err := f.launch(entry, inputs)
	if err != nil {
		return err
	}
	if s.bindings, err = s.shader.Arguments(s.device.Target(), launch); err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	for _, b := range s.bindings {
		at := slices.IndexFunc(inputs, func(in input) bool { return b.Input == in.Array })
		if at >= 0 && b.Image != nil {
			if err := inputs[at].fitImage(b.Image); err != nil {
				return fmt.Errorf("the input for %s: %w", b.Names[0], err)
			}
		}
	}
	if s.program, s.args, err = s.shader.Program(s.device.Target(), launch); err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	s.executable, err = s.device.Load(s.program)
	return err
}

// fitImage gives a .png the format and the axes of an image. The faces of a cube lie one below the other.
func (in input) fitImage(image *shader.Image) error {
	if in.form == rawBytes && image.Dim != "buffer" {
		return errors.New("raw bytes do not tell the sizes of an image; give them, as in 480x640x4xui8=@FILE")
	}
	if in.form != picture {
		return nil
	}
	height, width := in.Shape[0], in.Shape[1]
	shape := []int{height, width}
	switch {
	case image.Dim == "buffer":
		shape = []int{height * width}
	case image.Dim == "1d" && !image.Arrayed && height == 1:
		shape = []int{width}
	case image.Dim == "1d" && !image.Arrayed:
		return fmt.Errorf("the picture has %d rows, and the image has one", height)
	case image.Dim == "cube" && height%(6*width) != 0:
		return fmt.Errorf("the picture is %d high and %d wide, and a cube takes six square faces, one below the other", height, width)
	case image.Dim == "cube":
		shape = []int{height / width, width, width}
	case image.Dim == "3d" || image.Dim == "2d" && image.Arrayed:
		shape = []int{1, height, width}
	}
	in.Shape = append(shape, 4)
	format := texel.Find(image.Format)
	if format == nil && image.Texel == "si32" {
		format = texel.Find("rgba32i") // the others have formats of ui8 and ui16
	}
	if format == nil {
		return nil
	}
	converted, err := format.From(in.Array)
	if err == nil {
		*in.Array = *converted
	}
	return err
}

// describeArgument fills in what the shader says of its argument i.
func (s *session) describeArgument(o *output, i int) {
	o.aliases = []string{fmt.Sprint("&", i)}
	if i < len(s.bindings) {
		o.aliases = s.bindings[i].Names
	}
	b := &s.program.Kernels[0].Bindings[i]
	if o.main = b.Write; b.Image != nil {
		o.format, o.width = b.TexelFormat(), b.Image.Size[0]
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

// countsFlag gathers NAME=N pairs.
type countsFlag map[string]int

func (countsFlag) Type() string   { return "NAME=N" }
func (countsFlag) String() string { return "" }

func (c countsFlag) Set(text string) (err error) {
	name, value, _ := strings.Cut(text, "=")
	if c[name], err = strconv.Atoi(value); err != nil || name == "" {
		return errors.New("it must be NAME=N, with a whole number")
	}
	return nil
}
