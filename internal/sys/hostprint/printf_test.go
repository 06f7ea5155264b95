package hostprint

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
)

// The texts are those of glibc, apart from the last three rows.
func TestPrintf(t *testing.T) {
	for _, c := range [][]string{
		{"%d %i %u %5d|%-5d|%05d %+d", "-1 2 4294967295    42|42   |-0042 +7", "i32=-1", "i32=2", "i32=-1", "i32=42", "i32=42", "i32=-42", "i32=7"},
		{"%x %#X %#06x %#x %o %c 100%%", "ffffffff 0XAB 0x00ab 0 10 A 100%", "i32=-1", "i32=171", "i32=171", "i32=0", "i32=8", "i32=65"},
		{"%lld %lu %hhd %d", "-5000000000 5000000000 -3 1", "i64=-5000000000", "i64=5000000000", "i8=-3", "i1=1"},
		{"%f %.2f %8.3e %g %g %G %.f", "0.100000 2.50 1.235e+03 0.1 1e+06 1E-07 2", "f32=0.1", "f16=2.5", "f64=1234.56", "f32=0.1", "f32=1e6", "f64=1e-7", "f32=2.5"},
		{"%f %5F %+g %a %A", "-inf   NAN +inf 0x1.8p+1 0X1P-10", "f32=-inf", "f32=nan", "f32=inf", "f32=3", "f32=0.0009765625"},
		{"%1.1v3f; %v2u; %ul", "1.0, 2.0, 3.0; 4, 5; 6", "3xf32=1,2,3", "2xi32=4,5", "i64=6"},
		{"%d %f %x", "0.5 2.000000 3f800000", "f32=0.5", "i32=2", "f32=1"},
		{"%d %d %n %", "1 %d %n %", "i32=1"},
	} {
		var args []*array.Array
		for _, text := range c[2:] {
			a, err := array.Parse(text, 0)
			require.NoError(t, err)
			args = append(args, a)
		}
		assert.Equal(t, c[1], Printf(c[0], args))
	}
}
