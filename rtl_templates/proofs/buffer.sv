// PROVE: seq SLOTS=2 CAPACITY=4 FILLED=0 WAIT=1
// PROVE: seq SLOTS=2 CAPACITY=4 FILLED=2 WAIT=1
// PROVE: seq SLOTS=1 CAPACITY=2 FILLED=1 WAIT=0
// BREAK: if (!spare_valid_q[i]) spare_q => spare_q
// BREAK: stalled | spare_valid_q | arrives => stalled | arrives
// PROVE: pipe SLOTS=1 CAPACITY=1 FILLED=0 WAIT=0
// PROVE: pipe SLOTS=3 CAPACITY=3 FILLED=2 WAIT=2
// BREAK: if (!stalled[i]) data_q => data_q
// BREAK: blocked && full[i] => blocked
// PROVE: queue SLOTS=1 CAPACITY=1 FILLED=1 WAIT=0
// PROVE: queue SLOTS=2 CAPACITY=2 FILLED=0 WAIT=0
// PROVE: queue SLOTS=3 CAPACITY=3 FILLED=2 WAIT=0
// BREAK: if (in_ready) ring_q => ring_q
// BREAK: BITS'(FILLED - 1) => BITS'(FILLED)
// PROVE: fifo SLOTS=1 CAPACITY=1 FILLED=0 WAIT=0
// PROVE: fifo SLOTS=2 CAPACITY=2 FILLED=1 WAIT=0
// BREAK: (held_valid || !out_ready) => !out_ready
// BREAK: held_valid ? held : in_data => in_valid ? in_data : held
//
// One bit of data is enough: no buffer looks at its data, and every sequence of bits is tried.
module proof (input logic clock, again, in_data, in_valid, out_ready);
  localparam TOKENS = `FILLED == 0 ? 0 : 1;
  logic reset, in_ready, out_data, out_valid;
  logic [2:0] count;
  logic [`CAPACITY-1:0] inside_q;
  power_on start (.*);
  `CELL #(.SLOTS(`SLOTS), .WIDTH(1), .FILLED(`FILLED), .TOKENS(TOKENS)) subject (.*);

  steady #(.ASSUMED(1)) in (.clock, .reset, .valid(in_valid), .ready(in_ready), .data(in_data));
  steady out (.clock, .reset, .valid(out_valid), .ready(out_ready), .data(out_data));
  in_order #(.CAPACITY(`CAPACITY), .FILLED(`FILLED), .TOKENS(TOKENS)) tokens (
    .clock, .reset, .enters(in_valid && in_ready), .in_data,
    .offered(out_valid), .leaves(out_valid && out_ready), .out_data, .count, .inside_q
  );
  (* hierconn *) logic [2:0] \subject.count ;
  (* hierconn *) logic [7:0] \subject.tokens ;
  always_comb if (!reset) assert (\subject.count == count && \subject.tokens == inside_q);
  brief #(.CYCLES(`WAIT)) withholds (.clock, .reset, .condition(count > 0 && !out_valid));
  brief #(.CYCLES(`WAIT)) refuses (.clock, .reset, .condition(count < `CAPACITY && !in_ready));
endmodule
