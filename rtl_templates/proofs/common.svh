// What every proof shares. A proof's inputs are free, and so are registers until the first reset.
//
// In a proof's file, `PROVE: CELL NAME=VALUE ...` asks for one proof by induction with those macros,
// and `BREAK: TEXT => FAULT` for a counterexample once the cell of the line above is changed so.
//
// inside/CELL.sv is added to the body of a cell that stores tokens. It reads the registers as a `count`
// of `tokens`, the first in bit 0, so that induction can tie them to the tokens that went in.

// Resets in the first cycle, and whenever `again` is set.
module power_on (input logic clock, again, output logic reset);
  logic first = 1'b1;
  always_ff @(posedge clock) first <= 1'b0;
  assign reset = first || again;
endmodule

// A token on offer stays the same until it is taken: assumed of an input, asserted of an output.
module steady #(parameter int WIDTH = 1, parameter int ASSUMED = 0) (
  input logic clock, reset, valid, ready,
  input logic [WIDTH-1:0] data
);
  logic stalled;
  logic [WIDTH-1:0] offered;
  always_ff @(posedge clock) begin
    stalled <= !reset && valid && !ready;
    offered <= valid && !ready ? data : '0;
  end
  wire holds = reset || !stalled || (valid && data == offered);
  always_comb if (ASSUMED) assume (holds); else assert (holds);
endmodule

// `condition` never lasts for more than CYCLES cycles.
module brief #(parameter int CYCLES = 0) (input logic clock, reset, condition);
  logic [2:0] lasted;
  always_ff @(posedge clock) lasted <= !reset && condition ? lasted + 1 : 0;
  always_comb if (!reset && condition) assert (lasted < CYCLES);
endmodule

// The tokens that leave are the FILLED initial ones, then those that entered, once each and in order.
module in_order #(
  parameter int WIDTH = 1, CAPACITY = 1, FILLED = 0,
  parameter logic [CAPACITY*WIDTH-1:0] TOKENS = 0
) (
  input logic clock, reset, enters, offered, leaves,
  input logic [WIDTH-1:0] in_data, out_data,
  output logic [2:0] count,
  output logic [CAPACITY*WIDTH-1:0] inside_q
);
  wire [(CAPACITY+1)*WIDTH-1:0] line = inside_q | (enters ? in_data : '0) << count * WIDTH;
  always_ff @(posedge clock) begin
    count <= reset ? FILLED : count + enters - leaves;
    inside_q <= reset ? TOKENS : line >> (leaves ? WIDTH : 0);
  end
  always_comb if (!reset) begin
    assert (count <= CAPACITY && inside_q >> count * WIDTH == 0);
    if (offered) assert ((count > 0 || enters) && out_data == line[WIDTH-1:0]);
  end
endmodule
