// The kernels of the self-test, which selftest.go judges. Each entry maps 256 words to 256 words.

func.func @basics(%stage: i32, %in: memref<256xi32>, %out: memref<256xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %c255 = arith.constant 255 : index
  %c256 = arith.constant 256 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32

  // Stores of a constant come first and alone. A lavapipe that was built against too new an LLVM
  // then stores in the wrong lanes, where nearly any other kernel would crash it.
  %stores = arith.cmpi eq, %stage, %zero : i32
  scf.if %stores {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      %i = gpu.global_id x
      %odd = arith.andi %i, %c1 : index
      %even = arith.cmpi eq, %odd, %c0 : index
      scf.if %even {
        memref.store %one, %out[%i] : memref<256xi32>
      }
      gpu.terminator
    }
  }

  %loops = arith.cmpi eq, %stage, %one : i32
  scf.if %loops {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
        workgroup(%sums : memref<64xi32, #gpu.address_space<workgroup>>) {
      %i = gpu.global_id x
      %trips = arith.andi %i, %c7 : index
      %sum = scf.for %k = %c0 to %trips step %c1 iter_args(%total = %zero) -> i32 {
        %next = arith.addi %i, %k : index
        %at = arith.andi %next, %c255 : index
        %v = memref.load %in[%at] : memref<256xi32>
        %more = arith.addi %total, %v : i32
        scf.yield %more : i32
      }
      memref.store %sum, %sums[%tx] : memref<64xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %mirror = arith.subi %c63, %tx : index
      %other = memref.load %sums[%mirror] : memref<64xi32, #gpu.address_space<workgroup>>
      %old = memref.atomic_rmw addi %other, %out[%tx] : (i32, memref<256xi32>) -> i32
      gpu.terminator
    }
  }

  // The quotient is whole, and the small term is lost unless the driver reorders.
  %floats = arith.cmpi eq, %stage, %two : i32
  scf.if %floats {
    scf.parallel (%i) = (%c0) to (%c256) step (%c1) {
      %v = memref.load %in[%i] : memref<256xi32>
      %x = arith.sitofp %v : i32 to f32
      %factor = arith.constant 41.0 : f32
      %huge = arith.constant 1.0e12 : f32
      %product = arith.mulf %x, %factor : f32
      %quotient = arith.divf %product, %x : f32
      %sum = arith.addf %x, %huge : f32
      %lost = arith.subf %sum, %huge : f32
      %result = arith.addf %quotient, %lost : f32
      %whole = arith.fptosi %result : f32 to i32
      memref.store %whole, %out[%i] : memref<256xi32>
      scf.reduce
    }
  }
  return
}

// The rounding error of a square, which is 0 unless the multiply-add is fused.
func.func @fma(%stage: i32, %in: memref<256xi32>, %out: memref<256xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  scf.parallel (%i) = (%c0) to (%c256) step (%c1) {
    %v = memref.load %in[%i] : memref<256xi32>
    %x = arith.sitofp %v : i32 to f32
    %square = arith.mulf %x, %x : f32
    %negated = arith.negf %square : f32
    %error = math.fma %x, %x, %negated : f32
    %whole = arith.fptosi %error : f32 to i32
    memref.store %whole, %out[%i] : memref<256xi32>
    scf.reduce
  }
  return
}

// The sum of the ids in each subgroup, which tells its size and its members.
func.func @subgroups(%stage: i32, %in: memref<256xi32>, %out: memref<256xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c128 = arith.constant 128 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %v = arith.index_cast %i : index to i32
    %sum = gpu.subgroup_reduce add %v : (i32) -> i32
    memref.store %sum, %out[%i] : memref<256xi32>
    gpu.terminator
  }
  return
}
