// different: return %plain => return %zero
// same: return %plain, %fast => return %plain, %zero
// different: return %plain, %fast, %finite => return %plain, %fast, %zero
// different: return %plain => return %fast
func.func @times_zero(%x: f32) -> (f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %plain = arith.mulf %x, %zero : f32
  %fast = arith.mulf %x, %zero fastmath<nnan,nsz> : f32
  %finite = arith.mulf %x, %zero fastmath<nnan,ninf> : f32
  return %plain, %fast, %finite : f32, f32, f32
}
// -----
// different: arith.divf %x, %three : => arith.mulf %x, %third :
// same, tolerance: arith.divf %x, %three fastmath => arith.mulf %x, %third fastmath
// different: arith.divf %x, %three fastmath => arith.mulf %x, %three fastmath
// different, fast-math: %three : => %three fastmath<arcp> :
func.func @thirds(%x: f32) -> (f32, f32) {
  %three = arith.constant 3.0 : f32
  %third = arith.constant 0.333333343 : f32
  %exact = arith.divf %x, %three : f32
  %loose = arith.divf %x, %three fastmath<arcp> : f32
  return %exact, %loose : f32, f32
}
// -----
// different: return %max => return %chosen
// different, NaN: arith.maximumf => arith.maxnumf
// same: arith.maximumf %a, %b => arith.maximumf %b, %a
func.func @maximum(%a: tensor<4xf16>, %b: tensor<4xf16>) -> tensor<4xf16> {
  %max = arith.maximumf %a, %b : tensor<4xf16>
  %greater = arith.cmpf ogt, %a, %b : tensor<4xf16>
  %chosen = arith.select %greater, %a, %b : tensor<4xi1>, tensor<4xf16>
  return %max : tensor<4xf16>
}
// -----
// different: return %back => return %x
// different: arith.truncf %x : => arith.truncf %x toward_zero :
func.func @round_trip(%x: f32) -> f32 {
  %narrow = arith.truncf %x : f32 to f8E4M3FNUZ
  %back = arith.extf %narrow : f8E4M3FNUZ to f32
  return %back : f32
}
// -----
// same, exhaustive: arith.bitcast %same => arith.bitcast %x
// different: arith.bitcast %same => arith.bitcast %one
func.func @bits_of_a_computed_nan_are_open(%x: f8E5M2) -> i8 {
  %one = arith.constant 1.0 : f8E5M2
  %same = arith.mulf %x, %one : f8E5M2
  %bits = arith.bitcast %same : f8E5M2 to i8
  return %bits : i8
}
// -----
// same: arith.divf %one, %sum => arith.divf %one, %x
func.func @a_free_sign_stays_free(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %sum = arith.addf %x, %zero fastmath<nsz> : f64
  %r = arith.divf %one, %sum : f64
  return %r : f64
}
// -----
// same: arith.mulf %copy, %z => arith.mulf %sum, %z
// same: arith.truncf %copy => arith.truncf %sum
func.func @only_a_zero_has_a_free_sign(%x: f32, %y: f32, %z: f32) -> (f32, f16) {
  %one = arith.constant 1.0 : f32
  %sum = arith.addf %x, %y fastmath<nsz> : f32
  %copy = arith.mulf %sum, %one : f32
  %product = arith.mulf %copy, %z : f32
  %narrow = arith.truncf %copy : f32 to f16
  return %product, %narrow : f32, f16
}
// -----
// different: return %plain => return %fused
// same, tolerance: return %plain, %contracted => return %plain, %fused
func.func @fusion(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %fused = math.fma %a, %b, %c : f32
  %p = arith.mulf %a, %b : f32
  %plain = arith.addf %p, %c : f32
  %q = arith.mulf %a, %b fastmath<contract> : f32
  %contracted = arith.addf %q, %c fastmath<contract> : f32
  return %plain, %contracted : f32, f32
}
// -----
// same: %x, %minus : => %plus, %minus :
func.func @zeros_that_lose() -> f32 {
  %x = arith.constant -1.0 : f32
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %one = arith.constant 1.0 : f32
  %zero = arith.maxnumf %x, %minus : f32
  %max = arith.maxnumf %zero, %one : f32
  %result = arith.subf %max, %one : f32
  return %result : f32
}
// -----
// same: tt.dot %a, %b, %c : !half * !half -> !half => arith.truncf %wide : !single to !half
!half = tensor<32x32xf16>
!single = tensor<32x32xf32>
func.func @narrow_dot(%a: !half, %b: !half, %c: !half) -> !single {
  %start = arith.extf %c : !half to !single
  %wide = tt.dot %a, %b, %start : !half * !half -> !single
  %narrow = tt.dot %a, %b, %c : !half * !half -> !half
  %next = tt.dot %narrow, %b, %start : !half * !half -> !single
  return %next : !single
}
// -----
// same: return %sum => return %dot
!half = tensor<1x1xf16>
func.func @dot_that_underflows(%b: !half) -> !half {
  %tiny = arith.constant dense<1.52588e-05> : !half
  %zero = arith.constant dense<0.0> : !half
  %dot = tt.dot %tiny, %b, %zero : !half * !half -> !half
  %sum = arith.addf %dot, %zero : !half
  return %sum : !half
}
// -----
// same, tolerance: return %product => return %of_sum
// different: return %product => return %large
func.func @large_exponential(%x: f32) -> f32 {
  %c = arith.constant 78.0 : f32
  %large = math.exp %c fastmath<fast> : f32
  %small = math.exp %x fastmath<fast> : f32
  %product = arith.mulf %large, %small fastmath<fast> : f32
  %sum = arith.addf %c, %x fastmath<fast> : f32
  %of_sum = math.exp %sum fastmath<fast> : f32
  return %product : f32
}
// -----
// same: return %x => return %least
func.func @flags_without_effect(%x: f32) -> f32 {
  %infinity = arith.constant 0x7F800000 : f32
  %least = arith.minimumf %x, %infinity fastmath<arcp> : f32
  return %x : f32
}
