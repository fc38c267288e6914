//! Carries the pragmas that are directives through clang, which drops most of them.
//!
//! Each first becomes a call (`source`). In the IR as the front end prints it, that call shows the
//! pragma's function, loop, variable and numbers. One for a loop then moves to the loop's latch, which
//! LLVM neither copies ahead of the loop nor drops, as it may the loop's metadata. It gets an argument
//! that is 0 in the first iteration and 1 in the others, and so is a constant once the loop is gone.

mod loops;
mod meaning;
mod source;
mod wording;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use self::loops::{Loop, Loops};
use self::meaning::Instance;
use self::source::{Found, UNKNOWN};
use super::inline::{self, uses_stream};
use super::outline::{Outline, split_list, split_outside_brackets};
use super::tool::Clang;
use crate::base::diagnostic::{Source, Span};
use crate::base::directive::Directive;
use crate::base::error::Error;
use crate::base::translation::{PRAGMA_MARKER as MARKER, Pragma, Request};

/// What LLVM may assume of the calls that stay in the IR.
const OF_MARKER: &str =
    "(i32, ptr nocapture readnone, ...) nounwind willreturn memory(inaccessiblemem: readwrite)";
const OF_STREAMS: &str = " willreturn memory(argmem: readwrite, inaccessiblemem: readwrite)";

pub struct Marked {
    /// The file to compile.
    pub path: PathBuf,
    found: Vec<Found>,
}

pub struct Attached {
    pub ir: String,
    /// The IR knows each by its position here.
    pub pragmas: Vec<Pragma>,
}

/// `preprocessed` is what `-E -dD` makes of the file at `path`.
pub fn mark(clang: &Clang, path: &Path, preprocessed: &str) -> Result<Marked, Error> {
    let lines = Vec::from_iter(preprocessed.lines());
    let mut found = source::find(&lines);
    let path = match found.is_empty() {
        true => path.to_owned(),
        false => source::mark(clang, path, &lines, &mut found)?,
    };
    Ok(Marked { path, found })
}

struct Attacher<'a> {
    found: &'a [Found],
    source: &'a Source,
    /// Stands in for a place in a system header.
    top_span: Option<Span>,
    pragmas: Vec<Pragma>,
    has_streams: bool,
}

impl Marked {
    /// Takes the IR of `path`, and the symbol and place of its top. Only what that reaches counts.
    pub fn attach(&self, ir: &str, top: (&str, Option<Span>), source: &Source) -> Attached {
        let (outline, (symbol, top_span)) = (Outline::of(ir), top);
        let top = outline.find(symbol).expect("the IR has its top");
        let (reached, mut inlining) = (outline.reached_from(top), FxHashMap::default());
        let mut calls = vec![0; outline.definitions.len()];
        reached.iter().flat_map(|&at| outline.named_by(at)).for_each(|callee| calls[callee] += 1);
        let has_streams = reached.iter().any(|&at| uses_stream(&outline.definitions[at]));
        let mut attacher =
            Attacher { found: &self.found, source, top_span, pragmas: Vec::new(), has_streams };
        for found in self.found.iter().filter(|found| !found.has_call) {
            attacher.add(found, Err(found.failure.clone().unwrap_or_default()));
        }
        let ir = outline.edited(|at, _| {
            let text = outline.definitions[at].text;
            (reached.contains(&at) && text.contains(MARKER)).then(|| {
                let before = attacher.pragmas.len();
                let (text, names) = attacher.function(text, at == top, calls[at]);
                for callee in outline.named_by(at).filter(|_| names.contains(&"dataflow")) {
                    inlining.entry(callee).or_insert(true);
                }
                let is_shared = attacher.pragmas[before..]
                    .iter()
                    .any(|own| matches!(own.request, Request::Shared));
                inlining.extend(names.contains(&"inline").then_some((at, !is_shared)));
                text
            })
        });
        let ir = inline::add_attributes(&Outline::of(&ir), &inlining);
        let ir = String::from_iter(ir.lines().map(|line| with_attributes(line) + "\n"));
        Attached { ir, pragmas: attacher.pragmas }
    }
}

impl<'a> Attacher<'a> {
    /// Gives its position, unless it has no place.
    fn add(&mut self, found: &Found, request: Result<Option<Request>, String>) -> Option<usize> {
        let span = self.source.span_at(&found.file.to_string_lossy(), found.line, 0);
        let text = found.wording.text.replace(char::is_control, " ").into();
        let request = request.map_or_else(
            |cause| Request::Settled(Some(cause.into())),
            |request| request.unwrap_or(Request::Settled(None)),
        );
        self.pragmas.push(Pragma { span: span.or(self.top_span)?, text, request });
        Some(self.pragmas.len() - 1)
    }

    /// Its text with only the calls that the front end needs, and the names of its sound pragmas.
    fn function(&mut self, text: &'a str, is_in_top: bool, calls: usize) -> (String, Vec<&'a str>) {
        let lines = Vec::from_iter(text.lines());
        let (loops, mut names) = (Loops::of(&lines), Vec::new());
        let mut kept = Vec::from_iter(lines.iter().map(|line| line.to_string()));
        for (position, line) in lines.iter().enumerate() {
            let Some((found, variable, numbers)) = self.call(line) else { continue };
            kept[position].clear();
            let wording = &found.wording;
            let own_loop =
                if wording.precedes_loop { loops.after(position) } else { loops.around(position) };
            let bytes = numbers[0].unwrap_or(0) as u64;
            let numbers = wording.numbers().zip(&numbers[1..]);
            let numbers = numbers.filter_map(|((key, _), &number)| Some((key, number?))).collect();
            let instance = Instance {
                wording,
                numbers,
                bytes,
                is_in_loop: own_loop.is_some(),
                is_in_top,
                calls,
                has_streams: self.has_streams,
            };
            let request = found.failure.clone().map_or_else(|| instance.request(), Err);
            names.extend(request.is_ok().then_some(&*wording.name));
            let Some(number) = self.add(found, request) else { continue };
            let own_loop = match self.pragmas[number].request {
                Request::Settled(_) | Request::Interface { .. } => continue,
                Request::Shared
                | Request::Stream { .. }
                | Request::Directive(Directive::Partition(_)) => None,
                Request::Directive(_) => own_loop,
            };
            let call = format!("call void (i32, ptr, ...) @{MARKER}(i32 {number}, {variable}");
            match own_loop {
                Some(own) => put_in_latch(&mut kept, own, &call, number),
                None => kept[position] = format!("  {call})"),
            }
        }
        (kept.join("\n"), names)
    }

    /// If the line is a pragma's call: the pragma, its variable, and the numbers behind that.
    fn call(&self, line: &'a str) -> Option<(&'a Found, &'a str, Vec<Option<i64>>)> {
        let (_, rest) = line.split_once(MARKER)?;
        let list = split_outside_brackets(rest, b' ').next()?.trim_end_matches(',');
        let mut arguments = split_list(list.strip_prefix('(')?.strip_suffix(')')?);
        let number = |argument: &str| {
            argument.rsplit(' ').next()?.parse::<i64>().ok().filter(|&own| own != UNKNOWN)
        };
        let found = self.found.get(number(arguments.next()?)? as usize)?;
        let (variable, bytes) = (arguments.next()?, arguments.next()?);
        Some((found, variable, [bytes].into_iter().chain(arguments).map(number).collect()))
    }
}

/// `call` lacks its last argument. Each of `lines` may be several by now, and ends in its own.
fn put_in_latch(lines: &mut [String], own: Loop, call: &str, number: usize) {
    let (flag, value) = (format!("%{MARKER}.{number}"), format!("%{MARKER}.{number}.repeats"));
    let clear = format!("  store i32 0, ptr {flag}\n");
    // The function's first line is its header, and its second the label of its entry.
    lines[1] += &format!("\n  {flag} = alloca i32\n{}", clear.trim_end());
    let entering = lines[..own.header].iter_mut().rfind(|line| !line.is_empty());
    let is_branch =
        |line: &&mut String| line.lines().last().is_some_and(|own| own.starts_with("  br "));
    entering.filter(is_branch).into_iter().for_each(|line| line.insert_str(0, &clear));
    let calling = format!(
        "  {value} = load i32, ptr {flag}\n  {call}, i32 {value})\n  store i32 1, ptr {flag}\n"
    );
    lines[own.latch].insert_str(0, &calling);
}

fn with_attributes(line: &str) -> String {
    match line.starts_with("declare ") {
        true if line.contains(MARKER) => format!("declare void @{MARKER}{OF_MARKER}"),
        true if line.contains("@__shakedown_stream_") => format!("{line}{OF_STREAMS}"),
        _ => line.into(),
    }
}
