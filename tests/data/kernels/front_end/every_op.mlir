// RUN: sim --top top --stall 30
// The ops and forms that random kernels leave out. The outputs in every_op.json were worked out
// apart from Shakedown.
#bounds = affine_map<(d0)[s0] -> (d0 * 2 + s0, 7)>
#even_and_large = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>
memref.global "private" constant @square : memref<2x2xi32> = dense<[[1, 2], [3, 4]]> {alignment = 4 : i64}
memref.global @calls : memref<i32> = uninitialized
func.func private @never_called(i32) -> i32

// The sum of -i ceildiv 3, i mod 3 and max(2 i + n, 7) over the even i from n to min(3 n, 7).
func.func @affine(%n: index) -> index {
  %zero = arith.constant 0 : index
  %sum = affine.for %i = max affine_map<() -> (-3, -9)>() to min #bounds(%n)[%n] iter_args(%s = %zero) -> index {
    %next = affine.if #even_and_large(%i)[%n] -> index {
      %a = affine.apply affine_map<(d0) -> (-d0 ceildiv 3 + (d0 - 9) mod 3)>(%i)
      %b = affine.max #bounds(%i)[%n]
      %both = arith.addi %a, %b : index
      %total = arith.addi %s, %both : index
      affine.yield %total : index
    } else {
      affine.yield %s : index
    }
    affine.yield %next : index
  }
  return %sum : index
}

// Element 2 of the table, times its second extent.
func.func @shapes() -> i32 {
  %one = arith.constant 1 : index
  %square = memref.get_global @square : memref<2x2xi32>
  %copy = memref.alloc() {alignment = 4} : memref<2x2xi32>
  memref.copy %square, %copy : memref<2x2xi32> to memref<2x2xi32>
  %same = memref.cast %copy : memref<2x2xi32> to memref<2x2xi32>
  %flat = memref.collapse_shape %same [[0, 1]] : memref<2x2xi32> into memref<4xi32>
  %row = memref.expand_shape %flat [[0, 1]] output_shape [1, 4] : memref<4xi32> into memref<1x4xi32>
  %extent = memref.dim %row, %one : memref<1x4xi32>
  %element = affine.load %row[0, symbol(%one) + 1] : memref<1x4xi32>
  memref.dealloc %copy : memref<2x2xi32>
  %factor = arith.index_cast %extent : index to i32
  %product = arith.muli %element, %factor : i32
  return %product : i32
}

// n times, each element of one memory becomes the other's plus one, and the two change places.
func.func @ping_pong(%a: memref<2xi32>, %b: memref<2xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  scf.for %round = %c0 to %n step %c1 iter_args(%from = %a, %to = %b) -> (memref<2xi32>, memref<2xi32>) {
    scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
      %x = memref.load %from[%i] : memref<2xi32>
      %y = arith.addi %x, %one : i32
      memref.store %y, %to[%i] : memref<2xi32>
    }
    scf.yield %to, %from : memref<2xi32>, memref<2xi32>
  }
  return
}

// Counts from 120 up to 130, which is negative as a signed byte, and adds that to a global.
func.func @count() -> i32 {
  %start = arith.constant 120 : i8
  %end = arith.constant 130 : i8
  %step = arith.constant 1 : i8
  %one = arith.constant 1 : i32
  %calls = memref.get_global @calls : memref<i32>
  %before = memref.load %calls[] : memref<i32>
  %after = scf.for unsigned %i = %start to %end step %step iter_args(%c = %before) -> i32 : i8 {
    %next = arith.addi %c, %one : i32
    scf.yield %next : i32
  }
  memref.store %after, %calls[] : memref<i32>
  return %after : i32
}

func.func @top(%a: memref<2xi32>, %n: index, %unused: memref<3xi8>, %b: memref<2xi32>) -> (index, i32, i32) {
  %false = arith.constant false
  %poison = ub.poison : i32
  %sum = call @affine(%n) : (index) -> index
  call @ping_pong(%a, %b, %n) : (memref<2xi32>, memref<2xi32>, index) -> ()
  scf.while : () -> () { scf.condition(%false) } do { scf.yield } attributes {note}
  scf.if %false {}
  %count = scf.execute_region -> i32 no_inline {
    %count = func.call @count() : () -> i32
    scf.yield %count : i32
  }
  cf.switch %count : i32, [default: ^call]
^leave(%shapes: i32):
  return %sum, %shapes, %doubled : index, i32, i32
^call:
  %product = call @shapes() : () -> i32
  %doubled = arith.addi %count, %count : i32
  cf.cond_br %false weights([1, 9]), ^leave(%poison : i32), ^leave(%product : i32)
}
