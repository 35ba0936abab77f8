#row = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 32 : i32, ttg.target = "cuda:90"} {
  func.func private @other(i32) -> f32
  func.func @f(%x: i32, %tile: tensor<16x32xf16, #row>, %open: tensor<?x4xf32>, %p: !tt.ptr<f32>) -> i32 {
    %two = arith.constant 2 : i32
    %half = arith.constant dense<0.5> : tensor<4xf32>
    %sum = arith.addi %x, %two overflow<nsw> : i32
    %less = arith.cmpi slt, %sum, %sum : i32
    %total = scf.for %i = %two to %x step %two iter_args(%acc = %sum) -> (i32) : i32 {
      %square = arith.muli %acc, %acc : i32
      scf.yield %square : i32
    }
    %read = tt.load %p : !tt.ptr<f32>
    %pair:2 = "ex.odd"(%total) {n = 7 : i8, text = "hi", list = [1, 2], dict = {a = 1}, of = f32, flag, map = affine_map<(d0)[s0] -> (d0 * 2 + s0)>} : (i32) -> (i32, f32)
    return %pair#0 : i32
  }
  func.func @jumps() {
    cf.br ^next
  ^next:
    return
  }
}
