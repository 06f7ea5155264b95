package spvtest

import (
	"os"
	"path/filepath"
)

// start is the folder of the package under test, taken before any test leaves it.
var start, _ = os.Getwd()

// Path returns the path of a file in the repository. Unlike runtime.Caller, it works under -trimpath.
func Path(name string) string {
	root := start
	for {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil || root == filepath.Dir(root) {
			return filepath.Join(root, name)
		}
		root = filepath.Dir(root)
	}
}
