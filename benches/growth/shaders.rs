//! Shaders of any size.

use crate::Shape;
use crate::text::lines;

pub const SHAPES: &[Shape] = &[
    ("SPIR-V: selections in a row", 1_000, |n| {
        let selection = |i| {
            format!(
                r#"%l{i} = spirv.Load "Function" %p : i32
                %k{i} = spirv.Constant {i} : i32
                %c{i} = spirv.ULessThan %l{i}, %k{i} : i32
                %s{i} = spirv.IAdd %l{i}, %a : i32
                spirv.mlir.selection {{
                    spirv.BranchConditional %c{i}, ^then, ^else
                ^then:
                    spirv.Store "Function" %p, %s{i} : i32
                    spirv.Branch ^merge
                ^else:
                    spirv.Store "Function" %p, %k{i} : i32
                    spirv.Branch ^merge
                ^merge:
                    spirv.mlir.merge
                }}"#
            )
        };
        spirv(&lines(n, selection))
    }),
    ("SPIR-V: functions", 1_000, |n| {
        let function = |i| {
            format!(
                r#"spirv.func @f{i}(%p: {POINTER}) "None" {{
                %l = spirv.Load "Function" %p : i32
                %k = spirv.Constant {i} : i32
                %s = spirv.IAdd %l, %k : i32
                %x = spirv.BitwiseXor %l, %s : i32
                spirv.Store "Function" %p, %x : i32
                spirv.Return }}"#
            )
        };
        let call = |i| format!("spirv.FunctionCall @f{i}(%p) : ({POINTER}) -> ()");
        lines(n, function) + &spirv(&lines(n, call))
    }),
    ("SPIR-V: scalars of a value", 300, |n| {
        let ty = format!("!spirv.array<{n} x i32>");
        let step = |i| {
            format!(
                "%e{i} = spirv.CompositeExtract %a[{i} : i32] : {ty}
                %v{} = spirv.IAdd %v{i}, %e{i} : i32",
                i + 1
            )
        };
        let header = format!(r#"spirv.func @top(%v0: i32, %a: {ty}) -> i32 "None""#);
        format!("{header} {{\n{}spirv.ReturnValue %v{n} : i32 }}", lines(n, step))
    }),
    ("dxsa: instructions on four lanes", 1_000, |n| {
        let step = |i: usize| {
            let (operator, [to, from]) = (["iadd", "xor"][i % 2], [i % 3, (i + 1) % 3]);
            format!("dxsa.{operator} r<{to}>, r<{from}, <y, z, w, x>>, r<{to}>")
        };
        dxsa(&lines(n, step))
    }),
    ("dxsa: `if`s in a row", 1_000, |n| {
        let branch = |i| {
            format!(
                "dxsa.ult r<1, <x>>, r<0, <x>>, l({i})
                dxsa.if_nz r<1, <x>>
                dxsa.iadd r<0, <x>>, r<0, <x>>, r<2, <x>>
                dxsa.endif"
            )
        };
        dxsa(&lines(n, branch))
    }),
];

pub const POINTER: &str = "!spirv.ptr<i32, Function>";

/// `body` changes the variable `%p`.
pub fn spirv(body: &str) -> String {
    format!(
        r#"spirv.func @top(%a: i32) -> i32 "None" {{
        %p = spirv.Variable : {POINTER}
        spirv.Store "Function" %p, %a : i32
        {body}
        %r = spirv.Load "Function" %p : i32
        spirv.ReturnValue %r : i32 }}"#
    )
}

/// `body` changes three registers.
pub fn dxsa(body: &str) -> String {
    let inputs = lines(3, |i| format!("dxsa.dcl_input v<{i}>"));
    let copies = lines(3, |i| format!("dxsa.mov r<{i}>, v<{i}>"));
    format!("{inputs}dxsa.dcl_output o<0>\ndxsa.dcl_temps 3\n{copies}{body}dxsa.mov o<0>, r<0>\n")
}
