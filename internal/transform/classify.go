package transform

import (
	"slices"

	"github.com/spvgen/spvgen/ir"
	"github.com/spvgen/spvgen/linalg"
)

// role says how the three operands of a contraction or convolution use a loop.
type role struct {
	iterator linalg.Iterator
	// whole tells the operands in which the loop alone is a subscript.
	whole [3]bool
	// factor is that of the loop in a subscript of the first operand that is a sum, or 0.
	factor int64
}

func roles(s *linalg.Structured) []role {
	if len(s.Inputs) != 2 || len(s.Outputs) != 1 {
		return nil
	}
	roles := make([]role, len(s.Iterators))
	for loop := range roles {
		r := &roles[loop]
		r.iterator = s.Iterators[loop]
		for i, m := range s.Maps {
			for _, e := range m.Results {
				if d, ok := e.AsDim(); ok {
					r.whole[i] = r.whole[i] || d == loop
				} else if weights, _, ok := e.Linear(m.Dims); ok && i == 0 && weights[loop] != 0 {
					r.factor = weights[loop]
				}
			}
		}
	}
	return roles
}

// classify adds to each result the loops that have the role in its place. A factor of 1 stands for any but 0.
func (c *Call) classify(roles []role, wanted ...role) {
	for loop, r := range roles {
		if r.factor != 0 {
			r.factor = 1
		}
		if i := slices.Index(wanted, r); i >= 0 {
			c.AddInts(i, int64(loop))
		}
	}
}

func classifyContraction(c *Call, s *linalg.Structured) error {
	all := roles(s)
	if all == nil {
		return c.Fail(s.Op, "could not infer contraction dimensions")
	}
	c.classify(all, role{whole: [3]bool{true, true, true}}, role{whole: [3]bool{true, false, true}}, role{whole: [3]bool{false, true, true}},
		role{iterator: linalg.Reduction, whole: [3]bool{true, true, false}})
	return nil
}

func classifyConvolution(c *Call, s *linalg.Structured) error {
	all := roles(s)
	c.classify(all, role{whole: [3]bool{true, false, true}}, role{whole: [3]bool{false, false, true}, factor: 1},
		role{whole: [3]bool{false, true, true}}, role{linalg.Reduction, [3]bool{false, true, false}, 1},
		role{linalg.Reduction, [3]bool{true, true, false}, 0}, role{whole: [3]bool{true, true, true}})
	const image, window, strides, dilations = 1, 3, 6, 7
	if c.results[window].len() == 0 {
		return c.Fail(s.Op, "could not infer convolution dimensions")
	}
	for _, pair := range [][2]int{{image, strides}, {window, dilations}} {
		for _, loop := range c.results[pair[0]].params {
			c.AddInts(pair[1], all[loop.(ir.ScalarAttr).Int()].factor)
		}
	}
	return nil
}
