// RUN: sim --runs 3
// `u0` and `u1` are two views of one slot. `u2` has the same slot in another space.
dxsa.module compute_shader 5 1 {
  dxsa.dcl_uav_raw <id = 0, lbound = 4, ubound = 4, space = 0>
  dxsa.dcl_uav_raw <id = 1, lbound = 4, ubound = 4, space = 0>
  dxsa.dcl_uav_raw <id = 2, lbound = 4, ubound = 4, space = 1>
  dxsa.dcl_input v<0, <x>>
  dxsa.dcl_output o<0, <x, y>>
  dxsa.store_raw u<0, vector, <x>>, l(4), v<0, <x>>
  dxsa.ld_raw o<0, <x>>, l(4), u<1, vector, <x>>
  dxsa.ld_raw o<0, <y>>, l(4), u<2, vector, <x>>
  dxsa.ret
}
