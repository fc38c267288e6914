//! Random tasks on paths that part and meet again, in which each end of a stream is used in a window
//! of one loop. No depth is given, and most streams need a great one.

use std::fmt::Write;

use fastrand::Rng;

const TOKENS: usize = 40;
const MOST_LAG: usize = 30;

pub fn kernel(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let tasks = rng.usize(2..=5);
    let mut streams = Vec::from_iter((1..tasks).map(|reader| (rng.usize(..reader), reader)));
    for _ in 0..rng.usize(1..=3) {
        let reader = rng.usize(1..tasks);
        streams.push((rng.usize(..reader), reader));
    }
    let declare = |at: usize| format!("shakedown.stream private @s{at} : i32\n");
    let mut text = String::from_iter((0..streams.len()).map(declare));
    let results = vec!["i32"; tasks].join(", ");
    let _ = writeln!(text, "func.func @top(%k: i32) -> ({results}) {{");
    let mut sums = Vec::new();
    for task in 0..tasks {
        // The ends of streams that each of its loops has, and whether they are written.
        let mut loops = vec![Vec::new(); rng.usize(1..=2)];
        for (stream, &(writer, reader)) in streams.iter().enumerate() {
            let own = rng.usize(..loops.len());
            loops[own].extend([writer, reader].contains(&task).then_some((stream, writer == task)));
        }
        let mut sum = "%k".to_owned();
        for (part, ends) in loops.iter().enumerate() {
            let (name, trips) = (format!("%t{task}_{part}"), TOKENS + MOST_LAG);
            let _ = writeln!(
                text,
                "{name} = affine.for %i = 0 to {trips} iter_args(%v0 = {sum}) -> i32 {{"
            );
            for (at, &(stream, is_written)) in ends.iter().enumerate() {
                let (first, next) = (rng.usize(..=MOST_LAG) * rng.usize(..2), at + 1);
                let transfer = match is_written {
                    true => format!(
                        "shakedown.write %v{at}, @s{stream} : i32\n%x = arith.constant {next} : i32"
                    ),
                    false => format!("%x = shakedown.read @s{stream} : i32"),
                };
                let _ = writeln!(
                    text,
                    "%v{next} = affine.if affine_set<(d) : (d - {first} >= 0, {} - d >= 0)>(%i) -> i32 {{
                       {transfer}
                       %y = arith.addi %v{at}, %x : i32
                       affine.yield %y : i32
                     }} else {{ affine.yield %v{at} : i32 }}",
                    first + TOKENS - 1
                );
            }
            let _ = writeln!(text, "affine.yield %v{} : i32\n}}", ends.len());
            sum = name;
        }
        sums.push(sum);
    }
    text + &format!("return {} : {results}\n}}\n", sums.join(", "))
}
