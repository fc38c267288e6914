// PROVE: store_port
// BREAK: wants && !claimed_before => wants
// BREAK: && (!done_valid || done_ready) => && 1'b1
module proof (input logic clock, again, claimed_before, data_valid, address_valid, done_ready);
  logic reset, claimed, data_ready, address_ready, done_valid;
  logic [2:0] owed;
  power_on start (.*);
  `CELL subject (.*);

  wire writes = claimed && !claimed_before;
  steady done (.clock, .reset, .valid(done_valid), .ready(done_ready), .data(1'b0));
  in_order dones (
    .clock, .reset, .enters(writes), .in_data(1'b0),
    .offered(done_valid), .leaves(done_valid && done_ready), .out_data(1'b0), .count(owed)
  );
  always_comb if (!reset) begin
    assert ((data_valid && data_ready) == writes && (address_valid && address_ready) == writes);
    assert (done_valid == owed);
    if (claimed_before || (data_valid && address_valid && !done_valid)) assert (claimed);
  end
endmodule
