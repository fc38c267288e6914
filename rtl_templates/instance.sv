  {{ module|safe }}
  {%- for (parameter, value) in parameters -%}
    {% if loop.first %} #({% else %}, {% endif %}.{{ parameter|safe }}({{ value|safe }}){% if loop.last %}){% endif %}
  {%- endfor %} {{ name|safe }} (
{%- if let Some(clock) = clock %}
    .clock({{ clock|safe }}), .reset(reset){% if !pins.is_empty() %},{% endif %}
{%- endif %}
{{- pins|safe }}
  );

