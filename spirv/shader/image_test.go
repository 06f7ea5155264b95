package shader_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/spvtest"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/spirv/shader"
	"github.com/spvgen/spvgen/target"
)

func sanitizer(t *testing.T) *driver.Device { return devices.Soft(t, soft.Options{Sanitize: true}) }

// everywhere runs a subtest on each device, and under the sanitizer.
func everywhere(t *testing.T, test func(t *testing.T, device *driver.Device)) {
	t.Helper()
	devices.Each(t, test)
	t.Run("sanitizer", func(t *testing.T) { test(t, sanitizer(t)) })
}

// try runs a shader on copies of the launch's inputs, and returns those.
func try(t *testing.T, device *driver.Device, s *shader.Shader, launch shader.Launch) ([]*array.Array, error) {
	t.Helper()
	launch.Inputs = slices.Clone(launch.Inputs)
	for i, a := range launch.Inputs {
		launch.Inputs[i] = a.Clone()
	}
	p, args, err := s.Program(device.Target(), launch)
	if err != nil {
		return nil, err
	}
	spvtest.ValidateSPIRV(t, p.SPIRV)
	exe, err := device.Load(p)
	if err != nil {
		return nil, err
	}
	defer exe.Close()
	_, err = exe.Call(t.Context(), args...)
	return args, err
}

func must(t *testing.T, device *driver.Device, s *shader.Shader, launch shader.Launch) []*array.Array {
	t.Helper()
	args, err := try(t, device, s, launch)
	require.NoError(t, err)
	return args
}

func has(device *driver.Device, capability string) bool {
	return slices.Contains(device.Target().Capabilities, capability)
}

// filled returns an array whose element i is f(i).
func filled(t *testing.T, dtype array.DType, f func(i int) float64, shape ...int) *array.Array {
	a, err := array.New(dtype, shape...)
	require.NoError(t, err)
	for i := range a.Len() {
		a.SetFloat(i, f(i))
	}
	return a
}

func zero(int) float64 { return 0 }

func floats(a *array.Array) []float64 {
	list := make([]float64, a.Len())
	for i := range list {
		list[i] = a.Float(i)
	}
	return list
}

// plainFormat is one with an element for each component. A shader sees that divided by scale.
type plainFormat struct {
	name, prefix string
	dtype        array.DType
	channels     int
	scale        float64
}

func plainFormats() (list []plainFormat) {
	for _, f := range []plainFormat{
		{"8", "", array.U8, 0, 255}, {"8_snorm", "", array.I8, 0, 127}, {"16", "", array.U16, 0, 65535}, {"16_snorm", "", array.I16, 0, 32767},
		{"16f", "", array.F16, 0, 1}, {"32f", "", array.F32, 0, 1},
		{"8ui", "u", array.U8, 0, 1}, {"16ui", "u", array.U16, 0, 1}, {"32ui", "u", array.U32, 0, 1},
		{"8i", "i", array.I8, 0, 1}, {"16i", "i", array.I16, 0, 1}, {"32i", "i", array.I32, 0, 1},
	} {
		for _, channels := range []string{"r", "rg", "rgba"} {
			list = append(list, plainFormat{channels + f.name, f.prefix, f.dtype, len(channels), f.scale})
		}
	}
	return list
}

// Each format is read as a storage image, a sampled image and a texel buffer, and written back with its two texels swapped.
func TestFormats(t *testing.T) {
	for formats := range slices.Chunk(plainFormats(), 6) {
		var declarations, body string
		var inputs, swapped []*array.Array
		var want []float64
		for i, f := range formats {
			// Few devices have texel buffers of normalized 16-bit numbers.
			list, level := "Buffer", ""
			if f.scale > 255 {
				list, level = "1D", ", 0"
			}
			declarations += fmt.Sprintf(`
				layout(binding = %[1]d0, %[2]s) uniform %[3]simage2D image%[1]d;
				layout(binding = %[1]d1) uniform %[3]ssampler2D sampled%[1]d;
				layout(binding = %[1]d2) uniform %[3]ssampler%[4]s texels%[1]d;`, i+1, f.name, f.prefix, list)
			body += fmt.Sprintf(`{
				%[2]svec4 a = imageLoad(image%[1]d, ivec2(0)), b = imageLoad(image%[1]d, ivec2(0, 1));
				imageStore(image%[1]d, ivec2(0), b); imageStore(image%[1]d, ivec2(0, 1), a);
				y[n++] = vec4(b); y[n++] = vec4(textureLod(sampled%[1]d, vec2(0.75), 0)); y[n++] = vec4(texelFetch(texels%[1]d, 1%[3]s));
			}`, i+1, f.prefix, level)
			element := func(i int) float64 {
				if x := float64(15*i + 3); i%2 == 0 || !f.dtype.IsSigned() && !f.dtype.IsFloat() {
					return x
				}
				return -float64(15*i + 3)
			}
			data := filled(t, f.dtype, element, 2, 1, f.channels)
			inputs = append(inputs, data, data, filled(t, f.dtype, element, 2, f.channels))
			swapped = append(swapped, filled(t, f.dtype, func(i int) float64 { return element((i + f.channels) % (2 * f.channels)) }, 2, 1, f.channels))
			second := []float64{0, 0, 0, 1}
			for c := range f.channels {
				second[c] = element(f.channels+c) / f.scale
			}
			want = append(want, slices.Repeat(second, 3)...)
		}
		s := compile(t, "layout(binding = 99) buffer Y { vec4 y[]; };"+declarations+"void main() { int n = 0;"+body+"}")
		t.Run(formats[0].name, func(t *testing.T) {
			everywhere(t, func(t *testing.T, device *driver.Device) {
				got := must(t, device, s, shader.Launch{Inputs: append(inputs, filled(t, array.F32, zero, len(want)))})
				assert.InDeltaSlice(t, want, floats(got[len(inputs)]), 2e-5)
				for i, f := range formats {
					assert.Equal(t, swapped[i], got[3*i], f.name)
				}
			})
		})
	}
}

func TestPackedAndNamedFormats(t *testing.T) {
	s := compile(t, `
		layout(binding = 0, rgb10_a2) uniform image1D a;
		layout(binding = 1, rgb10_a2ui) uniform uimage1D b;
		layout(binding = 2, r11f_g11f_b10f) uniform image1D c;
		layout(binding = 3) uniform sampler1D srgb;
		layout(binding = 4) writeonly uniform image1D open;
		layout(binding = 5) buffer Y { vec4 y[]; };
		void main() {
			y[0] = imageLoad(a, 0); y[1] = vec4(imageLoad(b, 0)); y[2] = imageLoad(c, 0); y[3] = texelFetch(srgb, 0, 0);
			imageStore(a, 0, vec4(2, -1, 1.0 / 3, 1.0 / 3)); imageStore(b, 0, uvec4(4, 5, 6, 2)); imageStore(c, 0, vec4(2, -1, 0.5, 7));
			imageStore(open, 1, vec4(0.2, 9, -9, 0.6));
		}`)
	word := func(n uint32) *array.Array { return array.Of([]uint32{n}, 1) }
	everywhere(t, func(t *testing.T, device *driver.Device) {
		got := must(t, device, s, shader.Launch{Formats: map[string]string{"srgb": "rgba8_srgb"}, Inputs: append(
			[]*array.Array{word(1023 | 341<<10 | 2<<30), word(1 | 2<<10 | 1000<<20 | 3<<30), word(15<<6 | 16<<17 | 16<<16 | 14<<27)},
			arrays(t, "1x4xui8=0,128,255,128", "2x4xui8=1", "16xf32=0")...)})
		assert.InDeltaSlice(t, []float64{1, 1.0 / 3, 0, 2.0 / 3, 1, 2, 1000, 3, 1, 32 * 16, 0.5, 1, 0, 0.21586, 1, 128.0 / 255}, floats(got[5]), 2e-3)
		assert.Equal(t, []*array.Array{word(1023 | 341<<20 | 1<<30), word(4 | 5<<10 | 6<<20 | 2<<30), word(16<<6 | 14<<27)}, got[:3])
		assert.Equal(t, arrays(t, "2x4xui8=1,1,1,1,51,255,0,153")[0], got[4])
	})
}

// Each texel gains a number made of its coordinates, by a store and then an atomic.
func TestStorageImagesOfEachDimension(t *testing.T) {
	for _, c := range []struct {
		glsl, at, size string
		shape          []int
		reported       []float64
	}{
		{"1D", "p.x", "imageSize(m), 0, 0", []int{5}, []float64{5, 0, 0}},
		{"Buffer", "p.x", "imageSize(m), 0, 0", []int{5}, []float64{5, 0, 0}},
		{"1DArray", "p.xy", "imageSize(m), 0", []int{3, 5}, []float64{5, 3, 0}},
		{"2D", "p.xy", "imageSize(m), 0", []int{3, 5}, []float64{5, 3, 0}},
		{"2DArray", "p", "imageSize(m)", []int{2, 3, 5}, []float64{5, 3, 2}},
		{"3D", "p", "imageSize(m)", []int{2, 3, 5}, []float64{5, 3, 2}},
		{"Cube", "p", "imageSize(m), 0", []int{6, 3, 3}, []float64{3, 3, 0}},
		{"CubeArray", "p", "imageSize(m)", []int{12, 3, 3}, []float64{3, 3, 2}},
	} {
		s := compile(t, fmt.Sprintf(`
			layout(binding = 0, r32i) uniform iimage%s m;
			layout(binding = 1) buffer Y { ivec3 size; };
			layout(push_constant) uniform P { ivec3 shift; };
			void main() {
				ivec3 p = ivec3(gl_GlobalInvocationID) + shift;
				imageStore(m, %[2]s, imageLoad(m, %[2]s) + 1000 * p.x);
				imageAtomicCompSwap(m, %[2]s, imageAtomicAdd(m, %[2]s, 10000 * p.y) + 10000 * p.y, imageLoad(m, %[2]s).x + 100000 * p.z);
				if (p == shift) size = ivec3(%s);
			}`, c.glsl, c.at, c.size))
		grid := [3]int{1, 1, 1}
		for axis := range c.shape {
			grid[axis] = c.shape[len(c.shape)-1-axis]
		}
		before := filled(t, array.I32, func(i int) float64 { return float64(i) }, c.shape...)
		want := filled(t, array.I32, func(i int) float64 {
			return float64(i + 1000*(i%grid[0]) + 10000*(i/grid[0]%grid[1]) + 100000*(i/grid[0]/grid[1]))
		}, c.shape...)
		launch := func(shift string) shader.Launch {
			return shader.Launch{Grid: grid, Inputs: append([]*array.Array{before}, arrays(t, "3xi32=0")...), Push: map[string]string{"shift": shift}}
		}
		t.Run(c.glsl, func(t *testing.T) {
			everywhere(t, func(t *testing.T, device *driver.Device) {
				got := must(t, device, s, launch("0,0,0"))
				assert.Equal(t, want, got[0])
				assert.Equal(t, c.reported, floats(got[1]))
				for _, shift := range []string{"5,0,0", "-100000000,0,0", "100000000,100000000,-100000000"} {
					if got, err := try(t, device, s, launch(shift)); device.Target().Sanitized {
						assert.ErrorContains(t, err, "out of bounds")
					} else if assert.NoError(t, err) {
						assert.Equal(t, before, got[0], "a stray write is dropped")
					}
				}
			})
		})
	}
}

func TestImagesChainOnTheDevice(t *testing.T) {
	s := compile(t, `
		layout(local_size_x = 4, local_size_y = 4) in;
		layout(binding = 0) uniform sampler2D source;
		layout(binding = 1, rgba16f) writeonly uniform image2D half_size;
		void main() {
			ivec2 p = ivec2(gl_GlobalInvocationID);
			imageStore(half_size, p, textureLod(source, (p + 0.5) / imageSize(half_size), 0));
		}`)
	everywhere(t, func(t *testing.T, device *driver.Device) {
		pipeline := s.Load(device)
		defer pipeline.Close()
		var source driver.Value = filled(t, array.F16, func(i int) float64 { return float64(i / 4 % 16) }, 16, 16, 4)
		for side := 8; side >= 4; side /= 2 {
			next, err := device.NewBuffer(t.Context(), array.F16, side, side, 4)
			require.NoError(t, err)
			defer next.Close()
			require.NoError(t, pipeline.Run(t.Context(), shader.Launch{
				Grid: [3]int{side / 4, side / 4}, Samplers: map[string]string{"source": "linear"},
				Bind: map[string]driver.Value{"source": source, "half_size": next},
			}))
			source = next
		}
		got, err := source.(*driver.Buffer).Download(t.Context())
		require.NoError(t, err)
		assert.Equal(t, filled(t, array.F16, func(i int) float64 { return float64(i/4%4*4) + 1.5 }, 4, 4, 4), got)
	})
}

func TestImageWithoutFormatIsRead(t *testing.T) {
	s := compile(t, `#extension GL_EXT_shader_image_load_formatted : require
		layout(binding = 0) uniform image2D m;
		void main() { imageStore(m, ivec2(0), imageLoad(m, ivec2(0)).yxzw); }`)
	everywhere(t, func(t *testing.T, device *driver.Device) {
		assert.Equal(t, arrays(t, "1x1x2xf16=2,1"), must(t, device, s, shader.Launch{Inputs: arrays(t, "1x1x2xf16=1,2")}))
	})
}

func TestDescriptorArrays(t *testing.T) {
	const source = `#extension GL_EXT_nonuniform_qualifier : require
		layout(local_size_x = WIDTH) in;
		layout(binding = 0) buffer Data { int x[]; } data[COUNT];
		layout(binding = 1) uniform Gain { float gain; } gains[3];
		layout(binding = 2) uniform texture1D textures[COUNT];
		layout(binding = 3) uniform sampler samplers[3];
		layout(binding = 4, r32f) uniform image1D images[COUNT];
		layout(push_constant) uniform P { int first; };
		#define STEP(b, m) { \
			atomicAdd(data[b].x[i], data[b].x.length()); \
			imageStore(images[m], 1, gains[b].gain * textureLod(sampler1D(textures[m], samplers[m]), 1.25, 0)); }
		void main() { int i = first + int(gl_GlobalInvocationID.x); BODY }`
	for _, c := range []struct{ name, count, width, body, needs string }{
		{"constant", "3", "1", "if (i == 0) STEP(i, 0) else if (i == 1) STEP(i, 1) else STEP(i, 2)", "StorageBufferArrayDynamicIndexing"},
		{"dynamic", "3", "1", "STEP(i, i)", "SampledImageArrayDynamicIndexing"},
		{"non-uniform", "", "3", "STEP(nonuniformEXT(i), nonuniformEXT(i))", "RuntimeDescriptorArray"},
	} {
		s := compile(t, strings.NewReplacer("COUNT", c.count, "WIDTH", c.width, "BODY", c.body).Replace(source))
		launch := shader.Launch{
			Grid:     [3]int{3},
			Inputs:   arrays(t, "1xi32=10", "2xi32=20", "3xi32=30", "2xf32=1,2", "4xui8=0,51,0,255", "1xf16=5", "2xf32=0", "3xf32=0", "2xf32=0"),
			Values:   map[string]any{"gains[0].gain": 1, "gains[1].gain": 10, "gains[2].gain": 100, "first": 0},
			Samplers: map[string]string{"samplers": "repeat", "samplers[2]": "border,white"},
		}
		if c.count == "" {
			launch.Grid, launch.Counts = [3]int{1}, map[string]int{"data": 3, "textures": 3, "images": 3}
		}
		t.Run(c.name, func(t *testing.T) {
			everywhere(t, func(t *testing.T, device *driver.Device) {
				launch.Values["first"] = 0
				got, err := try(t, device, s, launch)
				if !has(device, c.needs) {
					assert.ErrorContains(t, err, "is not available on")
					return
				}
				require.NoError(t, err)
				assert.Equal(t, arrays(t, "1xi32=11", "2xi32=20,22", "3xi32=30,30,33"), got[:3])
				for i, want := range []float64{1, 2, 100} {
					assert.InDelta(t, want, got[9+i].Float(1), 1e-3, i)
				}
				for _, launch.Values["first"] = range []any{3, -100_000_000} {
					if _, err := try(t, device, s, launch); device.Target().Sanitized {
						assert.ErrorContains(t, err, "where data has 3 elements")
					} else {
						assert.NoError(t, err)
					}
				}
			})
		})
	}
}

func TestSanitizerSeesImages(t *testing.T) {
	for body, want := range map[string]string{
		"imageStore(m, ivec2(0), vec4(i));":                                    "data race within a workgroup",
		"imageStore(m, ivec2(i, 0), imageLoad(m, ivec2(1 - i, 0)));":           "data race within a workgroup",
		"imageStore(m, ivec2(0, i + 2), vec4(1));":                             "uses the index 3 where m has 3 rows",
		"imageStore(m, ivec2(i, 0), texelFetch(s, ivec2(0), i));":              "uses the index 1 where s has 1 levels",
		"vec4 v; if (i == 0) v = vec4(1); imageStore(m, ivec2(i, 0), v.xxxx);": "uninitialized",
	} {
		s := compile(t, `layout(local_size_x = 2) in;
			layout(binding = 0, rgba8) uniform image2D m;
			layout(binding = 1) uniform sampler2D s;
			void main() { int i = int(gl_LocalInvocationIndex); `+body+" }")
		_, err := try(t, sanitizer(t), s, shader.Launch{Zeros: true, Inputs: arrays(t, "3x2x4xui8")})
		assert.ErrorContains(t, err, want, body)
	}
}

func TestBadImages(t *testing.T) {
	s := compile(t, `#extension GL_EXT_nonuniform_qualifier : require
		layout(binding = 0, rgba8) uniform image2D m;
		layout(binding = 1) uniform usamplerCube sky;
		layout(binding = 2) uniform samplerBuffer lists[];
		void main() { imageStore(m, ivec2(0), textureLod(sky, vec3(1), 0) + texelFetch(lists[gl_WorkGroupID.x], 0)); }`)
	type texts = map[string]string
	bind := func(name, text string) map[string]driver.Value {
		return map[string]driver.Value{name: arrays(t, text)[0]}
	}
	for want, launch := range map[string]shader.Launch{
		"(m): its input is 2x2x4xi32, and a 2d image of rgba8 takes HEIGHTxWIDTHx4xui8": {Bind: bind("m", "2x2x4xi32")},
		"takes an array such as HEIGHTxWIDTHx4xui8":                                     {Bind: bind("m", "16xui8")},
		"an image cannot be empty":                                                      {Bind: bind("m", "0x2x4xui8")},
		"a cube has six square faces":                                                   {Bind: bind("sky", "6x2x3xui32")},
		"its input has 12 bytes, and a texel of rgba32f has 16":                         {Bind: bind("lists[0]", "3xf32")},
		"m: the shader declares the format rgba8":                                       {Formats: texts{"m": "r32f"}},
		`"rgba8" is not among the formats that suit it: r8ui`:                           {Formats: texts{"sky": "rgba8"}},
		"sky: integers cannot be filtered":                                              {Samplers: texts{"sky": "linear"}},
		`"cubic" is no setting of a sampler`:                                            {Samplers: texts{"sky": "cubic"}},
		"does not compare":                                                              {Samplers: texts{"sky": "less"}},
		"an unnormalized sampler needs a 1D or 2D image":                                {Samplers: texts{"sky": "unnormalized"}},
		`no sampler "m", only: set 0, binding 1 (sky)`:                                  {Samplers: texts{"m": "linear"}},
		"has at most 2 levels":                                                          {Levels: map[string]int{"sky": 3}, Bind: bind("sky", "6x2x2xui32")},
		"it must have the size [8 8 1]":                                                 {Levels: map[string]int{"sky": 2}, Bind: bind("sky.level1", "6x2x2xui32")},
		"its length must be from 1 to 4096":                                             {Counts: map[string]int{"lists": math.MaxInt}},
	} {
		launch.Zeros = true
		_, _, err := s.Program(target.SwiftShader(), launch)
		assert.ErrorContains(t, err, want)
	}
	_, _, err := s.Program(target.SwiftShader(), shader.Launch{Inputs: arrays(t, "1x1x4xui8", "6x1x1xui8", "4xf32")})
	assert.ErrorContains(t, err, "give its count")
	_, err = try(t, devices.Get(t, "swiftshader"), s, shader.Launch{Zeros: true, Bind: bind("m", "1x1000000x4xui8")})
	assert.ErrorContains(t, err, "have at most the size")
}
