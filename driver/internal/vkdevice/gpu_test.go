package vkdevice_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/driver/internal/vkdevice"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/conformance"
	"github.com/spvgen/spvgen/internal/spvtest/testenv"
	"github.com/spvgen/spvgen/program"
)

// A device this slow has nearly every launch sliced. It checks no bounds, so every access is confined too.
func TestConformanceOnASlowGPU(t *testing.T) {
	device := open(t, "swiftshader", vkdevice.Options{Validate: true, ActAsGPU: true, Pace: hal.Pace{PerSecond: 1e5, Lanes: 16}})
	conformance.Each(t, "[cm]*/*", func(t *testing.T, c conformance.Case) {
		if c.Directive("expect-error") != "" || c.Directive("needs") != "" {
			return
		}
		p, err := compiler.CompileText(c.Path, c.Text, compiler.Options{Entry: "main"})
		require.NoError(t, err)
		for i := range p.Kernels {
			p.Kernels[i].InBounds = false
		}
		exe, err := device.Load(p)
		require.NoError(t, err)
		defer exe.Close()
		args := c.Inputs(t)
		results, err := exe.Call(t.Context(), args...)
		require.NoError(t, err)
		c.Check(t, args, results)
	})
}

func TestStrayIndicesStayInTheirRange(t *testing.T) {
	const words = 64 // in each of three neighbours, of which the kernel has the middle one
	p := inPlace(t, `struct Pair { int first[2]; ivec2 second; };
		layout(binding = 0) buffer Pairs { Pair pairs[]; };
		void main() {
			int n = a[0];
			a[1] = a[n] + a[-1 - a[2]] + pairs[n / 4].second.y + pairs[0].first[n];
			a[2] = atomicAdd(a[n + 1], 5);
			a[n] = a[-n] = a[1 << 28] = 9;
			pairs[n / 4 + 1] = Pair(int[](1, 2), ivec2(3));
			pairs[n / 4 + 2].second = ivec2(4);
			a[n - 1] = 8;
		}`)
	p.Plan.Scalars, p.Plan.Buffers = 2, 2
	launch := &p.Plan.Steps[2]
	launch.Bufs[0] = 1
	p.Plan.Steps = append(p.Plan.Steps[:2:2], program.Step{Op: program.OpConst, Out: []program.Reg{1}, Value: 4 * words},
		program.Step{Op: program.OpSlice, In: []program.Reg{1, 1}, Bufs: []program.Buf{0}, OutBufs: []program.Buf{1}}, *launch, p.Plan.Steps[3])
	exe, err := open(t, "swiftshader", vkdevice.Options{Validate: true, ActAsGPU: true}).Load(p)
	require.NoError(t, err)

	data, err := array.Parse(fmt.Sprintf("%dxi32=7", 3*words), 0)
	require.NoError(t, err)
	data.SetBits(words, words)
	want := data.Clone()
	want.SetBits(words+1, 0)
	want.SetBits(words+2, 0)
	want.SetBits(2*words-1, 8)
	_, err = exe.Call(t.Context(), data)
	require.NoError(t, err)
	assert.NoError(t, array.Compare(data, want, array.Tolerance{}))
}

func TestStagedWritesDuringACall(t *testing.T) {
	backend, err := vkdevice.Open("swiftshader", vkdevice.Options{Validate: true, ActAsGPU: true})
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	end := backend.(hal.Overlapper).Overlap()
	kept, err := backend.NewBuffer(8, false)
	require.NoError(t, err)
	dropped, err := backend.NewBuffer(8, false)
	require.NoError(t, err)
	require.NoError(t, kept.Write(0, []byte("abcdefgh")))
	require.NoError(t, kept.Write(2, []byte("XY")))
	dropped.Release()
	require.NoError(t, end())

	got := make([]byte, 8)
	require.NoError(t, kept.Read(0, got))
	assert.Equal(t, "abXYefgh", string(got))
	kept.Release()
	assert.NoError(t, backend.Close())
}

func TestUploadsBesideSubmittedCalls(t *testing.T) {
	device := open(t, "swiftshader", vkdevice.Options{Validate: true, ActAsGPU: true})
	exe, err := device.Load(inPlace(t, "void main() { for (int i = 0; i < 100000; i++) a[1] += a[0]; }"))
	require.NoError(t, err)
	current, err := device.NewBuffer(t.Context(), array.I32, 2)
	require.NoError(t, err)
	for i := range int32(20) {
		pending, err := exe.Submit(t.Context(), nil, current)
		require.NoError(t, err)
		next, err := device.Upload(t.Context(), array.Of([]int32{i + 1, 0}, 2))
		require.NoError(t, err)
		require.NoError(t, pending.Wait())
		got, err := current.Download(t.Context())
		require.NoError(t, err)
		require.EqualValues(t, 100000*i, got.Int(1))
		current.Close()
		current = next
	}
}

// The loader hides a driver that is marked as MoltenVK is.
func TestPortabilityDriversAreFound(t *testing.T) {
	manifests, _ := filepath.Glob("/usr/share/vulkan/icd.d/lvp_icd*.json")
	if len(manifests) == 0 {
		testenv.Missing(t, "lavapipe is not installed")
	}
	text, err := os.ReadFile(manifests[len(manifests)-1])
	require.NoError(t, err)
	marked := strings.NewReplacer(`"ICD": {`, `"ICD": {"is_portability_driver": true,`, `"1.0.0"`, `"1.0.1"`).Replace(string(text))
	require.Contains(t, marked, "is_portability_driver")
	path := filepath.Join(t.TempDir(), "marked.json")
	require.NoError(t, os.WriteFile(path, []byte(marked), 0o600))
	t.Setenv("VK_DRIVER_FILES", path)
	assert.Contains(t, driver.Devices()[0].Name, "llvmpipe")
}

func TestLibrariesOnMacOS(t *testing.T) {
	t.Setenv("VULKAN_SDK", "/sdk")
	names := vkdevice.Libraries("darwin")
	assert.Equal(t, "/sdk/lib/libvulkan.1.dylib", names[0])
	assert.Subset(t, names, []string{"libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libMoltenVK.dylib"})
}

// Each workgroup counts itself and prints once, and the last to do so can tell that it is.
func TestSlicesCountAndPrintAsTheWholeGrid(t *testing.T) {
	const source = `
func.func @main(%count: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c7, %gy = %c5, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %before = memref.atomic_rmw addi %one, %count[%c0] : (i32, memref<2xi32>) -> i32
    %now = arith.addi %before, %one : i32
    %groups = arith.muli %gx, %gy : index
    %all = arith.index_cast %groups : index to i32
    %last = arith.cmpi eq, %now, %all : i32
    scf.if %last {
      memref.store %all, %count[%c1] : memref<2xi32>
    }
    %x = arith.index_cast %bx : index to i32
    %y = arith.index_cast %by : index to i32
    gpu.printf "%d,%d\n", %x, %y : i32, i32
    gpu.terminator
  }
  return
}`
	p, err := compiler.CompileText("test.mlir", []byte(source), compiler.Options{})
	require.NoError(t, err)
	exe, err := open(t, "swiftshader", vkdevice.Options{Validate: true, ActAsGPU: true, Pace: hal.Pace{PerSecond: 100, Lanes: 3}}).Load(p)
	require.NoError(t, err)
	var want []string
	for i := range 35 {
		want = append(want, fmt.Sprintf("%d,%d", i%7, i/7))
	}
	for range 3 {
		var out strings.Builder
		exe.SetOutput(&out)
		count := array.Of([]int32{0, 0}, 2)
		_, err := exe.Call(t.Context(), count)
		require.NoError(t, err)
		assert.Equal(t, array.Of([]int32{35, 35}, 2), count)
		assert.ElementsMatch(t, want, strings.Fields(out.String()))
	}
}
