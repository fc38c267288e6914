dxsa.module {
  dxsa.dcl_resource_raw <id = 0> {shakedown.words = 256}
  dxsa.dcl_input v<0, <x>>
  dxsa.dcl_output o<0, <x>>
  dxsa.dcl_temps 1
  dxsa.loop
    dxsa.ige r<0, <z>>, r<0, <y>>, v<0, <x>>
    dxsa.breakc_nz r<0, <z>>
    dxsa.ishl r<0, <z>>, r<0, <y>>, l(2)
    dxsa.ld_raw r<0, <z>>, r<0, <z>>, t<0, vector, <x>>
    dxsa.iadd r<0, <x>>, r<0, <x>>, r<0, <z>>
    dxsa.iadd r<0, <y>>, r<0, <y>>, l(1)
  dxsa.endloop
  dxsa.mov o<0, <x>>, r<0, <x>>
  dxsa.ret
}
