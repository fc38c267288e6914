// One load or store on a RAM whose `ram_data` follows an accepted `ram` token by a cycle.
// It asks only when there is room for the reply, so a stalled reply neither blocks the RAM nor is
// lost. Two requests may be outstanding. Cuts every path between request and reply.
module {{ prefix }}ram_access #(
  parameter int WIDTH = 1
) (
  input  logic             clock,
  input  logic             reset,
  input  logic             request_valid,
  output logic             request_ready,
  output logic             ram_valid,
  input  logic             ram_ready,
  input  logic [WIDTH-1:0] ram_data,
  output logic [WIDTH-1:0] reply_data,
  output logic             reply_valid,
  input  logic             reply_ready
);
  logic answered_q, room, has_slot;

  // The replies that are owed are the one now on `ram_data` and those in the buffer.
  logic [1:0] owed_q;

  assign room = !owed_q[1];
  assign ram_valid = request_valid && room;
  assign request_ready = ram_ready && room;

  {{ prefix }}fifo #(.SLOTS(2), .WIDTH(WIDTH)) replies (
    .clock(clock), .reset(reset),
    .in_data(ram_data), .in_valid(answered_q), .in_ready(has_slot),
    .out_data(reply_data), .out_valid(reply_valid), .out_ready(reply_ready)
  );
  wire unused = has_slot;

  always_ff @(posedge clock) begin
    answered_q <= !reset && ram_valid && ram_ready;
    if (reset) owed_q <= 2'd0;
    else owed_q <= owed_q + 2'(ram_valid && ram_ready) - 2'(reply_valid && reply_ready);
  end
endmodule
