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
{% when Words::Unknown -%}
{% when Words::Table { ty, address_bits, listed, others } -%}
{{ "  " }}function automatic {{ ty }} {{ name }}(input logic [{{ address_bits - 1 }}:0] table__address);
    case (table__address)
{%- for (address, value) in listed %}
      {{ address_bits }}'d{{ address }}: {{ name }} = {{ value }};
{%- endfor %}
      default: {{ name }} = {{ others }};
    endcase
  endfunction
{% endmatch %}
