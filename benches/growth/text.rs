//! Pieces of MLIR text.

pub fn lines(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).map(|line| line + "\n").collect()
}

/// `count` items between commas. Each has its number in place of `?`.
pub fn list(count: usize, item: &str) -> String {
    (0..count).map(|i| item.replace('?', &i.to_string())).collect::<Vec<_>>().join(", ")
}

/// A Handshake function that returns the `i32` named `result`.
pub fn graph(arguments: &str, body: &str, result: &str) -> String {
    format!("handshake.func @top({arguments}) -> i32 {{\n{body}\nreturn {result} : i32\n}}\n")
}

/// A kernel that returns the `i32` named `result`. It has the indices `%zero` and `%one`.
pub fn kernel(arguments: &str, body: &str, result: &str) -> String {
    format!(
        "func.func @top({arguments}) -> i32 {{
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        {body}
        return {result} : i32
        }}\n"
    )
}

/// `%v1` to `%v{count}`, each from the one before and `%b`, with the operators in turn.
pub fn chain(count: usize, operators: &[&str]) -> String {
    lines(count, |i| {
        format!("%v{} = arith.{} %v{i}, %b : i32", i + 1, operators[i % operators.len()])
    })
}

/// `levels` functions above one that applies `operator`. Each uses the one below `uses` times.
pub fn hierarchy([func, call]: [&str; 2], operator: &str, levels: usize, uses: usize) -> String {
    let function = |level: usize, body: String, last: usize| {
        format!("{func} @f{level}(%v0: i32, %b: i32) -> i32 {{\n{body}return %v{last} : i32 }}\n")
    };
    let above = |below: usize| {
        let call = |i| format!("%v{} = {call} @f{below}(%v{i}, %b) : (i32, i32) -> i32", i + 1);
        function(below + 1, lines(uses, call), uses)
    };
    function(0, chain(1, &[operator]), 1) + &lines(levels, above)
}

pub const INSTANCES: [&str; 2] = ["handshake.func", "instance"];
pub const CALLS: [&str; 2] = ["func.func", "call"];
