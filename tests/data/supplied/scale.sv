// Stands for a vendor's multiplier: a product with 8 fraction bits, after three cycles.
module scale (
  input  logic clock, reset,
  input  logic [15:0] in0, input logic in0_valid, output logic in0_ready,
  input  logic [15:0] in1, input logic in1_valid, output logic in1_ready,
  input  logic in2_valid, output logic in2_ready,  // Starts a call.
  output logic [15:0] out0, output logic out0_valid, input logic out0_ready,
  output logic out1_valid, input logic out1_ready  // The call is done.
);
  logic [15:0] product[3];
  logic [2:0] full;

  // The caller takes all results of a call in one cycle.
  wire moves = !full[2] || out0_ready && out1_ready;
  wire starts = moves && in0_valid && in1_valid && in2_valid;

  assign {in0_ready, in1_ready, in2_ready} = {3{starts}};
  assign {out0_valid, out1_valid} = {2{full[2]}};
  assign out0 = product[2];

  always_ff @(posedge clock) begin
    if (reset) full <= 0;
    else if (moves) full <= {full[1:0], starts};
    if (moves) product <= '{16'((24'($signed(in0)) * 24'($signed(in1))) >> 8), product[0], product[1]};
  end
endmodule
