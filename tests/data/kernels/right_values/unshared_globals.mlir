// RUN: sim --stall 30
// Instances may read one table. An allocation, and a global that says so, is each instance's own.
memref.global "private" constant @table : memref<2xi32> = dense<[10, 20]>
memref.global "private" @total : memref<1xi32> = dense<100> {shakedown.per_instance}
memref.global "private" @calls : memref<1xi32> = dense<0>
func.func @add(%m: memref<1xi32>, %x: i32) -> i32 {
  %old = affine.load %m[0] : memref<1xi32>
  %new = arith.addi %old, %x : i32
  affine.store %new, %m[0] : memref<1xi32>
  return %new : i32
}
func.func @sum(%i: index) -> i32 {
  %table = memref.get_global @table : memref<2xi32>
  %total = memref.get_global @total : memref<1xi32>
  %own = memref.alloc() : memref<1xi32>
  %x = memref.load %table[%i] : memref<2xi32>
  %once = call @add(%own, %x) : (memref<1xi32>, i32) -> i32
  %twice = call @add(%total, %once) : (memref<1xi32>, i32) -> i32
  return %twice : i32
}
func.func @count() -> i32 {
  %calls = memref.get_global @calls : memref<1xi32>
  %one = arith.constant 1 : i32
  %n = call @add(%calls, %one) : (memref<1xi32>, i32) -> i32
  return %n : i32
}
handshake.func @top(%i: index, %j: index, %go: none) -> (i32, i32, i32, none) {
  %a, %first = instance @sum(%i, %go) : (index, none) -> (i32, none)
  %b, %second = instance @sum(%j, %first) : (index, none) -> (i32, none)
  %n, %done = instance @count(%second) : (none) -> (i32, none)
  return %a, %b, %n, %done : i32, i32, i32, none
}
