memref.global "private" constant @table : memref<3xi16> = dense_resource<blob>
func.func @top(%a: memref<12xi16>, %o: memref<12x8xi16>) -> (i16, i16) {
  %c0 = index.constant 0
  %c3 = index.constant 3
  %c5 = index.constant 5
  %c7 = index.constant 7
  %three = arith.constant 3 : i16
  %table = memref.get_global @table : memref<3xi16>
  scf.forall (%i, %j) in (4, %c3) {
    %k = affine.linearize_index disjoint [%i, %j] by (4, %c3) : index
    %x = memref.load %a[%k] : memref<12xi16>
    %n = index.casts %x : i16 to index
    %digits:3 = affine.delinearize_index %n into (%c5, 4) : index, index, index
    %turned = affine.linearize_index [%digits#2, %digits#1, %digits#0] by (7, 9) : index
    %r0 = index.casts %turned : index to i16
    %q = index.floordivs %n, %c7
    %c = index.ceildivs %n, %c3
    %m = index.rems %n, %c5
    %larger = index.maxu %q, %m
    %shifted = index.shl %c, %c3
    %mixed = index.xor %larger, %shifted
    %less = index.cmp slt(%q, %m)
    %picked = arith.select %less, %mixed, %larger : index
    %r1 = index.castu %picked : index to i16
    %small = arith.shrsi %x, %three : i16
    %r2 = math.cttz %small : i16
    %r3 = math.ctlz %small : i16
    %r4 = math.ctpop %x : i16
    %r5 = math.absi %x : i16
    %r6 = memref.load %table[%j] : memref<3xi16>
    %r7 = llvm.mlir.constant(-5 : i16) : i16
    %row = vector.from_elements %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7 : vector<8xi16>
    vector.store %row, %o[%k, %c0] : memref<12x8xi16>, vector<8xi16>
  }
  %folded:2 = affine.parallel (%i, %j) = (0, max(1, %c0)) to (min(3, symbol(%c5)), 4) step (1, 2) reduce ("addi", "muli") -> (i16, i16) {
    %x = affine.load %a[%i * 4 + %j] : memref<12xi16>
    affine.yield %x, %x : i16, i16
  }
  return %folded#0, %folded#1 : i16, i16
}
{-# dialect_resources: { builtin: { blob: "0x020000000100FEFF3412" } } #-}
