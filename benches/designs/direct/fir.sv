// fir: one tap a cycle; read, register twice, three 16x16 products, their sum, accumulate.
module top(input logic clock, reset,
  input logic in2_valid, output logic in2_ready,
  output logic in0_ram0_en, in0_ram0_we, output logic [9:0] in0_ram0_addr, output logic [31:0] in0_ram0_wdata, input logic [31:0] in0_ram0_rdata,
  output logic in0_ram1_en, in0_ram1_we, output logic [9:0] in0_ram1_addr, output logic [31:0] in0_ram1_wdata, input logic [31:0] in0_ram1_rdata,
  output logic in1_ram0_en, in1_ram0_we, output logic [9:0] in1_ram0_addr, output logic [31:0] in1_ram0_wdata, input logic [31:0] in1_ram0_rdata,
  output logic in1_ram1_en, in1_ram1_we, output logic [9:0] in1_ram1_addr, output logic [31:0] in1_ram1_wdata, input logic [31:0] in1_ram1_rdata,
  output logic [31:0] out0, output logic out0_valid, input logic out0_ready,
  output logic out1_valid, input logic out1_ready);
  logic [5:0] v;  // v[s]: stage s holds an iteration
  logic [9:0] i, j; logic [31:0] x0, h0, x, h, ll, p; logic [15:0] lh, hl;
  logic busy;
  assign in2_ready = !busy && !out0_valid && !out1_valid;
  wire start = in2_valid && in2_ready, finish = v[5] && !v[4];
  assign in0_ram0_en = v[0], in0_ram0_we = 0, in0_ram0_addr = j, in0_ram0_wdata = 0;
  assign in0_ram1_en = 0, in0_ram1_we = 0, in0_ram1_addr = 0, in0_ram1_wdata = 0;
  assign in1_ram0_en = v[0], in1_ram0_we = 0, in1_ram0_addr = i, in1_ram0_wdata = 0;
  assign in1_ram1_en = 0, in1_ram1_we = 0, in1_ram1_addr = 0, in1_ram1_wdata = 0;
  always_ff @(posedge clock) begin
    v <= {v[4:0], start || v[0] && j != 0};
    i <= v[0] ? i + 10'd1 : 10'd0;
    j <= v[0] ? j - 10'd1 : 10'd999;
    x0 <= in0_ram0_rdata; h0 <= in1_ram0_rdata;  // one register beside the RAM,
    x <= x0; h <= h0;                            // and one beside the multipliers
    ll <= x[15:0] * h[15:0]; lh <= x[15:0] * h[31:16]; hl <= x[31:16] * h[15:0];
    p <= {16'(ll[31:16] + 16'(lh + hl)), ll[15:0]};
    if (v[5]) out0 <= out0 + p;
    if (v[0] && !v[1]) out0 <= 0;
    busy <= start || busy && !finish;
    out0_valid <= finish || out0_valid && !out0_ready;
    out1_valid <= finish || out1_valid && !out1_ready;
    if (reset) {v, busy, out0_valid, out1_valid} <= 0;
  end
endmodule
