// Takes one token from every input at once. Carries no data and cuts no path.
module {{ prefix }}join #(
  parameter int INPUTS = 2
) (
  input  logic [INPUTS-1:0] in_valid,
  output logic [INPUTS-1:0] in_ready,
  output logic              out_valid,
  input  logic              out_ready
);
  assign out_valid = &in_valid;
  // Yosys 0.23 misreads a cast after a unary operator unless it is in parentheses.
  assign in_ready = out_valid && out_ready ? ~(INPUTS'(0)) : INPUTS'(0);
endmodule
