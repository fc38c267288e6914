// RUN: opt
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.deriv_rtx_fine r<0, <x>>, r<0, <x>>  // error: is an operation on neighbouring pixels
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dadd r<0, <y, z>>, r<0>, r<0>  // error: writes doubles, so its mask is xy, zw or xyzw
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.mov r<0, <x>>, l(1.0)  // error: `1.0` is no integer
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.swapc r<0, <x>>, r<0, <y>>, l(1), -r<0, <x>>, l(0)  // error: takes no modifier on its sources
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.iadd r<0, <x>>, r<0, <x>>, |r<0, <x>>|  // error: has bars, which only a float source takes
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.sample r<0>, r<0>, t<0, vector>, s<0>  // error: `dxsa.sample` is a texture operation
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dcl_uav_typed <id = 0>  // error: is a texture operation
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.atomic_iadd u<0>, l(0), l(1)  // error: `dxsa.atomic_iadd` is an atomic operation
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.sync <threadsInGroup>  // error: `dxsa.sync` is a barrier
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.discard_z r<0, <x>>  // error: `dxsa.discard_z` is not a supported operation
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.call label<0>
  dxsa.label label<0>
  dxsa.call label<0>  // error: is recursion
}
// -----
%0 = dxsa.operand {type = 0 : i32}  // error: older style of dxsa
