// A chain of SLOTS stages that hold two tokens each; stage 0 is at the output.
// Cuts valid, data and ready. After reset the first FILLED stages hold one token of TOKENS each.
module {{ prefix }}seq #(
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
  // A stage's spare register catches the token that arrives while its main one is stalled.
  logic [SLOTS-1:0] main_valid_q, spare_valid_q;
  logic [SLOTS*WIDTH-1:0] main_q, spare_q;
  logic [SLOTS-1:0] arrives, blocked, stalled;
  logic [SLOTS*WIDTH-1:0] arriving;

  assign out_valid = main_valid_q[0];
  assign out_data = main_q[WIDTH-1:0];
  assign in_ready = !spare_valid_q[SLOTS-1];
  assign stalled = main_valid_q & blocked;

  if (SLOTS == 1) begin : g_single
    assign arrives = in_valid;
    assign arriving = in_data;
    assign blocked = !out_ready;
  end else begin : g_chain
    assign arrives = {in_valid, main_valid_q[SLOTS-1:1]};
    assign arriving = {in_data, main_q[SLOTS*WIDTH-1:WIDTH]};
    assign blocked = {spare_valid_q[SLOTS-2:0], !out_ready};
  end

  always_ff @(posedge clock) begin
    main_valid_q <= stalled | spare_valid_q | arrives;
    spare_valid_q <= stalled & (spare_valid_q | arrives);
    for (int i = 0; i < SLOTS; i++) begin
      if (!spare_valid_q[i]) spare_q[i*WIDTH+:WIDTH] <= arriving[i*WIDTH+:WIDTH];
      if (!stalled[i]) begin
        main_q[i*WIDTH+:WIDTH] <=
            spare_valid_q[i] ? spare_q[i*WIDTH+:WIDTH] : arriving[i*WIDTH+:WIDTH];
      end
    end
    if (reset) begin
      main_valid_q <= ~(~(SLOTS'(0)) << FILLED);
      spare_valid_q <= SLOTS'(0);
      if (FILLED > 0) main_q[$bits(TOKENS)-1:0] <= TOKENS;
    end
  end
endmodule
