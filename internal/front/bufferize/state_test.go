package bufferize_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvgen/spvgen/array"
	"github.com/spvgen/spvgen/driver"
	"github.com/spvgen/spvgen/driver/soft"
	"github.com/spvgen/spvgen/internal/compiler"
	"github.com/spvgen/spvgen/internal/spvtest/devices"
	"github.com/spvgen/spvgen/internal/spvtest/e2e"
	"github.com/spvgen/spvgen/internal/spvtest/passtest"
	plans "github.com/spvgen/spvgen/program"
)

const stateBytes = 512 * 32 * 4

// updates make %new from %old, given a row %x and a position %i. Some also give the row %y.
var updates = map[string]string{
	"insert_slice": `%new = tensor.insert_slice %x into %old[%i, 0] [1, 32] [1, 1] : $X into $S`,
	"insert": `
		%e = tensor.extract %x[%c0, %c1] : $X
		%new = tensor.insert %e into %old[%i, %i] : $S`,
	"accumulate": `
		%s = tensor.extract_slice %old[%i, 0] [1, 32] [1, 1] : $S to $X
		%t = arith.addi %s, %x : $X
		%new = tensor.insert_slice %t into %old[%i, 0] [1, 32] [1, 1] : $X into $S`,
	"move a row": `
		%s = tensor.extract_slice %old[1, 0] [1, 32] [1, 1] : $S to $X
		%new = tensor.insert_slice %s into %old[%i, 0] [1, 32] [1, 1] : $X into $S`,
	"keep the old row": `
		%y = tensor.extract_slice %old[%i, 0] [1, 32] [1, 1] : $S to $X
		%new = tensor.insert_slice %x into %old[%i, 0] [1, 32] [1, 1] : $X into $S`,
	"scatter": `
		%at = tensor.from_elements %i : tensor<1xindex>
		%new = tensor.scatter %x into %old[%at] scatter_dims([0]) unique : ($X, $S, tensor<1xindex>) -> $S`,
	"index_put": `
		%n = arith.index_cast %i : index to i32
		%at = tensor.from_elements %n : tensor<1x1xi32>
		%new = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false) ins(%x, %at : $X, tensor<1x1xi32>) outs(%old : $S) {
		^bb0(%u: i32, %o: i32):
			tm_tensor.yield %u : i32
		} -> $S`,
	"loop": `
		%new = scf.for %k = %c1 to %i step %c1 iter_args(%t = %old) -> $S {
			%u = tensor.insert_slice %x into %t[%k, 0] [1, 32] [1, 1] : $X into $S
			scf.yield %u : $S
		}`,
	"loop of scatters": `
		%new = scf.for %k = %c1 to %i step %c1 iter_args(%t = %old) -> $S {
			%at = tensor.from_elements %k : tensor<1xindex>
			%u = tensor.scatter %x into %t[%at] scatter_dims([0]) unique : ($X, $S, tensor<1xindex>) -> $S
			scf.yield %u : $S
		}`,
	"forall": `
		%new = scf.forall (%k) in (%i) shared_outs(%t = %old) -> $S {
			scf.forall.in_parallel { tensor.parallel_insert_slice %x into %t[%k, 0] [1, 32] [1, 1] : $X into $S }
		}`,
	"branch": `
		%p = arith.cmpi sgt, %i, %c1 : index
		%new = scf.if %p -> $S {
			%u = tensor.insert_slice %x into %old[%i, 0] [1, 32] [1, 1] : $X into $S
			scf.yield %u : $S
		} else {
			scf.yield %old : $S
		}`,
	"then a product over the rows in use": `
		%new = tensor.insert_slice %x into %old[%i, 0] [1, 32] [1, 1] : $X into $S
		%n = arith.addi %i, %c1 : index
		%used = tensor.extract_slice %new[0, 0] [%n, 32] [1, 1] : $S to tensor<?x32xi32>
		%e = tensor.empty(%n) : tensor<1x?xi32>
		%seven = arith.constant 7 : i32
		%w = linalg.fill ins(%seven : i32) outs(%e : tensor<1x?xi32>) -> tensor<1x?xi32>
		%y = linalg.matmul ins(%w, %used : tensor<1x?xi32>, tensor<?x32xi32>) outs(%x : $X) -> $X`,
}

// holders keep the state around an update, which stands for %s.
var holders = map[string]string{
	"global": `ml_program.global private mutable @g(dense<3> : $S) : $S
		func.func @main(%%x: $X, %%i: index) -> $X { $C
			%%old = ml_program.global_load @g : $S
			%s
			ml_program.global_store @g = %%new : $S
			return %%y : $X }`,
	"memref": `func.func @main(%%x: $X, %%i: index, %%m: $M) -> $X { $C
			%%old = bufferization.to_tensor %%m restrict writable : $M to $S
			%s
			bufferization.materialize_in_destination %%new in writable %%m : ($S, $M) -> ()
			return %%y : $X }`,
	"argument": `func.func @main(%%x: $X, %%i: index, %%old: $S) -> ($X, $S) { $C
			%s
			return %%y, %%new : $X, $S }`,
}

func stateProgram(holder, update, rows string) string {
	if !strings.Contains(update, "%y =") {
		update += "\n%y = tensor.extract_slice %new[%i, 0] [1, 32] [1, 1] : $S to $X"
	}
	return strings.NewReplacer("$S", "tensor<"+rows+"x32xi32>", "$M", "memref<"+rows+"x32xi32>", "$X", "tensor<1x32xi32>",
		"$C", "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index").Replace(fmt.Sprintf(holder, update))
}

func load(t *testing.T, source string) (*driver.Device, *plans.Program, *driver.Executable) {
	t.Helper()
	device := devices.Soft(t, soft.Options{Sanitize: true})
	p, err := e2e.Compile(t, source, compiler.Options{Target: device.Target()})
	require.NoError(t, err, source)
	exe, err := device.Load(p)
	require.NoError(t, err)
	t.Cleanup(exe.Close)
	return device, p, exe
}

func parseArrays(t *testing.T, inputs ...string) (arrays []*array.Array) {
	t.Helper()
	for i, input := range inputs {
		a, err := array.Parse(input, uint64(i))
		require.NoError(t, err)
		arrays = append(arrays, a)
	}
	return arrays
}

// checkInPlace compares a call with the interpreter. The result at position result goes to the buffer of an argument.
func checkInPlace(t *testing.T, source string, inputs []string, result, argument int) {
	t.Helper()
	device, _, exe := load(t, source)
	want := passtest.Run(t, passtest.Parse(t, source), inputs...)
	var args, results []driver.Value
	for _, a := range parseArrays(t, inputs...) {
		args = append(args, a)
	}
	for _, a := range want[len(inputs):] {
		room, err := array.New(a.DType, a.Shape...)
		require.NoError(t, err)
		results = append(results, room)
	}
	state, err := device.Upload(t.Context(), args[argument].(*array.Array))
	require.NoError(t, err)
	defer state.Close()
	args[argument], results[result] = state, state
	require.NoError(t, exe.CallInto(t.Context(), results, args...), source)
	results[result], err = state.Download(t.Context())
	require.NoError(t, err)
	for i, got := range slices.Concat(args, results) {
		if i != argument {
			require.Equal(t, want[i].Data, got.(*array.Array).Data, "array %d of\n%s", i, source)
		}
	}
}

// With no second buffer as large as the state, nothing can copy it whole.
func TestStateIsUpdatedInPlace(t *testing.T) {
	for name, update := range updates {
		for _, kind := range []string{"global 512", "memref 512", "memref ?", "argument 512", "argument ?"} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				holder, rows, _ := strings.Cut(kind, " ")
				source := stateProgram(holders[holder], update, rows)
				_, p, exe := load(t, source)
				inputs := []string{"1x32xi32", "i64=5", "512x32xi32"}[:len(p.Args)]
				want, args := passtest.Run(t, passtest.Parse(t, source), inputs...), parseArrays(t, inputs...)
				call, err := exe.Bind(args...)
				require.NoError(t, err)
				require.NoError(t, call.Run(t.Context()))
				buffers := int(call.Stats().DeviceBytes / stateBytes)
				if holder == "argument" {
					assert.Equal(t, 2, buffers)
					assertStartsAsCopy(t, p, 2)
					checkInPlace(t, source, inputs, 1, 2)
				} else {
					assert.Equal(t, 1, buffers)
				}

				_, _, exe = load(t, source)
				results, err := exe.Call(t.Context(), args...)
				require.NoError(t, err)
				for i, got := range append(args, results...) {
					assert.Equal(t, want[i].Data, got.Data, "array %d", i)
				}
			})
		}
	}
}

// assertStartsAsCopy checks that the only step to use an argument is a copy, which the driver can skip.
func assertStartsAsCopy(t *testing.T, p *plans.Program, argument int) {
	t.Helper()
	var register plans.Buf = -1
	var users []plans.Op
	var visit func(steps []plans.Step)
	visit = func(steps []plans.Step) {
		for _, s := range steps {
			if s.Op == plans.OpArg && s.Index == argument {
				register = s.OutBufs[0]
			} else if slices.Contains(s.Bufs, register) {
				users = append(users, s.Op)
			}
			visit(slices.Concat(s.Cond, s.Body, s.Else))
		}
	}
	visit(p.Plan.Steps)
	assert.Equal(t, []plans.Op{plans.OpCopy}, users)
}

func TestLoadsAndStoresInControlFlow(t *testing.T) {
	source := stateProgram(`ml_program.global private mutable @g(dense<3> : $S) : $S
		func.func @main(%%x: $X, %%i: index) -> $X { $C
			scf.for %%k = %%c0 to %%i step %%c1 {
				%%old = ml_program.global_load @g : $S
				%%p = arith.cmpi sgt, %%k, %%c1 : index
				scf.if %%p {
					%%u = tensor.insert_slice %%x into %%old[%%k, 0] [1, 32] [1, 1] : $X into $S
					ml_program.global_store @g = %%u : $S
				}
			}
			%%new = ml_program.global_load @g : $S
			%s
			return %%y : $X }`, "%y = tensor.extract_slice %new[3, 0] [1, 32] [1, 1] : $S to $X", "512")
	assert.Equal(t, 2, countCopies(passtest.Preserves(t, source, run, []string{"1x32xi32", "i64=5"})), "the row, and the result")
}

func TestFailedAssertionBeforeTheStoreLeavesTheState(t *testing.T) {
	_, _, exe := load(t, stateProgram(holders["global"], updates["insert_slice"]+`
		%fine = arith.cmpi ne, %i, %c1 : index
		cf.assert %fine, "not row 1"
		%y = tensor.extract_slice %new[1, 0] [1, 32] [1, 1] : $S to $X`, "512"))
	for _, position := range []string{"i64=1", "i64=512"} {
		_, err := exe.Call(t.Context(), parseArrays(t, "1x32xi32=9", position)...)
		require.ErrorIs(t, err, driver.ErrAssertion)
	}
	results, err := exe.Call(t.Context(), parseArrays(t, "1x32xi32=9", "i64=2")...)
	require.NoError(t, err)
	assert.Equal(t, parseArrays(t, "1x32xi32=3")[0].Data, results[0].Data)
}

func TestRandomStateOnADevice(t *testing.T) {
	for seed := range uint64(*programs / 10) {
		checkInPlace(t, randomStatefulProgram(seed), statefulInputs[seed%2], 0, 0)
	}
}
