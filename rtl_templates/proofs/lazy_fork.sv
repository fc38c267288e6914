// PROVE: lazy_fork
// BREAK: in_valid && second_ready => in_valid
// BREAK: first_ready && second_ready => first_ready
// The results of a lazy fork are the one kind of channel whose valid may fall.
module proof (input logic in_valid, first_ready, second_ready);
  logic in_ready, first_valid, second_valid;
  `CELL subject (.*);

  always_comb begin
    assert ((first_valid && first_ready) == (in_valid && in_ready));
    assert ((second_valid && second_ready) == (in_valid && in_ready));
    if (first_ready && second_ready) assert (in_ready);
  end
endmodule
