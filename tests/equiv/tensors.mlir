// same: %outer[1] [2] [1] : tensor<4xi32> => %x[3] [2] [1] : tensor<8xi32>
// different: %outer[1] [2] [1] : tensor<4xi32> => %x[1] [2] [1] : tensor<8xi32>
// different, out of bounds: %x[2] [4] => %x[%five] [4]
func.func @slices(%x: tensor<8xi32>) -> tensor<2xi32> {
  %five = arith.constant 5 : index
  %outer = tensor.extract_slice %x[2] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %inner = tensor.extract_slice %outer[1] [2] [1] : tensor<4xi32> to tensor<2xi32>
  return %inner : tensor<2xi32>
}
// -----
// different, shape: high[%high] => high[%low]
// different: low[%low] high[%high] => low[%high] high[%low]
// same: tensor.yield %i => tensor.yield %same
func.func @padding(%x: tensor<?xindex>, %low: index, %high: index) -> tensor<?xindex> {
  %r = tensor.pad %x low[%low] high[%high] {
  ^bb0(%i: index):
    %same = affine.apply affine_map<(d) -> (d mod 3 + (d floordiv 3) * 3)>(%i)
    tensor.yield %i : index
  } : tensor<?xindex> to tensor<?xindex>
  return %r : tensor<?xindex>
}
// -----
// different, undefined: outs(%zeros => outs(%empty
// same: linalg.matmul ins(%a, %b => linalg.matmul ins(%a, %copy
// different: linalg.matmul ins(%a, %b => linalg.matmul ins(%a, %transposed
func.func @product(%a: tensor<?x4xf32>, %b: tensor<4x4xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %a, %c0 : tensor<?x4xf32>
  %empty = tensor.empty(%rows) : tensor<?x4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x4xf32>) -> tensor<?x4xf32>
  %copy = linalg.copy ins(%b : tensor<4x4xf32>) outs(%b : tensor<4x4xf32>) -> tensor<4x4xf32>
  %transposed = linalg.transpose ins(%b : tensor<4x4xf32>) outs(%b : tensor<4x4xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%a, %b : tensor<?x4xf32>, tensor<4x4xf32>) outs(%zeros : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}
// -----
// same: return %r => return %x
// different, undefined: into %out[%i] => into %out[0]
func.func @threads(%x: tensor<6xi32>) -> tensor<6xi32> {
  %empty = tensor.empty() : tensor<6xi32>
  %r = scf.forall (%i) = (0) to (6) step (2) shared_outs(%out = %empty) -> tensor<6xi32> {
    %tile = tensor.extract_slice %x[%i] [2] [1] : tensor<6xi32> to tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i] [2] [1] : tensor<2xi32> into tensor<6xi32>
    }
  }
  return %r : tensor<6xi32>
}
// -----
// same: return %unpacked => return %x
// same: %unpacked, %expanded => %unpacked, %packed
func.func @tiles(%x: tensor<2x6xf32>) -> (tensor<2x6xf32>, tensor<2x2x3xf32>) {
  %empty = tensor.empty() : tensor<2x2x3xf32>
  %expanded = tensor.expand_shape %x [[0], [1, 2]] output_shape [2, 2, 3] : tensor<2x6xf32> into tensor<2x2x3xf32>
  %packed = linalg.pack %x inner_dims_pos = [1] inner_tiles = [3] into %empty : tensor<2x6xf32> -> tensor<2x2x3xf32>
  %unpacked = linalg.unpack %packed inner_dims_pos = [1] inner_tiles = [3] into %x : tensor<2x2x3xf32> -> tensor<2x6xf32>
  return %unpacked, %expanded : tensor<2x6xf32>, tensor<2x2x3xf32>
}
// -----
// same: return %direct => return %viewed
// different: memref.store %x, %m[%c1] => memref.store %x, %m[%c0]
// different, the buffer of argument 0: linalg.fill ins(%x => linalg.fill ins(%zero
func.func @buffers(%m: memref<4xi32>, %x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %view = memref.subview %m[1] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: 1>>
  memref.store %x, %m[%c1] : memref<4xi32>
  %direct = memref.load %m[%c1] : memref<4xi32>
  %viewed = memref.load %view[%c0] : memref<2xi32, strided<[2], offset: 1>>
  linalg.fill ins(%x : i32) outs(%view : memref<2xi32, strided<[2], offset: 1>>)
  return %direct : i32
}
// -----
// undecided, more than 512 MiB: return %a => return %b
!large = tensor<4096x4096xi8>
func.func @memory(%a: !large, %b: !large, %c: !large, %d: !large, %e: !large) -> !large {
  return %a : !large
}
