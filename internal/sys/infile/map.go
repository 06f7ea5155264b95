package infile

import (
	"math"
	"os"
)

// mapBytes is the size from which mapping a file is cheaper than reading it.
const mapBytes = 4 << 20

// Map is Read for a file that may hold weights. A large one is mapped where the system allows it, and then takes no
// memory of the process's own. Release ends the use of the content; the end of the process does so too.
func Map(path string) (content []byte, release func(), err error) {
	m, err := Open(path)
	return m.Content, m.Release, err
}

// Mapped is what [Map] returns, for a reader that also gives back the pages that it has done with.
type Mapped struct {
	Content []byte
	Release func()
	mapped  bool
}

// Open is [Map].
func Open(path string) (Mapped, error) {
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
