// Asserts, from the first reset on, that a token on offer stays the same until it is taken.
`ifndef SYNTHESIS
module {{ prefix }}protocol #(
  parameter int WIDTH = 1
) (
  input logic             clock,
  input logic             reset,
  input logic [WIDTH-1:0] channel,
  input logic             channel_valid,
  input logic             channel_ready
);
  bit started_q;  // Has two states, and so starts at zero.
  logic stalled_q;
  logic [WIDTH-1:0] offered_q;

  always @(posedge clock) begin
    if (reset) started_q <= 1'b1;
    stalled_q <= !reset && channel_valid && !channel_ready;
    offered_q <= channel;
    if (started_q && !reset) begin
      assert (channel_valid === 1'b0 || channel_valid === 1'b1) else $error("%m: valid is unknown");
      if (stalled_q) begin
        assert (channel_valid) else $error("%m: valid fell before the token was taken");
        assert (!channel_valid || channel === offered_q)
        else $error("%m: data changed before the token was taken");
      end
    end
  end
endmodule
`endif
