  always_ff @(posedge aclk) {{ running }} <= aresetn;
  assign reset = !(aresetn && {{ running }});

