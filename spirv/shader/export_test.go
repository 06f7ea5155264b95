package shader

// Variants counts the programs that a pipeline has loaded.
func (p *Pipeline) Variants() int { return len(p.variants) }
