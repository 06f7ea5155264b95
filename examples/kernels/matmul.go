package main

import "github.com/spvgen/spvgen/gpu"

const (
	// A workgroup has side by side invocations, each of which computes each by each elements of the product.
	side, each = 8, 4
	tile       = side * each
)

// panels are the parts of the two factors that a workgroup is multiplying.
type panels struct {
	a [tile][side]float32
	b [side][tile]float32
}

// MatMul sets c to the product of a and b. Their sizes are m by n, m by k and k by n.
//
//spvgen:kernel
func MatMul(m, n, k int, a, b, c []float32) {
	grid := gpu.XY((n+tile-1)/tile, (m+tile-1)/tile)
	gpu.Workgroups(grid, gpu.XY(side, side), func(at gpu.Invocation, shared *panels) {
		x, y := at.Local.X, at.Local.Y
		top, left := at.Group.Y*tile, at.Group.X*tile
		var sums [each][each]float32
		for start := 0; start < k; start += side {
			for i := range each {
				shared.a[y+i*side][x] = element(a, m, k, top+y+i*side, start+x)
				shared.b[y][x+i*side] = element(b, k, n, start+y, left+x+i*side)
			}
			at.Barrier()
			for depth := range side {
				for i := range each {
					for j := range each {
						sums[i][j] += shared.a[y+i*side][depth] * shared.b[depth][x+j*side]
					}
				}
			}
			at.Barrier()
		}
		for i := range each {
			for j := range each {
				if row, column := top+y+i*side, left+x+j*side; row < m && column < n {
					c[row*n+column] = sums[i][j]
				}
			}
		}
	})
}

// element reads a matrix, which has zeros beyond its edges.
func element(matrix []float32, rows, columns, row, column int) float32 {
	if row < rows && column < columns {
		return matrix[row*columns+column]
	}
	return 0
}
