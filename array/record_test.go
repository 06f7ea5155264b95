package array

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func structured(header string, data ...byte) []byte {
	return append(append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header))), header...), data...)
}

func TestStructured(t *testing.T) {
	const descr = `[(('Title', 'big id'), '>i2'), ('', '|V1'), ('shape', [('v', '|u1', (2,))], (2,))]`
	a, err := DecodeNPY(structured(`{'descr': `+descr+`, 'fortran_order': True, 'shape': (2, 2), }`,
		0, 1, 9, 1, 2, 3, 4 /**/, 0, 2, 9, 5, 6, 7, 8 /**/, 0, 3, 9, 0, 0, 0, 0 /**/, 1, 0, 9, 0, 0, 0, 9))
	require.NoError(t, err)
	assert.Equal(t, Of([]int16{1, 3, 2, 256}, 2, 2), a.Column(0))
	assert.Equal(t, "shape.v", a.Record.Fields[1].Name())
	assert.Equal(t, Of([]uint8{1, 2, 3, 4, 0, 0, 0, 0, 5, 6, 7, 8, 0, 0, 0, 9}, 2, 2, 2, 2), a.Column(1))

	fields := []Field{a.Record.Fields[1], a.Record.Fields[0]}
	fields[0].Offset, fields[0].Strides = 0, []int{16, 4, 2}
	fields[1].Offset, fields[1].Strides = 8, []int{16}
	moved, err := a.Rearranged(64, fields)
	require.NoError(t, err)
	assert.Equal(t, []byte{1, 0, 2, 0, 3, 0, 4, 0, 1, 0}, moved.Data[:10])

	var file bytes.Buffer
	require.NoError(t, moved.WriteNPY(&file))
	again, err := DecodeNPY(file.Bytes())
	require.NoError(t, err)
	assert.Equal(t, a.Record, again.Record)
	require.NoError(t, Compare(again, a, Tolerance{}))
	again.Data[7] = 4
	assert.EqualError(t, Compare(again, a, Tolerance{}), "field big id: element [0 1] is 4, expected 3 (1 of 4 differ)")
	assert.NoError(t, Compare(again, a, Tolerance{Int: 1}))
}

func TestBadStructured(t *testing.T) {
	for descr, want := range map[string]string{
		`[('a', '<f4')`:                "not a list of",
		`[]`:                           "records are empty",
		`[('a', '|O')]`:                `field "a": dtype "|O"`,
		`[('a', '')]`:                  `field "a": dtype ""`,
		`[('a', '<f4'), ('a', '<f4')]`: "two fields are named",
		`[('a', '<f4', (99999999999, 99999999999))]`: "over the limit",
		`[('a', '<f4', (99999999999999999999999,))]`: "not a list of",
		`[('a', '<f4', (3,))]`:                       "takes 12 bytes",
	} {
		_, err := DecodeNPY(structured(`{'descr': ` + descr + `, 'fortran_order': False, 'shape': (), }`))
		assert.ErrorContains(t, err, want, descr)
	}
}
