//! The ports that C types become. The native run sees each value through clang's own layout.

use super::{CLANGS, Design};
use crate::support::tool;

/// Each port must stand in the module's header.
#[track_caller]
fn has_ports(design: &Design, ports: &[&str]) {
    for clang in CLANGS {
        let rtl = design.run("build").env("CLANG", clang).succeeds().stdout;
        let words = Vec::from_iter(rtl.split_whitespace()).join(" ");
        for port in ports {
            assert!(words.contains(port), "{clang} gives no {port}\n{rtl:.3000}");
        }
        design.run("sim --runs 2").env("CLANG", clang).succeeds().prints("native program");
    }
}

#[test]
fn an_array_keeps_its_first_dimension_however_it_is_declared() {
    let design = Design::c(
        "typedef short Row[4]; typedef Row Grid[16];
         enum { N = 32 };
         int top(Grid g, const int *a, char b[], int c[8]);
         int top(Grid g, const int a[restrict N * 4], char b[static sizeof(long)], int c[]) {
           return g[15][3] ^ a[127] ^ b[7] ^ c[7];
         }",
    );
    let addresses =
        ["[5:0] g_ram0_addr", "[6:0] a_ram0_addr", "[2:0] b_ram0_addr", "[2:0] c_ram0_addr"];
    has_ports(&design, &addresses);
}

#[test]
fn a_bit_int_keeps_its_width() {
    let design = Design::c(
        "typedef unsigned _BitInt(9) Nine;
         struct A { _BitInt(5) x[2]; Nine y; }; struct B { _BitInt(70) x; };
         _BitInt(200) top(_BitInt(12) a, Nine b[4], struct A c, struct B *d, unsigned _BitInt(100) e) {
           b[1] = a ^ c.y;
           d->x ^= c.x[1];
           return (_BitInt(200))e * 3 + b[2] + c.x[0];
         }",
    );
    has_ports(&design, &["[11:0] a,", "[8:0] b_ram0_rdata", "[99:0] e,", "[199:0] result,"]);
}

#[test]
fn structs_pass_in_registers_and_in_memory() {
    let design = Design::cpp(
        "struct Base { bool flag; enum class Mode : char { A, B } mode; };
         struct Small : Base { int low : 3; unsigned high : 9; static int count; };
         struct Mixed { float x; int y; double z; };
         struct Large { long a[3]; union { int i; short s; }; struct { char p, q; }; };
         struct Empty {};
         Large top(Small s, Empty, Mixed m, Large l, Mixed &out, __int128 wide) {
           out = {m.x, s.flag ? s.low : s.high + (int)s.mode, m.z};
           l.a[1] ^= m.y ^ l.i ^ l.q ^ long(wide >> 40);
           return l;
         }",
    );
    has_ports(&design, &["logic flag;", "[2:0] low;", "[8:0] high;", "[127:0] wide,"]);
}

#[test]
fn a_type_that_no_port_can_carry_is_named() {
    let design = Design::c("struct S { long double x; };\nint top(struct S *s) { return 0; }");
    design.run("build").exits_with(1).reports("`s` holds a `long double`").reports("design.c:2");
}

#[test]
fn a_file_of_ir_has_its_types_from_its_debug_information() {
    let c =
        Design::c("struct P { char x, y; }; int top(struct P point) { return point.x * point.y; }");
    let flags = ["-O1", "-g", "-S", "-emit-llvm", "-o", "-"];
    let ir = tool(CLANGS[1], flags).arg(c.folder.path("design.c")).succeeds().stdout;
    Design::new("design.ll", &ir).run("build").succeeds().prints("point_valid").prints("[7:0] y;");
}

/// x86-64 passes only the second half of it.
#[test]
fn a_struct_may_start_with_eight_empty_bytes() {
    let design = Design::cpp(
        "struct Tag {}; struct Late { Tag tag; long value; };
         Late top(Late late, int k) { return {{}, late.value + k}; }
         int main() { return top({{}, 40}, 2).value != 42; }",
    );
    design.run("sim").succeeds().prints("42");
}

#[test]
fn a_large_struct_has_the_words_of_its_largest_array() {
    let design = Design::c(
        "struct Mixed { int count; short samples[8000]; };
         struct Wrapper { struct { char x, y; } points[5000]; };
         int top(struct Mixed *m, struct Wrapper *w, unsigned char k) {
           return m->count ^= m->samples[k] + w->points[k].y;
         }",
    );
    has_ports(&design, &["[12:0] m_ram0_addr", "[15:0] m_ram0_rdata", "[12:0] w_ram0_addr"]);
}
