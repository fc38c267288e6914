// A queue that a token goes straight past when it is empty. Cuts ready, not valid or data.
module {{ prefix }}fifo #(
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
  logic [WIDTH-1:0] held;
  logic held_valid;

  {{ prefix }}queue #(.SLOTS(SLOTS), .WIDTH(WIDTH), .FILLED(FILLED), .TOKENS(TOKENS)) waiting (
    .clock(clock), .reset(reset),
    .in_data(in_data), .in_valid(in_valid && (held_valid || !out_ready)), .in_ready(in_ready),
    .out_data(held), .out_valid(held_valid), .out_ready(out_ready)
  );

  assign out_valid = held_valid || in_valid;
  assign out_data = held_valid ? held : in_data;
endmodule
