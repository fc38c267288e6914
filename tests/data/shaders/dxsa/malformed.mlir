// RUN: opt
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.iadd r<0, <x>>, r<0, <x>>  // error: needs 3 operands, but has 2
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.mov r<1, <x>>, l(0)  // error: is not declared: `dxsa.dcl_temps` gives 1 temp
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.mov r<0, <x>>, v<0, <x>>  // error: is not declared
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dcl_output o<0, <x>>
  dxsa.mov o<0, <y>>, l(0)  // error: is not declared
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dcl_input v<0, <x>>
  dxsa.mov v<0, <x>>, l(0)  // error: cannot be written
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dcl_input v<0, <x>>
  dxsa.dcl_input v<0, <x, y>>  // error: declares `v0.x` a second time
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.mov r<0, <x, x>>, l(0)  // error: names a component twice
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.mov r<0>, r<0, <x, y>>  // error: needs a swizzle of 1 or 4 components
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.mov r<0>, l(1, 2)  // error: an immediate has 1 or 4 values
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.mov r<0, <x>>, l(0x100000000)  // error: does not fit in 32 bits
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.iadd r<0, <x>>, r<0, <x>>, -l(1)  // error: an immediate takes no modifier
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.mov r<0, <x>>, r<0, <x>, <y>>  // error: has this field twice
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dcl_uav_raw <id = 0>
  dxsa.store_raw u<0, vector, <y>>, l(0), r<0, <x>>  // error: mask is x, xy, xyz or xyzw
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dcl_resource_raw <id = 0>
  dxsa.store_raw t<0, vector, <x>>, l(0), r<0, <x>>  // error: needs a `u` or `g` buffer
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dcl_uav_raw <id = 0>
  dxsa.ld_structured r<0, <x>>, l(0), l(0), u<0, vector, <x>>  // error: declared raw
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dcl_uav_structured <id = 0, struct_byte_stride = 6>  // error: a multiple of 4
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.dcl_indexable_temp x<0>[5000]  // error: needs a size from 1 to 4096
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.call label<3>  // error: which is not defined
}
