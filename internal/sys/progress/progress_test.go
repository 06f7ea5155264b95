package progress

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlySlowStepsDrawABar(t *testing.T) {
	var screen strings.Builder
	terminal = &screen
	defer func() { terminal = nil }()

	bar := &Bar{start: time.Now().Add(time.Hour)}
	bar.Show(0.1, "quick")
	bar.Clear()
	require.Empty(t, screen.String())

	bar.start = time.Now().Add(-delay)
	bar.Show(0.1, "slow")
	bar.Clear()
	require.Equal(t, "\r[===                           ] slow\x1b[K\r\x1b[K", screen.String())
}
