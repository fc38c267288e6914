// histogram: one key a cycle; bins are read on port 0 and written on port 1, with the last two sums forwarded.
module top(input logic clock, reset,
  input logic in3_valid, output logic in3_ready,
  output logic in0_ram0_en, in0_ram0_we, output logic [9:0] in0_ram0_addr, output logic [7:0] in0_ram0_wdata, input logic [7:0] in0_ram0_rdata,
  output logic in0_ram1_en, in0_ram1_we, output logic [9:0] in0_ram1_addr, output logic [7:0] in0_ram1_wdata, input logic [7:0] in0_ram1_rdata,
  output logic in1_ram0_en, in1_ram0_we, output logic [9:0] in1_ram0_addr, output logic [31:0] in1_ram0_wdata, input logic [31:0] in1_ram0_rdata,
  output logic in1_ram1_en, in1_ram1_we, output logic [9:0] in1_ram1_addr, output logic [31:0] in1_ram1_wdata, input logic [31:0] in1_ram1_rdata,
  output logic in2_ram0_en, in2_ram0_we, output logic [7:0] in2_ram0_addr, output logic [31:0] in2_ram0_wdata, input logic [31:0] in2_ram0_rdata,
  output logic in2_ram1_en, in2_ram1_we, output logic [7:0] in2_ram1_addr, output logic [31:0] in2_ram1_wdata, input logic [31:0] in2_ram1_rdata,
  output logic out0_valid, input logic out0_ready);
  logic [4:0] v;  // stage 0 reads the key, 2 reads the bin and the weight, 4 adds and writes
  logic [9:0] i, i1, i2; logic [7:0] k2, k3, k4; logic [31:0] w, old, sum1, sum2;
  logic same1, same2, use1;  // the key equals that of one, or two, iterations before
  // At most one of the three terms is not zero; a flip-flop's clear does the selecting.
  wire [31:0] sum = (old | sum2 | (use1 ? sum1 : 0)) + w;
  assign in0_ram0_en = v[0], in0_ram0_we = 0, in0_ram0_addr = i, in0_ram0_wdata = 0;
  assign in0_ram1_en = 0, in0_ram1_we = 0, in0_ram1_addr = 0, in0_ram1_wdata = 0;
  assign in1_ram0_en = v[2], in1_ram0_we = 0, in1_ram0_addr = i2, in1_ram0_wdata = 0;
  assign in1_ram1_en = 0, in1_ram1_we = 0, in1_ram1_addr = 0, in1_ram1_wdata = 0;
  assign in2_ram0_en = v[2], in2_ram0_we = 0, in2_ram0_addr = k2, in2_ram0_wdata = 0;
  assign in2_ram1_en = v[4], in2_ram1_we = v[4], in2_ram1_addr = k4, in2_ram1_wdata = sum;
  always_ff @(posedge clock) begin
    v <= {v[3:0], in3_valid && in3_ready || v[0] && (i & 999) != 999};
    i <= v[0] ? i + 10'd1 : 10'd0; i1 <= i; i2 <= i1;
    k2 <= in0_ram0_rdata; k3 <= k2; k4 <= k3;
    same1 <= v[3] && k2 == k3; same2 <= v[4] && k2 == k4;
    w <= in1_ram0_rdata;
    old <= same1 || same2 ? 0 : in2_ram0_rdata;
    sum2 <= same1 || !same2 ? 0 : sum1;
    sum1 <= sum; use1 <= same1;
    out0_valid <= v[4] && !v[3] || out0_valid && !out0_ready;
    in3_ready <= in3_ready ? !in3_valid : out0_valid && out0_ready;
    if (reset) {v, out0_valid, in3_ready} <= 1;
  end
endmodule
