// Scripts, parallel workers, affine loops, matrices and LLVM's functions, as IREE 3.14 prints them.
#executable_target_b = #hal.executable.target<"a", "b">
#map = affine_map<(d0)[s0] -> (d0, s0)>
module {
  llvm.mlir.global external @shared() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<0 x i8>
  llvm.mlir.global private unnamed_addr constant @greeting("abc") {addr_space = 0 : i32}
  llvm.mlir.global internal @count(1 : i32) {addr_space = 0 : i32} : i32
  llvm.mlir.global internal @computed() {addr_space = 0 : i32} : i32 {
    %0 = llvm.mlir.constant(2 : i32) : i32
    llvm.return %0 : i32
  }
  llvm.func internal fastcc @again(%arg0: i32 {llvm.noundef}) -> i32 attributes {my.note} {
    %0 = llvm.call fastcc @again(%arg0) : (i32) -> i32
    llvm.return %0 : i32
  }
  llvm.func @print(!llvm.ptr, ...)
  llvm.func @pair(!llvm.struct<(i32, ptr<1>)>, vector<2xf32>) -> !llvm.struct<(f32, f32)>
  llvm.func hidden @log(%arg0: !llvm.ptr) {
    llvm.call @print(%arg0) vararg(!llvm.func<void (ptr, ...)>) : (!llvm.ptr) -> ()
    llvm.return
  }
  func.func @loops(%arg0: index, %arg1: memref<?x?xf32>, %arg2: f32) {
    %0 = affine.for %arg3 = max #map(%arg0)[%arg0] to %arg0 step 2 iter_args(%arg4 = %arg2) -> (f32) {
      affine.yield %arg4 : f32
    }
    affine.for %arg3 = -1 to 4 {
      %1 = affine.load %arg1[%arg3 + symbol(%arg0), %arg3 floordiv 2] : memref<?x?xf32>
      affine.store %1, %arg1[0, %arg3 * 3] : memref<?x?xf32>
    } {my.note}
    scf.parallel (%arg3) = (%arg0) to (%arg0) step (%arg0) {
      scf.reduce
    }
    return
  }
  func.func @matrices(%arg0: memref<32x32xf16>, %arg1: memref<32x32xf16, 3>, %arg2: index, %arg3: f16) {
    %0 = gpu.subgroup_mma_load_matrix %arg0[%arg2, %arg2] leadDimension 32 : memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    %1 = gpu.subgroup_mma_load_matrix %arg0[%arg2, %arg2] leadDimension 32 transpose : memref<32x32xf16> -> !gpu.mma_matrix<16x16xf16, "BOp">
    %2 = gpu.subgroup_mma_constant_matrix %arg3 : !gpu.mma_matrix<16x16xf16, "COp">
    %3 = gpu.subgroup_mma_compute %0, %1, %2 : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
    %4 = gpu.subgroup_mma_elementwise addf %3, %2 : (!gpu.mma_matrix<16x16xf16, "COp">, !gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
    gpu.subgroup_mma_store_matrix %4, %arg0[%arg2, %arg2] leadDimension 32 : !gpu.mma_matrix<16x16xf16, "COp">, memref<32x32xf16>
    %5 = nvgpu.device_async_copy %arg0[%arg2, %arg2], %arg1[%arg2, %arg2], 8, %arg2 bypassL1 : memref<32x32xf16> to memref<32x32xf16, 3>
    %6 = nvgpu.device_async_create_group %5
    nvgpu.device_async_wait %6 numGroups = 1
    return
  }
  func.func @workers(%arg0: tensor<8xf32>, %arg1: index, %arg2: i1) {
    %0:2 = pcf.generic sync true scope(#pcf.sequential) initialize {
      %1 = pcf.alloc() : !pcf.sref<4xf32, #pcf.sequential>
      pcf.yield %1 : !pcf.sref<4xf32, #pcf.sequential>
    } -> (%arg3: !pcf.sref<4xf32, #pcf.sequential>)
      execute(%ref = %arg0, %ref_0)[%id: index, %count: index]
           : (!pcf.sref<8xf32, #pcf.sequential>, !pcf.sref<?xf32, #pcf.sequential>)
          -> (tensor<8xf32>, tensor<?xf32>{%arg1}) {
      %1 = pcf.read_slice %arg3[0] [4] [1] : !pcf.sref<4xf32, #pcf.sequential> to vector<4xf32>
      pcf.br.cond_return %arg2 ^bb1
    ^bb1:  // pred: ^bb0
      pcf.write_slice %1 into %ref[%id] [4] [1] : vector<4xf32> into !pcf.sref<8xf32, #pcf.sequential>
      pcf.return
    }
    pcf.loop scope(#pcf.sequential) count(%arg1, %arg1)
      execute[%id: index, %id_0: index] {
      pcf.return
    } {my.note}
    return
  }
  hal.executable private @x {
    hal.executable.variant public @v target(#executable_target_b) {
      hal.executable.constant.block(%arg0: !hal.device) -> (i32, i32) as ("a", "b") {
        %c0_i32 = arith.constant 0 : i32
        hal.return %c0_i32, %c0_i32 : i32, i32
      }
      hal.executable.constant.block() -> i32 as "c" {
        %c0_i32 = arith.constant 0 : i32
        hal.return %c0_i32 : i32
      }
    }
  }
  module attributes {transform.with_named_sequence} {
    transform.named_sequence @clean(%arg0: !transform.any_op {transform.readonly}) {
      transform.apply_patterns to %arg0 {
        transform.apply_patterns.canonicalization
        transform.apply_patterns.iree.fold_fill_into_pad
      } : !transform.any_op
      transform.apply_cse to %arg0 : !transform.any_op
      transform.yield 
    }
    transform.named_sequence @main(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
      %0 = transform.structured.match ops{["func.func"]} interface{LinalgOp} attributes {a} in %arg0 : (!transform.any_op) -> !transform.any_op
      transform.include @clean failures(propagate) (%0) : (!transform.any_op) -> ()
      %1:2 = transform.split_handle %0 : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.foreach %1#0 : !transform.any_op {
      ^bb0(%arg1: !transform.any_op):
        transform.annotate %arg1 "seen" : !transform.any_op
      }
      %fused_op, %new_containing_op = transform.structured.fuse_into_containing_op %1#0 into %1#1 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.yield %fused_op : !transform.any_op
    }
  }
}
