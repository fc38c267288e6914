  (* hierconn *) logic [2:0] \waiting.count ;
  (* hierconn *) logic [7:0] \waiting.tokens ;
  wire [2:0] count = \waiting.count ;
  wire [7:0] tokens = \waiting.tokens ;
