// A quotient or a remainder, with no clock. x / 0 is all ones, x % 0 is x, and MIN / -1 is MIN.
module {{ prefix }}divider #(
  parameter int WIDTH = 32,
  parameter int SIGNED = 0,
  parameter int REMAINDER = 0,
  // A quotient is rounded up for 1, down for -1, and towards zero for 0.
  parameter int ROUNDING = 0
) (
  input  logic [WIDTH-1:0] dividend,
  input  logic [WIDTH-1:0] divisor,
  output logic [WIDTH-1:0] result
);
  localparam logic [WIDTH-1:0] ZERO = 0;

  logic dividend_negative, divisor_negative, negative, away;
  logic [WIDTH-1:0] numerator, denominator, divided, magnitude;

  assign dividend_negative = SIGNED != 0 && dividend[WIDTH-1];
  assign divisor_negative = SIGNED != 0 && divisor[WIDTH-1];
  assign negative = dividend_negative != (divisor_negative && REMAINDER == 0);

  // Rounding away from zero is (n - 1) / d + 1, which needs no remainder.
  assign away = (negative ? ROUNDING < 0 : ROUNDING > 0) && dividend != ZERO;
  assign numerator = (dividend_negative ? -dividend : dividend) - WIDTH'(away);
  assign denominator = divisor_negative ? -divisor : divisor;
  assign magnitude = divided + WIDTH'(away);
  assign result = divisor == ZERO ? (REMAINDER != 0 ? dividend : ~ZERO)
                                  : (negative ? -magnitude : magnitude);

  function automatic logic [WIDTH-1:0] long_division(input logic [WIDTH-1:0] n, d);
    logic [WIDTH-1:0] quotient, rest;
    logic [WIDTH:0] both, difference;
    quotient = n;
    rest = ZERO;
    for (int i = 0; i < WIDTH; i++) begin
      both = {rest, quotient[WIDTH-1]};
      difference = both - {1'b0, d};
      rest = difference[WIDTH] ? both[WIDTH-1:0] : difference[WIDTH-1:0];
      quotient = quotient << 1;
      quotient[0] = !difference[WIDTH];
    end
    long_division = REMAINDER != 0 ? rest : quotient;
  endfunction

  // Past 64 bits the operators are wrong in Icarus 11, and past 512 in older Verilators.
  // Synthesis keeps them, since it is slow to unroll the loop.
`ifdef SYNTHESIS
  localparam int WIDEST = WIDTH;
`else
  localparam int WIDEST = 64;
`endif
  if (WIDTH <= WIDEST) begin : g_operator
    assign divided = REMAINDER != 0 ? numerator % denominator : numerator / denominator;
  end else begin : g_long
    assign divided = long_division(numerator, denominator);
  end
endmodule
