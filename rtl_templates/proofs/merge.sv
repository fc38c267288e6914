// PROVE: merge N=2
// PROVE: merge N=4
// PROVE: merge N=3
// BREAK: in_valid & ~barred_q => in_valid
// BREAK: out_ready ? INPUTS'(0) : ~chosen => ~chosen
// BREAK: out_valid && out_ready ? chosen => out_valid && out_ready ? in_valid
module proof (input logic clock, again, out_ready, input logic [`N-1:0] in_valid);
  logic reset, out_valid, stalled;
  logic [`N-1:0] in_ready;
  logic [$clog2(`N)-1:0] choice;
  power_on start (.*);
  `CELL #(.INPUTS(`N)) subject (.*);

  // The choice steers the data, so a steady choice of a steady input is steady data.
  steady #(.WIDTH($clog2(`N))) out (.clock, .reset, .valid(out_valid), .ready(out_ready), .data(choice));
  always_ff @(posedge clock) stalled <= !reset && out_valid && !out_ready;

  for (genvar i = 0; i < `N; i++) begin : each
    steady #(.ASSUMED(1)) in (.clock, .reset, .valid(in_valid[i]), .ready(in_ready[i]), .data(1'b0));
    always_comb if (!reset) begin
      assert ((in_valid[i] && in_ready[i]) == (out_valid && out_ready && choice == i));
      if (in_valid[i] && !stalled) assert (choice <= i);
    end
  end
  always_comb if (!reset) assert (out_valid == |in_valid && (!out_valid || choice < `N));
endmodule
