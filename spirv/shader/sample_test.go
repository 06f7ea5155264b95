package shader_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/spirv/shader"
)

// texture is a reference for sampling an image of one channel.
type texture struct {
	// levels have their axes in the order of an array's, after any layers.
	levels   []*array.Array
	axes     int
	settings []string
}

func (x texture) is(setting string) bool { return slices.Contains(x.settings, setting) }

func (x texture) size(level, axis int) int {
	shape := x.levels[level].Shape
	return shape[len(shape)-1-axis]
}

func (x texture) texel(level, layer int, at ...int) float64 {
	index := layer
	for axis, i := range slices.Backward(at) {
		n := x.size(level, axis)
		switch {
		case x.is("repeat"):
			i = (i%n + n) % n
		case x.is("mirror"):
			for i < 0 || i >= n {
				i = max(-1-i, 0) + min(max(i, 0), 1)*(2*n-1-i)
			}
		case x.is("border") && (i < 0 || i >= n):
			return float64(strings.Count(fmt.Sprint(x.settings), "white"))
		}
		index = index*n + min(max(i, 0), n-1)
	}
	return x.levels[level].Float(index)
}

// filter takes the mean of what value makes of each texel round a point, weighted by a tent.
func (x texture) filter(level, layer int, point []float64, offset int, value func(float64) float64) float64 {
	var sum func(at []int) float64
	sum = func(at []int) float64 {
		if len(at) == x.axes {
			return value(x.texel(level, layer, at...))
		}
		u := point[len(at)]
		if !x.is("unnormalized") {
			u *= float64(x.size(level, len(at)))
		}
		if u += float64(offset); !x.is("linear") {
			return sum(append(at, int(math.Floor(u))))
		}
		left := math.Floor(u - 0.5)
		return (left+1.5-u)*sum(append(at, int(left))) + (u-0.5-left)*sum(append(at, int(left)+1))
	}
	return sum(nil)
}

func same(x float64) float64 { return x }

func (x texture) sample(p []float64, layer, lod float64, offset int) float64 {
	layers := x.levels[0].Len()
	for axis := range x.axes {
		layers /= x.size(0, axis)
	}
	at := func(level float64) float64 {
		return x.filter(min(max(int(level), 0), len(x.levels)-1), min(max(int(math.Round(layer)), 0), layers-1), p, offset, same)
	}
	if !x.is("mip_linear") {
		return at(math.Round(lod))
	}
	fine := math.Floor(lod)
	return (fine+1-lod)*at(fine) + (lod-fine)*at(fine+1)
}

// gather returns one of the four texels round a point.
func (x texture) gather(p []float64, offset, corner int) float64 {
	i, j := int(math.Floor(p[0]*float64(x.size(0, 0))-0.5)), int(math.Floor(p[1]*float64(x.size(0, 1))-0.5))
	return x.texel(0, 0, i+offset+[]int{0, 1, 1, 0}[corner], j+offset+[]int{1, 1, 0, 0}[corner])
}

// sampleCube follows a direction. A texel past an edge is the one that the direction to its centre meets.
func (x texture) sampleCube(d []float64, cube int) float64 {
	n := float64(x.size(0, 0))
	project := func(d []float64) (face int, s, t float64) {
		a, b, c := math.Abs(d[0]), math.Abs(d[1]), math.Abs(d[2])
		switch {
		case c >= a && c >= b:
			face, s, t = 4, d[0]/d[2], -d[1]/c
		case b >= a:
			face, s, t = 2, d[0]/b, d[2]/d[1]
		default:
			face, s, t = 0, -d[2]/d[0], -d[1]/a
		}
		if d[face/2] < 0 {
			face++
		}
		return face, (s + 1) / 2 * n, (t + 1) / 2 * n
	}
	nearest := func(d []float64) float64 {
		face, u, v := project(d)
		return x.texel(0, 6*cube+face, int(u), int(v))
	}
	if !x.is("linear") {
		return nearest(d)
	}
	face, u, v := project(d)
	var total, inside, cornerWeight float64
	for _, i := range []float64{math.Floor(u - 0.5), math.Floor(u + 0.5)} {
		for _, j := range []float64{math.Floor(v - 0.5), math.Floor(v + 0.5)} {
			s, t, weight := (2*i+1)/n-1, (2*j+1)/n-1, (1-math.Abs(u-0.5-i))*(1-math.Abs(v-0.5-j))
			if math.Abs(s) > 1 && math.Abs(t) > 1 {
				cornerWeight = weight
				continue
			}
			value := nearest([][]float64{{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}[face])
			total, inside = total+weight*value, inside+value
		}
	}
	return total + cornerWeight*inside/3
}

func TestSampling(t *testing.T) {
	wraps := []string{"nearest", "linear", "nearest,repeat", "linear,repeat", "linear,mirror", "nearest,border", "linear,border,white"}
	mips := []string{"nearest", "linear,mip_linear,repeat"}
	type point = []float64
	for _, c := range []struct {
		glsl, call string
		shape      []int
		axes       int
		levels     int
		samplers   []string
		want       func(x texture, p point) float64
	}{
		{"1D", "textureLod(S, p.x, 0).x", []int{5}, 1, 1, wraps, func(x texture, p point) float64 { return x.sample(p, 0, 0, 0) }},
		{"2D", "texture(S, p.xy).x", []int{3, 5}, 2, 1, wraps, func(x texture, p point) float64 { return x.sample(p, 0, 0, 0) }},
		{"3D", "textureLod(S, p.xyz, 0).x", []int{2, 3, 5}, 3, 1, wraps, func(x texture, p point) float64 { return x.sample(p, 0, 0, 0) }},
		{"1DArray", "textureLod(S, p.xy, 0).x", []int{2, 5}, 1, 1, mips, func(x texture, p point) float64 { return x.sample(p, p[1], 0, 0) }},
		{"2DArray", "textureLod(S, p.xyz, p.w).x", []int{2, 4, 5}, 2, 2, mips, func(x texture, p point) float64 { return x.sample(p, p[2], p[3], 0) }},
		{"3D", "textureLod(S, p.xyz, p.w).x", []int{2, 4, 5}, 3, 3, mips, func(x texture, p point) float64 { return x.sample(p, 0, p[3], 0) }},
		{"2D", "textureLodOffset(S, p.xy, p.w, ivec2(-2)).x", []int{4, 8}, 2, 3, mips, func(x texture, p point) float64 { return x.sample(p, 0, p[3], -2) }},
		{"2D", "textureLodOffset(S, p.xy, 0, ivec2(3)).x", []int{3, 5}, 2, 1, wraps, func(x texture, p point) float64 { return x.sample(p, 0, 0, 3) }},
		{"2D", "textureGrad(S, p.xy, vec2(0.25, 0), vec2(0, 0.1)).x", []int{4, 8}, 2, 3, mips, func(x texture, p point) float64 { return x.sample(p, 0, 1, 0) }},
		{"2D", "textureProjLod(S, vec3(4 * p.xy, 4), 0).x", []int{3, 5}, 2, 1, mips, func(x texture, p point) float64 { return x.sample(p, 0, 0, 0) }},
		{"2D", "textureLod(S, p.xy, 0).x", []int{3, 5}, 2, 1, []string{"unnormalized", "linear,unnormalized,border"}, func(x texture, p point) float64 { return x.sample(p, 0, 0, 0) }},
		{"2D", "dot(textureGatherOffset(S, p.xy, ivec2(1)), vec4(1, -1, 0.5, 0.25))", []int{3, 5}, 2, 1, wraps, func(x texture, p point) float64 {
			return x.gather(p, 1, 0) - x.gather(p, 1, 1) + x.gather(p, 1, 2)/2 + x.gather(p, 1, 3)/4
		}},
		{"2D", "texelFetchOffset(S, ivec2(0), 1, ivec2(3, 1)).x + textureSize(S, 2).x + 10 * textureQueryLevels(S)", []int{4, 8}, 2, 3, mips[:1],
			func(x texture, _ point) float64 { return x.texel(1, 0, 3, 1) + 32 }},
		{"2DShadow", "textureLod(S, p.xyz, 0)", []int{3, 5}, 2, 1, []string{"nearest,greater", "linear,greater,repeat"}, func(x texture, p point) float64 {
			return x.filter(0, 0, p, 0, func(depth float64) float64 { return max(math.Copysign(1, p[2]-depth), 0) })
		}},
		{"2DShadow", "textureGather(S, p.xy, p.z).w", []int{3, 5}, 2, 1, []string{"greater"}, func(x texture, p point) float64 {
			return max(math.Copysign(1, p[2]-x.gather(p, 0, 3)), 0)
		}},
		{"2D", "textureGatherOffsets(S, p.xy, ivec2[](ivec2(0), ivec2(1), ivec2(-2), ivec2(3))).z", []int{3, 5}, 2, 1, wraps[:3],
			func(x texture, p point) float64 { return x.gather(p, -2, 3) }},
		{"Cube", "textureGrad(S, vec3(p.xy / 8, 1), vec3(1, 0, 0), vec3(0, 1, 0)).x", []int{6, 4, 4}, 2, 3, wraps[:1], func(x texture, p point) float64 {
			return texture{x.levels[1:], 2, nil}.sampleCube(point{p[0] / 8, p[1] / 8, 1}, 0)
		}},
		{"Cube", "textureLod(S, p.xyz - 0.5, 0).x", []int{6, 4, 4}, 2, 1, wraps[:2], func(x texture, p point) float64 {
			return x.sampleCube(point{p[0] - 0.5, p[1] - 0.5, p[2] - 0.5}, 0)
		}},
		{"CubeArray", "textureLod(S, vec4(p.xyz - 0.5, p.w), 0).x", []int{12, 4, 4}, 2, 1, wraps[:2], func(x texture, p point) float64 {
			return x.sampleCube(point{p[0] - 0.5, p[1] - 0.5, p[2] - 0.5}, min(max(int(math.Round(p[3])), 0), 1))
		}},
	} {
		const points = 96
		random := rand.New(rand.NewPCG(1, 2))
		// Odd multiples of 1/128 are on no border between texels.
		probes := filled(t, array.F32, func(int) float64 { return float64(2*random.IntN(256)+1)/128 - 1.5 }, points, 4)
		var levels []*array.Array
		for shape := slices.Clone(c.shape); len(levels) < c.levels; {
			levels = append(levels, filled(t, array.F32, func(int) float64 { return random.Float64() }, shape...))
			for axis := len(shape) - c.axes; axis < len(shape); axis++ {
				shape[axis] = max(shape[axis]/2, 1)
			}
		}
		launch := shader.Launch{
			Grid: [3]int{points / 8}, Levels: map[string]int{"m": c.levels}, Samplers: map[string]string{},
			Inputs: append([]*array.Array{probes, filled(t, array.F32, zero, len(c.samplers), points)}, levels...),
		}
		var body string
		var want []float64
		for i, settings := range c.samplers {
			launch.Samplers[fmt.Sprintf("s[%d]", i)] = settings
			body += fmt.Sprintf("y[%d + i] = %s;", i*points, strings.ReplaceAll(c.call, "(S,", fmt.Sprintf("(sampler%s(m, s[%d]),", c.glsl, i)))
			for p := range slices.Chunk(floats(probes), 4) {
				want = append(want, c.want(texture{levels, c.axes, strings.Split(settings, ",")}, p))
			}
		}
		s := compile(t, fmt.Sprintf(`layout(local_size_x = 8) in;
			layout(binding = 0) buffer P { vec4 points[]; };
			layout(binding = 1) buffer Y { float y[]; };
			layout(binding = 2) uniform texture%s m;
			layout(binding = 3) uniform sampler s[%d];
			void main() { uint i = gl_GlobalInvocationID.x; vec4 p = points[i]; %s }`,
			strings.TrimSuffix(c.glsl, "Shadow"), max(len(c.samplers), 2), strings.ReplaceAll(body, "Levels(S)", "Levels(sampler2D(m, s[0]))")))
		t.Run(c.glsl+" "+c.call, func(t *testing.T) {
			everywhere(t, func(t *testing.T, device *driver.Device) {
				tolerance := 0.01 // a driver may weigh with 8 bits
				if device.Target().Name == "go" {
					tolerance = 1e-5
				}
				results, err := try(t, device, s, launch)
				if strings.Contains(c.call, "LodOffset(S, p.xy, p.w") && !has(device, "OffsetBetweenLevels") {
					assert.ErrorContains(t, err, "gives wrong results for an offset with mip_linear")
					return
				}
				if strings.Contains(c.call, "GatherOffsets") && !has(device, "ImageGatherExtended") {
					assert.ErrorContains(t, err, "ImageGatherExtended is not available")
					return
				}
				require.NoError(t, err)
				for i, got := range floats(results[1]) {
					if !assert.InDelta(t, want[i], got, tolerance, "%s at %v", c.samplers[i/points], floats(probes)[i%points*4:][:4]) {
						break
					}
				}
			})
		})
	}
}

// Nothing that a shader passes to a sampler or a fetch takes a driver out of the image.
func TestStrayTexelsAndLevels(t *testing.T) {
	s := compile(t, `
		layout(binding = 0) buffer X { int n; float x; vec4 y; };
		layout(binding = 1) uniform sampler2DArray a;
		layout(binding = 2) uniform samplerCubeArray b;
		layout(binding = 3) uniform sampler3D c;
		layout(binding = 4) uniform samplerBuffer d;
		void main() {
			y = texelFetch(a, ivec3(n), 0) + texelFetch(a, ivec3(0), n) + texelFetch(c, ivec3(0, 0, n), n) + texelFetch(d, n) + textureSize(a, n).x +
				textureLod(a, vec3(x), x) + textureLod(b, vec4(x), x) + textureGrad(c, vec3(x), vec3(x), vec3(x)) + textureGather(a, vec3(x));
		}`)
	for _, wrap := range []string{"repeat", "mirror,linear,mip_linear", "border,linear"} {
		everywhere(t, func(t *testing.T, device *driver.Device) {
			for n, x := range map[int]string{100_000_000: "1e30", -100_000_000: "nan", math.MinInt32: "-inf", 16: "0"} {
				_, err := try(t, device, s, shader.Launch{
					Zeros: true, Values: map[string]any{"n": n, "x": x}, Levels: map[string]int{"a": 2, "b": 2},
					Samplers: map[string]string{"a": wrap, "b": wrap, "c": wrap},
				})
				assert.Equal(t, device.Target().Sanitized, err != nil, err)
			}
		})
	}
}
