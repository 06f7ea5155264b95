package scf2gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
)

const strayAccess = `func.func @main(%m: memref<SIZExELEM>, %places: memref<4xi32>, %out: memref<4xELEM>) {
	%c0 = arith.constant 0 : index
	%c1 = arith.constant 1 : index
	%c4 = arith.constant 4 : index
	%three = arith.constant 3 : ELEM
	scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
		%place = memref.load %places[%i] : memref<4xi32>
		%at = arith.index_cast %place : i32 to index
		ACCESS
		memref.store %old, %out[%i] : memref<4xELEM>
	}
	return
}`

func TestStrayAccessesAreDropped(t *testing.T) {
	// The key is what the access makes of 2.
	accesses := map[int]string{
		3: "%old = memref.load %m[%at] : memref<SIZExELEM>\nmemref.store %three, %m[%at] : memref<SIZExELEM>",
		5: "%old = memref.atomic_rmw addi %three, %m[%at] : (ELEM, memref<SIZExELEM>) -> ELEM",
		6: "%old = memref.atomic_rmw muli %three, %m[%at] : (ELEM, memref<SIZExELEM>) -> ELEM",
	}
	devices.Each(t, func(t *testing.T, device *driver.Device) {
		for last, access := range accesses {
			for _, c := range [][2]string{{"4", "i8"}, {"?", "i8"}, {"?", "i16"}, {"4", "i32"}, {"?", "i32"}} {
				source := strings.NewReplacer("SIZE", c[0], "ELEM", c[1]).Replace(strings.Replace(strayAccess, "ACCESS", access, 1))
				p, err := e2e.Compile(t, source, compiler.Options{Target: device.Target()})
				require.NoError(t, err)
				args := parseAll(t, fmt.Sprintf("4x%s=2 4xi32=3,1000,100000000,-100000000 4x%[1]s=9", c[1]))
				exe, err := device.Load(p)
				require.NoError(t, err)
				_, err = exe.Call(t.Context(), args...)
				exe.Close()
				require.NoError(t, err)
				want := parseAll(t, fmt.Sprintf("4x%s=2,2,2,%d 4x%[1]s=2,0,0,0", c[1], last))
				assert.Equal(t, want, []*array.Array{args[0], args[2]}, source)
			}
		}
	})
}

func parseAll(t *testing.T, texts string) (list []*array.Array) {
	for text := range strings.FieldsSeq(texts) {
		a, err := array.Parse(text, 0)
		require.NoError(t, err)
		list = append(list, a)
	}
	return list
}
