// Grants one valid input in each cycle, taking them in turn. Carries no data: `choice` steers it.
// Each ready depends on every valid.
module {{ prefix }}arbiter #(
  parameter int INPUTS = 2
) (
  input  logic                      clock,
  input  logic                      reset,
  input  logic [INPUTS-1:0]         in_valid,
  output logic [INPUTS-1:0]         in_ready,
  output logic [$clog2(INPUTS)-1:0] choice,
  output logic                      granted
);
  // The inputs above the last one granted, which go first.
  logic [INPUTS-1:0] next_q;

  {{ prefix }}merge #(.INPUTS(INPUTS)) lowest_first (
    .clock(clock), .reset(reset),
    .in_valid(|(in_valid & next_q) ? in_valid & next_q : in_valid), .in_ready(in_ready),
    .choice(choice), .out_valid(granted), .out_ready(1'b1)
  );

  always_ff @(posedge clock) begin
    if (reset) next_q <= INPUTS'(0);
    else if (granted) next_q <= ~(INPUTS'(1)) << choice;
  end
endmodule
