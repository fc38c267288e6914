{% for typedef in typedefs -%}
{% if !loop.first %}
{% endif -%}
typedef struct packed {
{%- for member in typedef.members.iter().flatten() %}
  {{ member.ty }} {{ member.name }};
{%- endfor %}
} {{ typedef.name }};
{% endfor %}
