#map = affine_map<(d0, d1)[s0] -> (d0 * 4 + s0, d1 floordiv 2)>
#set = affine_set<(d0) : (d0 - 1 >= 0, d0 == 0)>
module @outer attributes {x.arr = array<i1: true, false>, x.list = [1, 2.500000e+00, "s\0A\22\C3\A9", @a::@b, i32, {k = -1 : si8}], x.map = #map, x.set = #set, x.unit} {
  func.func private @declared(i32 {x.a}, memref<?x4xf32, strided<[4, 1], offset: ?>, 3>, vector<[4]x2xf16>, tuple<i1, complex<f32>>, tensor<*xf32>) -> (f32 {x.r = 1 : i32})
  func.func @scalars(%arg0: i32, %arg1: f32, %arg2: vector<4xf32>, %arg3: vector<4xi1>) -> (i32, f32) {
    %cst = arith.constant 0x7F800000 : f32
    %cst_0 = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
    %cst_1 = arith.constant 1.000000e-01 : f64
    %cst_2 = arith.constant 9.999940e-41 : f32
    %cst_3 = arith.constant dense<[1.500000e+00, 3.14159274]> : vector<2xf32>
    %cst_4 = arith.constant dense_resource<blob> : tensor<2xi32>
    %cst_5 = arith.constant -0.000000e+00 : bf16
    %cst_6 = arith.constant 4.480000e+02 : f8E4M3FN
    %c170141183460469231731687303715884105727_i128 = arith.constant 170141183460469231731687303715884105727 : i128
    %0 = arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
    %1 = arith.divsi %0, %arg0 exact : i32
    %sum, %overflow = arith.addui_extended %arg0, %1 : i32, i1
    %low, %high = arith.mulsi_extended %arg0, %sum : i32
    %2 = arith.mulf %arg1, %arg1 fastmath<nnan,contract> {x.tag} : f32
    %3 = arith.truncf %2 toward_zero fastmath<fast> : f32 to f16
    %4 = arith.cmpf true, %arg1, %2 : f32
    %5 = arith.select %arg3, %arg2, %arg2 : vector<4xi1>, vector<4xf32>
    %6 = arith.select %4, %arg2, %5 : vector<4xf32>
    %7 = arith.index_cast %arg0 : i32 to index
    %8 = math.clampf %arg1 to [%arg1, %2] : f32
    %9 = math.fpowi %arg1, %arg0 : f32, i32
    %sin, %cos = math.sincos %arg1 : f32
    %10 = math.isnan %arg2 : vector<4xf32>
    %11 = math.fma %arg1, %arg1, %arg1 fastmath<afn> : f32
    %12 = ub.poison : i32
    %13 = builtin.unrealized_conversion_cast %arg0, %arg1 : i32, f32 to i64
    %14:2 = call @scalars(%arg0, %arg1, %arg2, %arg3) : (i32, f32, vector<4xf32>, vector<4xi1>) -> (i32, f32)
    %f = constant @branches : (i32, i1) -> i32
    %15 = call_indirect %f(%arg0, %4) : (i32, i1) -> i32
    %16 = "unknown.op"(%arg0) <{p = 1 : i32}> ({
    ^bb0(%arg4: !unknown.type<"a", [1]>):
      "unknown.end"() {q = #unknown.attr<a b>} : () -> ()
    }) : (i32) -> i32
    return %high, %cos : i32, f32
  }
  func.func @branches(%arg0: i32, %arg1: i1) -> i32 {
    cf.assert %arg1, "holds"
    cf.cond_br %arg1 weights([3, 1]), ^bb1(%arg0 : i32), ^bb2
  ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
    cf.switch %0 : i32, [
      default: ^bb2,
      -1: ^bb1(%arg0 : i32),
      7: ^bb3(%0, %arg0 : i32, i32)
    ]
  ^bb2:  // 2 preds: ^bb0, ^bb1
    cf.br ^bb3(%arg0, %arg0 : i32, i32)
  ^bb3(%1: i32, %2: i32):  // 2 preds: ^bb1, ^bb2
    return %1 : i32
  }
  func.func @loops(%arg0: index, %arg1: i32, %arg2: i1) {
    scf.for %arg3 = %arg0 to %arg0 step %arg0 {
      scf.if %arg2 {
        "x.y"() : () -> ()
      }
    } {x.unroll = 2 : i32}
    %0 = scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg0) -> (index)  : i32 {
      %5 = scf.if %arg2 -> (index) {
        scf.yield %arg4 : index
      } else {
        scf.yield %arg0 : index
      }
      scf.yield %5 : index
    }
    %1 = scf.while (%arg3 = %arg1) : (i32) -> index {
      scf.condition(%arg2) %arg0 : index
    } do {
    ^bb0(%arg3: index):
      scf.yield %arg1 : i32
    } attributes {x.w}
    %2 = scf.execute_region -> i32 {
      scf.yield %arg1 : i32
    }
    %3 = scf.index_switch %arg0 -> i32
    case 2 {
      scf.yield %arg1 : i32
    }
    default {
      scf.yield %2 : i32
    }
    scf.parallel (%arg3, %arg4) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
      scf.reduce
    }
    %4 = scf.parallel (%arg3) = (%arg0) to (%arg0) step (%arg0) init (%arg1) -> i32 {
      scf.reduce(%arg1 : i32) {
      ^bb0(%arg4: i32, %arg5: i32):
        scf.reduce.return %arg4 : i32
      }
    }
    return
  }
  func.func @device(%arg0: i32, %arg1: f32, %arg2: !llvm.ptr<3>, %arg3: vector<2xf32>, %arg4: i1) {
    %thread_id_x = gpu.thread_id x upper_bound 64
    %0 = gpu.subgroup_id : index
    %shuffleResult, %valid = gpu.shuffle xor %arg1, %arg0, %arg0 : f32
    %1 = gpu.subgroup_reduce maxnumf %arg1 uniform cluster(size = 4, stride = 2) : (f32) -> f32
    %2 = gpu.all_reduce add %arg1 {
    } : (f32) -> f32
    gpu.barrier
    gpu.printf "%d", %arg0 : i32
    %3 = llvm.mlir.constant(1 : i32) : i32
    %4 = llvm.add %arg0, %3 overflow<nsw> : i32
    %5 = llvm.or disjoint %arg0, %4 : i32
    %6 = llvm.load volatile %arg2 atomic syncscope("agent") acquire {alignment = 4 : i64} : !llvm.ptr<3> -> i32
    llvm.store %arg1, %arg2 : f32, !llvm.ptr<3>
    %7 = llvm.extractelement %arg3[%arg0 : i32] : vector<2xf32>
    %8 = llvm.inline_asm has_side_effects asm_dialect = att operand_attrs = [] "mov.u32 $0, $1;", "=r,r" %arg0 : (i32) -> i32
    llvm.fence syncscope("workgroup") release
    llvm.intr.assume %arg4 : i1
    %9 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 128> : i32
    %10 = nvvm.shfl.sync bfly %arg0, %arg1, %arg0, %arg0 : f32 -> f32
    nvvm.barrier0
    rocdl.sched.barrier 6
    rocdl.s.setprio 1
    %11 = rocdl.workitem.id.x : i32
    return
  }
}

{-#
  dialect_resources: {
    builtin: {
      blob: "0x040000000100000002000000"
    }
  }
#-}
