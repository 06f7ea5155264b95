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
