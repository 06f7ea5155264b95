package shader

import (
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/target"
)

// Argument is a binding that takes an input.
type Argument struct {
	*Binding
	// Names are those by which a launch can bind it.
	Names []string
	// Input is what the launch gives it, or nil if that is to be made up.
	Input driver.Value
}

// Arguments says where the inputs of a launch go, in the order of the arguments that [Shader.Program] returns.
// Those that only have an address are left out.
func (s *Shader) Arguments(t *target.Target, launch Launch) ([]Argument, error) {
	k, err := s.kernel(t, &launch)
	if err != nil {
		return nil, err
	}
	values, err := k.settings(&launch)
	if err != nil {
		return nil, err
	}
	inputs, err := k.given(&launch, values)
	if err != nil {
		return nil, err
	}
	list := make([]Argument, len(k.slots))
	for i, aliases := range k.slots {
		list[i] = Argument{Binding: &aliases[0], Input: inputs[i]}
		for _, b := range aliases {
			list[i].Names = append(list[i].Names, k.module.blockNames(&b.Block)...)
		}
	}
	return list, nil
}
