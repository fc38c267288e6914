// Passes a token to both outputs in one cycle; a wider fork is a tree of these.
// Carries no data. Each valid depends on the other side's ready, and may fall without a transfer.
module {{ prefix }}lazy_fork (
  input  logic in_valid,
  output logic in_ready,
  output logic first_valid,
  input  logic first_ready,
  output logic second_valid,
  input  logic second_ready
);
  assign first_valid = in_valid && second_ready;
  assign second_valid = in_valid && first_ready;
  assign in_ready = first_ready && second_ready;
endmodule
