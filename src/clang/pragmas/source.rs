//! Puts a call in the place of each pragma in the preprocessed source. clang then finds its variable
//! and works out its numbers, with the scopes, macros and template arguments that hold there.
//!
//! ```text
//! #pragma HLS unroll factor=N / 2     =>     __shakedown_pragma(7, 0, 0, (long long)(16 / 2));
//! ```

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::wording::{self, Wording, is_in_word, word};
use crate::base::error::Error;
use crate::base::translation::PRAGMA_MARKER as MARKER;
use crate::clang::preprocessed::{line_marker, unescaped};
use crate::clang::tool::{Clang, is_cpp};

/// Stands for a number that is no constant.
pub const UNKNOWN: i64 = i64::MIN;
/// Each call stands in this file, on the line of its number.
const FILE: &str = "<pragma>";
const ERROR_ROUNDS: usize = 4;
const MISPLACED: &str = "it must stand between the statements of a function";
const NO_LOOP: &str = "no loop follows it";

pub struct Found {
    pub wording: Wording,
    pub file: PathBuf,
    pub line: u32,
    /// Why clang refuses its call. A call without arguments is tried next, and then none.
    pub failure: Option<String>,
    pub has_call: bool,
    /// A position among the lines of the preprocessed source, and the file as that spells it.
    position: usize,
    spelled_file: String,
    /// Whether it stands ahead of a statement that is all the body of a loop or a branch.
    leads_body: bool,
    /// Its variable, the size of that, and its numbers.
    arguments: String,
}

/// `lines` are what `-E -dD` prints.
pub fn find(lines: &[&str]) -> Vec<Found> {
    let (mut found, mut file, mut line) = (Vec::new(), "", 0);
    for (position, text) in lines.iter().enumerate() {
        line += 1;
        if let Some((number, name, _)) = line_marker(text) {
            (file, line) = (name, number.saturating_sub(1));
        }
        let Some(pragma) = text.trim_start().strip_prefix("#pragma ") else { continue };
        for wording in wording::parse(pragma) {
            let next = code(lines[position..].iter()).next().map_or("", |own| word(own).0);
            let is_misplaced = next == "else";
            let lacks_loop = wording.precedes_loop && !matches!(next, "for" | "while" | "do");
            let failure = is_misplaced.then_some(MISPLACED).or(lacks_loop.then_some(NO_LOOP));
            found.push(Found {
                file: unescaped(file),
                line,
                failure: failure.map(String::from),
                has_call: !is_misplaced,
                position,
                spelled_file: file.into(),
                leads_body: leads_body(&lines[..position]),
                arguments: arguments(&wording),
                wording,
            });
        }
    }
    found
}

fn code<'t>(lines: impl Iterator<Item = &'t &'t str>) -> impl Iterator<Item = &'t str> {
    lines.map(|line| line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Whether what follows is the unbraced body of a loop or a branch, by the last token ahead of any
/// labels.
fn leads_body(before: &[&str]) -> bool {
    for mut line in code(before.iter().rev()) {
        while let Some(label) = line.strip_suffix(':') {
            let rest = label.trim_end().trim_end_matches(is_in_word);
            if rest.len() == label.trim_end().len() {
                return false;
            }
            line = rest.trim_end();
        }
        if !line.is_empty() {
            let last = &line[line.trim_end_matches(is_in_word).len()..];
            return line.ends_with([')', ']']) || matches!(last, "else" | "do");
        }
    }
    false
}

fn arguments(wording: &Wording) -> String {
    // The class 5 is that of pointers and arrays.
    let variable = wording.variable().map(|own| {
        format!("__builtin_choose_expr(__builtin_classify_type({own}) == 5, {own}, &{own}), sizeof({own})")
    });
    let number = |(_, own)| {
        format!(", __builtin_constant_p({own}) ? (long long)({own}) : {}LL - 1", UNKNOWN + 1)
    };
    variable.unwrap_or("0, 0".into()) + &String::from_iter(wording.numbers().map(number))
}

fn is_macro(line: &str) -> bool {
    line.starts_with("#define ") || line.starts_with("#undef ")
}

/// The preprocessor leaves the macros in a pragma as they are.
fn expand_macros(clang: &Clang, lines: &[&str], found: &mut [Found]) -> Result<(), Error> {
    let (mut text, mut pending) = (String::new(), found.iter().peekable());
    for (position, line) in lines.iter().enumerate() {
        text.extend(is_macro(line).then_some([line, "\n"]).into_iter().flatten());
        while let Some(own) = pending.next_if(|own| own.position == position) {
            let _ = writeln!(text, "{MARKER} {}", own.arguments);
        }
    }
    clang.workspace.write("macros.c", text)?;
    let mut command = clang.plain();
    command.args(["-E", "-P", "-undef"]).arg(clang.workspace.path("macros.c"));
    // If a macro is misused, its name stays, and clang then says that it is not declared.
    let expanded =
        String::from_utf8_lossy(&clang.run(&mut command).unwrap_or_default()).into_owned();
    for (own, arguments) in found.iter_mut().zip(expanded.split(MARKER).skip(1)) {
        own.arguments = arguments.replace('\n', " ");
    }
    Ok(())
}

/// Gives the file to compile in place of `path`. That is `path` itself if no call can be made.
pub fn mark(
    clang: &Clang,
    path: &Path,
    lines: &[&str],
    found: &mut [Found],
) -> Result<PathBuf, Error> {
    expand_macros(clang, lines, found)?;
    let name = if is_cpp(path) { "marked.ii" } else { "marked.i" };
    for _ in 0..ERROR_ROUNDS {
        clang.workspace.write(name, marked(lines, found, is_cpp(path)))?;
        let marked = clang.workspace.path(name);
        let Err(error) = clang.text(&["-fsyntax-only", "-ferror-limit=0"], &marked) else {
            return Ok(marked);
        };
        if !blame(&error.to_string(), found) {
            break;
        }
    }
    for own in found {
        own.has_call = false;
        own.failure.get_or_insert("clang refuses the file with its directives in place".into());
    }
    Ok(path.into())
}

/// Drops the arguments of each call that clang has refused, or the call if it had none. Says whether
/// there was such a call.
fn blame(log: &str, found: &mut [Found]) -> bool {
    let errors = log.lines().filter_map(|line| {
        let (number, rest) = line.strip_prefix(FILE)?.strip_prefix(':')?.split_once(':')?;
        Some((number.parse::<usize>().ok()?.checked_sub(1)?, rest.split_once("error: ")?.1))
    });
    let mut is_blamed = vec![false; found.len()];
    for (number, message) in errors {
        let Some(own) = found.get_mut(number).filter(|_| !is_blamed[number]) else { continue };
        is_blamed[number] = true;
        own.has_call = own.failure.is_none();
        own.failure = Some(if own.has_call { message } else { MISPLACED }.into());
    }
    is_blamed.contains(&true)
}

fn marked(lines: &[&str], found: &[Found], is_cpp: bool) -> String {
    let (mut text, mut pending) = (String::new(), found.iter().enumerate().peekable());
    let linkage = if is_cpp { "extern \"C\" " } else { "" };
    let declaration = format!(
        "{linkage}__attribute__((nothrow)) void {MARKER}(int, const volatile void *, __typeof(sizeof 0), ...);"
    );
    for (position, line) in lines.iter().enumerate() {
        let mut resumed = None;
        while let Some((number, own)) = pending.next_if(|(_, own)| own.position == position) {
            resumed = Some(format!("# {} \"{}\"", own.line + 1, own.spelled_file));
            if own.has_call {
                let _ = writeln!(text, "# {} \"{FILE}\"\n{}", number + 1, own.call(number, is_cpp));
            }
        }
        text.extend([resumed.as_deref().unwrap_or(if is_macro(line) { "" } else { line }), "\n"]);
        // The first line names the file for the debug information.
        text.extend((position == 0).then_some([&declaration, "\n"]).into_iter().flatten());
    }
    text
}

impl Found {
    fn call(&self, number: usize, is_cpp: bool) -> String {
        let arguments = if self.failure.is_some() { "0, 0" } else { &self.arguments };
        let guard = if is_cpp { "__builtin_is_constant_evaluated() ? (void)0 : " } else { "" };
        let call = format!("(void)({guard}{MARKER}({number}, {arguments}))");
        if self.leads_body { format!("if ({call}, 0) {{}} else") } else { call + ";" }
    }
}
