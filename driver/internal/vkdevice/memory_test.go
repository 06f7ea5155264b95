package vkdevice

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBlockHandsOutEachByteOnce(t *testing.T) {
	const size = 1000
	k := &block{gaps: []extent{{0, size}}}
	random := rand.New(rand.NewPCG(1, 2))
	var held []extent
	for range 5000 {
		want, alignment := 1+random.Int64N(60), int64(1)<<random.IntN(5)
		room, ok := k.take(want, alignment)
		if !ok {
			at := random.IntN(len(held))
			k.give(held[at])
			held = slices.Delete(held, at, at+1)
			continue
		}
		require.True(t, room.start%alignment == 0 && room.end == room.start+want && room.end <= size)
		require.False(t, slices.ContainsFunc(held, func(e extent) bool { return e.start < room.end && room.start < e.end }))
		held = append(held, room)
	}
	for _, room := range held {
		k.give(room)
	}
	require.Equal(t, []extent{{0, size}}, k.gaps)
}
