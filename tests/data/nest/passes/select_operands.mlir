// RUN: opt --passes simplify-loops,select-operands

// CHECK-COUNT-2: select
// CHECK-COUNT-1: muli
func.func @arms(%c: i1, %a: i32, %b: i32, %p: i32, %q: i32) -> i32 {
  %x = scf.if %c -> i32 {
    %y = arith.muli %a, %b : i32
    scf.yield %y : i32
  } else {
    %y = arith.muli %p, %q : i32
    scf.yield %y : i32
  }
  return %x : i32
}

// -----

// One product is needed whatever the condition.
// CHECK-COUNT-2: muli
func.func @also_returned(%c: i1, %a: i32, %b: i32, %p: i32, %q: i32) -> (i32, i32) {
  %y = arith.muli %a, %b : i32
  %z = arith.muli %p, %q : i32
  %x = arith.select %c, %y, %z : i32
  return %x, %y : i32, i32
}

// -----

// One adder of floats serves a sum and a difference.
// CHECK-COUNT-1: addf
// CHECK-NOT: subf
func.func @floats(%c: i1, %a: f32, %b: f32) -> f32 {
  %sum = arith.addf %a, %b : f32
  %difference = arith.subf %b, %a : f32
  %x = arith.select %c, %sum, %difference : f32
  return %x : f32
}
