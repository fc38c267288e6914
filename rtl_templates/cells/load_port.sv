// The control of one read port, whose data register loads whenever `address_ready` is high.
// Data and done follow an address by a cycle, and leave independently. Cuts valid, not ready.
module {{ prefix }}load_port (
  input  logic clock,
  input  logic reset,
  input  logic address_valid,
  output logic address_ready,
  output logic data_valid,
  input  logic data_ready,
  output logic done_valid,
  input  logic done_ready
);
  assign address_ready = (!data_valid || data_ready) && (!done_valid || done_ready);

  always_ff @(posedge clock) begin
    data_valid <= !reset && ((address_valid && address_ready) || (data_valid && !data_ready));
    done_valid <= !reset && ((address_valid && address_ready) || (done_valid && !done_ready));
  end
endmodule
