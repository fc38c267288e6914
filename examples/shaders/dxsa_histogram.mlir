// Counts the first cb0[0].x words of t0 by their low three bits, in u0.
dxsa.module compute_shader 5 0 {
  dxsa.dcl_constant_buffer <id = 0, size = 1>, <immediateIndexed>
  dxsa.dcl_resource_structured <id = 0, struct_byte_stride = 4> {shakedown.words = 32}
  dxsa.dcl_uav_structured <id = 0, struct_byte_stride = 4> {shakedown.words = 8}
  dxsa.dcl_temps 1
  dxsa.dcl_thread_group <x = 1, y = 1, z = 1>
  dxsa.mov r<0, <x>>, l(0)
  dxsa.loop
    dxsa.uge r<0, <y>>, r<0, <x>>, cb<[0, 0], vector, <x>>
    dxsa.breakc_nz r<0, <y>>
    dxsa.ld_structured r<0, <y>>, r<0, <x>>, l(0), t<0, vector, <x>>
    dxsa.and r<0, <y>>, r<0, <y>>, l(7)
    dxsa.ld_structured r<0, <z>>, r<0, <y>>, l(0), u<0, vector, <x>>
    dxsa.iadd r<0, <x, z>>, r<0>, l(1)
    dxsa.store_structured u<0, vector, <x>>, r<0, <y>>, l(0), r<0, <z>>
  dxsa.endloop
  dxsa.ret
}
