package pages

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTrackedBytesAreForgotten(t *testing.T) {
	all := make([]byte, 100)
	var forgotten [][2]int
	stop := Track(all[10:50], func(offset, size int) { forgotten = append(forgotten, [2]int{offset, size}) })
	Done(all[:10])
	Done(all[15:20])
	Done(all[50:])
	stop()
	Done(all[15:20])
	assert.Equal(t, [][2]int{{5, 5}}, forgotten)
}
