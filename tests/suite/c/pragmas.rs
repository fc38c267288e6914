//! The pragmas of Vitis HLS and of clang.

use super::{CLANGS, Design};

/// Each warning of a run that passes: its line, and its text.
#[track_caller]
fn warnings(design: &Design, clang: &str, flags: &str) -> Vec<(usize, String)> {
    let run = design.run(format!("sim --runs 1 {flags}").trim()).env("CLANG", clang).succeeds();
    let lines = Vec::from_iter(run.stderr.lines());
    let warning = |pair: &[&str]| {
        let line = pair[1].rsplit(':').nth(1)?.parse().ok()?;
        Some((line, pair[0].strip_prefix("warning: ")?.to_owned()))
    };
    lines.windows(2).filter_map(warning).collect()
}

/// Holds the warnings against the comments `// unmet: CAUSE` of the source.
#[track_caller]
fn assert_outcomes(design: &Design, text: &str, clang: &str, flags: &str) {
    let lines = (1..).zip(text.lines());
    let due =
        Vec::from_iter(lines.filter_map(|(at, line)| Some((at, line.split_once("// unmet: ")?.1))));
    let found = warnings(design, clang, flags);
    let fits = |(due, found): (&(usize, &str), &(usize, String))| {
        due.0 == found.0 && found.1.contains(due.1)
    };
    assert!(due.len() == found.len() && due.iter().zip(&found).all(fits), "{found:#?}");
}

#[track_caller]
fn cycles(design: &Design, clang: &str) -> u64 {
    let run = design.run("sim --json").env("CLANG", clang).succeeds();
    assert!(!run.stderr.contains("warning"), "{run}");
    run.json()["runs"][0]["cycles"].as_u64().unwrap()
}

#[test]
fn every_spelling_reaches_its_loop_and_its_array() {
    let ways = [
        ("", "#pragma HLS unroll factor=4", "HLS array_partition variable=a type=cyclic factor=4"),
        (
            "",
            "#pragma hls UNROLL Factor = N / 2",
            "HLS ARRAY_PARTITION variable=a CYCLIC factor=4 dim=1",
        ),
        (
            "",
            "PRAGMA(HLS unroll factor=four)",
            "HLS array_partition variable=a factor=(N - 4) cyclic",
        ),
        ("#pragma unroll 4", "", "HLS array_partition cyclic variable=a factor=four"),
        (
            "#pragma clang loop vectorize(disable) unroll_count(N / 2)",
            "",
            "HLS array_partition variable=a cyclic factor=4",
        ),
    ];
    for ((ahead, inside, partition), clang) in ways.into_iter().zip(CLANGS.into_iter().cycle()) {
        let design = Design::c(&format!(
            "#define N 8\n#define PRAGMA(text) _Pragma(#text)\nenum {{ four = 4 }};
             int top(const int a[256]) {{\n#pragma {partition}\nint sum = 0;
               for (int row = 0; row < 2; row++)\n{ahead}
                 for (int i = 0; i < 256; i++)\n{inside}\nsum += a[i] ^ row;
               return sum;
             }}
             int main(void) {{ int a[256] = {{1, 2, 3, 4, 5}}; top(a); }}"
        ));
        assert!((128..160).contains(&cycles(&design, clang)), "{ahead}{inside}");
    }
}

#[test]
fn templates_classes_and_callees_keep_their_pragmas() {
    let design = Design::cpp(
        "#include <array>
         struct Pair { short low; int high; };
         constexpr int twice(int x) {\n#pragma HLS inline\nreturn 2 * x; }
         template <int F> static int fold(const Pair (&rows)[F][twice(32)]) {
           #pragma HLS array_partition variable=rows complete dim=1
           std::array<int, F> sums{};
           #pragma HLS array_partition variable=sums
           columns: for (int j = 0; j < 64; j++) {
             #pragma HLS pipeline II=F / 4
             for (int i = 0; i < F; i++) sums[i] += rows[i][j].low ^ rows[i][j].high;
           }
           return sums[0] - sums[1] + sums[2] - sums[F - 1];
         }
         int top(short x) {
           static Pair rows[4][64];
           rows[x & 3][x >> 2 & 63] = {x, 3 * x};
           return fold<4>(rows);
         }
         int main() { top(77); }",
    );
    CLANGS.into_iter().for_each(|clang| assert!(cycles(&design, clang) < 85));
}

#[test]
fn one_that_is_not_met_gives_its_cause_at_its_line() {
    let text = "#pragma HLS inline // unmet: between the statements of a function
        static void unreached(void) {
          #pragma HLS nonsense
        }
        static int once(int x) {
          #pragma HLS interface axis port=x // unmet: only the top function has ports
          return x + 1;
        }
        int top(const int a[64], int b[64], unsigned char n) {
          #pragma HLS loop_flatten // unmet: no such directive
          #pragma HLS unroll // unmet: stands in no loop
          #pragma HLS array_partition variable=c cyclic factor=2 // unmet: undeclared identifier 'c'
          #pragma HLS array_partition variable=a cyclic // unmet: needs `factor=N`
          #pragma HLS array_partition variable=a cyclic factor=2 dim=3 // unmet: no dimension 3
          #pragma HLS array_partition variable=n // unmet: is no array
          #pragma HLS allocation operation instances=mul limit=1
          #pragma HLS allocation function instances=once limit=1 // unmet: only operators
          int sum = once(n);
          for (int i = 0; i < n % 64; i++) {
            #pragma HLS loop_tripcount min=0 max=63
            #pragma HLS unroll factor=sum++ // unmet: `factor` is no constant
            #pragma HLS unroll factor=2); sum = (0 // unmet: `factor` is no constant
            #pragma HLS unroll factr=2 // unmet: no option `factr`
            #pragma HLS pipeline II=0 // unmet: must be from 1
            #pragma HLS pipeline II=1 // unmet: the ports of `a`
            sum += a[i] + a[i * 3 & 63] + a[i * 5 & 63];
          }
          #pragma clang loop distribute(enable) // unmet: no such directive
          for (int i = 0; i < 64; i++) {
            #pragma HLS unroll factor=2
            b[i] = 0;
          }
          if (sum & 1) sum++;
          #pragma HLS dataflow // unmet: between the statements of a function
          else sum--;
          return sum;
        }";
    assert_outcomes(&Design::c(text), text, CLANGS[2], "");
    Design::c("int top(void) {\n#pragma HLS inline\nreturn x; }")
        .run("build")
        .exits_with(1)
        .reports("design.c:3");
}

#[test]
fn one_that_another_overrides_is_not_met() {
    let in_loop = "int top(const int a[64]) {
          int sum = 0;
          for (int i = 0; i < 64; i++) {
            #pragma HLS unroll factor=2
            #pragma HLS unroll factor=4 // unmet: `unroll factor=2` overrides it
            sum += a[i];
          }
          return sum;
        }";
    let with_callees = "static unsigned twice(unsigned x) {
          #pragma HLS pipeline II=4
          return x + x;
        }
        static unsigned flip(unsigned x) {
          #pragma HLS pipeline II=4
          return ~x;
        }
        unsigned top(unsigned x) {
          #pragma HLS pipeline II=1 // unmet: `pipeline II=4` overrides it
          return flip(twice(x));
        }";
    for text in [in_loop, with_callees] {
        assert_outcomes(&Design::c(text), text, CLANGS[2], "");
    }
}

#[test]
fn inline_off_builds_a_function_once() {
    let design = Design::c(
        "#define PRAGMA(text) _Pragma(#text)
         #define INLINE(how) PRAGMA(HLS inline how)
         static unsigned mix(unsigned x, unsigned y) { INLINE(HOW) return x * y ^ x >> 3; }
         unsigned top(unsigned a, unsigned b) { return mix(mix(a, b), a + b); }",
    );
    let products = |how: &str| {
        design.run(&format!("sim --runs 1 -DHOW={how}")).succeeds();
        let nest = design.run(&format!("opt --passes if-convert -DHOW={how}")).succeeds().stdout;
        nest.matches("muli").count()
    };
    assert_eq!([products(""), products("off")], [2, 1]);
}

#[test]
fn interfaces_choose_the_ports() {
    let text = "void top(const int in[32], int out[32], const int back[32], const short table[8], int far[32], int k) {
          #pragma HLS INTERFACE axis port=in
          #pragma HLS interface mode=ap_fifo port=out depth=32
          #pragma HLS interface axis port=back // unmet: it moves backwards
          #pragma HLS interface bram port=table storage_type=rom_1p latency=2
          #pragma HLS interface m_axi port=far offset=slave bundle=memory
          #pragma HLS interface s_axilite port=far
          #pragma HLS interface s_axilite port=return
          #pragma HLS interface m_axi port=k // unmet: `k` is no array
          #pragma HLS interface ap_none port=k // unmet: the modes are
          #pragma HLS interface bram port=other // unmet: no parameter `other`
          for (int i = 0; i < 32; i++) far[i] = out[i] = in[i] + back[31 - i] + table[i & 7] + k;
        }";
    let design = Design::c(text);
    assert_outcomes(&design, text, CLANGS[1], "--memory dual");
    let built = design.run("build").succeeds();
    for port in
        ["in_valid", "out_ready", "back_ram1_en", "table_ram0_en", "m_axi_far_", "s_axi_control_"]
    {
        assert!(built.stdout.contains(port), "{port}");
    }
    assert!(!built.stdout.contains("table_ram1"));
    design.run("build --memory in=single").succeeds().reports("has been given the kind `single`");
}

#[test]
fn opt_gives_memories_the_kinds_that_build_does() {
    let design = Design::c(
        "void top(const int a[8], int b[8]) {
           #pragma HLS interface m_axi port=b
           for (int i = 0; i < 8; i++) b[i] = a[i] + a[7 - i];
         }",
    );
    let lowered = design.run("opt --passes lower-kernels").succeeds();
    lowered.prints("argument = 0, kind = \"dual\"").prints("argument = 1, kind = \"axi\"");
}

#[test]
fn dataflow_and_stream_say_what_overlaps() {
    let text = "#include <hls_stream.h>
        static void fill(const int a[2048], int t[2048]) { for (int i = 0; i < 2048; i++) t[i] = a[i] + 1; }
        void turned(const int a[2048], int b[2048]) {
          #pragma HLS dataflow
          int t[2048], u[2048];
          #pragma HLS stream variable=t depth=4
          #pragma HLS stream variable=u // TURNED
          fill(a, t);
          fill(t, u);
          for (int i = 0; i < 2048; i++) b[i] = u[2047 - i];
        }
        void through(const int a[2048], int t[2048], int b[2048]) {
          #pragma HLS dataflow // THROUGH
          fill(a, t);
          for (int i = 0; i < 2048; i++) b[i] = t[2047 - i];
        }
        void apart(int a[100], int b[100]) {
          #pragma HLS dataflow
          for (int i = 0; i < 100; i++) a[i] += 3;
          for (int i = 0; i < 100; i++) b[i] ^= i;
        }
        void swapped(hls::stream<int> &in, hls::stream<int> &out) {
          hls::stream<int> halves[2];
          #pragma HLS stream variable=halves depth=DEPTH
          for (int i = 0; i < 40; i++) halves[i >= 20] << in.read();
          for (int i = 0; i < 40; i++) out << halves[i < 20].read();
        }
        int main() { int a[100] = {}, b[100] = {}; apart(a, b); }";
    let design = Design::cpp(text);
    for (top, cause) in
        [("TURNED", "then read in the same order"), ("THROUGH", "`t` is an argument")]
    {
        let due = text.replace(top, &format!("unmet: {cause}"));
        assert_outcomes(&design, &due, CLANGS[1], &format!("--top {}", top.to_lowercase()));
    }
    let apart = design.run("sim --json --top apart").succeeds().json();
    assert!(apart["runs"][0]["cycles"].as_u64().unwrap() < 120, "{apart}");
    design.run("sim --top swapped -DDEPTH=20").succeeds();
    design.run("sim --top swapped -DDEPTH=4").exits_with(1).reports("give `halves_0` a depth of");
}
