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
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() >= mapBytes && info.Size() <= min(MaxMapped, math.MaxInt) {
		if content, release = mapFile(path); content != nil {
			return content, release, nil
		}
	}
	content, err = Read(path, MaxMapped)
	return content, func() {}, err
}
