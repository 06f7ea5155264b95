package target

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spvgen/spvgen/internal/sys/infile"
)

// Load returns the preset with the given name, or else reads a file written by
// `spvgen devices --json`. Of several devices in the file it takes the first, which is the one that
// `--device auto` opens.
func Load(nameOrPath string) (*Target, error) {
	var names []string
	for _, preset := range Presets() {
		if preset.Name == nameOrPath {
			return preset, nil
		}
		names = append(names, preset.Name)
	}
	data, err := infile.Read(nameOrPath, infile.MaxSmall)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("unknown target %q: use %s, or a file written by `spvgen devices --json`",
			nameOrPath, strings.Join(names, ", "))
	}
	if err != nil {
		return nil, err
	}
	t, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: not a device description: %w", nameOrPath, err)
	}
	return t, nil
}

// decode reads a list of targets, or a single one.
func decode(data []byte) (*Target, error) {
	list := make([]Target, 1)
	var into any = &list[0]
	if bytes.HasPrefix(bytes.TrimSpace(infile.Text(data)), []byte("[")) {
		into = &list
	}
	if err := infile.DecodeJSON(data, into); err != nil {
		return nil, err
	}
	if len(list) == 0 {
		return nil, errors.New("it lists no device")
	}
	t := &list[0]
	t.TexelReads = cmp.Or(t.TexelReads, TexelNone) // a file need not have costs
	return t, t.Validate()
}

// Validate returns an error if t cannot describe a device.
func (t *Target) Validate() error {
	least := Portable()
	type bound struct {
		name       string
		got, least int64
	}
	bounds := []bound{
		{"max_workgroup_invocations", int64(t.MaxWorkgroupInvocations), int64(least.MaxWorkgroupInvocations)},
		{"max_shared_bytes", int64(t.MaxSharedBytes), int64(least.MaxSharedBytes)},
		{"max_storage_buffers", int64(t.MaxStorageBuffers), int64(least.MaxStorageBuffers)},
		{"max_binding_bytes", t.MaxBindingBytes, 1},
		{"max_push_constant_bytes", int64(t.MaxPushConstantBytes), 0},
		{"loop_budget", int64(t.LoopBudget), 0},
	}
	for axis := range 3 {
		bounds = append(bounds,
			bound{"max_workgroup_size", int64(t.MaxWorkgroupSize[axis]), int64(least.MaxWorkgroupSize[axis])},
			bound{"max_workgroup_count", int64(t.MaxWorkgroupCount[axis]), 1})
	}
	for _, b := range bounds {
		if b.got < b.least {
			return fmt.Errorf("%s is %d, and must be at least %d", b.name, b.got, b.least)
		}
	}
	if !powerOfTwo(t.OffsetAlignment) {
		return fmt.Errorf("offset_alignment is %d, and must be a power of two", t.OffsetAlignment)
	}
	if t.SubgroupSize != 0 && (!powerOfTwo(t.SubgroupSize) || t.SubgroupSize > 128) {
		return fmt.Errorf("subgroup_size is %d, and must be 0 or a power of two up to 128", t.SubgroupSize)
	}
	if lo, hi := t.MinSubgroupSize, t.MaxSubgroupSize; (lo != 0 || hi != 0) && (!powerOfTwo(lo) || !powerOfTwo(hi) || lo > hi) {
		return fmt.Errorf("min_subgroup_size and max_subgroup_size are %d and %d, and must be powers of two in order, or be left out", lo, hi)
	}
	if t.API != APIVulkan && t.API != APIOpenGL && t.API != APIWebGPU {
		return fmt.Errorf("api is %q, and must be opengl or webgpu, or be left out", t.API)
	}
	switch t.TexelReads {
	case TexelNone, TexelUniform, TexelStorage:
		return nil
	}
	return fmt.Errorf("texel_reads is %q, and must be none, uniform or storage", t.TexelReads)
}

func powerOfTwo(n int) bool { return n > 0 && n&(n-1) == 0 }
