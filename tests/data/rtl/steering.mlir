// Muxes, merges and forks of odd sizes, and comparisons with a constant that a branch passes on.
handshake.func @top(%s: index, %a: i8, %b: i8, %c: i8, %t: i1, %u: i8, %n: i8, %l: i8)
    -> (i8, i8, i2, i8, i1, i1, i1, i8)
    attributes {resNames = ["picked", "merged", "index", "alone", "above", "below", "first", "lazy"]} {
  %picked = mux %s [%a, %b, %c, %a, %b] : index, i8
  %never = never : i8
  %merged, %index = control_merge %never, %never, %n : i8, i2
  %single, %first = control_merge %n : i8, i1
  %passed = merge %single : i8
  %alone = mux %first [%passed] : i1, i8
  %always = source
  %zero = constant %always {value = 0 : i8} : i8
  %ones = arith.constant -1 : i8
  %z, %z_else = cond_br %t, %zero : i8
  %o, %o_else = cond_br %t, %ones : i8
  %above = arith.cmpi uge, %u, %z : i8
  %below = arith.cmpi ugt, %u, %o : i8
  %copy:3 = lazy_fork [3] %l : i8
  %c0 = buffer [1] fifo %copy#0 : i8
  %c1 = buffer [1] seq %copy#1 : i8
  %c2 = buffer [2] seq %copy#2 : i8
  %two = arith.addi %c0, %c1 : i8
  %three = arith.addi %two, %c2 : i8
  %lazy = br %three : i8
  return %picked, %merged, %index, %alone, %above, %below, %first, %lazy
      : i8, i8, i2, i8, i1, i1, i1, i8
}
