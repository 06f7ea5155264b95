package vkdevice

import (
	"slices"

	"github.com/spvgen/spvgen/driver/internal/hal"
)

// Overlap implements hal.Overlapper. Mapped memory is written at once. Other data waits in memory of the host that
// the device can read, and is copied after the batch.
func (b *backend) Overlap() (end func() error) {
	b.overlapping = true
	return func() error {
		copies := b.postponed
		if b.overlapping, b.postponed = false, nil; len(copies) == 0 {
			return nil
		}
		defer releaseSources(copies)
		return b.runOnce(copies...)
	}
}

// postpone stages a write whole.
func (b *backend) postpone(to hal.Range, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	staged, err := b.newBuffer(to.Size, true)
	if err != nil {
		return err
	}
	command := hal.Command{Kind: hal.Copy, Barrier: true, Ranges: []hal.Range{to, {Buffer: staged, Size: to.Size}}}
	if err := checkTransfer(&command); err != nil {
		staged.Release()
		return err
	}
	copy(staged.mapped, data)
	b.postponed = append(b.postponed, command)
	return nil
}

// forget drops the postponed writes to a buffer.
func (b *backend) forget(buf *buffer) {
	var dropped []hal.Command
	b.postponed = slices.DeleteFunc(b.postponed, func(c hal.Command) bool {
		if c.Ranges[0].Buffer == hal.Buffer(buf) {
			dropped = append(dropped, c)
			return true
		}
		return false
	})
	releaseSources(dropped)
}

func releaseSources(copies []hal.Command) {
	for _, c := range copies {
		c.Ranges[1].Buffer.Release()
	}
}
