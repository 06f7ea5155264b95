package target

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loadText(t *testing.T, text []byte) (*Target, error) {
	path := filepath.Join(t.TempDir(), "device.json")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return Load(path)
}

func TestLoad(t *testing.T) {
	for _, preset := range Presets() {
		byName, err := Load(preset.Name)
		require.NoError(t, err)
		assert.Equal(t, preset, byName)
		for _, content := range []any{preset, []*Target{preset, Portable()}} {
			text, err := json.Marshal(content)
			require.NoError(t, err)
			fromFile, err := loadText(t, text)
			require.NoError(t, err)
			assert.Equal(t, preset, fromFile)
		}
	}
}

func TestCostsAreOptional(t *testing.T) {
	limits, err := json.Marshal(Portable().Limits)
	require.NoError(t, err)
	for _, costs := range []string{``, `, "costs": {"retired": true, "prices": {"unheard_of": 3}}`} {
		got, err := loadText(t, []byte(`{"limits": `+string(limits)+costs+`}`))
		require.NoError(t, err)
		assert.Equal(t, &Target{Limits: Portable().Limits, Costs: Costs{TexelReads: TexelNone}}, got)
	}
}

func TestLoadErrors(t *testing.T) {
	_, err := Load("voodoo")
	assert.ErrorContains(t, err, `unknown target "voodoo": use vulkan1.1, swiftshader`)
	for text, want := range map[string]string{"[]": "lists no device", "{}": "max_workgroup_invocations is 0", "x": "invalid character"} {
		_, err := loadText(t, []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestCanRun(t *testing.T) {
	for _, device := range Presets() {
		assert.NoError(t, device.CanRun(device))
		assert.NoError(t, device.CanRun(OpenGL()))
		if device.API == APIVulkan {
			assert.NoError(t, device.CanRun(Portable()))
		}
	}
	assert.EqualError(t, OpenGL().CanRun(Portable()),
		"opengl cannot run a program compiled for vulkan1.1: that is a Vulkan target; compile it for this device or for opengl")
	assert.ErrorContains(t, SwiftShader().CanRun(Lavapipe()), "it lacks int8, int16, int64, float16, float64")
	assert.ErrorContains(t, Lavapipe().CanRun(SwiftShader()), "subgroup size is not 4; it ends loops after 65535 iterations")
}
