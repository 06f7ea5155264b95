package program

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/spirv/spec"
	"github.com/spvgen/spvgen/target"
)

// fixture must never change.
const fixture = "testdata/v1.spv"

func sample() *Program {
	vector := Type{Kind: Tensor, DType: array.F32, Shape: []int{Dynamic}}
	return &Program{
		Entry: "main", Target: target.Portable(), Args: []Type{vector}, Results: []Type{vector}, Flops: 8,
		SPIRV: spvbin.Empty(spec.ExecutionModelGLCompute),
		Kernels: []Kernel{{
			Name: "empty", Loc: "a.mlir:2:3", WorkgroupSize: [3]int{1, 1, 1}, Params: []Param{ParamIndex}, ParamBinding: new(1),
			Bindings: []Binding{{Kind: UniformTexel, Read: true}},
		}},
		Globals: []Global{
			{Name: "small", Size: 2, Data: []byte{1, 2}},
			{Name: "large", Size: 300, Data: bytes.Repeat([]byte("abc"), 100)},
			{Name: "zeros", Size: 1 << 20, Mutable: true},
			{Name: "next", Size: 260, Data: bytes.Repeat([]byte("de"), 130)},
		},
		Messages: []Message{{Text: `a "quoted", {braced} text`, Loc: "a.mlir:4:3"}},
		Plan: Plan{Scalars: 2, Buffers: 1, Steps: []Step{
			{Op: OpArg, OutBufs: []Buf{0}},
			{Op: OpDim, Out: []Reg{0}},
			{Op: OpConst, Out: []Reg{1}, Value: -1<<63 + 1},
			{Op: OpIf, In: []Reg{1}, Body: []Step{{Op: OpLaunch, In: []Reg{0, 0, 0, 0}, Bufs: []Buf{0}}}, Else: []Step{{Op: OpAssert, In: []Reg{1}}}},
			{Op: OpPrint, In: []Reg{0}, DType: array.U8},
			{Op: OpReturn, In: []Reg{0}, Bufs: []Buf{0}},
		}},
	}
}

func TestVersion1StaysReadable(t *testing.T) {
	p, err := Load(fixture)
	require.NoError(t, err)
	p.Target = target.Portable() // targets may gain fields
	assert.Equal(t, sample(), p)
}

// sampleOfVersion2 has every key that the version adds.
func sampleOfVersion2() *Program {
	image := func(side int) *Image { return &Image{Dim: "2d", Arrayed: true, Size: [3]int{side, side, 1}, Layers: 3} }
	return &Program{
		Entry: "main", Target: target.Portable(), SPIRV: spvbin.Empty(spec.ExecutionModelGLCompute),
		Kernels: []Kernel{{
			Name: "empty", WorkgroupSize: [3]int{1, 1, 1}, Capabilities: []string{"ImageQuery"},
			Bindings: []Binding{
				{Set: 1, Kind: StorageBuffer, Write: true},
				{Binding: 1, Kind: UniformTexel, Format: "r32f", Read: true},
				{Binding: 1, Element: 1, Kind: UniformTexel, Format: "rg32f", Read: true},
				{Binding: 2, Kind: SampledImage, Format: "rgba8", Image: image(2), Filtered: true, Read: true},
				{Binding: 2, Level: 1, Kind: SampledImage, Format: "rgba8", Image: image(1), Filtered: true, Read: true},
			},
			Samplers: []Sampler{
				{Binding: 3, Linear: true, MipLinear: true, Wrap: [3]string{"repeat", "mirror", "border"}, Border: "white", Compare: "less"},
				{Binding: 3, Element: 1, Wrap: [3]string{"clamp", "clamp", "clamp"}, Border: "black", Integer: true, Unnormalized: true},
			},
		}},
		Plan: Plan{Steps: []Step{{Op: OpReturn}}},
	}
}

func TestVersion2StaysReadable(t *testing.T) {
	p, err := Load("testdata/v2.spv")
	require.NoError(t, err)
	assert.Equal(t, sampleOfVersion2().Kernels, p.Kernels)
}

// sampleWithSubgroups needs a size of subgroups, on a target whose driver would choose among the given ones.
func sampleWithSubgroups(least, most int) *Program {
	t := target.Portable()
	t.SubgroupSize, t.MinSubgroupSize, t.MaxSubgroupSize = 32, least, most
	module := spvbin.Empty(spec.ExecutionModelGLCompute)
	module[slices.Index(module, 6<<16|uint32(spec.OpExecutionMode))+3] = 64
	return &Program{
		Entry: "main", Target: t, SPIRV: module,
		Kernels: []Kernel{{Name: "empty", WorkgroupSize: [3]int{64, 1, 1}, SubgroupSize: 32, FullSubgroups: true}},
		Plan:    Plan{Steps: []Step{{Op: OpReturn}}},
	}
}

func TestRequiredSubgroupsStayReadable(t *testing.T) {
	p, err := Load("testdata/v2-subgroups.spv")
	require.NoError(t, err)
	assert.Equal(t, sampleWithSubgroups(32, 64).Kernels, p.Kernels)
	assert.Equal(t, []int{32, 64}, []int{p.Target.MinSubgroupSize, p.Target.MaxSubgroupSize})

	p.Kernels[0].WorkgroupSize[0] = 48
	assert.ErrorContains(t, p.Validate(), "does not fill the rows")
}

func TestPlansHaveTheOldestVersionThatServes(t *testing.T) {
	elsewhere := sample()
	elsewhere.Kernels[0].Bindings[0].Set = 1
	for p, want := range map[*Program]string{
		sample(): "1", elsewhere: "2", sampleOfVersion2(): "2", sampleWithSubgroups(0, 0): "1", sampleWithSubgroups(32, 64): "2",
	} {
		files, err := p.Encode()
		require.NoError(t, err)
		assert.Contains(t, string(files.Plan), `"version": `+want)
	}
}

// The fixture has the other of the two checksums that version 1 allows.
func TestChecksumOfDataStaysTheSame(t *testing.T) {
	files, err := sample().Encode()
	require.NoError(t, err)
	assert.Contains(t, string(files.Plan), `"data_crc32c": "465671d0"`)
}

func TestSaveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.spv")
	require.NoError(t, sample().Save(path))
	p, err := Load(path)
	require.NoError(t, err)
	assert.Equal(t, sample(), p)

	require.NoError(t, os.Remove(DataPath(path)))
	_, err = Load(path)
	assert.ErrorContains(t, err, "out.json: the plan's .data file, which holds its constants, is missing")
}

func TestProgramWithoutKernelsHasAValidModule(t *testing.T) {
	files, err := (&Program{Target: target.Portable(), Plan: Plan{Steps: []Step{{Op: OpReturn}}}}).Encode()
	require.NoError(t, err)
	spvtest.ValidateSPIRV(t, spvtest.Words(t, files.SPIRV))
	assert.Empty(t, files.Data)
}

func TestDamagedFiles(t *testing.T) {
	replace := func(old, with string) func(*Files) {
		return func(f *Files) { f.Plan = bytes.Replace(f.Plan, []byte(old), []byte(with), 1) }
	}
	for want, damage := range map[string]func(*Files){
		"another .spv file":             func(f *Files) { f.SPIRV[8]++ },
		"another .data file":            func(f *Files) { f.Data[0]++ },
		"not a launch plan":             func(f *Files) { f.Plan = f.Plan[:100] },
		"has version 3":                 replace(`"version": 1`, `"version": 3`),
		"outside the .data file":        replace(`"offset": 0`, `"offset": 9223372036854775807`),
		"there is no scalar register 1": replace(`"scalars": 2`, `"scalars": 1`),
		"registers of each kind":        replace(`"scalars": 2`, `"scalars": 9000000000`),
		"there is no kernel 3":          replace(`"op": "launch"`, `"op": "launch", "index": 3`),
		"there is no dimension 1":       replace(`"op": "dim"`, `"op": "dim", "value": 1`),
		"needs 0 out, 0 out_bufs, 4 in": replace(`[0, 0, 0, 0]`, `[0, 0, 0]`),
		"unknown operation":             replace(`"const"`, `"jump"`),
		"returns before its end":        replace(`"assert"`, `"return"`),
		"used twice":                    replace(`"param_binding": 1`, `"param_binding": 0`),
		"unknown element type":          replace(`"f32"`, `"f31"`),
	} {
		files, err := sample().Encode()
		require.NoError(t, err)
		damage(&files)
		_, err = Decode(files)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzDecode(f *testing.F) {
	files, err := sample().Encode()
	require.NoError(f, err)
	f.Add(files.Plan)
	f.Fuzz(func(t *testing.T, plan []byte) {
		if p, err := Decode(Files{SPIRV: files.SPIRV, Plan: plan, Data: files.Data}); err == nil {
			_, err = p.Encode()
			assert.NoError(t, err)
		}
	})
}

func TestEachKernelGetsItsOwnModule(t *testing.T) {
	dir := t.TempDir()
	sources := map[string]string{
		"first": `layout(binding = 0) buffer First { float a[]; };
			float twice(float x) { return 2 * sqrt(x); }
			void main() { for (int i = 0; i < 3; i++) a[i] = twice(a[i]); }`,
		"second": `layout(binding = 3, rgba32f) uniform imageBuffer texels;
			void main() { imageStore(texels, int(gl_WorkGroupID.x), vec4(1)); }`,
	}
	for name, source := range sources {
		words := spvtest.CompileGLSL(t, name, "#version 450\n"+source)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), spvbin.Bytes(words), 0o600))
	}
	linked := spvtest.Run(t, nil, "spirv-link", "--target-env", "vulkan1.1", filepath.Join(dir, "first"), filepath.Join(dir, "second"), "-o", "-")
	p := &Program{SPIRV: spvtest.Words(t, linked), Kernels: []Kernel{
		{Name: "first", WorkgroupSize: [3]int{1, 1, 1}, Bindings: []Binding{{Kind: StorageBuffer}}},
		{Name: "second", WorkgroupSize: [3]int{1, 1, 1}, Bindings: []Binding{{Binding: 3, Kind: StorageTexel}}},
	}}
	modules, err := p.KernelModules()
	require.NoError(t, err)
	for i, other := range []string{"texels", "twice"} {
		spvtest.ValidateSPIRV(t, modules[i])
		assert.Contains(t, string(linked), other)
		assert.NotContains(t, string(spvbin.Bytes(modules[i])), other)
	}

	p.SPIRV = p.SPIRV[:len(p.SPIRV)-1]
	_, err = p.KernelModules()
	assert.ErrorContains(t, err, "bad SPIR-V")
}

func TestCheckArgs(t *testing.T) {
	p := sample()
	args, err := p.RandomArgs(5)
	require.NoError(t, err)
	assert.Equal(t, "5xf32", args[0].Type())
	assert.NoError(t, p.CheckArgs(args))
	assert.EqualError(t, p.CheckArgs(nil), "@main(tensor<?xf32>) needs 1 input(s), and got 0")
	assert.ErrorContains(t, p.CheckArgs([]*array.Array{array.FromBits(array.F32, 0)}), "is tensor<?xf32>, but the input is f32")
}

func TestSaveLosesNoFile(t *testing.T) {
	for name, want := range map[string]string{"a.json": "not a launch plan", "a.data": "not the data", "a.mlir": "it is the source"} {
		t.Chdir(t.TempDir())
		require.NoError(t, os.WriteFile(name, []byte("{}"), 0o600))
		require.NoError(t, os.Symlink("a.mlir", "a.spv"))
		assert.ErrorContains(t, sample().Save("a.spv"), want)
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, "{}", string(content))
	}
}

func TestNewerElementTypesStayReadable(t *testing.T) {
	p, err := Load("testdata/v2-types.spv")
	require.NoError(t, err)
	assert.Equal(t, []Type{{Tensor, array.C64, []int{Dynamic}}, {MemRef, array.F4E2M1FN, []int{4}}, {Scalar, array.F8E4M3FN, nil}}, p.Args)
	assert.Equal(t, []Type{{Scalar, array.F8E4M3FN, nil}}, p.Results)
	files, err := p.Encode()
	require.NoError(t, err)
	assert.Contains(t, string(files.Plan), `"version": 2`)

	p.Args[2].DType = array.C64
	assert.ErrorContains(t, p.Validate(), "passed as a tensor")
}

func TestAnInvalidModuleIsNotWritten(t *testing.T) {
	p, dir := sample(), t.TempDir()
	p.SPIRV = p.SPIRV[:len(p.SPIRV)-1]
	assert.ErrorContains(t, p.Save(filepath.Join(dir, "out.spv")), "bad SPIR-V")
	written, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, written)
}
