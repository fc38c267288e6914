  {{ module }}
  {%- for (parameter, value) in parameters -%}
    {% if loop.first %} #({% else %}, {% endif %}.{{ parameter }}({{ value }}){% if loop.last %}){% endif %}
  {%- endfor %} {{ name }} (
{%- if let Some(clock) = clock %}
    .clock({{ clock }}), .reset(reset){% if !pins.is_empty() %},{% endif %}
{%- endif %}
{%- for pin in pins %}
    {{ pin }}{% if !loop.last %},{% endif %}
{%- endfor %}
  );

