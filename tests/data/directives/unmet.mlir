// RUN: build --memory dual

func.func @unbounded(%a: memref<64xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n { // warning: `unroll` is not met: the loop's trip count has no small bound
    affine.store %x, %a[%i] : memref<64xi32>
  } {unroll}
  return
}

// -----

func.func @ports(%a: memref<8x8xi32>, %x: i32) {
  affine.for %i = 0 to 8 { // warning: an iteration takes 4 cycles, limited by the ports of `in0`
    affine.for %j = 0 to 8 {
      affine.store %x, %a[%i, %j] : memref<8x8xi32>
    }
  } {pipeline_ii = 1}
  return
}

// -----

func.func @inner(%a: memref<64xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to 8 { // warning: `pipeline II=1` is not met: a loop inside it cannot be unrolled
    affine.for %j = 0 to %n {
      affine.store %x, %a[%j] : memref<64xi32>
    }
  } {pipeline_ii = 1}
  return
}

// -----

func.func @malformed(%a: memref<64xi32>, %x: i32) {
  affine.for %i = 0 to 64 { // warning: `unroll` is not met: it takes a positive integer
    affine.store %x, %a[%i] : memref<64xi32>
  } {unroll = "twice"}
  return
}

// -----

func.func @dimension(%at: index, %x: i32) -> i32 {
  %m = memref.alloca() {shakedown.partition = {type = "cyclic", factor = 2, dim = 2}} : memref<64xi32> // warning: `m` has no dimension 2
  %y = memref.load %m[%at] : memref<64xi32>
  memref.store %x, %m[%at] : memref<64xi32>
  return %y : i32
}
