{% match words -%}
{% when Words::Same { value, block, label, first, word } -%}
{{ "  " }}for (genvar {{ first }} = 0; {{ first }} < {{ size }}; {{ first }} = {{ first }} + {{ block }}) begin : {{ label }}
    initial for (int {{ word }} = {{ first }}; {{ word }} < {{ first }} + {{ block }} && {{ word }} < {{ size }}; {{ word }}++) {{ name }}[{{ word }}] = {{ value }};
  end
{% when Words::Listed(words) -%}
{% for block in words.chunks(self::BLOCK) %}  initial begin
{%- for (address, value) in block %}
    {{ name }}[{{ address }}] = {{ value }};
{%- endfor %}
  end
{% endfor -%}
{% endmatch %}
