// A running CRC-8 (polynomial 0x07) that takes one byte a call. It has a table, a helper, and
// state that lasts from call to call.
memref.global "private" constant @table : memref<16xi8> =
    dense<[0x00, 0x07, 0x0e, 0x09, 0x1c, 0x1b, 0x12, 0x15,
           0x38, 0x3f, 0x36, 0x31, 0x24, 0x23, 0x2a, 0x2d]>
memref.global "private" @crc : memref<i8> = dense<0>

func.func private @shift_out_nibble(%value: i8) -> i8 {
  %four = arith.constant 4 : i8
  %table = memref.get_global @table : memref<16xi8>
  %high = arith.shrui %value, %four : i8
  %at = arith.index_castui %high : i8 to index
  %remainder = memref.load %table[%at] : memref<16xi8>
  %low = arith.shli %value, %four : i8
  %result = arith.xori %low, %remainder : i8
  return %result : i8
}

func.func @crc8(%byte: i8) -> i8 {
  %crc = memref.get_global @crc : memref<i8>
  %old = memref.load %crc[] : memref<i8>
  %mixed = arith.xori %old, %byte : i8
  %half = call @shift_out_nibble(%mixed) : (i8) -> i8
  %new = call @shift_out_nibble(%half) : (i8) -> i8
  memref.store %new, %crc[] : memref<i8>
  return %new : i8
}
