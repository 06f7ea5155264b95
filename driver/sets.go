package driver

import (
	"slices"

	"github.com/spvgen/spvgen/internal/spv/spvbin"
	"github.com/spvgen/spvgen/program"
	"github.com/spvgen/spvgen/spirv/spec"
)

// inOneSet returns a program like p whose bindings are all in descriptor set 0, the only one that backends bind.
// Those of other sets get the numbers after the last of set 0.
func inOneSet(p *program.Program) *program.Program {
	elsewhere := func(k program.Kernel) bool {
		return slices.ContainsFunc(k.Bindings, func(b program.Binding) bool { return b.Set != 0 })
	}
	if !slices.ContainsFunc(p.Kernels, elsewhere) {
		return p
	}
	m, _, err := spvbin.DecodeWords(p.SPIRV)
	if err != nil {
		return p // which is refused when its module is checked
	}
	moved := *p
	moved.SPIRV, moved.Kernels = slices.Clone(m.Words), slices.Clone(p.Kernels)
	const valueWord = 3
	var variables []uint32
	sets, bindings := map[uint32]*uint32{}, map[uint32]*uint32{}
	for in := range m.Outline() {
		switch {
		case in.Op != spec.OpDecorate:
		case spec.Decoration(in.Args[1]) == spec.DecorationDescriptorSet:
			sets[in.Args[0]] = &moved.SPIRV[in.Offset+valueWord]
		case spec.Decoration(in.Args[1]) == spec.DecorationBinding:
			variables, bindings[in.Args[0]] = append(variables, in.Args[0]), &moved.SPIRV[in.Offset+valueWord]
		}
	}
	next := 0
	variables = slices.DeleteFunc(variables, func(v uint32) bool {
		stays := sets[v] == nil || *sets[v] == 0
		if stays {
			next = max(next, int(*bindings[v])+1)
		}
		return stays
	})
	numbers := map[[2]int]int{}
	number := func(set, binding int) int {
		if _, ok := numbers[[2]int{set, binding}]; !ok {
			numbers[[2]int{set, binding}], next = next, next+1
		}
		return numbers[[2]int{set, binding}]
	}
	for _, v := range variables {
		*sets[v], *bindings[v] = 0, uint32(number(int(*sets[v]), int(*bindings[v])))
	}
	for i := range moved.Kernels {
		k := &moved.Kernels[i]
		k.Bindings = slices.Clone(k.Bindings)
		for j := range k.Bindings {
			if b := &k.Bindings[j]; b.Set != 0 {
				b.Set, b.Binding = 0, number(b.Set, b.Binding)
			}
		}
	}
	return &moved
}
