package tile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/spirv/spec"
)

const productOfBytes = `
func.func @main(%x: memref<LEFTxi8>, %w: memref<RIGHTxi8>, %y: memref<OUTxi32>, %zx: i32, %zw: i32) {
  linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (ORDER)>, affine_map<(m, n, k) -> (m, n)>],
                  iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : memref<LEFTxi8>, memref<RIGHTxi8>) outs(%y : memref<OUTxi32>) {
  ^bb0(%a: i8, %b: i8, %sum: i32):
    %as = arith.extsi %a : i8 to i32
    %au = arith.extui %a : i8 to i32
    %bs = arith.extsi %b : i8 to i32
    %bu = arith.extui %b : i8 to i32
    %az = arith.subi %au, %zx : i32
    %bz = arith.subi %bs, %zw : i32
    %p = arith.muli FACTORS : i32
    %r = arith.addi %sum, %p : i32
    linalg.yield %r : i32
  }
  return
}`

func TestProductsOfBytesUseDotInstructions(t *testing.T) {
	as := preset(t, "nvidia")
	as.Matrices = nil
	device := devices.Soft(t, soft.Options{Target: as, Sanitize: true})
	for _, c := range []struct {
		left, right, out, order, factors string
		want                             spec.Op
	}{
		{"1x512", "9x512", "1x9", "n, k", "%as, %bs", spec.OpSDot},
		{"2x512", "9x512", "2x9", "n, k", "%au, %bu", spec.OpUDot},
		{"1x512", "9x512", "1x9", "n, k", "%az, %bz", spec.OpSUDot},
		{"1x512", "9x512", "1x9", "n, k", "%as, %bz", spec.OpSDot},
		{"33x80", "50x80", "33x50", "n, k", "%as, %bs", spec.OpSDot},
		{"33x80", "80x48", "33x48", "k, n", "%au, %bs", spec.OpSUDot},
		{"17x36", "36x21", "17x21", "k, n", "%bu, %au", spec.OpUDot},
	} {
		t.Run(c.left+"/"+c.right+"/"+c.factors, func(t *testing.T) {
			source := strings.NewReplacer("LEFT", c.left, "RIGHT", c.right, "OUT", c.out, "ORDER", c.order, "FACTORS", c.factors).Replace(productOfBytes)
			p, err := e2e.Compile(t, source, compiler.Options{Target: as})
			require.NoError(t, err)
			assert.Positive(t, e2e.MostInAKernel(p, c.want))
			args, err := p.RandomArgs(0)
			require.NoError(t, err)
			for _, bytes := range args[:2] {
				for i := range bytes.Len() {
					bytes.SetBits(i, uint64(i*i*7+i*101+bytes.Len())&0xFF)
				}
			}
			check(t, device, compiler.Options{Target: as}, source, args)
		})
	}
}
