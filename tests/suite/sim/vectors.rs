//! What a vector file may say, and the messages for what it may not.

use serde_json::json;

use super::{assert_fails, assert_passes, json, run, try_run};

const WIRES: &str =
    "handshake.func @top(%byte: i8, %wide: i80, %pair: tuple<i4, none, tuple<i1, i8>>, %go: none,
    %table: memref<2x2xi8>) -> (i8, i80, tuple<i4, none, tuple<i1, i8>>, none) {
  return %byte, %wide, %pair, %go : i8, i80, tuple<i4, none, tuple<i1, i8>>, none
}";

#[test]
fn every_spelling_of_a_token_is_read() {
    let vectors = r#"{"version": 1, "inputs": {
      "byte": [255, -128, "0xf_f", "-0b11", "0o17", "12"],
      "wide": [-1, 604462909807314587353088, "0x1"],
      "pair": [[1, null, [true, 2]], [-1, [0, 3]], {"field2": [1, 4], "field0": 5}],
      "go": 2}, "memories": {"table": {"init": [[1, 2], [3, 4]], "final": [1, 2, 3, 4]}}}"#;
    let result = json(try_run(WIRES, vectors, |_| {}));
    assert_passes(&result);
    let outputs = json!({
        "out0": [255, 128, 255, 253, 15, 12],
        "out1": ["0xffffffffffffffffffff", "0x80000000000000000000", "0x1"],
        "out2": [[1, null, [1, 2]], [15, null, [0, 3]], [5, null, [1, 4]]],
        "out3": 2,
    });
    assert_eq!(result["outputs"], outputs);

    let mut printed: serde_json::Value = serde_json::from_str(vectors).unwrap();
    printed["outputs"] = outputs;
    assert_passes(&run(WIRES, printed));
    let windows = format!("\u{feff}{}", vectors.replace('\n', "\r\n\t"));
    assert_eq!(json(try_run(WIRES, &windows, |_| {})), result);
}

#[test]
fn whole_numbers_may_be_written_as_floats() {
    let floats = r#"{"version": 1.0, "inputs": {
      "byte": [2.0, -0.0, 1e2, -1.28E+02, "3.0"], "wide": [9007199254740993.0, 1.0e+24],
      "pair": [[1.0, 0.0, [1.0, 2.5e1]]], "go": 2.0},
      "memories": {"table": {"init": [[1.0, 2.0], [3.0, 4.0]], "final": [1, 2, 3, 4]}}}"#;
    let result = json(try_run(WIRES, floats, |_| {}));
    assert_passes(&result);
    let outputs = json!({
        "out0": [2, 0, 100, 128, 3],
        "out1": ["0x20000000000001", "0xd3c21bcecceda1000000"],
        "out2": [[1, null, [1, 25]]],
        "out3": 2,
    });
    assert_eq!(result["outputs"], outputs);
}

#[test]
fn plain_numbers_reach_the_ends_of_a_word() {
    let design = "handshake.func @top(%a: i64) -> i64 { return %a : i64 }";
    let run = |list: &str| try_run(design, &format!(r#"{{"inputs": {{"a": {list}}}}}"#), |_| {});
    let result = json(run("[ 18446744073709551615,-9223372036854775808 , -1,\n-0 ]"));
    assert_eq!(result["outputs"]["out0"], json!([u64::MAX, 1u64 << 63, u64::MAX, 0]));
    for list in ["[0, 18446744073709551616]", "[-9223372036854775809]", "[1e20]"] {
        assert!(run(list).is_err(), "{list}");
    }
}

#[test]
fn too_many_values_are_refused_before_they_are_parsed() {
    let message = try_run(WIRES, &",".repeat(17_000_000), |_| {}).unwrap_err().to_string();
    assert!(message.contains("at most 16777216 values"), "{message}");
}

#[test]
fn a_mistake_is_named_with_its_key_and_place() {
    let deep =
        format!(r#"{{"inputs": {{"byte": [{}{}]}}}}"#, "[".repeat(200_000), "]".repeat(200_000));
    let long = format!(r#"{{"inputs": {{"byte": [{}]}}}}"#, "9".repeat(2_000_000));
    let mistakes = [
        ("", "1:1", "not JSON"),
        ("{\n\"inputs\": {,}}", "2:12", "not JSON"),
        ("[]", "1:1", "takes an object"),
        (r#"{"input": {}}"#, "1:2", "the nearest key is `inputs`"),
        (r#"{"version": 2}"#, "1:13", "reads version 1"),
        (r#"{"inputs": {"bite": []}}"#, "1:13", "the nearest input is `byte`"),
        (r#"{"outputs": {"out9": []}}"#, "1:14", "there is no output `out9`"),
        (r#"{"inputs": {"go": 1, "go": 2}}"#, "1:22", "`go` is given twice"),
        (r#"{"inputs": {"go": [1]}}"#, "1:19", "inputs.go: a channel without data takes a count"),
        (r#"{"inputs": {"go": -1}}"#, "1:19", "takes a count"),
        (r#"{"inputs": {"go": 99999999999}}"#, "1:19", "at most 16777216 words"),
        (r#"{"inputs": {"byte": 3}}"#, "1:21", "takes a list"),
        (r#"{"inputs": {"byte": [0, 256]}}"#, "1:25", "inputs.byte[1]: 256 does not fit in i8"),
        (r#"{"inputs": {"byte": [-129]}}"#, "1:22", "does not fit"),
        (r#"{"inputs": {"byte": [1.5]}}"#, "1:22", "takes an integer"),
        (r#"{"inputs": {"byte": [2.56e2]}}"#, "1:22", "2.56e2 does not fit"),
        (r#"{"inputs": {"byte": [1e999999999999]}}"#, "1:22", "does not fit"),
        (r#"{"inputs": {"go": 2.5}}"#, "1:19", "takes a count"),
        (r#"{"inputs": {"byte": ["0xg"]}}"#, "1:22", "takes an integer"),
        (r#"{"inputs": {"pair": [[1]]}}"#, "1:22", "takes a list of 3 fields"),
        (
            r#"{"inputs": {"pair": [[1, [2, 0]]]}}"#,
            "1:27",
            "inputs.pair[0].field2.field0: 2 does not fit",
        ),
        (r#"{"inputs": {"pair": [{"field0": 1}]}}"#, "1:22", "`field2` is missing"),
        (r#"{"memories": {"tabel": {}}}"#, "1:15", "the only memory is `table`"),
        (r#"{"memories": {"table": {"init": [1]}}}"#, "1:33", "has 4 elements, but the list has 1"),
        (r#"{"memories": {"table": {"init": [[1], [2, 3, 4]]}}}"#, "1:34", "takes a list of 2"),
        (&deep, "1:22", "takes an integer"),
        (&long, "1:22", "does not fit"),
    ];
    for (vectors, place, text) in mistakes {
        let message = try_run(WIRES, vectors, |_| {}).unwrap_err().to_string();
        assert!(
            message.contains(text) && message.contains(&format!("test.json:{place}\n")),
            "{message}"
        );
        assert!(message.len() < 1000);
    }
}

#[test]
fn damaged_vector_files_are_refused_or_run() {
    let whole = r#"{"inputs": {"byte": [1, "0x2"], "pair": [[1, [0, 3]]], "go": 2}, "outputs": {"out0": [1, 2]},
      "memories": {"table": {"init": [[1, 2], [3, 4]]}}}"#;
    for seed in crate::support::seeds(200) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text: Vec<char> = whole.chars().collect();
        let at = random.usize(..text.len());
        text.splice(
            at..at + random.usize(..2),
            random.choice(Vec::from_iter("[]{}\",:-0xé\\\n".chars())),
        );
        if let Err(error) = try_run(WIRES, &String::from_iter(text), |_| {}) {
            assert!(error.to_string().contains("test.json:"), "{error}");
        }
    }
}

#[test]
fn outputs_are_exact() {
    let expecting =
        |tokens| run(WIRES, json!({"inputs": {"byte": [1, 200]}, "outputs": {"out0": tokens}}));
    assert_passes(&expecting(json!([1, -56])));
    assert_fails(
        &expecting(json!([1, 3])),
        "wrong_token",
        "cycle 2: token 1 of `out0` is 200 (-56)",
    );
    assert_fails(&expecting(json!([1, 3])), "wrong_token", "the source as written gives the same");
    assert_fails(&expecting(json!([1])), "surplus_token", "expects only 1 token");
    assert_fails(&expecting(json!([1, 200, 3])), "missing_token", "given 2 of the 3 tokens");
    assert_fails(
        &run(WIRES, json!({"inputs": {"go": 1}, "outputs": {}})),
        "surplus_token",
        "`out3`",
    );
}

#[test]
fn a_surplus_token_is_found_however_late_it_comes() {
    let design = "handshake.func @top(%a: none) -> (none, none) {
      %late = buffer [300] seq %a : none
      return %a, %late : none, none
    }";
    let result = run(design, json!({"inputs": {"a": 1}, "outputs": {"out0": 1, "out1": 0}}));
    assert_fails(&result, "surplus_token", "cycle 301");
}

#[test]
fn a_memory_without_final_contents_must_not_change() {
    let design = "func.func @top(%m: memref<2xi8>, %v: i8) {
      %i = arith.constant 1 : index
      memref.store %v, %m[%i] : memref<2xi8>
      return
    }";
    let mut vectors = json!({"inputs": {"in1": [7], "in2": 1}});
    assert_eq!(run(design, vectors.clone())["memories"], json!({"in0": [0, 7]}));
    vectors["outputs"] = json!({"out0": 1});
    assert_fails(&run(design, vectors.clone()), "wrong_memory", "element 1 of memory `in0` is 7");
    vectors["memories"] = json!({"in0": {"final": [0, 7]}});
    assert_passes(&run(design, vectors));
}
