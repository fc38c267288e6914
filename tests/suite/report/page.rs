//! The page, in Chromium.

use serde_json::{Value, json};

use super::{BICG, KERNEL, figures, items};
use crate::support::{Scratch, shakedown, tool};

const SHORT_FIFO: &str = "examples/faulty/short_fifo.mlir";
const HELPERS: &str = include_str!("page.js");

fn failed_page(design: &str) -> String {
    shakedown(["report", "-o", "-", design]).exits_with(1).stdout
}

fn page(arguments: &[&str]) -> String {
    shakedown(["report", "-o", "-"]).args(arguments).succeeds().stdout
}

/// Opens the page, and gives what `script` returns there. Any script error fails the test.
fn in_browser(page: &str, script: &str) -> Value {
    let scratch = Scratch::new();
    let watch = "<head><script>errors = []; onerror = (text) => errors.push(text)</script>";
    let probe = format!(
        "<script>
        {HELPERS}
        let result;
        try {{ result = (() => {{ {script} }})() }} catch (error) {{ errors.push(error.stack) }}
        document.documentElement.textContent = JSON.stringify({{result, errors}})
            .replace(/[<>&]/g, (mark) => '\\\\u00' + mark.charCodeAt(0).toString(16));
        </script>"
    );
    let file = scratch.write("page.html", page.replacen("<head>", watch, 1) + &probe);
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update --window-size=1200,800 --dump-dom";
    // Chromium does not start as root with its sandbox.
    let is_root = tool("id", ["-u"]).succeeds().stdout.trim() == "0";
    let browser = tool("chromium", flags.split(' ')).args(is_root.then_some("--no-sandbox"));
    let browser = browser.arg(format!("--user-data-dir={}", scratch.path("profile")));
    let dom = browser.arg(format!("file://{file}")).succeeds().stdout;
    let json = &dom[dom.find('{').unwrap()..=dom.rfind('}').unwrap()];
    let mut answer: Value = serde_json::from_str(json).unwrap();
    assert_eq!(answer["errors"], json!([]));
    answer["result"].take()
}

#[test]
fn the_page_finds_an_op_shows_its_line_and_steps_through_the_cycles() {
    let script = "
        const panel = texts('#panel')[0];
        enter('search', '%total');
        const found = texts('#found')[0];
        click(all('.node.marked')[0]);
        const source = texts('#details .own').join();
        const colours = new Set(all('.channel').map((channel) => channel.style.stroke)).size;
        const tokens = [];
        for (let cycle = 0; cycle <= all('#cycle')[0].max; cycle++) {
            enter('cycle', cycle);
            tokens.push(texts('.token.moves'));
        }
        const transform = () => all('#graph > g')[0].getAttribute('transform');
        const before = transform();
        click(all('#zoom-in')[0]);
        return {panel, found, source, colours, tokens, zooms: before !== transform()};";
    let seen = in_browser(&page(&[KERNEL, "--period", "8"]), script);
    let shows = |field: &str, text: &str| seen[field].to_string().contains(text);
    assert!(shows("panel", "line 816216") && shows("panel", "a recurrence through muli"), "{seen}");
    assert!(shows("source", "%total = arith.addi %sum, %term"), "{seen}");
    assert_eq!((&seen["found"], &seen["zooms"]), (&json!("1 found"), &json!(true)));
    assert!(seen["colours"].as_u64().unwrap() > 2);
    assert_eq!(seen["tokens"][0], json!([]));
    // The last address, and the result.
    assert!(shows("tokens", "\"15\"") && shows("tokens", "\"983041\""), "{seen}");
}

#[test]
fn names_and_source_stay_text() {
    let name = r#"</script><img>\22\\N&lt;\0A<!--"#;
    let shown = r#"</script><img>"\N&lt;\n<!--"#;
    let scratch = Scratch::new();
    let design = format!(
        "handshake.func @\"{name}\"(%a: i8) -> i8 attributes {{argNames = [\"{name}\"]}} {{
           %b = arith.addi %a, %a : i8 // <!-- <script> </script><img>
           return %b : i8
         }}"
    );
    let file = scratch.write("<img>\"'.mlir", design);
    assert_eq!(figures(&[&file])["top"], "</script><img>\"\\N&lt;\n<!--");

    let dot = shakedown(["report", &file, "--dot", "-"]).succeeds().stdout;
    let drawn = tool("dot", ["-Tjson"]).stdin(dot).succeeds().json();
    assert_eq!(items(&drawn["objects"][0], "_ldraw_").last().unwrap()["text"], format!("@{shown}"));

    let script = "
        click(all('.node.port')[0]);
        return [all('img').length, texts('h3')[0], texts('#details')[0], texts('h1')[0]];";
    let seen = in_browser(&page(&[&file, "--random"]), script);
    assert_eq!(seen[0], 0);
    assert!(seen[1].as_str().unwrap().contains(shown), "{seen}");
    assert!(seen[2].as_str().unwrap().contains("// <!-- <script> </script><img>"), "{seen}");
    assert_eq!(seen[3], "@</script><img>\"\\N&lt;\n<!--");
}

#[test]
fn thousands_of_nodes_are_drawn_apart() {
    const OPS: usize = 2000;
    let mut random = fastrand::Rng::with_seed(1);
    let mut design = String::from("handshake.func @mesh(%v0: i8) -> i8 {\n");
    for i in 1..=OPS {
        let other = random.usize(i.saturating_sub(50)..i);
        design += &format!("%v{i} = arith.addi %v{}, %v{other} : i8\n", i - 1);
    }
    design += &format!("return %v{OPS} : i8\n}}");
    let scratch = Scratch::new();
    let file = scratch.write("mesh.mlir", design);
    let script = "
        const drawn = all('.node').map((node) => {
            const {e: x, f: y} = node.transform.baseVal[0].matrix;
            const {width, height} = node.firstChild;
            return {x, y, w: width.baseVal.value, h: height.baseVal.value};
        });
        const meets = (a, b) => a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
        enter('search', '%v1234');
        return {
            nodes: drawn.length,
            overlaps: drawn.filter((a) => drawn.some((b) => a !== b && meets(a, b))).length,
            broken: all('.channel').filter((path) => /NaN|Infinity/.test(path.getAttribute('d'))).length,
            readable: all('#graph.far').length === 0 && all('.marked').length > 0,
        };";
    let seen = in_browser(&page(&[&file, "--buffers", "minimal"]), script);
    let nodes = items(&figures(&[&file, "--buffers", "minimal"]), "nodes").len();
    assert!(nodes > OPS);
    assert_eq!(seen, json!({"nodes": nodes, "overlaps": 0, "broken": 0, "readable": true}));
}

#[test]
fn search_finds_stores_lines_dialect_ops_second_results_and_source_names() {
    let script = |queries: &[&str]| {
        format!(
            "return {queries:?}.map((query) => {{
                enter('search', query);
                click(one('#fit'));
                return texts('.node.marked').join();
            }});"
        )
    };
    let assert_finds = |design: String, cases: &[(&str, &str)]| {
        let seen = in_browser(&design, &script(&Vec::from_iter(cases.iter().map(|case| case.0))));
        for (at, (query, text)) in cases.iter().enumerate() {
            assert!(seen[at].as_str().unwrap().contains(text), "{query} finds {}", seen[at]);
        }
    };
    let in_kernel = [
        ("14", "store s · line 14"),
        ("store", "store q · line 20"),
        ("line 16", "muli %u"),
        ("bicg.mlir:16", "muli %u"),
        ("arith.muli", "muli %t"),
        ("%q", "q (in3)"),
    ];
    assert_finds(page(&[BICG]), &in_kernel);
    assert_finds(page(&[BICG, "--memory", "dual"]), &in_kernel[..2]);
    let in_graph = [("pack", "pack%sample"), ("%ends", "unpack"), ("%again", "cond_br")];
    assert_finds(failed_page(SHORT_FIFO), &in_graph);
}

#[test]
fn a_stalled_row_opens_its_own_channel_whose_details_follow_the_slider() {
    let script = "
        all('#panel .more').forEach(click);
        const rows = all('.stalled').map((row) => {
            click(row);
            const channel = report.channels[one('.halo.marked').dataset.channel];
            const figures = row.querySelector('small').textContent;
            return texts('#details h3')[0].startsWith(row.querySelector('code').textContent)
                && texts('#details .activity small')[0] === figures
                && figures.startsWith(channel.activity.moves.toLocaleString('en') + ' token');
        });
        const states = [1, 2, 3, 4, 5, 6, 7, 8].map((cycle) => (enter('cycle', cycle), texts('#details .now')[0]));
        return {rows: rows.length, wrong: rows.filter((isRight) => !isRight).length, states};";
    let seen =
        in_browser(&page(&["examples/gcd.mlir", "--buffers", "minimal", "--stall", "50"]), script);
    assert!(seen["rows"].as_u64().unwrap() > 4 && seen["wrong"] == 0, "{seen}");
    for (cycle, state) in (1..).zip(items(&seen, "states")) {
        assert!(state.as_str().unwrap().starts_with(&format!("cycle {cycle}:")), "{seen}");
    }
}

#[test]
fn labels_cover_nothing_and_only_data_has_a_sign() {
    let script = "
        let covered = 0;
        for (let cycle = 1; cycle < 80; cycle++) {
            enter('cycle', cycle);
            const [labels, boxes] = ['.token rect', '.node rect'].map((each) => all(each).map(rectOf));
            covered += labels.filter((a) => labels.concat(boxes).some((b) => a !== b && meets(a, b))).length;
        }
        enter('cycle', 25);
        const labelsOf = (suffix) => all('.token')
            .filter((token) => report.channels[token.dataset.channel].name?.endsWith(suffix))
            .map((token) => token.textContent);
        return {covered, addresses: labelsOf('_address').sort(), stored: labelsOf('_stored'), all: texts('.token text')};";
    let seen = in_browser(&page(&[BICG]), script);
    assert_eq!((&seen["covered"], &seen["stored"]), (&json!(0), &json!(["551533465"])));
    assert_eq!(seen["addresses"], json!(["18", "21", "21", "21"]));
    assert!(items(&seen, "all").contains(&json!("old=2571749388 (-1723217908)")), "{seen}");
}

#[test]
fn the_page_opens_readable_and_the_details_leave_what_was_clicked_in_sight() {
    let script = "
        const size = textSize();
        const inSight = all('.node').filter((node) => isInSight(node, '#graph'));
        const [lowest] = inSight.sort((a, b) => rectOf(b).bottom - rectOf(a).bottom);
        click(lowest);
        return {size, open: !one('#details').hidden, inSight: isInSight(lowest, '#graph')};";
    let seen = in_browser(&page(&["examples/gcd.mlir"]), script);
    assert!(seen["size"].as_f64().unwrap() >= 9.0, "{seen}");
    assert_eq!((&seen["open"], &seen["inSight"]), (&json!(true), &json!(true)));
}

#[test]
fn a_deadlock_opens_at_the_stuck_cycle_with_its_cure_and_its_waits() {
    let script = "
        const cure = one('#panel section > h2 + *');
        const input = report.channels.find(({from}) => report.nodes[from].name === 'x');
        return {
            cure: cure.textContent,
            isWhole: isInSight(cure, '#panel') && cure.scrollWidth <= cure.clientWidth,
            now: texts('#now')[0],
            extent: texts('#extent')[0],
            moving: all('.token.moves').length,
            marked: [all('.halo.waiting').length, all('.node.waiting').length],
            waits: report.run.failure.waits.length,
            left: texts('#panel')[0].includes(`input \\`x\\`: ${12 - input.activity.moves} of 12 tokens not taken`),
            accounts: texts('#panel')[0].split('deadlock after').length - 1,
        };";
    let seen = in_browser(&failed_page(SHORT_FIFO), script);
    let text = |field: &str| seen[field].as_str().unwrap();
    assert!(
        text("cure").contains("make that `buffer [8] fifo`") && seen["isWhole"] == true,
        "{seen}"
    );
    let (cycle, of) = text("now").trim_start_matches("cycle ").split_once(" of ").unwrap();
    assert!(cycle == of && seen["moving"] == 0, "{seen}");
    assert!(
        text("extent").contains(&format!("stops at cycle {cycle}, the first in which nothing"))
    );
    assert!(seen["waits"].as_u64().unwrap() >= 8, "{seen}");
    assert_eq!(seen["marked"], json!([seen["waits"], seen["waits"]]));
    assert_eq!((&seen["left"], &seen["accounts"]), (&json!(true), &json!(1)));
}

#[test]
fn a_long_run_says_where_and_why_its_slider_stops() {
    let scratch = Scratch::new();
    let ramp = |length: u32| json!({"init": Vec::from_iter(1..=length)});
    let memories = json!({"in0": ramp(1024), "in1": ramp(32), "in2": ramp(32)});
    let vectors = json!({"inputs": {"in5": 12}, "memories": memories});
    let vectors = scratch.write("long.json", vectors.to_string());
    let script = "return [Number(one('#cycle').max), report.run.cycles, texts('#extent')[0]];";
    let seen = in_browser(&page(&[BICG, "--vectors", &vectors]), script);
    assert!((1000..seen[1].as_u64().unwrap()).contains(&seen[0].as_u64().unwrap()), "{seen}");
    assert!(seen[2].as_str().unwrap().contains("to keep this page small"), "{seen}");
}

/// `step7` has the most trips, and the loops of `stepN` start on line `10 N + 4`.
fn long_program() -> String {
    let mut text = String::from("static unsigned table[64];\n");
    for n in 0..14 {
        let trips = if n == 7 { 40 } else { 3 };
        text += &format!(
            "static unsigned step{n}(unsigned x) {{
               // Each round goes on from the one before.
               for (int round = 0; round < {trips}; round++) {{
                 if (x & 2) table[round] = x + {n};
                 for (int i = 0; i < 5; i++)
                   x += table[(x + i) & 63] ^ i;
               }}
               return x;
             }}\n\n"
        );
    }
    let calls = String::from_iter((0..14).map(|n| format!("  x = step{n}(x);\n")));
    text + &format!("unsigned top(unsigned x) {{\n{calls}  return x;\n}}\n")
}

#[test]
fn a_whole_program_opens_folded_at_its_busiest_function_with_figures_beside_the_source() {
    let scratch = Scratch::new();
    let file = scratch.write("program.c", long_program());
    let vectors = scratch.write("program.json", r#"{"inputs": {"x": [6], "start": 1}}"#);
    let script = "
        const shownLines = () => all('#source .line').filter((line) => rectOf(line).height).length;
        const figures = (line) => [...line.querySelectorAll('.figure')].map((cell) => cell.textContent);
        const source = {
            marked: one('#source .marked .number').textContent,
            inSight: isInSight(one('#source .marked'), '#source'),
            figures: figures(withText('#source .line', 'round < 40')),
            folded: shownLines(),
        };
        click(withText('#source .line', 'unsigned step2(').querySelector('.fold'));
        source.unfolded = shownLines();
        click(one('#show-graph'));
        const graph = {size: textSize(), boxes: all('.node').length, nodes: report.nodes.length};
        click(one('.node.folded'));
        graph.unfolded = all('.node').length;
        enter('search', 'line 137');
        one('#search').dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'}));
        graph.found = one('.node.marked').textContent;
        return {source, graph, rows: texts('#loops .entry .name').slice(0, 4)};";
    let seen = in_browser(&page(&[&file, "--vectors", &vectors, "--period", "6"]), script);
    let (source, graph) = (&seen["source"], &seen["graph"]);
    let number = |value: &Value| value.as_f64().unwrap();
    assert_eq!(seen["rows"], json!(["@top", "step7()", "line 74", "line 76"]));
    assert_eq!((&source["marked"], &source["inSight"]), (&json!("76"), &json!(true)));
    assert_eq!((&source["figures"][0], &source["figures"][2]), (&json!("40"), &json!("40")));
    assert!(number(&source["folded"]) < 70.0, "{seen}");
    assert_eq!(number(&source["unfolded"]), number(&source["folded"]) + 8.0);
    assert!(number(&graph["boxes"]) < number(&graph["nodes"]).min(80.0), "{seen}");
    assert!(number(&graph["size"]) >= 9.0 && graph["unfolded"] != graph["boxes"], "{seen}");
    assert!(graph["found"].as_str().unwrap().contains("line 137"), "{seen}");
}

#[test]
fn a_deadlock_among_tasks_names_their_lines_and_streams() {
    let program = "#include <hls_stream.h>
        static void make(const int a[32], hls::stream<int> &p, hls::stream<int> &q) {
          int x = 0;
          for (int i = 0; i < 32; i++) { p.write(a[i]); x ^= a[i]; }
          q.write(x);
        }
        static void use(hls::stream<int> &p, hls::stream<int> &q, int b[32]) {
          int x = q.read();
          for (int i = 0; i < 32; i++) b[i] = x ^ p.read();
        }
        void top(const int a[32], int b[32]) {
        #pragma HLS dataflow
          hls::stream<int> p, q;
        #pragma HLS stream variable=p depth=2
          make(a, p, q);
          use(p, q, b);
        }";
    let scratch = Scratch::new();
    let file = scratch.write("tasks.cpp", program);
    let page = shakedown(["report", "-o", "-", "--random", &file]).exits_with(1).stdout;
    let script = "return {
        panel: texts('#panel')[0],
        boxes: texts('.node text'),
        rows: texts('.row.stalled code'),
        cycles: [one('#cycle').value, /after cycle (\\d+)/.exec(texts('.failed')[0])[1]].map(Number),
    };";
    let seen = in_browser(&page, script);
    let shows = |field: &str, text: &str| seen[field].to_string().contains(text);
    assert!(
        shows("panel", "task (line 4) waits") && shows("panel", "task (line 8) waits"),
        "{seen}"
    );
    assert!(shows("boxes", "stream p") && shows("boxes", "stream q"), "{seen}");
    assert!(shows("rows", "stage 2 · line 4"), "{seen}");
    assert!(seen["cycles"][0].as_u64() > seen["cycles"][1].as_u64(), "{seen}");
}
