package target

import "fmt"

// MatrixShape is a product of an M x K and a K x N matrix that a subgroup computes with SPV_KHR_cooperative_matrix.
type MatrixShape struct {
	M int64 `json:"m"`
	N int64 `json:"n"`
	K int64 `json:"k"`
	// Operand is the element type of both factors: f16, si8 or ui8. Result is that of the sum: f16, f32 or i32.
	Operand string `json:"operand"`
	Result  string `json:"result"`
}

func (s MatrixShape) String() string {
	return fmt.Sprintf("%dx%dx%d %s to %s", s.M, s.N, s.K, s.Operand, s.Result)
}

// nvidiaMatrices are the largest shapes that Turing and later report for each type.
func nvidiaMatrices() []MatrixShape {
	return []MatrixShape{
		{16, 16, 16, "f16", "f16"},
		{16, 16, 16, "f16", "f32"},
		{16, 16, 32, "si8", "i32"},
		{16, 16, 32, "ui8", "i32"},
	}
}
