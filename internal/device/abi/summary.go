package abi

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/program"
)

// String describes the interface for a reader.
func (s *Shader) String() string {
	var text strings.Builder
	k := s.Kernel()
	fmt.Fprintf(&text, "entry point %s, workgroup size %d x %d x %d\n", k.Name, k.WorkgroupSize[0], k.WorkgroupSize[1], k.WorkgroupSize[2])
	section := func(title string, rows []string) {
		if len(rows) > 0 {
			text.WriteString(title + ":\n")
			table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
			_, _ = table.Write([]byte("  " + strings.Join(rows, "\n  ") + "\n")) // to memory
			_ = table.Flush()
		}
	}
	var buffers, pushed, specialized, limits []string
	for _, b := range s.Buffers {
		buffers = append(buffers, fmt.Sprintf("set %d, binding %d\t%s\t%s\t%s", b.Set, b.Binding.Binding, b.Name, b.Type(), b.Use()))
	}
	for _, scalar := range s.Passed(Pushed) {
		pushed = append(pushed, fmt.Sprintf("offset %d\t%s\t%v", scalar.At, scalar.Name, scalar.DType))
	}
	for _, scalar := range s.Passed(Specialized) {
		specialized = append(specialized, fmt.Sprintf("id %d\t%s\t%v = %v", scalar.At, scalar.Name, scalar.DType, array.FromBits(scalar.DType, uint64(scalar.Default))))
	}
	for _, limit := range s.Limits {
		if !slices.Contains(limits, limit.String()) {
			limits = append(limits, limit.String())
		}
	}
	section("buffers", buffers)
	if k.ParamBinding == nil {
		section(fmt.Sprintf("push constants, %d bytes", s.PushBytes), pushed)
	} else {
		section(fmt.Sprintf("in place of push constants, %d bytes in a storage buffer at set 0, binding %d", s.PushBytes, *k.ParamBinding), pushed)
	}
	section("specialization constants", specialized)
	fmt.Fprintf(&text, "grid: %s\n", s.GridText)
	section("limits", limits)
	fmt.Fprintf(&text, "needs: %s\n", strings.Join(s.Needs, ", "))
	section("notes", s.Notes)
	return text.String()
}

// Type spells the element type and the shape.
func (b *Buffer) Type() string {
	text := b.DType.String()
	for _, size := range b.Shape {
		text += "[" + size.String() + "]"
	}
	return text
}

// Use says what the shader does with the buffer, and through what.
func (b *Buffer) Use() string {
	use := map[[2]bool]string{{false, false}: "unused", {true, false}: "read", {false, true}: "written", {true, true}: "read and written"}[[2]bool{b.Read, b.Write}]
	if b.Role != Argument {
		use = string(b.Role)
	}
	switch b.Kind {
	case program.UniformTexel:
		use += ", as a uniform texel buffer of rgba32f"
	case program.StorageTexel:
		use += ", as a storage texel buffer of rgba32f"
	}
	return use
}
