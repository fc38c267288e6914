// The wrapper of external.mlir with a plain RAM behind the ports of its memory `m`.
module system (
  input  logic clock, reset, i_valid, j_valid, v_valid, x_ready, y_ready, z_ready, done_ready,
  input  logic [63:0] i, j,
  input  logic [7:0] v,
  output logic i_ready, j_ready, v_ready, x_valid, y_valid, z_valid, done_valid,
  output logic [7:0] x, y, z
);
  logic [7:0] words[300];
  logic m_ram0_en, m_ram0_we, m_ram1_en;
  logic [8:0] m_ram0_addr, m_ram1_addr;
  logic [7:0] m_ram0_wdata, m_ram0_rdata, m_ram1_rdata;

  always_ff @(posedge clock) begin
    if (m_ram0_we) words[m_ram0_addr] <= m_ram0_wdata;
`ifdef PORTS_1
    if (m_ram0_en) m_ram0_rdata <= words[m_ram0_addr];
`else
    if (m_ram1_en) m_ram1_rdata <= words[m_ram1_addr];
`endif
  end

  top__wrapper core (
    .clock, .reset, .i, .i_valid, .i_ready, .j, .j_valid, .j_ready, .v, .v_valid, .v_ready,
    .x, .x_valid, .x_ready, .y, .y_valid, .y_ready, .z, .z_valid, .z_ready, .done_valid, .done_ready,
`ifdef PORTS_2
    .m_ram1_en, .m_ram1_addr, .m_ram1_rdata,
`endif
    .m_ram0_en, .m_ram0_we, .m_ram0_addr, .m_ram0_wdata, .m_ram0_rdata
  );
endmodule
