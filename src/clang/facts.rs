//! Asks clang's syntax tree for what its debug information leaves out of the top's types.

use std::path::Path;

use super::tool::Clang;
use super::top::Function;
use crate::base::error::Error;
use crate::base::translation::{MemberWidth, TypeFacts};

/// The facts on the result and then on each parameter. There are none for a template, nor for
/// overloads that start on one line.
pub fn of_signature(clang: &Clang, file: &Path, top: &Function) -> Result<Vec<TypeFacts>, Error> {
    let name = top.name.rsplit("::").next().unwrap_or_default();
    let filter = format!("-ast-dump-filter={name}");
    let ask = |what: &[&str]| {
        let flags = what.iter().copied().chain([&*filter]).flat_map(|flag| ["-Xclang", flag]);
        clang.text(&Vec::from_iter(flags.chain(["-fsyntax-only"])), file)
    };
    let dump = ask(&["-ast-dump", "-ast-dump-decl-types"])?;
    let has_body = |own: &&str| {
        own.lines().any(|line| line.get(1..).is_some_and(|rest| rest.starts_with("-CompoundStmt")))
    };
    let mut found = Vec::from_iter(sections(&dump, "Dumping", &top.name).filter(has_body));
    if found.len() > 1 {
        found.retain(|own| first_line(own).contains(&format!(":{}:", top.line)));
    }
    let [definition] = found[..] else { return Ok(Vec::new()) };
    let mut facts = Vec::from_iter(parts_of_type(definition).iter().map(|part| of_type(part)));
    // In C the type is that of the first declaration, which may have a pointer for an array.
    if first_line(definition).contains(" prev 0x") {
        let printed = ask(&["-ast-print"])?;
        let mut heads = sections(&printed, "Printing", &top.name).map(first_line);
        let head = heads.find(|head| head.ends_with('{')).unwrap_or_default();
        for (facts, name) in facts.iter_mut().skip(1).zip(parameter_names(definition)) {
            facts.length = printed_length(head, name).or(facts.length);
        }
    }
    Ok(facts)
}

/// The members of every struct that are a `_BitInt`, or an array of them.
pub fn member_widths(clang: &Clang, file: &Path) -> Result<Vec<MemberWidth>, Error> {
    let dump = ["-Xclang", "-fdump-record-layouts-canonical"];
    let flags = [&dump[..], &["-S", "-emit-llvm", "-O0", "-o", "/dev/null"]].concat();
    let (dump, mut record, mut found) = (clang.text(&flags, file)?, "", Vec::new());
    for (offset, entry) in dump.lines().filter_map(|line| line.split_once(" | ")) {
        match entry.strip_prefix("  ") {
            _ if !offset.trim_start().starts_with(|c: char| c.is_ascii_digit()) => {}
            None => record = entry,
            Some(member) if member.starts_with([' ']) || member.contains('<') => {}
            Some(member) => found.extend(bit_int_width(member).map(|width| MemberWidth {
                record: record.into(),
                member: member.rsplit(' ').next().unwrap_or_default().into(),
                width,
            })),
        }
    }
    Ok(found)
}

/// What follows each heading such as `Dumping space::name:`.
fn sections<'t>(text: &'t str, verb: &str, name: &str) -> impl Iterator<Item = &'t str> {
    let starts = text.match_indices(verb).map(|(at, _)| at);
    let starts = Vec::from_iter(starts.filter(|&at| at == 0 || text[..at].ends_with('\n')));
    let ends = Vec::from_iter(starts.iter().copied().skip(1).chain([text.len()]));
    let wanted = format!("{verb} {name}:");
    starts.into_iter().zip(ends).filter_map(move |(start, end)| {
        let (heading, rest) = text[start..end].split_once('\n')?;
        (heading.replace("(anonymous namespace)::", "") == wanted).then_some(rest)
    })
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// A line of a dump as its depth in the tree and its text.
fn node(line: &str) -> (usize, &str) {
    let text = line.trim_start_matches(['|', '`', '-', ' ']);
    ((line.len() - text.len()) / 2, text)
}

/// The nodes of the function's result type, and those of each parameter's.
fn parts_of_type(definition: &str) -> Vec<Vec<&str>> {
    let nodes = definition.lines().map(node).skip(1).skip_while(|&(depth, _)| depth > 0);
    let mut nodes = nodes.skip_while(|(_, text)| !text.starts_with("Function"));
    let Some((own_depth, _)) = nodes.next() else { return Vec::new() };
    let mut parts: Vec<Vec<&str>> = Vec::new();
    for (depth, text) in nodes.take_while(|&(depth, _)| depth > own_depth) {
        match parts.last_mut() {
            Some(part) if depth > own_depth + 1 => part.push(text),
            _ => parts.push(vec![text]),
        }
    }
    parts
}

fn of_type(nodes: &[&str]) -> TypeFacts {
    let kind =
        |node: &&str, end: &str| node.split(' ').next().is_some_and(|own| own.ends_with(end));
    let is_decayed = nodes.iter().take(2).any(|node| kind(node, "DecayedType"));
    let array = nodes.iter().find(|node| kind(node, "ArrayType")).filter(|_| is_decayed);
    let length = array.filter(|node| kind(node, "ConstantArrayType"));
    let length = length.and_then(|node| node.rsplit_once('\'')?.1.split_whitespace().next());
    let bit_int = nodes.iter().rfind(|node| kind(node, "BitIntType"));
    TypeFacts {
        length: length.and_then(|length| length.parse().ok()),
        width: bit_int.and_then(|node| bit_int_width(node)),
    }
}

fn bit_int_width(ty: &str) -> Option<u32> {
    ty.split_once("_BitInt(")?.1.split_once(')')?.0.parse().ok()
}

fn parameter_names(definition: &str) -> impl Iterator<Item = &str> {
    let nodes = definition.lines().map(node);
    let parameters = nodes.filter(|&(depth, text)| depth == 1 && text.starts_with("ParmVarDecl"));
    parameters.filter_map(|(_, text)| text.split_once(" '")?.0.rsplit(' ').next())
}

/// The 8 of `int name[restrict 8]`.
fn printed_length(head: &str, name: &str) -> Option<u64> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let opening = format!("{name}[");
    let (at, _) =
        head.match_indices(&opening).find(|(at, _)| !head[..*at].ends_with(is_in_name))?;
    let (inside, _) = head[at + opening.len()..].split_once(']')?;
    let is_qualifier = |word: &&str| {
        word.trim_matches('_') == "restrict" || ["static", "const", "volatile"].contains(word)
    };
    Vec::from_iter(inside.split(' ').filter(|word| !is_qualifier(word))).concat().parse().ok()
}
