package scf2spirv_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStrayAccessesAreDropped(t *testing.T) {
	accesses := map[string]string{
		"store": "%%old = memref.load %%m[%%at] : %[1]s\nmemref.store %%one, %%m[%%at] : %[1]s",
		"add":   "%%old = memref.atomic_rmw addi %%one, %%m[%%at] : (%[2]s, %[1]s) -> %[2]s",
		"swaps": "%%old = memref.atomic_rmw muli %%one, %%m[%%at] : (%[2]s, %[1]s) -> %[2]s",
	}
	onDevices(t, func(t *testing.T, m machine) {
		for name, access := range accesses {
			for _, elem := range []string{"i8", "i16", "i32"} {
				for _, size := range []string{"16", "?"} {
					text := kernel(fmt.Sprintf("%%m: memref<%sx%s>, %%places: memref<4xi32>, %%out: memref<4x%[2]s>", size, elem), 4, fmt.Sprintf(`
						%%one = arith.constant 3 : %[2]s
						%%place = memref.load %%places[%%i] : memref<4xi32>
						%%at = arith.index_cast %%place : i32 to index
						`+access+`
						memref.store %%old, %%out[%%i] : memref<4x%[2]s>`, "memref<"+size+"x"+elem+">", elem))
					args := m.call(t, text, "16x"+elem+"=2", "4xi32=15,1000,100000000,-100000000", "4x"+elem+"=9")
					last := map[string]int{"store": 3, "add": 5, "swaps": 6}[name]
					assert.Equal(t, fmt.Sprintf("[2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 %d] [2 0 0 0]", last), show(args[0])+" "+show(args[2]), text)
				}
			}
		}
	})
}
