//! The rates that buffered graphs reach in the model.

use serde_json::json;
use shakedown::{BufferStrategy, Circuit};

use super::{build, run, run_vectors};
use crate::support::seeds;

/// The cycles that 60 more tokens on input `a` take.
fn cycles_for_60_tokens(text: &str, circuit: &Circuit) -> u64 {
    let cycles = |tokens: u64| {
        let values: Vec<u64> = (0..tokens).map(|i| i * 7919 % 251).collect();
        run(text, circuit, json!({ "a": values })).cycles()
    };
    cycles(180) - cycles(120)
}

/// Routes of many latencies that part and meet, through branches, instances and a memory.
fn feed_forward(random: &mut fastrand::Rng, steps: usize) -> String {
    let mut text = String::new();
    let mut values = vec!["%a".to_string()];
    for i in 0..steps {
        let mut pick = || &values[values.len() - 1 - random.usize(..values.len().min(5))];
        let (x, y, v) = (pick(), pick(), format!("%v{i}"));
        text += &match random.u8(..8) {
            0 => format!("{v} = arith.muli {x}, {y} : i32\n"),
            1 => format!("{v} = buffer [{}] seq {x} : i32\n", random.u8(1..8)),
            2 => format!("{v} = buffer [1] seq {x} {{initValues = [1]}} : i32\n"),
            3 => format!(
                "{v}c = arith.cmpi ult, {x}, {y} : i32
                 {v}t, {v}f = cond_br {v}c, {x} : i32
                 {v}b = buffer [2] seq {v}t : i32
                 {v} = mux {v}c [{v}f, {v}b] : i1, i32\n"
            ),
            4 => format!(
                "{v}r:2 = instance @skewed({x}, {y}) : (i32, i32) -> (i32, i32)
                 {v} = arith.subi {v}r#0, {v}r#1 : i32\n"
            ),
            5 => format!(
                "{v}m:2 = memory[ld = 1, st = 0] ({v}a) {{id = {i} : i32}} : memref<4xi32>, (index) -> (i32, none)
                 {v}l = arith.trunci {x} : i32 to i2
                 {v}i = arith.index_castui {v}l : i2 to index
                 {v}go = join {y} : i32
                 {v}d, {v}a = load [{v}i] {v}m#0, {v}go : index, i32
                 {v} = arith.xori {v}d, {x} : i32\n"
            ),
            _ => format!("{v} = arith.addi {x}, {y} : i32\n"),
        };
        values.push(v);
    }
    format!(
        "handshake.func @skewed(%x: i32, %y: i32, ...) -> (i32, i32) {{
           %late = buffer [2] seq %x : i32
           %sum = arith.addi %late, %y : i32
           return %sum, %x : i32, i32
         }}
         handshake.func @top(%a: i32, ...) -> (i32) {{
           {text} %out = arith.xori {}, %a : i32
           return %out : i32
         }}",
        values[values.len() - 1]
    )
}

#[test]
fn a_feed_forward_graph_takes_a_token_every_cycle() {
    for seed in seeds(40) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let steps = random.usize(3..25);
        let text = feed_forward(random, steps);
        let passes: &[&str] = if random.bool() { &["narrow", "fuse"] } else { &[] };
        let period = [None, Some(5.0), Some(12.0)][random.usize(..3)];
        let circuit = build(&text, passes, BufferStrategy::Auto, period);
        let cycles = cycles_for_60_tokens(&text, &circuit);
        assert_eq!(cycles, 60, "seed {seed}, {passes:?}, {period:?}\n{text}");
    }
}

/// It is tuned in one round, with no search and no buffer tried without.
#[test]
fn so_does_a_large_one() {
    for seed in seeds(1) {
        let text = feed_forward(&mut fastrand::Rng::with_seed(seed), 1000);
        let circuit = build(&text, &[], BufferStrategy::Auto, None);
        assert_eq!(circuit.warnings(), [""; 0]);
        assert_eq!(cycles_for_60_tokens(&text, &circuit), 60, "seed {seed}");
    }
}

#[test]
fn only_a_recurrence_limits_the_rate() {
    let text = "handshake.func @top(%a: i32, ...) -> (i32) {
        %late = buffer [9] seq %a : i32
        %x = arith.xori %late, %a : i32
        %sum = arith.addi %x, %slow : i32
        %last = buffer [1] seq %sum {initValues = [0]} : i32
        %slow = buffer [2] seq %last : i32
        return %sum : i32
    }";
    let cycles = |buffers| cycles_for_60_tokens(text, &build(text, &[], buffers, None));
    assert_eq!(cycles(BufferStrategy::Auto), 3 * 60);
    assert_eq!(cycles(BufferStrategy::Minimal), 10 * 60);
}

/// Two values change places in every iteration, so their one cycle holds two tokens. A third is
/// carried round on no cycle at all. Each needs a place to wait.
#[test]
fn every_carried_value_has_room() {
    let text = "handshake.func @top(%n: i8, %p: i8, %q: i8, ...) -> (i8, i8) {
        %zero = arith.constant 0 : i8
        %one = arith.constant 1 : i8
        %again = buffer [1] seq %more {initValues = [0]} : i1
        %i = mux %again [%n, %next] : i1, i8
        %x = mux %again [%p, %y1] : i1, i8
        %y = mux %again [%q, %x1] : i1, i8
        %before = mux %again [%p, %i1] : i1, i8
        %more = arith.cmpi ne, %i, %zero : i8
        %i1, %i0 = cond_br %more, %i : i8
        %x1, %x0 = cond_br %more, %x : i8
        %y1, %y0 = cond_br %more, %y : i8
        %b1, %b0 = cond_br %more, %before : i8
        %next = arith.subi %i1, %one : i8
        return %x0, %b0 : i8, i8
    }";
    for buffers in [BufferStrategy::Auto, BufferStrategy::Minimal] {
        let circuit = build(text, &[], buffers, Some(20.0));
        let cycles =
            |n: u8| run(text, &circuit, json!({"n": [n, 3], "p": [5, 6], "q": [7, 8]})).cycles();
        assert_eq!(cycles(90) - cycles(30), 60, "{buffers:?}");
    }
}

#[test]
fn a_lazy_fork_feeds_joins_of_its_own_results() {
    let text = "handshake.func @top(%a: i32, ...) -> (i32) {
        %c:3 = lazy_fork [3] %a : i32
        %two = arith.addi %c#0, %c#1 : i32
        %three = arith.addi %two, %c#2 : i32
        return %three : i32
    }";
    for buffers in [BufferStrategy::Auto, BufferStrategy::Minimal] {
        let cycles = cycles_for_60_tokens(text, &build(text, &[], buffers, None));
        assert_eq!(cycles, 60, "{buffers:?}");
    }
}

/// The counter's own cycle has a register, so no loop is combinational.
#[test]
fn a_value_carried_past_the_registers_has_room() {
    let text = "handshake.func @top(%n: i8, %p: i8, ...) -> (i8) {
        %zero = arith.constant 0 : i8
        %one = arith.constant 1 : i8
        %again = buffer [1] seq %more {initValues = [0]} : i1
        %i = mux %again [%n, %held] : i1, i8
        %before = mux %again [%p, %i1] : i1, i8
        %more = arith.cmpi ne, %i, %zero : i8
        %i1, %i0 = cond_br %more, %i : i8
        %b1, %b0 = cond_br %more, %before : i8
        %next = arith.subi %i1, %one : i8
        %held = buffer [1] seq %next : i8
        return %b0 : i8
    }";
    let circuit = build(text, &[], BufferStrategy::Minimal, None);
    let cycles = |n: u8| run(text, &circuit, json!({"n": [n, 3], "p": [5, 6]})).cycles();
    assert_eq!(cycles(90) - cycles(30), 60);
}

/// No token orders a load after the store before it; they only come to the memory in turn.
#[test]
fn accesses_reach_a_memory_in_the_order_of_their_inputs() {
    let text = "handshake.func @top(%x: i64, %writes: i1, ...) -> (i64) {
        %m:3 = memory[ld = 1, st = 1] (%d, %to, %from) {id = 0 : i32}
            : memref<1xi64>, (i64, index, index) -> (i64, none, none)
        %value, %unused = cond_br %writes, %x : i64
        %twice = arith.addi %value, %value : i64
        %thrice = arith.addi %twice, %value : i64
        %store = join %value : i64
        %load = join %unused : i64
        %zero = arith.constant 0 : index
        %d, %to = store [%zero] %thrice, %store : index, i64
        %read, %from = load [%zero] %m#0, %load : index, i64
        return %read : i64
    }";
    let inputs = json!({"x": [1, 0, 2, 0], "writes": [1, 0, 1, 0]});
    let vectors = json!({"inputs": inputs, "outputs": {"out0": [3, 6]}});
    run_vectors(text, &build(text, &["fuse"], BufferStrategy::Auto, None), vectors);
}
