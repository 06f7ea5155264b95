package kernel

import "slices"

// Totals returns how a softmax that is no chain can find its maximum and its sum in one pass, or nil if it cannot.
// That pass takes the stages that [Kernel.UpToTotals] returns, and the others run as ever.
func (k *Kernel) Totals() *Online {
	if k.IsChain() {
		return nil
	}
	return k.trace()
}

// UpToTotals returns the stages as far as the last reduction, or all those of a chain.
func (k *Kernel) UpToTotals() []*Stage {
	for i, s := range slices.Backward(k.Stages) {
		if s.Reduces || k.IsChain() {
			return k.Stages[:i+1]
		}
	}
	return nil
}
