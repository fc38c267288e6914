// PROVE: arbiter N=2
// PROVE: arbiter N=3
// BREAK: ~(INPUTS'(1)) << choice => ~(INPUTS'(0)) << choice
// BREAK: ? in_valid & next_q : in_valid => ? in_valid & next_q : INPUTS'(0)
module proof (input logic clock, again, input logic [`N-1:0] in_valid);
  logic reset, granted;
  logic [`N-1:0] in_ready;
  logic [$clog2(`N)-1:0] choice;
  power_on start (.*);
  `CELL #(.INPUTS(`N)) subject (.*);

  for (genvar i = 0; i < `N; i++) begin : each
    brief #(.CYCLES(`N - 1)) waits (.clock, .reset, .condition(in_valid[i] && !in_ready[i]));
    always_comb if (!reset) assert ((in_valid[i] && in_ready[i]) == (granted && choice == i));
  end
  always_comb if (!reset) assert (granted == |in_valid && (!granted || choice < `N));
endmodule
