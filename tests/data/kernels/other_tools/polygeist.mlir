// In the manner of Polygeist: `main` prints, and the top takes pointers into rows.
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<"dlti.endianness", "little">>} {
  llvm.mlir.global internal constant @str0("%d\0A\00") {addr_space = 0 : i32}
  llvm.func @printf(!llvm.ptr, ...) -> i32
  func.func private @pair(%p: memref<?xi32>) -> i32 attributes {llvm.linkage = #llvm.linkage<internal>} {
    %a = affine.load %p[0] : memref<?xi32>
    %b = affine.load %p[1] : memref<?xi32>
    %difference = arith.subi %a, %b : i32
    return %difference : i32
  }
  func.func @top(%m: memref<3x4xi32>, %i: index) -> i32 attributes {llvm.linkage = #llvm.linkage<external>} {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %undefined = llvm.mlir.undef : i32
    %rows = "polygeist.subindex"(%m, %c1) : (memref<3x4xi32>, index) -> memref<?x4xi32>
    %row = polygeist.subindex %rows[%i] () : memref<?x4xi32> -> memref<4xi32>
    %first = memref.cast %row : memref<4xi32> to memref<?xi32>
    %last:2 = scf.for %k = %c1 to %c2 step %c1 iter_args(%p = %first, %x = %undefined) -> (memref<?xi32>, i32) {
      %next = "polygeist.subindex"(%p, %c2) : (memref<?xi32>, index) -> memref<?xi32>
      %y = func.call @pair(%p) : (memref<?xi32>) -> i32
      scf.yield %next, %y : memref<?xi32>, i32
    }
    affine.store %last#1, %last#0[1] : memref<?xi32>
    %result = call @pair(%last#0) : (memref<?xi32>) -> i32
    return %result : i32
  }
  func.func @main() -> i32 {
    %text = llvm.mlir.addressof @str0 : !llvm.ptr
    %printed = llvm.call @printf(%text) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
    return %printed : i32
  }
}
