// PROVE: mux N=2
// PROVE: mux N=4
// PROVE: mux N=3
// BREAK: |(in_valid & chosen) => |in_valid
// BREAK: select_ready ? chosen => out_ready ? chosen
module proof (
  input logic clock, again, select_valid, out_ready,
  input logic [$clog2(`N)-1:0] select,
  input logic [`N-1:0] in_valid
);
  logic reset, select_ready, out_valid;
  logic [`N-1:0] in_ready;
  power_on start (.*);
  `CELL #(.INPUTS(`N)) subject (.*);

  steady #(.WIDTH($clog2(`N)), .ASSUMED(1)) asked (
    .clock, .reset, .valid(select_valid), .ready(select_ready), .data(select)
  );
  steady #(.WIDTH($clog2(`N))) out (.clock, .reset, .valid(out_valid), .ready(out_ready), .data(select));

  wire leaves = out_valid && out_ready;
  for (genvar i = 0; i < `N; i++) begin : each
    steady #(.ASSUMED(1)) in (.clock, .reset, .valid(in_valid[i]), .ready(in_ready[i]), .data(1'b0));
    always_comb begin
      assert ((in_valid[i] && in_ready[i]) == (leaves && select == i));
      if (select_valid && select == i && in_valid[i]) assert (out_valid);
    end
  end
  always_comb assert ((select_valid && select_ready) == leaves && !(out_valid && select >= `N));
endmodule
