// The control of one of the stores that share a write port. Stores are chained, and the first that
// can go claims the cycle. Done follows the write by a cycle. Cuts valid, not ready.
module {{ prefix }}store_port (
  input  logic clock,
  input  logic reset,
  input  logic claimed_before,
  output logic claimed,
  input  logic data_valid,
  output logic data_ready,
  input  logic address_valid,
  output logic address_ready,
  output logic done_valid,
  input  logic done_ready
);
  logic wants;

  assign wants = data_valid && address_valid && (!done_valid || done_ready);
  assign claimed = claimed_before || wants;
  assign address_ready = wants && !claimed_before;
  assign data_ready = address_ready;

  always_ff @(posedge clock) begin
    done_valid <= !reset && (address_ready || (done_valid && !done_ready));
  end
endmodule
