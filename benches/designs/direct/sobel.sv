// sobel: each pixel is read once; one block RAM holds the two rows above; the filters are separated into columns and rows.
module top(input logic clock, reset,
  input logic in2_valid, output logic in2_ready,
  output logic in0_ram0_en, in0_ram0_we, output logic [11:0] in0_ram0_addr, output logic [7:0] in0_ram0_wdata, input logic [7:0] in0_ram0_rdata,
  output logic in0_ram1_en, in0_ram1_we, output logic [11:0] in0_ram1_addr, output logic [7:0] in0_ram1_wdata, input logic [7:0] in0_ram1_rdata,
  output logic in1_ram0_en, in1_ram0_we, output logic [11:0] in1_ram0_addr, output logic [7:0] in1_ram0_wdata, input logic [7:0] in1_ram0_rdata,
  output logic in1_ram1_en, in1_ram1_we, output logic [11:0] in1_ram1_addr, output logic [7:0] in1_ram1_wdata, input logic [7:0] in1_ram1_rdata,
  output logic out0_valid, input logic out0_ready);
  localparam LATENCY = 7;  // from the address of a window's last pixel to its store
  logic reading, storing, we; logic [11:0] n, at; logic [5:0] x1, x2;
  (* no_rw_check, ram_style = "block" *) logic [15:0] rows [64];
  logic [15:0] above; logic [7:0] up, mid, low, mid3, pixel;
  logic [8:0] ends; logic [9:0] s, s1, s2, ax, ay; logic sy;
  logic signed [8:0] d, d1; logic signed [9:0] e, e1; logic signed [10:0] gx, gy;
  wire [10:0] m = 11'(({1'b0, ax, 1'b1} + {1'b0, ay, sy}) >> 1);
  wire [12:0] next = n + 13'd1;
  wire last = &at[11:7] && &at[5:1];  // the first such address is [62][62]
  assign in0_ram0_en = reading, in0_ram0_we = 0, in0_ram0_addr = n, in0_ram0_wdata = 0;
  assign in0_ram1_en = 0, in0_ram1_we = 0, in0_ram1_addr = 0, in0_ram1_wdata = 0;
  assign in1_ram0_en = we, in1_ram0_we = we, in1_ram0_addr = at, in1_ram0_wdata = pixel;
  assign in1_ram1_en = 0, in1_ram1_we = 0, in1_ram1_addr = 0, in1_ram1_wdata = 0;
  always_ff @(posedge clock) begin
    n <= reading ? next[11:0] : 0; x1 <= n[5:0]; x2 <= x1;
    above <= rows[n[5:0]]; rows[x2] <= {mid, low};
    {up, mid} <= above; low <= in0_ram0_rdata;                   // stage 2: a column
    ends <= up + low; mid3 <= mid; d <= 9'(low) - 9'(up);        // 3
    s <= 10'(ends) + {mid3, 1'b0}; d1 <= d; e <= 10'(d) + 10'(d1);  // 4
    s1 <= s; s2 <= s1; e1 <= e;
    gx <= 11'(s) - 11'(s2); gy <= 11'(e) + 11'(e1);              // 5
    ax <= (gx[9:0] ^ {10{gx[10]}}) + 10'(gx[10]);                // 6: |gx|, and |gy| but for its carry
    ay <= gy[9:0] ^ {10{gy[10]}}; sy <= gy[10];
    pixel <= m[10:8] != 0 ? 8'd255 : m[7:0];                     // 7

    reading <= in2_valid && in2_ready || reading && !next[12];
    storing <= storing ? !last : reading && &(n | ~12'(130 + LATENCY - 2));  // first true at that count
    at <= storing ? at + 12'd1 : 12'd64;
    we <= storing && !(&at[5:1]);
    out0_valid <= last && storing || out0_valid && !out0_ready;
    in2_ready <= in2_ready ? !in2_valid : out0_valid && out0_ready;
    if (reset) {reading, storing, we, out0_valid, in2_ready} <= 1;
  end
endmodule
