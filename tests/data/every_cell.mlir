// One small circuit for each cell in rtl_templates/cells, to be built with `--buffers none`.
handshake.func @both_sides(%c: i1, %a: i8) -> (i8, i8) {
  %yes, %no = cond_br %c, %a : i8
  return %yes, %no : i8, i8
}

handshake.func @top(%a: i8, %b: i8, %c: i1, %d: i8, %s: i1, %e: i8, %f: i8, %g: i8, %h: i8,
                    %i: i8, %j: i8, %k: i8, %l: i8, %m: i8, %n: i8, %o: i8,
                    %from: i2, %to: i2, %value: i8, %to2: i2, %value2: i8)
    -> (i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, none, none, none) {
  %sum = arith.addi %a, %b : i8
  %quotient = arith.divsi %n, %o : i8
  %copies:2 = fork [2] %sum : i8
  %sides:2 = instance @both_sides(%c, %d) : (i1, i8) -> (i8, i8)
  %picked = mux %s [%e, %f] : i1, i8
  %merged = merge %g, %h : i8
  %staged = buffer [2] seq %i : i8
  %bypassed = buffer [2] fifo %j : i8
  %piped = buffer [2] seq %k {shakedown.kind = "pipe"} : i8
  %queued = buffer [3] seq %l {shakedown.kind = "queue"} : i8
  %together:2 = lazy_fork [2] %m : i8
  %memory:4 = memory[ld = 1, st = 2] (%value, %to, %value2, %to2, %from) {id = 0 : i32}
      : memref<4xi8>, (i8, i2, i8, i2, i2) -> (i8, none, none, none)
  return %quotient, %copies#0, %copies#1, %sides#0, %sides#1, %picked, %merged, %staged, %bypassed,
      %piped, %queued, %together#0, %together#1, %memory#0, %memory#1, %memory#2, %memory#3
      : i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, none, none, none
}
