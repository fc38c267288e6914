// PROVE: fork N=2
// PROVE: fork N=3
// BREAK: left_q | (out_valid & out_ready) => out_valid & out_ready
// BREAK: reset || (in_valid && in_ready) => in_valid && in_ready
// BREAK: &(left_q | out_ready) => |(left_q | out_ready)
module proof (input logic clock, again, in_valid, input logic [`N-1:0] out_ready);
  logic reset, in_ready;
  logic [`N-1:0] out_valid, served;
  power_on start (.*);
  `CELL #(.OUTPUTS(`N)) subject (.*);

  steady #(.ASSUMED(1)) in (.clock, .reset, .valid(in_valid), .ready(in_ready), .data(1'b0));
  for (genvar i = 0; i < `N; i++) begin : each
    steady out (.clock, .reset, .valid(out_valid[i]), .ready(out_ready[i]), .data(1'b0));
    // The copies that have left here, less the tokens that have been taken.
    logic [1:0] ahead;
    wire leaves = out_valid[i] && out_ready[i];
    always_ff @(posedge clock) ahead <= reset ? 0 : ahead + leaves - (in_valid && in_ready);
    assign served[i] = ahead == 1 || leaves;
    always_comb if (!reset) assert (ahead <= in_valid && out_valid[i] == (in_valid && ahead == 0));
  end
  always_comb if (!reset && in_valid) assert (in_ready == &served);
endmodule
