package kernel

import "slices"

// Totals returns how a softmax that is no chain can find its maximum and its sum in one pass, or nil if it cannot.
// That pass takes the stages that [Kernel.UpToTotals] returns, and the others run as ever.
func (k *Kernel) Totals() *Online {
	if k.totalsTraced {
		return k.totals
	}
	k.totalsTraced = true
	if k.IsChain() || len(k.Inner()) != 1 {
		return nil
	}
	t := newTracer(k)
	for i, s := range k.UpToTotals() {
		if !t.stage(s) || s.Inner && !s.Reduces && !k.Recomputable(i) {
			return nil
		}
	}
	if len(t.Sums) > 0 && len(t.waiting) == 0 {
		k.totals = t.Online
	}
	return k.totals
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
