package deserialize_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/glsl"
	reflection "github.com/spvgen/spvgen/spirv/shader"
)

// run launches two workgroups of a shader on seeded inputs, and returns its buffers.
func run(t *testing.T, device *driver.Device, binary []byte, launch reflection.Launch) []*array.Array {
	t.Helper()
	s, err := reflection.Read(binary)
	require.NoError(t, err)
	launch.Grid = [3]int{2, 1, 1}
	p, args, err := s.Program(device.Target(), launch)
	require.NoError(t, err)
	exe, err := device.Load(p)
	require.NoError(t, err)
	defer exe.Close()
	before := fmt.Sprint(args)
	_, err = exe.Call(context.Background(), args...)
	require.NoError(t, err)
	require.NotEqual(t, before, fmt.Sprint(args), "the shader wrote nothing")
	return args
}

func TestResultsSurviveTheRoundTrip(t *testing.T) {
	for _, name := range glsl.Names(t, "*.comp") {
		t.Run(name, func(t *testing.T) {
			var launch reflection.Launch
			if name == "resources.comp" {
				launch.Push = map[string]string{"0": "3", "1": "1,4"}
			}
			plain := glsl.Build(t, name)
			binaries := [][]byte{plain, glsl.Optimize(t, plain)}
			devices.Each(t, func(t *testing.T, device *driver.Device) {
				for _, binary := range binaries {
					_, again := viaText(t, binary)
					assert.Equal(t, run(t, device, binary, launch), run(t, device, again, launch))
				}
			})
		})
	}
}

// nest writes random GLSL control flow over the variables a, b and c. Every loop ends.
type nest struct {
	*rand.Rand
	strings.Builder
}

func (n *nest) pick(choices ...string) string { return choices[n.IntN(len(choices))] }

func (n *nest) variable() string { return n.pick("a", "b", "c") }

func (n *nest) condition() string { return fmt.Sprintf("(%s & %d) == 0", n.variable(), 1+n.IntN(3)) }

func (n *nest) block(depth int, exits ...string) {
	for range 1 + n.IntN(2) {
		n.statement(depth, exits)
	}
	if depth < 4 && n.IntN(3) == 0 {
		n.WriteString(n.pick(exits...))
	}
}

func (n *nest) statement(depth int, exits []string) {
	write := func(format string, args ...any) { fmt.Fprintf(&n.Builder, format, args...) }
	write("%s = %s * 3 + %d;\n", n.variable(), n.variable(), n.IntN(9))
	inLoop := []string{exits[0], "break;", "continue;"}
	switch kind := n.IntN(6); {
	case depth == 0:
	case kind <= 1:
		write("if (%s) {", n.condition())
		n.block(depth-1, exits...)
		write("} else {")
		n.block((depth-1)*kind, exits...)
		write("}")
	case kind == 2:
		write("for (int i%[1]d = 0; i%[1]d < 3; i%[1]d++) {", depth)
		n.block(depth-1, inLoop...)
		write("}")
	case kind == 3:
		write("while (true) { if (fuel-- < 0) { %s += 5; break; }", n.variable())
		n.block(depth-1, inLoop...)
		write("}")
	case kind == 4:
		write("do {")
		n.block(depth-1, inLoop...)
		write("} while (fuel-- > 0 && %s);", n.condition())
	default:
		write("switch (%s & 3) {", n.variable())
		for _, label := range []string{"case 1:", "default:", "case 2:"} {
			n.WriteString(label)
			n.block(depth-1, append([]string{exits[0], "break;"}, exits[1:]...)...)
		}
		write("}")
	}
}

// randomShader has many functions, so that one run of each tool tries many nests.
func randomShader(seed uint64, functions int) string {
	n := nest{Rand: rand.New(rand.NewPCG(seed, 0))}
	n.WriteString("#version 450\nlayout(local_size_x = 8) in;\nlayout(binding = 0) buffer Data { int data[]; };\n")
	calls := ""
	for i := range functions {
		fmt.Fprintf(&n.Builder, "int f%d(int a) { int b = 1, c = 2, fuel = 9;\n", i)
		n.block(4, "return a - b;")
		n.WriteString("return a + 7 * b + 31 * c; }\n")
		calls += fmt.Sprintf("x += f%d(x);\n", i)
	}
	return n.String() + "void main() { int x = data[gl_GlobalInvocationID.x];\n" + calls + "data[gl_GlobalInvocationID.x] = x; }"
}

// inSSAForm compiles a shader so that its values, not variables, cross its constructs.
func inSSAForm(t testing.TB, source string) []byte {
	return spvtest.Run(t, spvbin.Bytes(spvtest.CompileGLSL(t, "main", source)), "spirv-opt", "--ssa-rewrite", "-", "-o", "-")
}

func TestRandomControlFlow(t *testing.T) {
	roundTrip(t, inSSAForm(t, randomShader(1, 20)))

	binary := inSSAForm(t, randomShader(2, 2))
	_, again := roundTrip(t, binary)
	device := devices.Get(t, "lavapipe")
	assert.Equal(t, run(t, device, binary, reflection.Launch{}), run(t, device, again, reflection.Launch{}))
}
