// Offers a token to every output, and takes it once the last copy has left.
// Carries no data and cuts no path. No valid depends on a ready.
module {{ prefix }}fork #(
  parameter int OUTPUTS = 2
) (
  input  logic               clock,
  input  logic               reset,
  input  logic               in_valid,
  output logic               in_ready,
  output logic [OUTPUTS-1:0] out_valid,
  input  logic [OUTPUTS-1:0] out_ready
);
  logic [OUTPUTS-1:0] left_q;

  assign out_valid = in_valid ? ~left_q : OUTPUTS'(0);
  assign in_ready = &(left_q | out_ready);

  always_ff @(posedge clock) begin
    if (reset || (in_valid && in_ready)) left_q <= OUTPUTS'(0);
    else left_q <= left_q | (out_valid & out_ready);
  end
endmodule
