package shader

import "github.com/spvgen/spvgen/target"

// Argument describes an argument of the program that [Shader.Program] makes.
type Argument struct {
	*Binding
	// Names are those by which a launch can bind it.
	Names []string
}

// Arguments returns the bindings that take the inputs of a launch, in order.
func (s *Shader) Arguments(t *target.Target, launch Launch) ([]Argument, error) {
	k, err := s.kernel(t, &launch)
	if err != nil {
		return nil, err
	}
	list := make([]Argument, len(k.slots))
	for i, aliases := range k.slots {
		list[i].Binding = &aliases[0]
		for _, b := range aliases {
			list[i].Names = append(list[i].Names, k.module.blockNames(&b.Block)...)
		}
	}
	return list, nil
}
