package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/target"
	"github.com/spvgen/spvgen/weights"
)

// randomDynamicSize is the size of a dynamic dimension when no input is given.
const randomDynamicSize = 16

// sessionFlags are the flags of every command that runs a program.
type sessionFlags struct {
	compileFlags
	foreign shaderFlags
	device  string
	inputs  []string
	timeout timeoutFlag
	// parameters is the path of a file of weights.
	parameters string
	// Only run has these.
	target   string
	sanitize bool
	strict   bool
	// keepModule is set by a command that needs the module after compiling it. That also keeps its weights in memory.
	keepModule bool
}

func (f *sessionFlags) register(cmd *cobra.Command) {
	f.compileFlags.register(cmd)
	cmd.Flags().StringVar(&f.device, "device", "auto", "the `device`: auto, swiftshader, lavapipe, opengl, go, an index, or part of a name")
	cmd.Flags().StringVar(&f.parameters, "parameters", "", "take the program's named parameters from this safetensors or GGUF `file`")
	cmd.Flags().StringArrayVar(&f.inputs, "input", nil,
		"the `value` of the next argument: @a.npy, @all.npz, @all.npz:NAME, @a.png, @a.bin, 2x2xf32=1,2,3,4, f32=0.5, or 8x8xf32 for random (default all random); "+
			"for a shader or an ONNX model, NAME= may come first")
}

// files returns every path that a session on the file at path reads.
func (f *sessionFlags) files(path string) []string {
	files := append(f.compileFlags.files(f.target), sourceFiles(path)...)
	if strings.HasSuffix(path, ".spv") {
		files = append(files, program.PlanPath(path), program.DataPath(path))
	}
	if f.parameters != "" {
		files = append(files, f.parameters)
	}
	for _, input := range f.inputs {
		files = append(files, splitValue(input, f.foreign.grid.given || isModel(path)).path())
	}
	return files
}

// session is a program that is loaded on a device, and its arguments.
type session struct {
	source                // its text is nil for a program that was already compiled
	module *ir.Op         // as it was before compiling, if keepModule is set
	shader *shader.Shader // set for a shader from another compiler
	// parameters is the file of --parameters, or nil.
	parameters driver.ParameterSource

	device      *driver.Device
	preferred   bool           // the built-in executor to any software driver
	fellBack    bool           // to the built-in executor, for want of Vulkan
	target      *target.Target // what to compile for
	program     *program.Program
	executable  *driver.Executable
	args        []*array.Array
	compileTime time.Duration
	// bindings are those of a shader's arguments.
	bindings []shader.Argument
	// abandoned is set once the device has work that may never end, which closing it would wait for.
	abandoned bool
}

// withSession loads the program in a file, and calls work.
func (f *sessionFlags) withSession(path string, work func(*session) error) (err error) {
	s := &session{source: source{name: path}}
	switch s.shader, err = f.foreign.load(path); {
	case err != nil, s.shader != nil:
	case strings.HasSuffix(path, ".spv"):
		s.program, err = f.loadCompiled(path)
	default:
		s.source, s.args, err = f.read(path, f.inputs)
	}
	if err != nil {
		return err
	}
	if len(f.scripts) > 0 && s.text == nil {
		return fmt.Errorf("--transform needs a source, and %s is compiled already", path)
	}
	if s.model == nil {
		if err = f.checkUnused(path); err != nil {
			return err
		}
	}
	if f.parameters != "" {
		file, err := weights.Open(f.parameters)
		if err != nil {
			return err
		}
		defer file.Close()
		s.parameters = file
	}
	if err = f.open(s); err != nil {
		return err
	}
	if err = f.prepareAnywhere(s); err == nil {
		err = work(s)
	}
	if s.abandoned {
		return err
	}
	if err == nil && s.fellBack {
		fmt.Fprintln(os.Stderr, "spvgen: no Vulkan device was found, so the built-in executor was used")
	}
	return cmp.Or(s.withSourceLine(err), s.device.Close())
}

func (f *sessionFlags) loadCompiled(path string) (*program.Program, error) {
	p, err := program.Load(path)
	if err == nil && f.entry != "" && f.entry != p.Entry {
		return nil, fmt.Errorf("%s was compiled from @%s, not @%s", path, p.Entry, f.entry)
	}
	return p, err
}

func (f *sessionFlags) prepare(s *session) (err error) {
	if s.shader != nil {
		inputs, err := readInputs(f.inputs, nil)
		if err != nil {
			return err
		}
		return f.foreign.prepare(s, f.entry, inputs)
	}
	if s.program == nil {
		start := time.Now()
		module, err := s.parse()
		if err != nil {
			return err
		}
		if f.keepModule {
			s.module = module.Clone(ir.Mapping{})
		}
		if s.program, err = f.compile(module, s.target); err != nil {
			return err
		}
		s.compileTime = time.Since(start)
	}
	if s.executable, err = s.load(); err != nil {
		return err
	}
	if len(f.inputs) == 0 {
		s.args, err = s.program.RandomArgs(randomDynamicSize)
		return err
	}
	if s.model != nil {
		return s.program.CheckArgs(s.args)
	}
	inputs, err := readInputs(f.inputs, s.program)
	s.args = arraysOf(inputs)
	return err
}

// withSourceLine gives a failure at run time the line and the caret that the compiler's errors have.
func (s *session) withSourceLine(err error) error {
	failed, ok := errors.AsType[*driver.Error](err)
	if !ok || s.text == nil || s.model != nil {
		return err
	}
	if module, parseErr := s.parse(); parseErr == nil {
		for op := range module.Walk() {
			if op.Loc.String() == failed.Loc {
				return op.Loc.Errorf("%s", failed.Text)
			}
		}
	}
	return err
}
