//! `hls::stream`.

use std::process::Command;

use super::{CLANGS, Design};
use crate::support::{read, repository};

fn design(text: &str) -> Design {
    Design::cpp(&format!("#include \"hls_stream.h\"\n{text}"))
}

/// The cycles of a run without stalls, which must pass.
#[track_caller]
fn cycles(design: &Design) -> u64 {
    design.run("sim --json").succeeds().json()["runs"][0]["cycles"].as_u64().unwrap()
}

#[test]
fn tasks_with_structs_run_at_once_on_the_calls_of_the_bench() {
    let design = Design::cpp(&read(repository("examples/c/runs.cpp")));
    for clang in CLANGS {
        let result = design.run("sim --json --runs 2").env("CLANG", clang).succeeds().json();
        assert_eq!(result["judge"], "native program");
        assert!(result["runs"][0]["cycles"].as_u64().unwrap() < 2 * 200 + 30, "{result}");
    }
}

#[test]
fn the_header_is_a_queue_for_any_compiler() {
    let design = design(
        r#"#include <string>
        int main() {
          hls::stream<std::string, 2> words("words");
          for (int i = 0; i < 100; i++) words << std::string(40, 'a') + std::to_string(i);
          std::string word;
          for (int i = 0; words.read_nb(word); i++)
            if (word.substr(40) != std::to_string(i)) return 1;
          words.read();
        }"#,
    );
    let mut build = Command::new("c++");
    build.args(["-std=c++11", "-Wall", "-Wextra", "-Werror", "design.cpp", "-I"]);
    assert!(
        build
            .arg(repository("include"))
            .current_dir(design.folder.root())
            .status()
            .unwrap()
            .success()
    );
    let run = Command::new(design.folder.root().join("a.out")).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&run.stderr),
        "hls::stream words is read while it is empty\n"
    );
}

#[test]
fn streams_lie_in_arrays_classes_and_statics() {
    let design = design(
        "struct Delay {
           int line[40];
           hls::stream<short> out;
           void run(hls::stream<short> &in) {
             for (int n = 0; n < 30; n++) { short x = in.read(); out << x + line[n]; line[n] = x; }
           }
         };
         __attribute__((noinline)) static void add(hls::stream<short> &in, hls::stream<short> &out, int k) {
           for (int n = 0; n < 30; n++) out.write_nb(in.read() + k);
         }
         void top(hls::stream<short> in[2], hls::stream<short> &start, hls::stream<bool> &unused, bool which) {
           static Delay delay;
           hls::stream<short, 4> links[2];
           for (int n = 0; n < 30; n++) links[0] << in[which].read();
           add(links[0], links[1], 3);
           delay.run(links[1]);
           add(delay.out, start, 4);
         }",
    );
    design.run("sim --runs 2").succeeds().prints("native program in 2 runs on random inputs");
    design.run("build").succeeds().prints("in_1_valid").prints("start_arg_ready");
}

#[test]
fn streams_flow_on_while_the_bench_refills_a_memory() {
    let design = design(
        "void top(hls::stream<float> &in, hls::stream<float> &out, const float w[4], int n) {
           for (int i = 0; i < n; i++) { float x = in.read(); if (i & 1) out << w[i & 3] << x; }
         }
         int main() {
           hls::stream<float> a, b;
           float w[4] = {1, 2, 3, 4};
           for (int i = 0; i < 30; i++) a << i;
           top(a, b, w, 10); w[1] = 7; top(a, b, w, 0); top(a, b, w, LAST);
         }",
    );
    design.run("sim --runs 3 -DLAST=3").succeeds().prints("7.0, 11.0]");
    design.run("sim -DLAST=21").exits_with(1).reports("waits for `in`, which has only 30 tokens");
}

#[test]
fn a_stream_inside_knows_its_size_and_a_port_does_not() {
    let inside = design(
        "int top(const int a[64], int b[64]) {
           hls::stream<int> odd;
           for (int i = 0; i < 64; i++) if (a[i] & 1 && !odd.full()) odd.write(a[i]);
           int n = odd.size();
           for (int i = 0, x; odd.read_nb(x); i++) b[i] = x;
           return n + odd.empty();
         }",
    );
    inside.run("sim --runs 2").succeeds();
    let port = design("int top(hls::stream<int> &in) { return in.empty() ? 0 : in.read(); }");
    port.run("build").exits_with(1).reports("`in` is a port, so whether it has a token depends");
}

#[test]
fn what_no_circuit_can_do_with_a_stream_is_refused() {
    for (text, message) in [
        ("void top(hls::stream<int> &s) { s << s.read(); }", "a stream goes one way"),
        ("int top(hls::stream<int *> &s) { return !s.read(); }", "hold a pointer"),
        ("struct E {}; void top(hls::stream<E> &s) { s.read(); }", "have no bits"),
        ("struct P { hls::stream<int> s; }; int top(P &p) { return p.s.read(); }", "be a port"),
    ] {
        design(text).run("build").exits_with(1).reports(message);
    }
    let left = design(
        "int top(int x) { hls::stream<int> s; s << x << 2; return s.read(); } int main() { top(1); }",
    );
    left.run("sim").exits_with(1).reports("`s` still holds tokens where its life ends");
}

/// One path delays the tokens by 50, so the other must hold as many.
#[test]
fn paths_that_meet_again_get_their_depths_unless_the_source_gives_less() {
    let with_bypass = |bypass: &str| {
        design(&format!(
            "void top(hls::stream<int> &in, hls::stream<int> &out) {{
               hls::stream<int> a, b;
               {bypass} bypass;
               for (int n = 0; n < 200; n++) {{ int x = in.read(); a << x; bypass << x; }}
               for (int n = 0; n < 250; n++) {{ int x = n < 200 ? a.read() : 0; if (n >= 50) b << x; }}
               for (int n = 0; n < 200; n++) {{ int x = b.read(); out << x - bypass.read(); }}
             }}
             int main() {{ hls::stream<int> a, b; for (int n = 0; n < 200; n++) a << n * n; top(a, b); }}"
        ))
    };
    assert!(cycles(&with_bypass("hls::stream<int>")) < 280);
    let cure = "as with `#pragma HLS stream variable=bypass depth=4";
    with_bypass("hls::stream<int, 2>").run("sim").exits_with(1).reports(cure);
}

#[test]
fn an_unrolled_loop_of_calls_is_a_chain_of_tasks() {
    let design = design(
        "static void stage(hls::stream<int> &in, hls::stream<int> &out, int k) {
           for (int n = 0, sum = 0; n < 200; n++) out << (sum += in.read() ^ k);
         }
         void top(const int a[200], int b[200], int k) {
           hls::stream<int> links[5];
           for (int n = 0; n < 200; n++) links[0] << a[n];
           for (int p = 0; p < 4; p++) {
             #pragma HLS unroll
             stage(links[p], links[p + 1], k + p);
           }
           for (int n = 0; n < 200; n++) b[n] = links[4].read();
         }
         int main() { int a[200] = {1, 2, 3}, b[200] = {}; top(a, b, 3); }",
    );
    assert!(cycles(&design) < 240);
}

#[test]
fn calls_that_arrays_join_overlap() {
    let design = Design::c(
        "static void add(const int a[256], int b[256], int k) { for (int i = 0; i < 256; i++) b[i] = a[i] + k; }
         static void mix(const int *a, int *b) { for (const int *end = a + 256; a < end; a++) *b++ = *a ^ *a >> 3; }
         void top(const int in[256], int out[256]) { int s[256], t[256]; add(in, s, 1); mix(s, t); add(t, out, -7); }
         int main(void) { static int a[256] = {5, 6}, b[256]; top(a, b); }",
    );
    assert!(cycles(&design) < 270);
}
