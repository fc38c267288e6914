// PROVE: join N=1
// PROVE: join N=2
// PROVE: join N=3
// BREAK: = &in_valid => = |in_valid
// BREAK: out_valid && out_ready => out_ready
module proof (input logic clock, again, out_ready, input logic [`N-1:0] in_valid);
  logic reset, out_valid;
  logic [`N-1:0] in_ready;
  power_on start (.*);
  `CELL #(.INPUTS(`N)) subject (.*);

  steady out (.clock, .reset, .valid(out_valid), .ready(out_ready), .data(1'b0));
  for (genvar i = 0; i < `N; i++) begin : each
    steady #(.ASSUMED(1)) in (.clock, .reset, .valid(in_valid[i]), .ready(in_ready[i]), .data(1'b0));
    always_comb assert ((in_valid[i] && in_ready[i]) == (out_valid && out_ready));
  end
  always_comb if (&in_valid) assert (out_valid);
endmodule
