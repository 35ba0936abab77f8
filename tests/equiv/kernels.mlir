// different, only B reads %in: tt.load %from, %inside => tt.load %from
// different, only B writes %out: %x, %inside => %x
// different: arith.cmpi slt => arith.cmpi sle
// different, program id: tt.get_program_id x => tt.get_program_id y
// different, side effect: tt.load %from, %inside => tt.load %from, %inside {isVolatile = true}
// same, saw 1 of 1 stores: arith.addi %starts, %range => arith.addi %range, %starts
tt.func @copy(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32 {tt.divisibility = 16 : i32}) {
  %block = arith.constant 64 : i32
  %id = tt.get_program_id x : i32
  %start = arith.muli %id, %block : i32
  %starts = tt.splat %start : i32 -> tensor<64xi32>
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %at = arith.addi %starts, %range : tensor<64xi32>
  %ends = tt.splat %n : i32 -> tensor<64xi32>
  %inside = arith.cmpi slt, %at, %ends : tensor<64xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %from = tt.addptr %ins, %at : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %to = tt.addptr %outs, %at : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %x = tt.load %from, %inside : tensor<64x!tt.ptr<f32>>
  tt.store %to, %x, %inside : tensor<64x!tt.ptr<f32>>
  tt.return
}
// -----
// different, an alias: tt.return %early => tt.return %late
// different, an atomic: // again => %twice = tt.atomic_rmw max, relaxed, gpu, %q, %v : (!tt.ptr<i32>, i32) -> i32
// different, acq_rel: relaxed => acq_rel
// same: // again => ttg.barrier all
tt.func @ordering(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %v: i32) -> i32 {
  %early = tt.load %p : !tt.ptr<i32>
  tt.store %q, %v : !tt.ptr<i32>
  ttg.barrier all
  %late = tt.load %p : !tt.ptr<i32>
  %old = tt.atomic_rmw max, relaxed, gpu, %q, %v : (!tt.ptr<i32>, i32) -> i32
  // again
  tt.return %early : i32
}
// -----
// different, only B has a race: ttg.barrier all => // none
// different, no barrier for global memory: ttg.barrier all => ttg.barrier local
tt.func @read_back(%p: !tt.ptr<i32>, %v: i32) -> i32 {
  tt.store %p, %v : !tt.ptr<i32>
  ttg.barrier all
  %seen = tt.load %p : !tt.ptr<i32>
  tt.return %seen : i32
}
// -----
// same: tt.store %out, %low => tt.store %out, %zero
// different, assertion: tt.assert %fits, "index" : i1 => // none
tt.func @promises(%indices: !tt.ptr<i32>, %out: !tt.ptr<i32>, %n: i32 {tt.divisibility = 16 : i32}) {
  %zero = arith.constant 0 : i32
  %fifteen = arith.constant 15 : i32
  %index = tt.load %indices : !tt.ptr<i32>
  %fits = arith.cmpi ult, %index, %fifteen : i32
  tt.assert %fits, "index" : i1
  %low = arith.andi %n, %fifteen : i32
  tt.store %out, %low : !tt.ptr<i32>
  tt.return
}
// -----
// undecided, saw 0 of 1 stores: %p, %v => %p, %never_stored
tt.func @nothing_stored(%p: !tt.ptr<i32>, %v: i32, %never_stored: i32) {
  %false = arith.constant false
  tt.store %p, %v, %false : !tt.ptr<i32>
  tt.return
}
// -----
// same, tolerance: "tt.reduce"(%flat) => "tt.reduce"(%flat_transposed)
// different: "tt.reduce"(%x) => "tt.reduce"(%t)
// different: arith.addf %a, %b => arith.subf %a, %b
tt.func @sums(%x: tensor<8x8xf32>) -> (f16, tensor<8xf32>) {
  %t = tt.trans %x {order = array<i32: 1, 0>} : tensor<8x8xf32> -> tensor<8x8xf32>
  %flat = tt.reshape %x : tensor<8x8xf32> -> tensor<64xf32>
  %flat_transposed = tt.reshape %t : tensor<8x8xf32> -> tensor<64xf32>
  %total = "tt.reduce"(%flat) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %s = arith.addf %a, %b : f32
    tt.reduce.return %s : f32
  }) : (tensor<64xf32>) -> f32
  %narrow = arith.truncf %total : f32 to f16
  %rows = "tt.reduce"(%x) <{axis = 1 : i32}> ({
  ^bb0(%c: f32, %d: f32):
    %m = arith.maxnumf %c, %d : f32
    tt.reduce.return %m : f32
  }) : (tensor<8x8xf32>) -> tensor<8xf32>
  tt.return %narrow, %rows : f16, tensor<8xf32>
}
// -----
// same, tolerance: tt.dot %a, %b, %zeros => tt.dot %a, %b, %c && tt.return %sum => tt.return %product
// different: tt.return %sum => tt.return %product
// different: tt.dot %a, %b => tt.dot %b, %a
// different: %zeros : => %zeros, inputPrecision = tf32 :
tt.func @accumulate(%a: tensor<16x16xf32>, %b: tensor<16x16xf32>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %zeros = arith.constant dense<0.0> : tensor<16x16xf32>
  %product = tt.dot %a, %b, %zeros : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  %sum = arith.addf %product, %c : tensor<16x16xf32>
  tt.return %sum : tensor<16x16xf32>
}
// -----
// same: tt.return %a => tt.return %b
// different, arbitrary function: tt.return %a => tt.return %c
tt.func @external(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "f"} : (tensor<4xf32>) -> tensor<4xf32>
  %b = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "f"} : (tensor<4xf32>) -> tensor<4xf32>
  %c = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "g"} : (tensor<4xf32>) -> tensor<4xf32>
  tt.return %a : tensor<4xf32>
}
// -----
// different: tt.return %converted_first => tt.return %direct
// same: tt.return %converted_first, %direct => tt.return %converted_first, %in_order
// same: %direct, %converted : => %direct, %through_memory :
#rows = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [1, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [1, 1], order = [0, 1]}>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 32 : i32} {
  tt.func @registers(%x: tensor<4x8xi32, #rows>) -> (tensor<32xi32, #flat>, tensor<32xi32, #flat>, tensor<4x8xi32, #columns>) {
    %converted = ttg.convert_layout %x : tensor<4x8xi32, #rows> -> tensor<4x8xi32, #columns>
    %converted_first = tt.reshape %converted allow_reorder : tensor<4x8xi32, #columns> -> tensor<32xi32, #flat>
    %direct = tt.reshape %x allow_reorder : tensor<4x8xi32, #rows> -> tensor<32xi32, #flat>
    %in_order = tt.reshape %x : tensor<4x8xi32, #rows> -> tensor<32xi32, #flat>
    %buffer = ttg.local_alloc %x : (tensor<4x8xi32, #rows>) -> !ttg.memdesc<4x8xi32, #shared, #ttg.shared_memory>
    %through_memory = ttg.local_load %buffer : !ttg.memdesc<4x8xi32, #shared, #ttg.shared_memory> -> tensor<4x8xi32, #columns>
    tt.return %converted_first, %direct, %converted : tensor<32xi32, #flat>, tensor<32xi32, #flat>, tensor<4x8xi32, #columns>
  }
}
// -----
// same: tt.return %gathered => tt.return %loaded
// different: %rows = tt.splat %x => %rows = tt.splat %y
// same: tt.descriptor_scatter %to[%rows, %y], %gathered : !tt.tensordesc<1x16xf32>, tensor<1xi32>, i32, => tt.descriptor_store %to[%x, %y], %gathered : !tt.tensordesc<1x16xf32>,
// different: tt.descriptor_scatter %to[%rows, %y] => tt.descriptor_scatter %to[%rows, %x]
tt.func @rows(%from: !tt.tensordesc<1x16xf32>, %to: !tt.tensordesc<1x16xf32>, %x: i32, %y: i32) -> tensor<1x16xf32> {
  %rows = tt.splat %x : i32 -> tensor<1xi32>
  %gathered = tt.descriptor_gather %from[%rows, %y] : (!tt.tensordesc<1x16xf32>, tensor<1xi32>, i32) -> tensor<1x16xf32>
  %loaded = tt.descriptor_load %from[%x, %y] : !tt.tensordesc<1x16xf32> -> tensor<1x16xf32>
  tt.descriptor_scatter %to[%rows, %y], %gathered : !tt.tensordesc<1x16xf32>, tensor<1xi32>, i32, tensor<1x16xf32>
  tt.return %gathered : tensor<1x16xf32>
}
// -----
// same: tt.return %seen => tt.return %v
// different, relaxed: acquire => relaxed
// different, grid_dependency_wait: tt.grid_dependency_wait => // none
tt.func @flags(%p: !tt.ptr<i32>, %v: i32) -> i32 {
  tt.grid_dependency_wait
  tt.atomic_store release, gpu, %p, %v : !tt.ptr<i32>
  %seen = tt.atomic_load acquire, gpu, %p : (!tt.ptr<i32>) -> i32
  tt.return %seen : i32
}
// -----
// same: tt.return %unpacked => tt.return %expected
tt.func @nibbles() -> tensor<2x2xf16> {
  %bytes = arith.constant dense<[[0x21, 0x7B]]> : tensor<1x2xi8>
  %expected = arith.constant dense<[[0.5, -1.5], [1.0, 6.0]]> : tensor<2x2xf16>
  %unpacked = ttg.fp4_to_fp %bytes {axis = 0 : i32} : tensor<1x2xi8> -> tensor<2x2xf16>
  tt.return %unpacked : tensor<2x2xf16>
}
// -----
// same: %p, %wide : !tt.ptr<i8>, i64 => %p, %narrow : !tt.ptr<i8>, i32
// different: %bytes, %wide : !tt.ptr<i8>, i64 => %bytes, %narrow : !tt.ptr<i8>, i32
tt.func @short_buffers(%p: !tt.ptr<i8> {tt.pointer_range = 32 : i32}, %q: !tt.ptr<i16>, %row: i64, %first: i1) -> i8 {
  %stride = arith.constant 16777216 : i64
  %rows = arith.constant 1023 : i64
  %index = arith.andi %row, %rows : i64
  %wide = arith.muli %index, %stride : i64
  %narrow = arith.trunci %wide : i64 to i32
  %in_p = tt.addptr %p, %wide : !tt.ptr<i8>, i64
  %bytes = tt.bitcast %q : !tt.ptr<i16> -> !tt.ptr<i8>
  %in_q = tt.addptr %bytes, %wide : !tt.ptr<i8>, i64
  %from = arith.select %first, %in_p, %in_q : !tt.ptr<i8>
  %x = tt.load %from : !tt.ptr<i8>
  tt.return %x : i8
}
// -----
// different: tt.store %out, %id => tt.store %out, %low
// same: tt.store %next, %row => tt.store %next, %low_row
tt.func @far_programs(%out: !tt.ptr<i32>) {
  %id = tt.get_program_id x : i32
  %row = tt.get_program_id y : i32
  %limit = arith.constant 65536 : i32
  %low = arith.remsi %id, %limit : i32
  %low_row = arith.remsi %row, %limit : i32
  tt.store %out, %id : !tt.ptr<i32>
  %next = tt.addptr %out, %limit : !tt.ptr<i32>, i32
  tt.store %next, %row : !tt.ptr<i32>
  tt.return
}
// -----
// different: tt.reshape %halves : tensor<2x4xi32> => tt.cat %x, %y : tensor<4xi32>
// different: tt.reshape %halves => tt.reshape %halves allow_reorder
tt.func @order(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<8xi32> {
  %pairs = tt.join %x, %y : tensor<4xi32> -> tensor<4x2xi32>
  %halves = tt.trans %pairs {order = array<i32: 1, 0>} : tensor<4x2xi32> -> tensor<2x4xi32>
  %whole = tt.reshape %halves : tensor<2x4xi32> -> tensor<8xi32>
  tt.return %whole : tensor<8xi32>
}
// -----
// different: tt.return %first => tt.return %any
tt.func @combiner(%x: tensor<8xi32>) -> i32 {
  %zero = arith.constant dense<0> : tensor<1xi32>
  %picked = tt.gather %x[%zero] {axis = 0 : i32} : (tensor<8xi32>, tensor<1xi32>) -> tensor<1xi32>
  %first = tt.unsplat %picked : tensor<1xi32>
  %any = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    tt.reduce.return %a : i32
  }) : (tensor<8xi32>) -> i32
  tt.return %first : i32
}
// -----
// different: tt.precise_divf => tt.approx_divf
// different: tt.precise_divf => arith.divf
// different: inputPrecision = ieee => inputPrecision = bf16x3
tt.func @precision(%x: tensor<16x16xf32>, %y: tensor<16x16xf32>) -> (tensor<16x16xf32>, tensor<16x16xf32>) {
  %quotient = tt.precise_divf %x, %y : tensor<16x16xf32>
  %product = tt.dot %x, %y, %x, inputPrecision = ieee : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  tt.return %quotient, %product : tensor<16x16xf32>, tensor<16x16xf32>
}
// -----
// different: <8x16xui32> => <8x16xsi32> && tensordesc<8x16xui32> => tensordesc<8x16xsi32>
tt.func @unsigned(%p: !tt.ptr<i32>, %v: tensor<8x16xi32>) {
  %n = arith.constant 16 : i32
  %zero = arith.constant 0 : i32
  %stride = arith.constant 16 : i64
  %one = arith.constant 1 : i64
  %d = tt.make_tensor_descriptor %p, [%n, %n], [%stride, %one] : <i32>, <8x16xui32>
  tt.descriptor_reduce max, %d[%zero, %zero], %v : !tt.tensordesc<8x16xui32>, tensor<8x16xi32>
  tt.return
}
// -----
// different, no barrier for shared memory: ttg.barrier local => // none
// same: ttg.barrier local => // none && order = [0, 1]}> => order = [1, 0]}>
// different, no wait that ends the first: num = 1 => num = 2
// same: num = 1 => num = 0
// different, no wait that ends the first: %first = ttg.async_commit_group => // none
#rows = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [1, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [1, 1], order = [0, 1]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!buffer = !ttg.memdesc<4x8xf32, #shared, #ttg.shared_memory, mutable>
tt.func @copies(%p: tensor<4x8x!tt.ptr<f32>, #rows>) -> tensor<4x8xf32, #columns> {
  %a = ttg.local_alloc : () -> !buffer
  %b = ttg.local_alloc : () -> !buffer
  %to_a = ttg.async_copy_global_to_local %p, %a : tensor<4x8x!tt.ptr<f32>, #rows> -> !buffer
  %first = ttg.async_commit_group
  %to_b = ttg.async_copy_global_to_local %p, %b : tensor<4x8x!tt.ptr<f32>, #rows> -> !buffer
  %second = ttg.async_commit_group
  %done = ttg.async_wait {num = 1 : i32}
  ttg.barrier local
  %x = ttg.local_load %a : !buffer -> tensor<4x8xf32, #columns>
  tt.return %x : tensor<4x8xf32, #columns>
}
// -----
// different, never ends: ttng.arrive_barrier %bar, 1 : !mbarrier => // none
// different, never ends: init_barrier %bar, 1 => init_barrier %bar, 2
// different, not initialized: ttng.init_barrier %bar, 1 : !mbarrier => // none
// same: init_barrier %bar, 1 => init_barrier %bar, 2 && arrive_barrier %bar, 1 => arrive_barrier %bar, 2
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
!mbarrier = !ttg.memdesc<1xi64, #shared, #ttg.shared_memory, mutable>
tt.func @arrivals(%x: i8) -> i8 {
  %phase = arith.constant 0 : i32
  %bar = ttg.local_alloc : () -> !mbarrier
  ttng.init_barrier %bar, 1 : !mbarrier
  ttng.arrive_barrier %bar, 1 : !mbarrier
  ttng.wait_barrier %bar, %phase : !mbarrier
  tt.return %x : i8
}
