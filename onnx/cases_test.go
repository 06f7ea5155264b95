package onnx_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen"
	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/onnx"
)

// sample is a model of testdata/cases.txt, with inputs and ONNX Runtime's results for them.
type sample struct {
	name           string
	data           []byte
	inputs, expect []*array.Array
}

func samples(t *testing.T) (all []sample) {
	archive, err := zip.OpenReader("testdata/cases.zip")
	require.NoError(t, err)
	defer func() { assert.NoError(t, archive.Close()) }()
	arrays := func(prefix string) (list []*array.Array) {
		for {
			data, err := fs.ReadFile(archive, fmt.Sprintf("%s%d.npy", prefix, len(list)))
			if err != nil {
				return list
			}
			a, err := array.DecodeNPY(data)
			require.NoError(t, err)
			list = append(list, a)
		}
	}
	folders, err := fs.ReadDir(archive, ".")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		data, err := fs.ReadFile(archive, folder.Name()+"/model.onnx")
		require.NoError(t, err)
		all = append(all, sample{folder.Name(), data, arrays(folder.Name() + "/input"), arrays(folder.Name() + "/expected")})
	}
	return all
}

func (s sample) models(t *testing.T) (open, fixed *onnx.Model) {
	open, err := onnx.Parse(s.name+".onnx", s.data)
	require.NoError(t, err)
	shapes := map[string][]int{}
	for i, in := range open.Inputs() {
		shapes[in.Name] = s.inputs[i].Shape
	}
	fixed, err = open.Fix(onnx.Fixed{Shapes: shapes})
	require.NoError(t, err)
	return open, fixed
}

func call(t *testing.T, device *driver.Device, source spvgen.Source, args ...*array.Array) ([]*array.Array, error) {
	executable, err := spvgen.Load(device, source, spvgen.Options{})
	require.NoError(t, err)
	defer executable.Close()
	return executable.Call(t.Context(), args...)
}

func (s sample) check(t *testing.T, device *driver.Device, model *onnx.Model) {
	results, err := call(t, device, model, s.inputs...)
	require.NoError(t, err)
	require.Len(t, results, len(s.expect))
	for i, want := range s.expect {
		assert.Equal(t, want.Type(), results[i].Type(), "result %d", i)
		assert.NoError(t, array.Compare(results[i], want, array.Tolerance{Abs: 2e-5, Rel: 1e-4}), "result %d", i)
	}
}

func TestResultsMatchONNXRuntime(t *testing.T) {
	for _, s := range samples(t) {
		open, fixed := s.models(t)
		t.Run(s.name+"/open", func(t *testing.T) { s.check(t, devices.Get(t, "go"), open) })
		t.Run(s.name+"/fixed", func(t *testing.T) { s.check(t, devices.Get(t, "go"), fixed) })
	}
}

func TestModulesPrintAsValidMLIR(t *testing.T) {
	text := ""
	for _, s := range samples(t) {
		open, fixed := s.models(t)
		for _, model := range []*onnx.Model{open, fixed} {
			module, err := model.Module()
			require.NoError(t, err)
			if !slices.ContainsFunc(slices.Collect(module.Walk()), func(op *ir.Op) bool { return op.Def.Dialect() == "tm_tensor" }) {
				text += ir.Print(module)
			}
		}
	}
	assert.Contains(t, spvtest.MLIROpt(t, text), "linalg.generic")
}

func TestDamagedFilesGetAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range samples(t) {
		for range 60 {
			data := slices.Clone(s.data)
			at := random.IntN(min(len(data), 2000))
			data[at] = []byte{0, 1, 2, 0x7f, 0xff, data[at] + 1, data[at] - 1}[random.IntN(7)]
			model, err := onnx.Parse("damaged.onnx", data)
			if err == nil {
				_, err = model.Module()
			}
			if err != nil {
				require.NotContains(t, err.Error(), "internal error", "%s, with byte %d set to %d", s.name, at, data[at])
			}
		}
		_, err := onnx.Parse("short.onnx", s.data[:len(s.data)/2])
		assert.ErrorContains(t, err, "short.onnx: the file is damaged, cut short")
	}
}
