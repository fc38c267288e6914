// PROVE: ram_access
// BREAK: room = !owed_q[1] => room = 1'b1
// BREAK: ram_valid = request_valid && room => ram_valid = request_valid
module proof (input logic clock, again, word, noise, request_valid, ram_ready, reply_ready);
  logic reset, request_ready, ram_valid, ram_data, reply_data, reply_valid;
  logic [2:0] owed;
  logic [1:0] inside_q;
  power_on start (.*);
  `CELL #(.WIDTH(1)) subject (.*);
  // The RAM holds its answer for one cycle only.
  always_ff @(posedge clock) ram_data <= ram_valid && ram_ready ? word : noise;

  wire enters = request_valid && request_ready;
  steady #(.ASSUMED(1)) in (.clock, .reset, .valid(request_valid), .ready(request_ready), .data(1'b0));
  steady bid (.clock, .reset, .valid(ram_valid), .ready(ram_ready), .data(1'b0));
  steady reply (.clock, .reset, .valid(reply_valid), .ready(reply_ready), .data(reply_data));
  in_order #(.CAPACITY(2)) words (
    .clock, .reset, .enters, .in_data(word),
    .offered(reply_valid), .leaves(reply_valid && reply_ready), .out_data(reply_data), .count(owed),
    .inside_q
  );

  (* hierconn *) logic \subject.answered_q ;
  (* hierconn *) logic [1:0] \subject.owed_q ;
  (* hierconn *) logic [2:0] \subject.replies.count ;
  (* hierconn *) logic [7:0] \subject.replies.tokens ;
  wire [7:0] arriving = (\subject.answered_q && ram_data) << \subject.replies.count ;
  always_comb if (!reset) begin
    assert (owed == \subject.owed_q && owed == \subject.replies.count + \subject.answered_q );
    assert (inside_q == (\subject.replies.tokens | arriving));
    assert (enters == (ram_valid && ram_ready));
    assert (reply_valid == (owed > 0) && ram_valid == (request_valid && owed < 2));
  end
endmodule
