// Shows gcd(n, 24) on five LEDs for n = 1, 2, 3, ..., one result every 2^PACE cycles.
module board #(
  parameter int PACE = 23
) (
  input  logic       clock,
  output logic [4:0] leds
);
  // An iCE40's flip-flops start at zero, which gives the one cycle of reset that the design needs.
  logic running = 1'b0;
  logic [PACE-1:0] timer = '0;
  logic [15:0] n, divisor;
  logic pair_ready, divisor_valid, divisor_ready;

  gcd core (
    .clock, .reset(!running),
    .pair({n, 16'd24}), .pair_valid(1'b1), .pair_ready,
    .divisor, .divisor_valid, .divisor_ready
  );

  always @(posedge clock) begin
    running <= 1'b1;
    timer <= timer + 1'b1;
    divisor_ready <= timer == '0;
    if (pair_ready) n <= n == '1 ? 16'd1 : n + 16'd1;
    if (divisor_valid && divisor_ready) leds <= divisor[4:0];
    if (!running) {n, leds} <= {16'd1, 5'd0};
  end
endmodule
