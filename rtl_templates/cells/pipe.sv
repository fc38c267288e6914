// A chain of SLOTS stages that hold one token each; stage 0 is at the output.
// Cuts valid and data, not ready. After reset the first FILLED stages hold the tokens of TOKENS.
module {{ prefix }}pipe #(
  parameter int SLOTS = 1,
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
  // A stage stalls when it and all after it are full, and the output waits.
  function automatic logic [SLOTS-1:0] stalls(input logic [SLOTS-1:0] full, input logic waits);
    logic blocked;
    blocked = waits;
    for (int i = 0; i < SLOTS; i++) begin
      blocked = blocked && full[i];
      stalls[i] = blocked;
    end
  endfunction

  logic [SLOTS-1:0] valid_q, arrives, stalled;
  logic [SLOTS*WIDTH-1:0] data_q, arriving;

  assign out_valid = valid_q[0];
  assign out_data = data_q[WIDTH-1:0];
  assign stalled = stalls(valid_q, !out_ready);
  assign in_ready = !stalled[SLOTS-1];

  if (SLOTS == 1) begin : g_single
    assign arrives = in_valid;
    assign arriving = in_data;
  end else begin : g_chain
    assign arrives = {in_valid, valid_q[SLOTS-1:1]};
    assign arriving = {in_data, data_q[SLOTS*WIDTH-1:WIDTH]};
  end

  always_ff @(posedge clock) begin
    valid_q <= stalled | arrives;
    for (int i = 0; i < SLOTS; i++) begin
      if (!stalled[i]) data_q[i*WIDTH+:WIDTH] <= arriving[i*WIDTH+:WIDTH];
    end
    if (reset) begin
      valid_q <= ~(~(SLOTS'(0)) << FILLED);
      if (FILLED > 0) data_q[$bits(TOKENS)-1:0] <= TOKENS;
    end
  end
endmodule
