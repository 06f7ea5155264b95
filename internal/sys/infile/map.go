package infile

import (
	"math"
	"os"
)

// mapBytes is the size from which mapping a file is cheaper than reading it.
const mapBytes = 4 << 20

// Mapped is the content of a file. Release ends its use; the end of the process does so too.
type Mapped struct {
	Content []byte
	Release func()
	mapped  bool
}

// Map is Read for a file that may hold weights. A large one is mapped where the system allows it, and then takes no
// memory of the process's own.
func Map(path string) (Mapped, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() >= mapBytes && info.Size() <= min(MaxMapped, math.MaxInt) {
		if content, release := mapFile(path); content != nil {
			return Mapped{content, release, true}, nil
		}
	}
	content, err := Read(path, MaxMapped)
	return Mapped{Content: content, Release: func() {}}, err
}

// Forget takes the pages round some bytes out of the process, until they are next read. Content must never have been written to.
func (m Mapped) Forget(offset, size int) {
	// A system maps the neighbours of a page along with it, up to a huge page.
	const around = 2 << 20
	if m.mapped {
		forget(m.Content[offset/around*around : min(len(m.Content), (offset+size+around-1)/around*around)])
	}
}
