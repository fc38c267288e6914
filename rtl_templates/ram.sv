{{ contents }}
{%- for port in ports %}  always @(posedge clock) begin
    if ({{ port.enable }}) begin
{%- if let Some((enable, data)) = port.write %}
      if ({{ enable }} && !reset) {{ name }}[{{ port.address }}] <= {{ data }};
{%- endif %}
{%- if let Some(data) = port.read %}
      {{ data }} <= {{ contents.at(port.address) }};
{%- endif %}
    end
  end
{% endfor %}
