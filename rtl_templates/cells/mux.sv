// Takes a select and a token from the input that it names. A select that names none waits for ever.
// Carries no data and cuts no path.
module {{ prefix }}mux #(
  parameter int INPUTS = 2
) (
  input  logic [$clog2(INPUTS)-1:0] select,
  input  logic                      select_valid,
  output logic                      select_ready,
  input  logic [INPUTS-1:0]         in_valid,
  output logic [INPUTS-1:0]         in_ready,
  output logic                      out_valid,
  input  logic                      out_ready
);
  logic [INPUTS-1:0] chosen;

  assign chosen = INPUTS'(1) << select;
  assign out_valid = select_valid && |(in_valid & chosen);
  assign select_ready = out_valid && out_ready;
  assign in_ready = select_ready ? chosen : INPUTS'(0);
endmodule
