package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEncode(t *testing.T) {
	v := newVocabulary("[UNK]\n[CLS]\n[SEP]\nnap\nnapp\n##ing\n##s\n,\n$\n")
	assert.Equal(t, []int64{1, 4, 5, 7, 3, 6, 8, 0, 2}, v.encode(" Napping,naps $napé"))
	assert.Equal(t, []int64{1, 2}, v.encode(""))
	assert.Len(t, v.encode(strings.Repeat("nap ", 1000)), maxTokens)
}
