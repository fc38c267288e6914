{% for (register, value) in power_up %}  initial {{ register }} = {{ value }};
{% endfor %}  {% if power_up.is_empty() %}always_ff{% else %}always{% endif %} @(posedge clock) begin
{%- for group in groups %}
{%- if let Some(enable) = group.enable %}
{%- if let [(register, next)] = group.writes.as_slice() %}
    if ({{ enable }}) {{ register }} <= {{ next }};
{%- else %}
    if ({{ enable }}) begin
{%- for (register, next) in group.writes %}
      {{ register }} <= {{ next }};
{%- endfor %}
    end
{%- endif %}
{%- else %}
{%- for (register, next) in group.writes %}
    {{ register }} <= {{ next }};
{%- endfor %}
{%- endif %}
{%- endfor %}
  end

