// Smooths a square wave with the filter, and shows the result on five LEDs as a binary number.
module board #(
  parameter int PACE = 21
) (
  input  logic       clock,
  output logic [4:0] leds
);
  // An iCE40's flip-flops start at zero, which gives the one cycle of reset that the design needs.
  logic running = 1'b0;
  logic [PACE-1:0] timer = '0;
  logic [5:0] phase = '0;
  logic [31:0] out;
  logic in_ready, out_valid, out_ready;

  // Every weight is 1, so the RAM that holds them is a constant.
  filter core (
    .clock, .reset(!running),
    .start_valid(1'b1), .start_ready(), .done_valid(), .done_ready(1'b1),
    .weights_ram0_en(), .weights_ram0_we(), .weights_ram0_addr(), .weights_ram0_wdata(),
    .weights_ram0_rdata(8'd1),
    .in(8'(phase[5])), .in_valid(1'b1), .in_ready,
    .out, .out_valid, .out_ready
  );

  always @(posedge clock) begin
    running <= 1'b1;
    timer <= timer + 1'b1;
    out_ready <= timer == '0;
    if (running && in_ready) phase <= phase + 1'b1;
    if (out_valid && out_ready) leds <= out[4:0];
  end
endmodule
