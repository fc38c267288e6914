// A ring of SLOTS tokens, ready when not full and valid when not empty. Cuts valid, data and ready.
// After reset it holds the FILLED tokens of TOKENS, the first to leave in the low bits.
module {{ prefix }}queue #(
  parameter int SLOTS = 2,
  parameter int WIDTH = 1,
  parameter int FILLED = 0,
  parameter logic [(FILLED > 0 ? FILLED * WIDTH : 1)-1:0] TOKENS = 0
) (
  input  logic             clock,
  input  logic             reset,
  input  logic [WIDTH-1:0] in_data,
  input  logic             in_valid,
  output logic             in_ready,
  output logic [WIDTH-1:0] out_data,
  output logic             out_valid,
  input  logic             out_ready
);
  localparam int BITS = SLOTS > 1 ? $clog2(SLOTS) : 1;

  function automatic logic [BITS-1:0] after(input logic [BITS-1:0] slot);
    after = SLOTS == 1 || slot == BITS'(SLOTS - 1) ? BITS'(0) : slot + BITS'(1);
  endfunction

  logic [WIDTH-1:0] ring_q[SLOTS];
  logic [BITS-1:0] head_q, tail_q;
  logic push, pop;

  assign push = in_valid && in_ready;
  assign pop = out_valid && out_ready;

  always_ff @(posedge clock) begin
    if (in_ready) ring_q[tail_q] <= in_data;
    if (push) tail_q <= after(tail_q);
    if (pop) head_q <= after(head_q);
    if (push != pop) begin
      in_ready <= pop || after(tail_q) != head_q;
      out_valid <= push || after(head_q) != tail_q;
    end
    if (reset) begin
      head_q <= BITS'(0);
      tail_q <= BITS'(FILLED % SLOTS);
      in_ready <= FILLED < SLOTS;
      out_valid <= FILLED > 0;
    end
  end

  if (FILLED == 0) begin : g_empty
    wire unused = &{1'b0, TOKENS};
    assign out_data = ring_q[head_q];
  end else begin : g_filled
    // The first tokens come from TOKENS, so that the ring needs no reset and can be a RAM.
    logic starting_q;
    assign out_data = starting_q ? TOKENS[head_q*WIDTH+:WIDTH] : ring_q[head_q];
    always_ff @(posedge clock) begin
      if (reset) starting_q <= 1'b1;
      else if (pop && head_q == BITS'(FILLED - 1)) starting_q <= 1'b0;
    end
  end
endmodule
