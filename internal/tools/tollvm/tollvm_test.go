package tollvm_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	"github.com/spvgen/spvgen/internal/tools/tollvm"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/deserialize"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/target"
)

var all = flag.Bool("all", false, "take every conformance case through LLVM, for two targets, which takes minutes")

func convert(t *testing.T, words []uint32) (*ir.Op, error) {
	source, err := deserialize.Module(spvbin.Bytes(words))
	require.NoError(t, err)
	module := passtest.Parse(t, ir.Print(source))
	if err := tollvm.Convert(module, tollvm.Options{Prefix: "k_"}); err != nil {
		return nil, err
	}
	return module, ir.Verify(module)
}

// link makes a program of the converted module and some C.
func link(t *testing.T, module *ir.Op, c string, inputs ...string) string {
	dir := t.TempDir()
	object, program := filepath.Join(dir, "kernels.o"), filepath.Join(dir, "program")
	llvm := spvtest.Run(t, []byte(ir.Print(module)), "mlir-translate-22", "--mlir-to-llvmir")
	spvtest.Run(t, llvm, "llc-22", "-O1", "-filetype=obj", "-relocation-model=pic", "-o", object)
	spvtest.Run(t, []byte(c), "cc", slices.Concat([]string{"-xc", "-", "-xnone", object, "-o", program}, inputs, []string{"-lm"})...)
	return program
}

// callers returns C that calls the kernels of a plan as the manual says.
func callers(p *program.Program) string {
	var declarations, cases strings.Builder
	for i, k := range p.Kernels {
		var types, args []string
		buffers := len(k.Bindings)
		if k.ParamBinding != nil {
			buffers++
		}
		for b := range buffers {
			types, args = append(types, "void *"), append(args, fmt.Sprintf("buffers[%d]", b))
		}
		types, args = append(types, "const void *"), append(args, "push")
		for id := range 9 {
			types, args = append(types, "uint32_t"), append(args, fmt.Sprintf("ids[%d]", id))
		}
		fmt.Fprintf(&declarations, "void k_%s(%s);\n", k.Name, strings.Join(types, ", "))
		fmt.Fprintf(&cases, "if (kernel == %d) k_%s(%s);\n", i, k.Name, strings.Join(args, ", "))
	}
	return fmt.Sprintf("#include <stdint.h>\n%svoid call_kernel(int64_t kernel, void **buffers, const void *push, const uint32_t *ids) {\n%s}", &declarations, &cases)
}

// runPlan has the host in C follow a plan, and returns the results. It updates args.
func runPlan(t *testing.T, host string, p *program.Program, args []*array.Array) (results []*array.Array) {
	module, err := convert(t, p.SPIRV)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, p.Save(filepath.Join(dir, "a.spv")))
	cmd := exec.CommandContext(t.Context(), link(t, module, callers(p), host), "a.spv")
	for i, a := range args {
		name := fmt.Sprint("input", i)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), a.Data, 0o600))
		if len(a.Shape) > 0 {
			name = strings.TrimSuffix(a.Type(), "x"+a.DType.String()) + "=" + name
		}
		cmd.Args = append(cmd.Args, name)
	}
	cmd.Dir = dir
	listing, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", listing)
	for line := range strings.Lines(string(listing)) {
		file, spelled, _ := strings.Cut(strings.TrimSpace(line), ": ")
		a, err := array.Parse(spelled+"=0", 0)
		require.NoError(t, err)
		a.Data, err = os.ReadFile(filepath.Join(dir, file))
		require.NoError(t, err)
		var i int
		if _, err := fmt.Sscanf(file, "arg%d.bin", &i); err == nil {
			args[i].Data = a.Data
		} else {
			results = append(results, a)
		}
	}
	return results
}

func TestConformance(t *testing.T) {
	host, c := filepath.Join(t.TempDir(), "host.o"), spvtest.Path("examples/c")
	spvtest.Run(t, nil, "cc", "-r", "-O1", "-I", c, "-o", host, "testdata/device.c", c+"/json.c", c+"/plan.c", c+"/main.c")
	run := func(pattern string, options compiler.Options) {
		conformance.Each(t, pattern, func(t *testing.T, c conformance.Case) {
			t.Parallel()
			if c.Directive("expect-error") != "" || c.Directive("needs") == "f64" && !options.Target.Float64 {
				return
			}
			p, err := compiler.CompileText(c.Path, c.Text, options)
			require.NoError(t, err)
			// These ask for barriers, so they have them even at -O0.
			if strings.Contains(t.Name(), "transform/gpu_matmul") || strings.Contains(t.Name(), "types/dynamic_shared_memory") {
				_, err := convert(t, p.SPIRV)
				require.ErrorContains(t, err, "'spirv.ControlBarrier' cannot be converted")
				return
			}
			args := c.Inputs(t)
			c.Check(t, args, runPlan(t, host, p, args))
		})
	}
	patterns := []string{"control/histogram", "control/zero_trip", "numeric/i64"}
	if *all {
		patterns = []string{"*/*"}
	}
	for _, pattern := range patterns {
		run(pattern, compiler.Options{NoOpt: true, Target: target.Portable()})
		run(pattern, compiler.Options{NoOpt: true, Target: target.Lavapipe()})
	}
	// This one has vectors and texels.
	run("tensor/gelu", compiler.Options{Target: target.SwiftShader()})
}

// The executor is the judge of a shader that has what the compiler never emits.
func TestShaderFromGLSL(t *testing.T) {
	source, err := os.ReadFile("testdata/features.comp")
	require.NoError(t, err)
	words := spvtest.CompileGLSL(t, "main", string(source))
	given, want := make([]float32, 48), array.Of(make([]int32, 1+4*48), 1+4*48)
	var literals []string
	for i := range given {
		given[i] = float32(i%7 - 2)
		literals = append(literals, fmt.Sprint(given[i]))
	}
	s, err := shader.Read(spvbin.Bytes(words))
	require.NoError(t, err)
	pipeline := s.Load(devices.Soft(t, soft.Options{}))
	defer pipeline.Close()
	require.NoError(t, pipeline.Run(t.Context(), shader.Launch{Grid: [3]int{2}, Inputs: []*array.Array{array.Of(given, 48), want}, Values: map[string]any{"by": 7000}}))

	module, err := convert(t, words)
	require.NoError(t, err)
	got := want.Clone()
	got.Data = spvtest.Run(t, nil, link(t, module, `#include <stdio.h>
		void k_main(void *, void *, void *, int, int, int, int, int, int, int, int, int, long long);
		float given[] = {`+strings.Join(literals, ",")+`};
		int out[1 + 4 * 48], by = 7000;
		int main(void) {
			for (int i = 0; i < 4; i++) k_main(given, out, &by, i / 2, 0, 0, i % 2, 0, 0, 2, 1, 1, sizeof out);
			fwrite(out, 1, sizeof out, stdout);
		}`))
	assert.NoError(t, array.Compare(got, want, array.Tolerance{}))
	const generic = "--mlir-print-op-generic"
	assert.Equal(t, spvtest.MLIROpt(t, ir.Print(module), generic), spvtest.MLIROpt(t, ir.PrintGeneric(module), generic))
}

func TestRefusals(t *testing.T) {
	for body, want := range map[string]string{
		"barrier();":                                 "'spirv.ControlBarrier' cannot be converted to LLVM",
		"memoryBarrierBuffer();":                     "'spirv.MemoryBarrier' cannot be converted to LLVM",
		"x = subgroupAdd(x);":                        "'spirv.GroupNonUniformFAdd' cannot be converted to LLVM",
		"x = gl_SubgroupInvocationID;":               "the built-in SubgroupLocalInvocationId",
		"x = imageLoad(picture, ivec2(0)).x;":        "R32f> is neither a buffer",
		"x = determinant(mat2(x));":                  "'spirv.GL.Determinant' cannot be converted to LLVM",
		"x = many[1].y;":                             "is neither a buffer nor a texel buffer",
		"float a[70000], b[70000]; a[0] = x; b = a;": "more than 65536 parts",
	} {
		_, err := convert(t, spvtest.CompileGLSL(t, "main", `#version 450
			#extension GL_KHR_shader_subgroup_arithmetic : require
			layout(binding = 0) buffer B { float x; };
			layout(binding = 1, r32f) uniform image2D picture;
			layout(binding = 2) buffer C { float y; } many[2];
			void main() { `+body+` }`))
		assert.ErrorContains(t, err, want)
	}
}
