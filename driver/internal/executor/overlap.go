package executor

// Overlap implements hal.Overlapper. Buffers share nothing, so a write arrives at once.
func (b *backend) Overlap() (end func() error) { return func() error { return nil } }
