// RUN: opt
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.else  // error: has no `if` to belong to
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.loop
  dxsa.else  // error: has no `if` to belong to
  dxsa.endloop
  // FAILS: this `dxsa.loop` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.if_z r<0, <x>>
  dxsa.else
  dxsa.else  // error: is repeated
  dxsa.endif
  // FAILS: this `dxsa.if_z` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.endloop  // error: has no `loop` to belong to
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.loop
  dxsa.if_nz r<0, <x>>
  dxsa.endloop  // error: has no `loop` to belong to
  dxsa.endif
  // FAILS: this `dxsa.if_nz` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.if_nz r<0, <x>>
  dxsa.break  // error: is outside any loop or switch
  dxsa.endif
  // FAILS: this `dxsa.if_nz` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.switch r<0, <x>>
  dxsa.default
  dxsa.continuec_z r<0, <x>>  // error: is outside any loop
  dxsa.endswitch
  // FAILS: this `dxsa.switch` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.loop  // error: has no `dxsa.endloop`
  dxsa.break
  dxsa.ret
  // FAILS: the code ends here
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.if_z r<0, <x>>  // error: has no `dxsa.endif`
  dxsa.label label<0>
  dxsa.endif
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.case l(1)  // error: has no `switch` to belong to
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.switch r<0, <x>>
  dxsa.case l(1)
  dxsa.if_z r<0, <x>>
  dxsa.case l(2)  // error: has no `switch` to belong to
  dxsa.endif
  dxsa.endswitch
  // FAILS: this `dxsa.if_z` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.switch r<0, <x>>
  dxsa.mov r<0, <x>>, l(1)  // error: comes before the first case
  dxsa.endswitch
  // FAILS: this `dxsa.switch` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.switch r<0, <x>>
  dxsa.default
  dxsa.break
  dxsa.default  // error: is repeated
  dxsa.break
  dxsa.endswitch
  // FAILS: first given here
  // FAILS: this `dxsa.switch` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.switch r<0, <x>>
  dxsa.case l(-1)
  dxsa.break
  dxsa.case l(0xFFFFFFFF)  // error: is repeated
  dxsa.break
  dxsa.endswitch
  // FAILS: first given here
  // FAILS: this `dxsa.switch` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.switch r<0, <x>>
  dxsa.case l(1)
  dxsa.mov r<0, <x>>, l(1)
  dxsa.case l(2)  // error: follows a case with code that falls through
  dxsa.break
  dxsa.endswitch
  // FAILS: this case does not end
  // FAILS: this `dxsa.switch` is open
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  dxsa.switch r<0, <x>>
  dxsa.case l(1)
  dxsa.breakc_z r<0, <x>>
  dxsa.default  // error: falls through
  dxsa.endswitch
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  // This `break` leaves only the loop.
  dxsa.switch r<0, <x>>
  dxsa.case l(1)
  dxsa.loop
  dxsa.break
  dxsa.endloop
  dxsa.default  // error: falls through
  dxsa.endswitch
}
// -----
dxsa.module {
  dxsa.dcl_temps 1
  // A case may end in both arms of an `if`.
  dxsa.switch r<0, <x>>
  dxsa.case l(1)
  dxsa.if_z r<0, <x>>
  dxsa.break
  dxsa.else
  dxsa.ret
  dxsa.endif
  dxsa.default
  dxsa.endswitch
  // CHECK: dxsa.endswitch
}
