package transform_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// around returns a function with a loop of %n trips around body, which makes %next of %u.
func around(body string) string {
	return `func.func @main(%n: index, %at: index, %a: tensor<8xf32>, %t: tensor<8xf32>) -> tensor<8xf32> {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%zero = arith.constant 0.0 : f32
%r = scf.for %i = %c0 to %n step %c1 iter_args(%u = %t) -> tensor<8xf32> {
` + body + `
scf.yield %next : tensor<8xf32>
}
return %r : tensor<8xf32>
}`
}

const (
	addToStart = `%old = tensor.extract_slice %u[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
%new = arith.addf %old, %part : tensor<4xf32>
%next = tensor.insert_slice %new into %u[0] [4] [1] : tensor<4xf32> into tensor<8xf32>`
	licm = "%l = find(\"scf.for\")\ntransform.apply_licm to %l : !op\n"
)

func TestHoistingAddsNoErrorToALoopWithoutTrips(t *testing.T) {
	const (
		subsets = licm + "transform.loop.hoist_loop_invariant_subsets %l : !op\n"
		pads    = "%p = find(\"tensor.pad\")\n%h = transform.structured.hoist_pad %p by 1 loops $1\n"
		pad     = " low[0] high[1] {\n^bb0(%j: index):\ntensor.yield %zero : f32\n} : tensor<3xf32> to tensor<4xf32>\n"
	)
	for _, c := range []struct{ name, payload, steps string }{
		{"slice", around("%part = tensor.extract_slice %a[%at] [4] [1] : tensor<8xf32> to tensor<4xf32>\n" + addToStart), licm},
		{"read", around(`%v = vector.transfer_read %a[%at], %zero {in_bounds = [true]} : tensor<8xf32>, vector<4xf32>
%next = vector.transfer_write %v, %u[%i] {in_bounds = [true]} : vector<4xf32>, tensor<8xf32>`), licm},
		{"lookup in a body", around(`%part = tensor.generate {
^bb0(%j: index):
%k = arith.addi %at, %j : index
%x = tensor.extract %a[%k] : tensor<8xf32>
tensor.yield %x : f32
} : tensor<4xf32>
` + addToStart), licm},
		{"carried slice", around(`%old = tensor.extract_slice %u[%at] [4] [1] : tensor<8xf32> to tensor<4xf32>
%new = arith.addf %old, %old : tensor<4xf32>
%next = tensor.insert_slice %new into %u[%at] [4] [1] : tensor<4xf32> into tensor<8xf32>`), subsets},
		{"carried vector", around(`%old = vector.transfer_read %u[%at], %zero {in_bounds = [true]} : tensor<8xf32>, vector<4xf32>
%new = arith.addf %old, %old : vector<4xf32>
%next = vector.transfer_write %new, %u[%at] {in_bounds = [true]} : vector<4xf32>, tensor<8xf32>`), subsets},
		{"padded input", around("%s = tensor.extract_slice %a[%at] [3] [1] : tensor<8xf32> to tensor<3xf32>\n%part = tensor.pad %s" + pad + addToStart), pads},
		{"padded output", around("%s = tensor.extract_slice %u[%at] [3] [1] : tensor<8xf32> to tensor<3xf32>\n%old = tensor.pad %s" + pad +
			`%new = linalg.map outs(%old : tensor<4xf32>) (%x: f32) {
%y = arith.addf %x, %x : f32
linalg.yield %y : f32
}
%back = tensor.extract_slice %new[0] [3] [1] : tensor<4xf32> to tensor<3xf32>
%next = tensor.insert_slice %back into %u[%at] [3] [1] : tensor<3xf32> into tensor<8xf32>`), pads},
		{"allocation", around(`%m = memref.alloc(%at) : memref<?xf32>
%x = tensor.extract %a[%i] : tensor<8xf32>
linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
%y = memref.load %m[%i] : memref<?xf32>
%next = tensor.insert %y into %u[%i] : tensor<8xf32>`), "transform.bufferization.buffer_loop_hoisting %f : !op\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			compile(t, scripted(c.payload, c.steps), "index=0", "index=-100")
			compile(t, scripted(c.payload, c.steps), "index=2", "index=3")
		})
	}
}

func TestASliceIsHoistedIfItIsInBoundsOrItsLoopRuns(t *testing.T) {
	payload := around("%part = tensor.extract_slice %a[%at] [4] [1] : tensor<8xf32> to tensor<4xf32>\n" + addToStart)
	for _, payload := range []string{strings.Replace(payload, "%a[%at]", "%a[%c1]", 1), strings.Replace(payload, "to %n", "to %c1", 1)} {
		module, _, err := interpret(scripted(payload, licm))
		if assert.NoError(t, err) {
			assert.Regexp(t, `(?s)tensor.extract_slice %arg2.*scf.for`, module.String())
		}
	}
}
