// Takes a condition and a token, and passes the token to the side that the condition names.
// Carries no data and cuts no path.
module {{ prefix }}branch (
  input  logic condition,
  input  logic condition_valid,
  output logic condition_ready,
  input  logic in_valid,
  output logic in_ready,
  output logic true_valid,
  input  logic true_ready,
  output logic false_valid,
  input  logic false_ready
);
  assign true_valid = condition_valid && in_valid && condition;
  assign false_valid = condition_valid && in_valid && !condition;
  assign in_ready = (true_valid && true_ready) || (false_valid && false_ready);
  assign condition_ready = in_ready;
endmodule
