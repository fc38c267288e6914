  logic [2:0] count, initial_left;
  logic [7:0] tokens;
  assign count = !in_ready ? SLOTS : tail_q >= head_q ? tail_q - head_q : tail_q + SLOTS - head_q;
  if (FILLED == 0) assign initial_left = 0;
  else begin : g_view
    assign initial_left = g_filled.starting_q ? FILLED - head_q : 0;
    always_comb if (!reset && g_filled.starting_q) assert (head_q < FILLED && initial_left <= count);
  end
  always_comb begin
    tokens = '0;
    for (int i = 0; i < SLOTS; i++) begin
      if (i < initial_left) tokens[i] = TOKENS >> head_q + i;
      else if (i < count) tokens[i] = ring_q[head_q+i-(head_q+i>=SLOTS ? SLOTS : 0)];
    end
    if (!reset) assert (head_q < SLOTS && tail_q < SLOTS && (in_ready || head_q == tail_q));
    if (!reset) assert (out_valid == (count > 0));
  end
