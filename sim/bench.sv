// Gives every design the same five ports, so that one shim drives them all.
module {{ Self::MODULE }} (
    input  logic        clock,
    input  logic        reset,
    input  logic        sample,
    input  logic [63:0] drive[{{ self.drive_words() }}],
    output logic [63:0] probe[{{ self.probe_words() }}]
);
{%- for pin in pins %}
  wire [{{ pin.width - 1 }}:0] pin{{ loop.index0 }}
  {%- if let Some(slot) = pin.driven %} = {{ pin.width }}'({ {{ slot.drive_words() }} }){% endif %};
{%- endfor %}

  {{ top }} dut (
      .clock(clock),
      .reset(reset)
{%- for pin in pins %},
      .{{ pin.port }}(pin{{ loop.index0 }})
{%- endfor %}
  );

  // Short blocks, because C++ compilers are slow on long functions.
{%- for block in probes.chunks(200) %}
  always @(posedge sample) begin
  {%- for (word, signal) in block %}
    probe[{{ word }}] = 64'($unsigned({{ signal }}));
  {%- endfor %}
  end
{%- endfor %}
endmodule
