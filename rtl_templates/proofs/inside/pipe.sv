  logic [2:0] count;
  logic [7:0] tokens;
  always_comb begin
    {count, tokens} = '0;
    for (int i = SLOTS - 1; i >= 0; i--) begin
      if (valid_q[i]) {count, tokens} = {count + 3'd1, tokens[6:0], data_q[i]};
    end
  end
