// gemm: the source's i, k, j order, one iteration a cycle; the scaling of C is fused into k = 0, as C * (k == 0 ? beta : 1).
module mul(input logic clock, input logic [31:0] a, b, output logic [31:0] p);  // two cycles
  logic [31:0] ll; logic [15:0] lh, hl;
  always_ff @(posedge clock) begin
    ll <= a[15:0] * b[15:0]; lh <= a[15:0] * b[31:16]; hl <= a[31:16] * b[15:0];
    p <= {16'(ll[31:16] + 16'(lh + hl)), ll[15:0]};
  end
endmodule

module top(input logic clock, reset,
  input logic [31:0] in0, input logic in0_valid, output logic in0_ready,
  input logic [31:0] in1, input logic in1_valid, output logic in1_ready,
  input logic in5_valid, output logic in5_ready,
  output logic in2_ram0_en, in2_ram0_we, output logic [9:0] in2_ram0_addr, output logic [31:0] in2_ram0_wdata, input logic [31:0] in2_ram0_rdata,
  output logic in2_ram1_en, in2_ram1_we, output logic [9:0] in2_ram1_addr, output logic [31:0] in2_ram1_wdata, input logic [31:0] in2_ram1_rdata,
  output logic in3_ram0_en, in3_ram0_we, output logic [9:0] in3_ram0_addr, output logic [31:0] in3_ram0_wdata, input logic [31:0] in3_ram0_rdata,
  output logic in3_ram1_en, in3_ram1_we, output logic [9:0] in3_ram1_addr, output logic [31:0] in3_ram1_wdata, input logic [31:0] in3_ram1_rdata,
  output logic in4_ram0_en, in4_ram0_we, output logic [9:0] in4_ram0_addr, output logic [31:0] in4_ram0_wdata, input logic [31:0] in4_ram0_rdata,
  output logic in4_ram1_en, in4_ram1_we, output logic [9:0] in4_ram1_addr, output logic [31:0] in4_ram1_wdata, input logic [31:0] in4_ram1_rdata,
  output logic out0_valid, input logic out0_ready);
  typedef struct packed { logic [4:0] i, k, j; } index_t;
  logic [8:0] v;  // stage 0 reads A, 2 reads B and C, 8 writes C
  index_t [8:0] n; logic idle; logic [1:0] scale;
  logic [31:0] alpha, beta, factor, a0, b0, c0, a, b, c, aa, ab, fc, sum;
  wire start = idle && in0_valid && in1_valid && in5_valid;
  wire [15:0] next = n[0] + 16'd1;
  assign in0_ready = start, in1_ready = start, in5_ready = start;
  assign in3_ram0_en = v[0], in3_ram0_we = 0, in3_ram0_addr = {n[0].i, n[0].k}, in3_ram0_wdata = 0;
  assign in3_ram1_en = 0, in3_ram1_we = 0, in3_ram1_addr = 0, in3_ram1_wdata = 0;
  assign in4_ram0_en = v[2], in4_ram0_we = 0, in4_ram0_addr = {n[2].k, n[2].j}, in4_ram0_wdata = 0;
  assign in4_ram1_en = 0, in4_ram1_we = 0, in4_ram1_addr = 0, in4_ram1_wdata = 0;
  assign in2_ram0_en = v[2], in2_ram0_we = 0, in2_ram0_addr = {n[2].i, n[2].j}, in2_ram0_wdata = 0;
  assign in2_ram1_en = v[8], in2_ram1_we = v[8], in2_ram1_addr = {n[8].i, n[8].j}, in2_ram1_wdata = sum;
  mul alpha_a(clock, alpha, a, aa), times_b(clock, aa, b, ab), factor_c(clock, factor, c, fc);
  always_ff @(posedge clock) begin
    if (idle) {alpha, beta} <= {in0, in1};
    v <= {v[7:0], start || v[0] && !next[15]};
    n <= {n[7:0], v[0] ? next[14:0] : 15'd0};
    a0 <= in3_ram0_rdata; b0 <= in4_ram0_rdata; c0 <= in2_ram0_rdata;  // one register beside the RAM,
    a <= a0; b <= b0; c <= c0;                                         // and one beside the multipliers
    scale <= {scale[0], n[2].k == 0}; factor <= scale[1] ? beta : 1;
    sum <= fc + ab;
    out0_valid <= v[8] && !v[7] || out0_valid && !out0_ready;
    idle <= idle ? !start : out0_valid && out0_ready;
    if (reset) {v, out0_valid, idle} <= 1;
  end
endmodule
