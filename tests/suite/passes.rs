//! What the graph passes print, and the folding rules on every value of a few bits.

use std::fmt::Write;

use serde_json::json;

use crate::support::mlir::{CHEAP_OPERATORS, OPERATORS, PREDICATES};
use crate::support::{Scratch, run_data_tests, shakedown};

#[test]
fn printed_results() {
    run_data_tests("passes");
}

/// A function of `%a` and `%b` with many results.
#[derive(Default)]
struct Expressions {
    body: String,
    results: Vec<(String, String)>,
}

impl Expressions {
    fn value(&mut self, text: String) -> String {
        let name = format!("%v{}", self.body.len());
        writeln!(self.body, "{name} = arith.{text}").unwrap();
        name
    }

    fn result(&mut self, text: String, ty: &str) {
        let name = self.value(text);
        self.results.push((name, ty.into()));
    }

    /// The circuit must agree with the source on every pair of inputs.
    fn hold_for_all(self, width: u32) {
        let (names, types): (Vec<_>, Vec<_>) = self.results.into_iter().unzip();
        let (names, types, body) = (names.join(", "), types.join(", "), self.body);
        let signature = format!("@top(%a: i{width}, %b: i{width}) -> ({types})");
        let text = format!("handshake.func {signature} {{\n{body}return {names} : {types}\n}}");
        let pairs = (0..1 << (2 * width)).map(|both| (both >> width, both % (1 << width)));
        let (a, b): (Vec<u32>, Vec<u32>) = pairs.unzip();
        let scratch = Scratch::new();
        scratch.write("all.json", json!({"inputs": {"a": a, "b": b}}).to_string());
        shakedown(["sim", &scratch.write("all.mlir", text), "--buffers", "minimal"]).succeeds();
    }
}

#[test]
fn identities_hold_for_every_value() {
    for width in 1..=3 {
        let (ty, mut all) = (&format!("i{width}"), Expressions::default());
        let mut operands: Vec<String> =
            (0..1 << width).map(|number| all.value(format!("constant {number} : {ty}"))).collect();
        operands.extend(["%a".into(), "%b".into()]);
        let comparisons = PREDICATES.iter().map(|predicate| (format!("cmpi {predicate},"), "i1"));
        for (name, result) in OPERATORS.iter().map(|&name| (name.into(), &**ty)).chain(comparisons)
        {
            for operand in &operands {
                all.result(format!("{name} %a, {operand} : {ty}"), result);
                all.result(format!("{name} {operand}, %a : {ty}"), result);
            }
        }
        let inverses = [("addi", "subi"), ("subi", "addi")];
        for (inner, outer) in
            OPERATORS[..CHEAP_OPERATORS].iter().map(|&name| (name, name)).chain(inverses)
        {
            for (first, second) in
                operands.iter().flat_map(|x| operands.iter().map(move |y| (x, y)))
            {
                let inner = all.value(format!("{inner} %a, {first} : {ty}"));
                all.result(format!("{outer} {inner}, {second} : {ty}"), ty);
            }
        }
        all.hold_for_all(width);
    }
}

#[test]
fn casts_of_casts_hold_for_every_value() {
    // 0 stands for `index`.
    let widths = [1, 2, 3, 5, 64, 70, 0];
    let ty = |width| if width == 0 { "index".into() } else { format!("i{width}") };
    let casts = |value: &str, from, to| {
        let names: &[&str] = match (from, to) {
            _ if from == to => &[],
            (0, _) | (_, 0) => &["index_cast", "index_castui"],
            _ if from < to => &["extsi", "extui"],
            _ => &["trunci"],
        };
        let cast = |name| format!("{name} {value} : {} to {}", ty(from), ty(to));
        names.iter().map(cast).collect::<Vec<_>>()
    };
    let mut all = Expressions::default();
    let mut reached = vec![("%a".to_owned(), 3)];
    for _ in 0..3 {
        for (value, from) in std::mem::take(&mut reached) {
            for (cast, to) in widths
                .iter()
                .flat_map(|&to| casts(&value, from, to).into_iter().map(move |c| (c, to)))
            {
                all.result(cast, &ty(to));
                reached.push((all.results.last().unwrap().0.clone(), to));
            }
        }
    }
    all.hold_for_all(3);
}
