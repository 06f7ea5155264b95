package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvgen/spvgen/spirv/shader"
)

func reflectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "reflect FILE.spv",
		Short: "Check a SPIR-V binary, and list its entry points, bindings and constants",
		Args:  oneFile,
		RunE: action(func(_ *cobra.Command, args []string) error {
			s, err := readShader(args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(s)
			}
			return writeOutput(standardStream, describeShader(s))
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func readShader(path string) (*shader.Shader, error) {
	name, data, err := readInput(path)
	if err != nil {
		return nil, err
	}
	s, err := shader.Read(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

func describeShader(s *shader.Shader) []byte {
	text := fmt.Appendf(nil, "version       %s\ncapabilities  %s\n", s.Version, strings.Join(s.Capabilities, ", "))
	if len(s.Extensions) > 0 {
		text = fmt.Appendf(text, "extensions    %s\n", strings.Join(s.Extensions, ", "))
	}
	for _, e := range s.EntryPoints {
		text = fmt.Appendf(text, "entry point   %s: %s", e.Name, e.Model)
		if size := e.WorkgroupSize; size != [3]int{} {
			text = fmt.Appendf(text, ", workgroup size %d,%d,%d", size[0], size[1], size[2])
		}
		text = append(text, '\n')
	}
	for _, b := range s.Bindings {
		kind := b.Kind
		if b.Count != 1 {
			kind += strings.Replace(fmt.Sprintf("[%d]", b.Count), "[0]", "[]", 1)
		}
		if m := b.Image; m != nil {
			kind += " (" + describeImage(m) + ")"
		}
		text = appendBlock(fmt.Appendf(text, "binding       set %d, binding %d: %s ", b.Set, b.Binding, kind), b.Block)
	}
	for _, b := range s.PushConstants {
		text = appendBlock(append(text, "push          "...), b)
	}
	for _, c := range s.SpecConstants {
		text = fmt.Appendf(text, "spec          %s: %s = %s\n", strings.TrimSpace(fmt.Sprint(c.ID, " ", c.Name)), c.Type, c.Default)
	}
	return text
}

func describeImage(m *shader.Image) string {
	text := m.Dim
	if m.Arrayed {
		text += " array"
	}
	if m.Multisampled {
		text += ", multisampled"
	}
	return text + ", " + cmp.Or(m.Format, "any format of "+m.Texel)
}

func appendBlock(text []byte, b shader.Block) []byte {
	text = append(bytes.TrimRight(append(text, b.Name...), " "), '\n')
	for _, m := range b.Members {
		text = fmt.Appendf(text, "  %12d  %s\n", m.Offset, strings.TrimPrefix(m.Name+": "+m.Type, ": "))
	}
	return text
}
