//! `shakedown report`: its figures, its DOT in Graphviz, and its page in Chromium.

use serde_json::{Value, json};

use crate::support::{Scratch, files_in, read, shakedown, tool};

const KERNEL: &str = "examples/series.mlir";
const RING: &str = "tests/data/report/product.mlir";

fn figures(arguments: &[&str]) -> Value {
    shakedown(["report", "--json"]).args(arguments).succeeds().json()
}

fn items<'a>(object: &'a Value, field: &str) -> &'a [Value] {
    object[field].as_array().unwrap()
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
        const all = (selector) => [...document.querySelectorAll(selector)];
        const texts = (selector) => all(selector).map((element) => element.textContent);
        const click = (element) => element.dispatchEvent(new MouseEvent('click', {{bubbles: true}}));
        const enter = (id, value) => Object.assign(document.getElementById(id), {{value}}).dispatchEvent(new Event('input'));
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
fn the_summary_names_the_multiplier_that_limits_a_kernel() {
    shakedown(["report", KERNEL, "--period", "8"])
        .succeeds()
        .prints(
            "loop at line 8: 2 cycles an iteration\n    limited by the recurrence muli (line 12)",
        )
        .prints("ns in line 12: %higher = arith.muli %power, %x : i32");
}

#[test]
fn the_summary_names_the_multiplier_that_limits_a_ring() {
    let summary = shakedown(["report", RING]).succeeds().prints("the clock is limited by");
    summary.prints("ns in line 4: %after = arith.muli %before, %x : i32");
}

#[test]
fn a_kernel_is_its_stages_and_they_move_at_the_estimated_rate() {
    let report = figures(&[KERNEL, "--period", "8"]);
    assert_eq!((&report["version"], &report["run"]["passed"]), (&json!(1), &json!(true)));
    let [_, found] = items(&report, "loops") else { panic!("{report}") };
    assert_eq!((&found["line"], &found["trips"]), (&json!(8), &json!(16)));

    let nodes = items(&report, "nodes");
    let stages: Vec<_> = nodes.iter().filter(|n| n["op"] == "stage" && n["loop"] == 1).collect();
    assert!(stages.len() > 2);
    stages.iter().for_each(|stage| assert_eq!(stage["activity"]["moves"], 16, "{stage}"));
    let cycles = report["run"]["cycles"].as_f64().unwrap();
    assert_eq!((cycles / 16.0).floor(), found["interval"].as_f64().unwrap());

    let first = &nodes[found["recurrence"][0]["nodes"][0].as_u64().unwrap() as usize];
    assert!(items(first, "ops").iter().any(|op| op["op"] == "muli" && op["line"] == 12));
}

#[test]
fn each_buffer_has_a_purpose() {
    let report = figures(&[RING, "--buffers", "all"]);
    let nodes = items(&report, "nodes").iter().filter(|node| node["op"] == "buffer");
    let mut purposes: Vec<_> = nodes.map(|n| n["buffer"]["purpose"].as_str().unwrap()).collect();
    purposes.sort_unstable();
    purposes.dedup();
    assert_eq!(purposes, ["every-channel", "written"]);
    assert_eq!(report["run"], Value::Null);
}

#[test]
fn every_example_gives_the_same_bytes_twice_and_valid_dot() {
    let scratch = Scratch::new();
    let dot = scratch.path("graph.dot");
    for file in files_in("examples", "mlir") {
        let run = || shakedown(["report", "-o", "-", "--dot", &dot]).arg(&file).finish();
        let is_faulty = file.parent().unwrap().ends_with("faulty");
        let first = run();
        assert_eq!(first.status, Some(is_faulty.into()), "{file:?}: {}", first.stderr);
        assert!(first.stdout.ends_with("</html>") && first.stdout == run().stdout, "{file:?}");
        assert_eq!(tool("dot", ["-Tcanon", &dot]).succeeds().stderr, "", "{file:?}");
    }
}

#[test]
fn outputs_replace_neither_the_input_nor_each_other() {
    let scratch = Scratch::new();
    let file = scratch.write("ring.mlir", read(RING));
    shakedown(["report", &file, "-o", &file]).exits_with(2).reports("would replace the input");
    shakedown(["report", &file, "-o", "-", "--json"]).exits_with(2).reports("two outputs");
    assert_eq!(read(&file), read(RING));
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
    assert!(shows("panel", "2 cycles an iteration") && shows("panel", "recurrence:muli"), "{seen}");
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
