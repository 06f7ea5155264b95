package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvgen/spvgen/internal/spvtest"
)

// gpu is a device that a driver can pretend to have.
type gpu struct {
	name string
	// manifest is a pattern for the driver's, and needs has any other files that must exist.
	manifest string
	needs    []string
	// env makes the device, and dumps makes the driver print what read takes.
	env, dumps []string
	read       func(dump string) kernel
}

// newerMesa is where scripts/setup unpacks Mesa 25, beside the system's.
var newerMesa = spvtest.Path(".tools/mesa/usr")

var (
	polaris = radv("Polaris", "polaris10")
	navi21  = radv("Navi 21", "navi21")
	navi31  = newer(radv("Navi 31, Mesa 25", "navi31"), "RADV_DEBUG=cs,asm,shaderstats")
	gpus    = []gpu{polaris, navi21, newer(radv("Navi 21, Mesa 25", "navi21"), navi31.dumps...), navi31,
		anv("Skylake", "skl"), anv("Tiger Lake", "tgl"), anv("Arc", "dg2")}
)

func radv(name, family string) gpu {
	return gpu{name: name, manifest: "/usr/share/vulkan/icd.d/radeon_icd*.json", env: []string{"RADV_FORCE_FAMILY=" + family},
		dumps: []string{"RADV_DEBUG=shaders,shaderstats"}, read: readRADV}
}

// anv takes Mesa's libintel_noop_drm_shim.so, which Debian does not package, from INTEL_SHIM.
func anv(name, platform string) gpu {
	shim := os.Getenv("INTEL_SHIM")
	return newer(gpu{name: name + ", Mesa 25", manifest: "intel_icd*.json", needs: []string{shim},
		env: []string{"LD_PRELOAD=" + shim, "INTEL_STUB_GPU_PLATFORM=" + platform}, read: readANV}, "INTEL_DEBUG=cs")
}

func newer(g gpu, dumps ...string) gpu {
	libraries, _ := filepath.Glob(newerMesa + "/lib/*-linux-gnu") // the pattern is valid
	g.manifest, g.dumps = filepath.Join(newerMesa, "share/vulkan/icd.d", filepath.Base(g.manifest)), dumps
	g.env = append(g.env, "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	return g
}

func (g gpu) manifests() []string {
	found, _ := filepath.Glob(g.manifest) // the pattern is valid
	return found
}

func (g gpu) missing() error {
	if len(g.manifests()) == 0 {
		return fmt.Errorf("there is no %s; run scripts/setup", g.manifest)
	}
	if slices.Contains(g.needs, "") {
		return fmt.Errorf("set INTEL_SHIM to the path of Mesa's libintel_noop_drm_shim.so")
	}
	return nil
}

// compile makes the pipelines of some programs, and returns what that printed. It takes a process of its own,
// since a driver reads its settings only once.
func (g gpu) compile(paths []string, env ...string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	child := exec.Command(self, paths...)
	child.Env = slices.Concat(os.Environ(), g.env, env,
		[]string{childVariable + "=1", "VK_DRIVER_FILES=" + strings.Join(g.manifests(), ":"), "MESA_SHADER_CACHE_DISABLE=true"})
	output, err := child.CombinedOutput()
	if text := string(output); err != nil {
		return "", fmt.Errorf("%s: %w: %s", g.name, err, text[max(strings.LastIndex(text, marker), 0):])
	}
	return string(output), nil
}
