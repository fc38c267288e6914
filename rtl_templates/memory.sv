{{ contents }}  always @(posedge clock) begin
{%- if let Some(write) = write %}
    if ({{ write.enable }} && !reset) {{ name }}[{{ write.address }}] <= {{ write.data }};
{%- endif %}
{%- for read in reads %}
    if ({{ read.enable }}) {{ read.data }} <= {{ contents.at(read.address) }};
{%- endfor %}
  end

