  initial begin
{%- if let Some(counter) = clear %}
    for (int {{ counter }} = 0; {{ counter }} < {{ size }}; {{ counter }}++) {{ name }}[{{ counter }}] = {{ zero }};
{%- endif %}
{%- for (address, value) in contents %}
    {{ name }}[{{ address }}] = {{ value }};
{%- endfor %}
  end
  always @(posedge clock) begin
{%- if let Some(write) = write %}
    if ({{ write.enable }} && !reset) {{ name }}[{{ write.address }}] <= {{ write.data }};
{%- endif %}
{%- for read in reads %}
    if ({{ read.enable }}) {{ read.data }} <= {{ name }}[{{ read.address }}];
{%- endfor %}
  end

