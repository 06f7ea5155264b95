package generate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/tools/generate"
	"github.com/spvgen/spvgen/target"
)

type folder struct {
	*testing.T
	dir string
}

func (f folder) write(name, text string) {
	require.NoError(f, os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o644))
}

func (f folder) read(name string) string {
	text, err := os.ReadFile(filepath.Join(f.dir, name))
	require.NoError(f, err)
	return string(text)
}

func (f folder) generate(targets ...*target.Target) error {
	_, err := generate.Package(f.dir, compiler.Options{}, targets)
	return err
}

func (f folder) programs() (names []string) {
	entries, err := os.ReadDir(filepath.Join(f.dir, "spv"))
	require.NoError(f, err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

const first = "package k\n//spvgen:kernel\nfunc First(x []float32) { x[0]++ }\n"

func TestOnlyItsOwnFilesAreReplaced(t *testing.T) {
	f := folder{t, spvtest.OwnModule(t)}
	f.write("k.go", first)
	f.write("spvgen.go", "package k // mine")
	assert.ErrorContains(t, f.generate(), "spvgen did not make the file that is there")
	assert.Equal(t, "package k // mine", f.read("spvgen.go"))
	assert.NoDirExists(t, filepath.Join(f.dir, "spv"))

	require.NoError(t, os.Remove(filepath.Join(f.dir, "spvgen.go")))
	require.NoError(t, f.generate())
	before := f.read("spvgen.go")
	f.write("spv/mine.spv", "mine")
	f.write("k.go", first+"//spvgen:kernel\nfunc Second() { go First(nil) }")
	assert.ErrorContains(t, f.generate(), "k.go:5:17: error:")
	assert.Equal(t, before, f.read("spvgen.go"))

	f.write("k.go", "package k\n//spvgen:kernel\nfunc Second(x []float32) { x[0]++ }")
	require.NoError(t, f.generate(target.Lavapipe(), target.Portable()))
	assert.Equal(t, []string{"mine.spv", "second_lavapipe.json", "second_lavapipe.spv", "second_vulkan1_1.json", "second_vulkan1_1.spv"}, f.programs())

	f.write("spvgen.go", f.read("spvgen.go")+"<<<<<<< a conflict")
	f.write("k_linux.go", first)
	assert.ErrorContains(t, f.generate(), "k_linux.go:3:6: error: the generated code is built on every system")
	f.write("k_linux.go", "package k")
	f.write("k.go", "package k")
	require.NoError(t, f.generate())
	assert.Equal(t, []string{"mine.spv"}, f.programs())
	assert.NoFileExists(t, filepath.Join(f.dir, "spvgen.go"))
}

func TestTheSameSourceGivesTheSameBytesAnywhere(t *testing.T) {
	var outputs []string
	for range 2 {
		f := folder{t, spvtest.OwnModule(t)}
		f.write("k.go", first)
		require.NoError(t, f.generate())
		outputs = append(outputs, f.read("spvgen.go")+f.read("spv/first_basic.spv")+f.read("spv/first_basic.json"))
	}
	assert.Equal(t, outputs[0], outputs[1])
}

func TestNamesDoNotCollide(t *testing.T) {
	f := folder{t, spvtest.OwnModule(t)}
	const source = `package k
import "image/color"
var driver, spvFiles, device = 1, 2, 3
type loaded float32
//spvgen:kernel
func mix(ctx, err, stub, context int, _ loaded, _ bool, color color.Gray, kernel ...uint8) (result int, _ bool) { return ctx + err + stub + context + int(color.Y) + len(kernel), true }
//spvgen:kernel
func Mix() {}
//spvgen:kernel
func 混合() {}
`
	f.write("k.go", source)
	require.NoError(t, f.generate())
	assert.Contains(t, f.read("spvgen.go"), "func loadMix(")
	spvtest.Go(t, f.dir, "vet", ".")

	f.write("k.go", source+"type MixKernel int")
	assert.ErrorContains(t, f.generate(), "k.go:8:6: error: the generated code for Mix needs the name MixKernel")
}
