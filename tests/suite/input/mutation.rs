//! Damaged copies of the test inputs: each is refused with a message, or prints and compiles.

use shakedown::{Options, Source};

use super::{cases, reprint};
use crate::support::seeds;

const QUICK_CASES: u64 = 2000;

/// Words, and single characters of other kinds.
fn tokens(text: &str) -> Vec<String> {
    let code = text.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    let code = code.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    let is_word = |c: &char| c.is_alphanumeric() || "%@^._".contains(*c);
    let characters: Vec<char> = code.chars().collect();
    characters.chunk_by(|a, b| is_word(a) && is_word(b)).map(String::from_iter).collect()
}

fn mutate(tokens: &mut Vec<String>, rng: &mut fastrand::Rng) {
    const NUMBERS: [&str; 7] = ["0", "1", "3", "-1", "64", "4294967296", "18446744073709551615"];
    const TYPES: [&str; 8] =
        ["i1", "i3", "i64", "i65", "index", "none", "tuple<>", "tuple<i1, none>"];
    let at = rng.usize(..tokens.len());
    let token = tokens[at].clone();
    let is_type =
        token == "index" || token.strip_prefix('i').is_some_and(|w| w.parse::<u32>().is_ok());
    // A token of the same kind mostly gets past the parser, and so reaches the verifier.
    let alike = tokens.iter().filter(|other| other.chars().next() == token.chars().next());
    let alike = rng.choice(alike.cloned().collect::<Vec<_>>()).unwrap();
    match rng.u8(..10) {
        0 => tokens[at].clear(),
        1 => tokens[at] = tokens[rng.usize(..tokens.len())].clone(),
        2 => tokens.insert(at, format!("{alike}, ")),
        3..6 if is_type => {
            let other = rng.choice(TYPES).unwrap();
            tokens.iter_mut().filter(|each| **each == token).for_each(|each| *each = other.into());
        }
        _ if is_type => tokens[at] = rng.choice(TYPES).unwrap().into(),
        _ if token.parse::<u64>().is_ok() => tokens[at] = rng.choice(NUMBERS).unwrap().into(),
        _ if token.len() > 1 => tokens[at] = alike,
        _ if at + 1 < tokens.len() => mutate(tokens, rng),
        _ => {}
    }
}

fn is_accepted(text: &str) -> bool {
    let Ok(printed) = reprint(text) else { return false };
    let again = reprint(&printed).unwrap_or_else(|error| panic!("{printed}\n{error}"));
    if text.contains("handshake.func") && !printed.contains("func.func") {
        assert_eq!(again, printed);
    }
    // A refusal is as good as a circuit here; only a panic is not.
    let _ = shakedown::compile(Source::new("in.mlir", text), &Options::default())
        .map(|circuit| circuit.systemverilog().len());
    true
}

#[test]
fn damaged_input_never_panics() {
    let originals = [cases("tests/data"), cases("examples")].concat();
    let originals: Vec<_> = originals.iter().filter(|text| !text.contains("// error:")).collect();
    let originals: Vec<_> =
        originals.iter().map(|text| tokens(text)).filter(|t| t.len() > 1).collect();
    let (mut accepted, mut panics) = (0, Vec::new());
    for seed in seeds(QUICK_CASES) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut tokens = rng.choice(&originals).unwrap().clone();
        (0..rng.usize(1..3)).for_each(|_| mutate(&mut tokens, &mut rng));
        let text = tokens.concat();
        match std::panic::catch_unwind(|| is_accepted(&text)) {
            Ok(is_accepted) => accepted += usize::from(is_accepted),
            Err(_) => panics.push(format!("seed {seed}:\n{text}")),
        }
    }
    assert!(panics.is_empty(), "{} panics, the first at {}", panics.len(), panics[0]);
    assert!(
        accepted >= seeds(QUICK_CASES).count() / 20,
        "only {accepted} inputs reached the passes"
    );
}
