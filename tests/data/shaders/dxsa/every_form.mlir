// RUN: sim --runs 3
// The declarations and operands that the random programs lack.
dxsa.module compute_shader 5 1 {
  dxsa.dcl_global_flags <refactoringAllowed|enableRawAndStructuredBuffers>
  dxsa.dcl_immediate_constant_buffer [1.401300e-45, 2.802600e-45, 0.0, 0.0, 1.0, 0xFFFFFFFF, 0.0, 0.0]
  dxsa.dcl_constant_buffer <id = 0, size = 1, lbound = 2, ubound = 2, space = 1>, <immediateIndexed>
  dxsa.dcl_uav_raw <id = 3>, <flags = globallyCoherent>
  dxsa.dcl_input vThreadID<<x, y>>
  dxsa.dcl_input vThreadIDInGroupFlattened
  dxsa.dcl_input_ps constant v<1, <z>>
  dxsa.dcl_input v<2, <z>>
  dxsa.dcl_output o<0, <y, x>>
  dxsa.dcl_output o<1>
  dxsa.dcl_temps 1
  dxsa.dcl_indexable_temp x<2>[100]
  dxsa.dcl_tgsm_raw g<0>, 8
  dxsa.dcl_tgsm_structured g<1>, 8, 3
  dxsa.dcl_thread_group <x = 3, y = 1, z = 1>
  dxsa.nop
  // A row of the constant table, or zeros past its end.
  dxsa.mov precise <x, y> o<0>, icb<vThreadID<<x>>, vector>
  // v1.z or v2.z, or zero.
  dxsa.mov o<1, <x>>, v<1 : i64 + vThreadIDInGroupFlattened, <z>>
  // A sum over the calls so far.
  dxsa.ld_raw r<0, <x>>, l(4), g<0, vector, <x>>
  dxsa.call label<7>
  dxsa.callc_nz vThreadID<<y>>, label<7>
  dxsa.store_raw g<0, vector, <x>>, l(4), r<0, <x>>
  dxsa.mov o<1, <y>>, r<<x>, min16i, 0>
  // What the first call left in shared memory.
  dxsa.store_structured g<1, vector, <x>>, vThreadID<<x>>, l(4), v<1, <z>>
  dxsa.ld_structured o<1, <z>>, l(0), l(0), g<1, vector, <y>>
  // An indexable temp is zero again in each call.
  dxsa.iadd x<[2, 90 + vThreadID<<y>>], <w>>, x<[2, 90 + vThreadID<<y>>], <w>>, l(5)
  dxsa.mov o<1, <w>>, x<[2, 90], <w>>
  dxsa.ishl r<0, <y>>, vThreadID<<x>>, l(2)
  dxsa.store_raw u<3, vector, <x>>, r<0, <y>>, r<0, <x>>
  dxsa.ret
  dxsa.label label<7>
  dxsa.iadd r<0, <x>>, r<0, <x>>, cb<[0, 2, 0], vector, <w>>
  dxsa.ret
}
