// PROVE: load_port
// BREAK: && (!done_valid || done_ready) => && 1'b1
// BREAK: || (data_valid && !data_ready) => || 1'b0
module proof (input logic clock, again, word, address_valid, data_ready, done_ready);
  logic reset, address_ready, data, data_valid, done_valid;
  logic [2:0] data_owed, done_owed;
  power_on start (.*);
  `CELL subject (.*);
  // The read register, as the module around the cell has it.
  always_ff @(posedge clock) if (address_ready) data <= word;

  wire enters = address_valid && address_ready;
  steady loaded (.clock, .reset, .valid(data_valid), .ready(data_ready), .data);
  steady done (.clock, .reset, .valid(done_valid), .ready(done_ready), .data(1'b0));
  in_order words (
    .clock, .reset, .enters, .in_data(word),
    .offered(data_valid), .leaves(data_valid && data_ready), .out_data(data), .count(data_owed)
  );
  in_order dones (
    .clock, .reset, .enters, .in_data(1'b0),
    .offered(done_valid), .leaves(done_valid && done_ready), .out_data(1'b0), .count(done_owed)
  );
  always_comb if (!reset) begin
    assert (data_valid == data_owed && done_valid == done_owed);
    if (!data_valid && !done_valid) assert (address_ready);
  end
endmodule
