// Passes on the lowest valid input, and keeps that choice until its token has left.
// Carries no data: `choice` steers it. Cuts no path.
module {{ prefix }}merge #(
  parameter int INPUTS = 2
) (
  input  logic                      clock,
  input  logic                      reset,
  input  logic [INPUTS-1:0]         in_valid,
  output logic [INPUTS-1:0]         in_ready,
  output logic [$clog2(INPUTS)-1:0] choice,
  output logic                      out_valid,
  input  logic                      out_ready
);
  localparam int BITS = $clog2(INPUTS);

  function automatic logic [BITS-1:0] lowest(input logic [INPUTS-1:0] bits);
    lowest = BITS'(INPUTS - 1);
    for (int i = INPUTS - 1; i >= 0; i--) if (bits[i]) lowest = BITS'(i);
  endfunction

  // The inputs that lost to a token which is still on offer.
  logic [INPUTS-1:0] barred_q;
  logic [INPUTS-1:0] candidates, chosen;

  assign candidates = in_valid & ~barred_q;
  assign choice = lowest(candidates);
  assign chosen = INPUTS'(1) << choice;
  assign out_valid = |candidates;
  assign in_ready = out_valid && out_ready ? chosen : INPUTS'(0);

  always_ff @(posedge clock) begin
    if (reset) barred_q <= INPUTS'(0);
    else if (out_valid) barred_q <= out_ready ? INPUTS'(0) : ~chosen;
  end
endmodule
