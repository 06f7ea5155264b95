// Package vkdevice is the backend for Vulkan 1.1 and later. It loads Vulkan at run time and
// needs no cgo.
package vkdevice

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spvgen/spvgen/driver/internal/hal"
	"github.com/spvgen/spvgen/target"
)

// Options are those of package vulkan.
type Options struct {
	Validate bool
	CacheDir string
	// OnlyGPUs passes over the software drivers.
	OnlyGPUs bool
	// ActAsGPU lets tests stage data, cache pipelines and confine accesses on a software device, which then checks none itself.
	ActAsGPU bool
	// Pace lets tests watch a software device.
	Pace hal.Pace
}

// Devices describes the Vulkan devices, the best first.
func Devices() (targets []*target.Target) {
	s := discover("auto", false)
	defer s.closeExcept(nil)
	for _, d := range s.devices {
		targets = append(targets, d.target)
	}
	return targets
}

// Open opens a device. The name is "auto" for the best one, "swiftshader", "lavapipe", an index in
// the list of Devices, or a part of a device's name in any case.
func Open(name string, options Options) (hal.Backend, error) {
	s := discover(strings.ToLower(name), options.Validate)
	chosen := s.choose(strings.ToLower(name))
	if chosen == nil || options.OnlyGPUs && chosen.isCPU() {
		s.closeExcept(nil)
		return nil, hal.Mark(hal.ErrNoDevice, s.notFound(name))
	}
	s.closeExcept(chosen.instance)
	b, err := newBackend(chosen, options)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", chosen.target.Name, err)
	}
	return b, nil
}

// search is the devices that have been found, and the reasons why others have not.
type search struct {
	instances []*instance
	devices   []*physicalDevice
	problems  []string
}

// discover looks for devices, as far as is needed to find the one with the given name.
func discover(name string, validate bool) *search {
	s := &search{}
	userChose := os.Getenv("VK_DRIVER_FILES") != "" || os.Getenv("VK_ICD_FILENAMES") != ""
	if validate {
		showSwiftShaderToLoader()
	} else if name == "swiftshader" && !userChose {
		// The loader would load every other driver too, which takes far longer.
		if s.addSwiftShader(); len(s.devices) > 0 {
			return s
		}
	}
	if runtime.GOOS == "darwin" {
		limitFastMath()
	}
	s.addFirst(libraries(runtime.GOOS), validate)
	if !validate && s.choose("swiftshader") == nil && (!userChose || name == "swiftshader") {
		s.addSwiftShader()
	}
	slices.SortStableFunc(s.devices, func(a, b *physicalDevice) int { return cmp.Compare(a.rank(), b.rank()) })
	return s
}

// addFirst adds the devices of the first library that has any.
func (s *search) addFirst(libraries []string, validate bool) {
	for _, library := range libraries {
		if _, err := os.Stat(library); filepath.IsAbs(library) && err != nil {
			continue
		}
		if s.add(library, validate); len(s.devices) > 0 {
			return
		}
	}
}

func (s *search) add(library string, validate bool) {
	inst, err := newInstance(library, validate)
	if err == nil {
		s.instances = append(s.instances, inst)
		var devices []*physicalDevice
		devices, err = inst.physicalDevices()
		s.devices = append(s.devices, devices...)
	}
	if err != nil {
		s.problems = append(s.problems, err.Error())
	}
}

func (s *search) addSwiftShader() {
	if path := findSwiftShader(); path != "" {
		s.add(path, false)
	}
}

func (s *search) choose(name string) *physicalDevice {
	index, err := strconv.Atoi(name)
	isIndex := err == nil && len(name) <= 2 // "4090" is part of a name
	for i, d := range s.devices {
		switch {
		case isIndex:
			if i == index {
				return d
			}
		case name == "auto", name == "lavapipe" && d.isLavapipe(), strings.Contains(strings.ToLower(d.target.Name), name):
			return d
		}
	}
	return nil
}

func (s *search) closeExcept(kept *instance) {
	for _, inst := range s.instances {
		if inst != kept {
			inst.destroy()
		}
	}
}

func (s *search) notFound(name string) error {
	var names []string
	for i, d := range s.devices {
		names = append(names, fmt.Sprintf("%d: %s", i, d.target.Name))
	}
	details := s.problems
	if len(names) > 0 {
		details = append(details, "there are "+strings.Join(names, ", "))
	}
	if files := os.Getenv("VK_DRIVER_FILES"); files != "" {
		details = append(details, "VK_DRIVER_FILES is "+files)
	}
	if runtime.GOOS == "darwin" {
		details = append(details, "on macOS, MoltenVK is in the Vulkan SDK and in Homebrew's molten-vk")
	} else if len(names) == 0 || name == "lavapipe" || name == "swiftshader" {
		details = append(details, "on Debian, lavapipe is in mesa-vulkan-drivers and SwiftShader in chromium-common")
	}
	if name == "auto" {
		return fmt.Errorf("no Vulkan device found; %s", strings.Join(details, "; "))
	}
	return fmt.Errorf("no Vulkan device matches %q; %s", name, strings.Join(details, "; "))
}

// findSwiftShader returns the library that Chromium or Chrome installs, or "".
func findSwiftShader() string {
	var patterns []string
	switch runtime.GOOS {
	case "windows":
		patterns = []string{filepath.Join(os.Getenv("ProgramFiles"), `Google\Chrome\Application\*\vk_swiftshader.dll`)}
	case "darwin":
		patterns = []string{"/Applications/Google Chrome.app/Contents/Frameworks/*/Libraries/libvk_swiftshader.dylib"}
	default:
		for _, dir := range []string{"/usr/lib/chromium", "/usr/lib/chromium-browser", "/usr/lib64/chromium-browser", "/opt/google/chrome"} {
			patterns = append(patterns, dir+"/libvk_swiftshader.so")
		}
	}
	for _, pattern := range patterns {
		if paths, _ := filepath.Glob(pattern); len(paths) > 0 {
			return paths[0]
		}
	}
	return ""
}

// showSwiftShaderToLoader is needed for validation: layers work only through the loader, which
// learns of further drivers only from the environment.
var showSwiftShaderToLoader = sync.OnceFunc(func() {
	if library := findSwiftShader(); library != "" && os.Getenv("VK_ADD_DRIVER_FILES") == "" {
		// If this fails the device is reported as missing.
		_ = os.Setenv("VK_ADD_DRIVER_FILES", filepath.Join(filepath.Dir(library), "vk_swiftshader_icd.json"))
	}
})
