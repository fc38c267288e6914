{% match contents -%}
{% when Contents::Same { value, block, label, first, word } -%}
{{ "  " }}for (genvar {{ first }} = 0; {{ first }} < {{ size }}; {{ first }} = {{ first }} + {{ block }}) begin : {{ label }}
    initial for (int {{ word }} = {{ first }}; {{ word }} < {{ first }} + {{ block }} && {{ word }} < {{ size }}; {{ word }}++) {{ name }}[{{ word }}] = {{ value }};
  end
{% when Contents::Listed(words) -%}
{% for block in words.chunks(self::BLOCK) %}  initial begin
{%- for (address, value) in block %}
    {{ name }}[{{ address }}] = {{ value }};
{%- endfor %}
  end
{% endfor -%}
{% endmatch %}  always @(posedge clock) begin
{%- if let Some(write) = write %}
    if ({{ write.enable }} && !reset) {{ name }}[{{ write.address }}] <= {{ write.data }};
{%- endif %}
{%- for read in reads %}
    if ({{ read.enable }}) {{ read.data }} <= {{ name }}[{{ read.address }}];
{%- endfor %}
  end

