  logic [2:0] count;
  logic [7:0] tokens;
  always_comb begin
    {count, tokens} = '0;
    for (int i = SLOTS - 1; i >= 0; i--) begin
      if (spare_valid_q[i]) {count, tokens} = {count + 3'd1, tokens[6:0], spare_q[i]};
      if (main_valid_q[i]) {count, tokens} = {count + 3'd1, tokens[6:0], main_q[i]};
    end
    if (!reset) assert ((spare_valid_q & ~main_valid_q) == 0);
  end
