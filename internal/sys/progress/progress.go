// Package progress shows how far a long step has come, on a terminal only.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// delay keeps quick steps silent.
const delay = 300 * time.Millisecond

// terminal is nil unless the command has asked for bars: a library must not write to its user's terminal.
var terminal io.Writer

// Enable makes bars appear on standard error, if that is a terminal.
func Enable() {
	info, err := os.Stderr.Stat()
	if err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb" {
		terminal = os.Stderr
	}
}

// Bar is the progress of one step. Its methods may be called concurrently.
type Bar struct {
	mu    sync.Mutex
	start time.Time
	drawn bool
}

// Start returns the bar for a step that starts now. The step must end with [Bar.Clear].
func Start() *Bar { return &Bar{start: time.Now()} }

// Show draws the bar at a fraction from 0 to 1, with a text after it.
func (b *Bar) Show(fraction float64, text string) {
	if terminal == nil || time.Since(b.start) < delay {
		return
	}
	const width = 30
	b.mu.Lock()
	defer b.mu.Unlock()
	done := strings.Repeat("=", int(width*min(max(fraction, 0), 1)))
	_, _ = fmt.Fprintf(terminal, "\r[%-*s] %s\x1b[K", width, done, text) // a bar is not worth a failure
	b.drawn = true
}

// Clear removes the bar until it is next shown.
func (b *Bar) Clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn {
		_, _ = io.WriteString(terminal, "\r\x1b[K")
		b.drawn = false
	}
}
