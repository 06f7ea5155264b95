package ir

import "strings"

const (
	lowerTosa = "mlir-opt --pass-pipeline='builtin.module(tosa-to-mlprogram,func.func(tosa-optional-decompositions,tosa-to-scf," +
		"tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-arith{include-apply-rescale},canonicalize))'"
	lowerShape = "mlir-opt --pass-pipeline='builtin.module(func.func(shape-to-shape-lowering),convert-shape-to-std,convert-shape-constraints,canonicalize)'"
	// Dynamic sizes come out of StableHLO's pass as ops of the shape dialect.
	lowerStableHLO = "--stablehlo-legalize-to-linalg FILE | " + lowerShape
)

// loweringHint returns the end of the error for an op or type of a dialect that stands above linalg.
func loweringHint(name string) string {
	dialect, op, _ := strings.Cut(name, ".")
	switch dialect {
	case "tosa":
		return "; lower tosa to linalg first: " + lowerTosa
	case "torch", "torch_c":
		return `; lower torch to linalg first: export with torch-mlir's output_type="linalg-on-tensors"`
	case "iree_linalg_ext":
		return "; of that dialect, spvgen reads scan, scatter, sort and topk"
	case "shape":
		return "; lower it first: " + lowerShape
	case "mhlo":
		return "; turn mhlo into stablehlo first, and lower that to linalg: stablehlo-opt " + lowerStableHLO
	case "chlo":
		return "; lower it to linalg first: stablehlo-opt --chlo-legalize-to-stablehlo " + lowerStableHLO
	case "stablehlo":
		switch op {
		case "if", "case", "while", "sort", "fft", "cholesky", "triangular_solve", "custom_call":
			return "; StableHLO has no pass that lowers it to linalg"
		}
		return "; lower it to linalg first: stablehlo-opt " + lowerStableHLO
	}
	return ""
}
