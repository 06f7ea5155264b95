//go:build unix

package atomicfile

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each mishap strikes a process of its own, while that writes the second of two files.
func TestMishapsLeaveOldFiles(t *testing.T) {
	for name, c := range map[string]struct {
		strike func(io.Writer) error
		ending string
	}{
		"terminated": {func(io.Writer) error {
			defer time.Sleep(time.Minute)
			return syscall.Kill(os.Getpid(), syscall.SIGTERM)
		}, "signal: terminated"},
		"full": {func(w io.Writer) error {
			if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: 100}); err != nil {
				panic(err)
			}
			_, err := w.Write(make([]byte, 1000))
			return err
		}, "exit status 7"},
	} {
		t.Run(name, func(t *testing.T) {
			if dir := os.Getenv("ATOMICFILE_DIR"); dir != "" {
				ExitOnInterrupt()
				require.Error(t, Write(Bytes(filepath.Join(dir, "first"), []byte("new")), File{filepath.Join(dir, "second"), c.strike}))
				os.Exit(7)
			}
			dir := t.TempDir()
			require.NoError(t, Write(Bytes(filepath.Join(dir, "first"), []byte("old"))))
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), "ATOMICFILE_DIR="+dir)
			assert.EqualError(t, child.Run(), c.ending)
			assertOnlyOldFirst(t, dir)
		})
	}
}
