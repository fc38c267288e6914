// PROVE: branch
// BREAK: condition_valid && in_valid && !condition => in_valid && !condition
// BREAK: (false_valid && false_ready) => (false_valid && true_ready)
module proof (input logic clock, again, condition, condition_valid, in_valid, true_ready, false_ready);
  logic reset, condition_ready, in_ready, true_valid, false_valid;
  power_on start (.*);
  `CELL subject (.*);

  steady #(.ASSUMED(1)) asked (
    .clock, .reset, .valid(condition_valid), .ready(condition_ready), .data(condition)
  );
  steady #(.ASSUMED(1)) in (.clock, .reset, .valid(in_valid), .ready(in_ready), .data(1'b0));
  steady yes (.clock, .reset, .valid(true_valid), .ready(true_ready), .data(1'b0));
  steady no (.clock, .reset, .valid(false_valid), .ready(false_ready), .data(1'b0));

  wire taken = in_valid && in_ready;
  always_comb begin
    assert ((condition_valid && condition_ready) == taken);
    assert ((true_valid && true_ready) == (taken && condition));
    assert ((false_valid && false_ready) == (taken && !condition));
    if (condition_valid && in_valid) assert (true_valid || false_valid);
  end
endmodule
