package kernel

import (
	"slices"

	"github.com/spvgen/spvgen/internal/core/linear"
	"github.com/spvgen/spvgen/internal/core/view"
)

// noteSizes records the dimensions of operand i whose sizes are written otherwise than those of their loops.
func (s *Stage) noteSizes(i int, loops []Loop, views *view.Cache) {
	for d, e := range s.Maps[i].Results {
		loop, ok := e.AsDim()
		if !ok || loops[loop].Size.IsConst() {
			continue
		}
		if size := views.Of(s.Op.Arg(i)).Sizes[d]; !size.IsConst() && !size.Equal(loops[loop].Size) {
			s.agreed = append(s.agreed, [2]linear.Expr{size, loops[loop].Size})
		}
	}
}

// equalSizes reports whether two sizes are equal whenever the ops of some kernels may run. Equal strides are no proof:
// a dimension whose size turns out to be 1 has the stride of its neighbour.
func equalSizes(x, y linear.Expr, kernels ...*Kernel) bool {
	return x.Equal(y) || slices.ContainsFunc(formsOf(x, kernels...), y.Equal)
}

// formsOf returns a size, and the others that are equal to it in that sense.
func formsOf(size linear.Expr, kernels ...*Kernel) []linear.Expr {
	// A size that is asserted to equal a multiple of itself would have no end of forms.
	const mostForms = 64
	forms := []linear.Expr{size}
	for i := 0; i < min(len(forms), mostForms) && !size.IsConst(); i++ {
		for _, k := range kernels {
			for _, s := range k.Stages {
				forms = s.appendForms(forms, forms[i])
			}
		}
	}
	return forms
}

// appendForms appends the new ways to write size that follow from the stage.
func (s *Stage) appendForms(forms []linear.Expr, size linear.Expr) []linear.Expr {
	for _, pair := range s.agreed {
		for i, from := range pair {
			times := size.Step() / from.Step()
			if to := pair[1-i].Scale(times); times > 0 && size.Equal(from.Scale(times)) && !slices.ContainsFunc(forms, to.Equal) {
				forms = append(forms, to)
			}
		}
	}
	return forms
}
