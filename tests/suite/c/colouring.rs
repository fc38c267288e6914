//! Which copies of a local array share a memory.

use super::Design;

/// `shuffle` permutes 32 bytes by way of its array `t`.
const PRELUDE: &str = "
    typedef unsigned char byte;
    #define INLINE static inline __attribute__((always_inline))
    INLINE void fill(byte *t, byte *a, int k) { for (int i = 0; i < 32; i++) t[i] = a[i] + k; }
    INLINE void pick(byte *t, byte *a) { for (int i = 0; i < 32; i++) a[i] ^= t[a[i] & 31]; }
    INLINE void shuffle(byte *a, int k) { byte t[32]; fill(t, a, k); pick(t, a); }
    static byte *volatile kept;
    __attribute__((noinline)) static void pick_kept(byte *a) { pick(kept, a); }";

/// How many memories the arrays `t` take, in a top that must agree with the native program.
fn memories_with(flags: &str, body: &str) -> usize {
    let design = Design::c(&format!("{PRELUDE} void top(byte a[64], byte b[32]) {{ {body} }}"));
    design.run(&format!("sim --top top --runs 1{flags}")).succeeds();
    design.run(&format!("opt --top top{flags}")).succeeds().stdout.matches("\"private\" @t").count()
}

fn memories(body: &str) -> usize {
    memories_with("", body)
}

#[test]
fn copies_that_take_turns_share() {
    assert_eq!(memories("shuffle(a, 1); shuffle(a, 2); shuffle(a, 3);"), 1);
    assert_eq!(
        memories("for (int n = 0; n < 4; n++) if (b[n] & 1) shuffle(a, n); else shuffle(a, 9);"),
        1
    );
}

#[test]
fn a_copy_that_is_live_across_others_has_its_own() {
    assert_eq!(memories("byte t[32]; fill(t, a, 7); shuffle(a, 1); shuffle(a, 2); pick(t, a);"), 2);
}

#[test]
fn a_copy_is_live_around_a_loop_that_reads_it() {
    assert_eq!(
        memories(
            "byte t[32]; fill(t, a, 7); for (int n = 0; n < 3; n++) { pick(t, a); shuffle(a, n); }"
        ),
        2
    );
}

#[test]
fn a_copy_whose_address_is_kept_is_live_until_its_end() {
    assert_eq!(
        memories("byte t[32]; fill(t, a, 7); pick(t, a); kept = t; shuffle(a, 1); pick_kept(a);"),
        2
    );
}

/// These copies come from no call, for which LLVM would add markers of its own.
#[test]
fn nothing_is_shared_without_markers() {
    let body = "{ byte t[32]; fill(t, a, 1); pick(t, a); }".repeat(2);
    let flags = " --clang-flag=-Xclang --clang-flag=-disable-lifetime-markers";
    assert_eq!([memories(&body), memories_with(flags, &body)], [1, 2]);
}

#[test]
fn copies_whose_loops_may_overlap_stay_apart() {
    assert_eq!(memories("shuffle(a, 1); shuffle(b, 2);"), 2);
    assert_eq!(memories("shuffle(a, 1); shuffle(a + 32, 2);"), 2);
}

#[test]
fn copies_that_are_read_in_order_stay_apart() {
    let copy = "{ byte t[32]; fill(t, a, 1); for (int i = 0; i < 32; i++) a[i] *= t[i]; }";
    assert_eq!(memories(&copy.repeat(2)), 2);
}
