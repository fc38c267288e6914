//! Puts a function in the top's place that shows each call to `sim/native.c`, and adds one with
//! which that can make a call. Both are IR, so they need no C spelling of any name or type.

use std::fmt::Write;

use crate::base::listed;
use crate::clang::outline::{Outline, split_list, split_outside_brackets, unquoted};

const INNER: &str = "@__shakedown_top";
/// Of every slot in a frame, which is enough for any value that is passed in registers.
const SLOT_ALIGNMENT: u64 = 64;

/// The result, or one parameter as the source declares it.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    /// Of a memory: all that it holds. Of a stream: one token. 0 for `void` and for a struct without
    /// members.
    pub bytes: u64,
    pub is_memory: bool,
    /// How many streams it is.
    pub streams: usize,
    /// Whether its first eight bytes hold nothing.
    pub starts_late: bool,
}

impl Slot {
    /// Where the first register lies, which has this type. x86-64 gives none to empty bytes.
    fn first_register(&self, ty: &str) -> u64 {
        let is_whole = ty.starts_with('[') || ty == "i128";
        if self.starts_late && !is_whole { 8 } else { 0 }
    }
}

pub struct Wrapped {
    pub ir: String,
    /// The names of the variables that the top may use, in the order of the table.
    pub globals: Vec<String>,
}

/// One parameter of the IR, and where it lies in the frame.
struct Piece<'t> {
    /// With its attributes.
    ty: &'t str,
    offset: u64,
}

/// `slots` starts with the result. Other files see only the symbols that `is_exported` picks.
/// Nothing if the calling convention is not understood.
pub fn wrap(
    outline: &Outline,
    top: usize,
    slots: &[Slot],
    is_exported: impl Fn(&str) -> bool,
) -> Option<Wrapped> {
    let definition = &outline.definitions[top];
    let (symbol, [_, linkage, rest]) = (definition.symbol, definition.around_linkage());
    let (returned, rest) = rest.split_at(rest.find(symbol)?);
    let params = split_outside_brackets(&rest[symbol.len()..], b' ').next()?;
    let (pieces, table, frame_bytes) =
        lay_out(params.strip_prefix('(')?.strip_suffix(')')?, slots)?;

    let mut ir = outline.edited(|position, own| match own.around_linkage()[1] {
        _ if position == top => {
            let rest = rest[symbol.len()..].replacen(" comdat ", " ", 1);
            Some(format!("define internal {returned}{INNER}{rest}"))
        }
        linkage if own.symbol.starts_with("@llvm.") || linkage.starts_with("private") => None,
        linkage if linkage.starts_with("available_externally") && !own.is_function() => None,
        linkage if linkage.starts_with("available_externally") || !is_exported(own.symbol) => {
            Some(own.with_linkage("internal "))
        }
        _ => None,
    });
    let is_seen = is_exported(symbol) && !linkage.starts_with("internal");
    let header = format!("{}{returned}{symbol}", if is_seen { "" } else { "internal " });
    ir += &functions(&header, (returned, slots.first()?), &pieces, frame_bytes);

    let mut variables = Vec::from_iter(outline.reached_from(top).into_iter().filter_map(|at| {
        let ty = outline.definitions[at].variable_type()?;
        Some((at, ty, outline.text_field(outline.described(at)?, "name")))
    }));
    variables.sort();
    let entries = variables.iter().map(|&(at, ty, _)| {
        let bytes = format!("ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i64)");
        format!("{{ ptr {}, i64 {bytes} }}", outline.definitions[at].symbol)
    });
    ir += &constant_table("slot", "{ i64, i64, i64, i64 }", table);
    ir += &constant_table("global", "{ ptr, i64 }", entries.collect());
    ir += &format!("@__shakedown_frame_bytes = constant i64 {frame_bytes}\n");
    let name = |(at, _, name): (usize, _, Option<String>)| {
        name.unwrap_or_else(|| unquoted(outline.definitions[at].symbol))
    };
    Some(Wrapped { ir, globals: variables.into_iter().map(name).collect() })
}

/// The pieces, the entries of the table of slots, and the frame's size. clang names a parameter
/// `x.coerce` if it holds the bytes of `x`, and `x.coerce0` and `x.coerce1` if two do.
fn lay_out<'t>(params: &'t str, slots: &[Slot]) -> Option<(Vec<Piece<'t>>, Vec<String>, u64)> {
    let mut params = split_list(params).filter_map(|param| param.rsplit_once(" %")).peekable();
    let (mut pieces, mut table, mut offset) = (Vec::new(), Vec::new(), 0);
    for (position, slot) in slots.iter().enumerate() {
        let first = match position {
            0 => params.next_if(|(ty, _)| ty.contains(" sret(")),
            _ if slot.bytes == 0 && !slot.is_memory => None,
            _ => Some(params.next()?),
        };
        let is_indirect =
            first.is_some_and(|(ty, name)| plain(ty) == "ptr" && !name.contains(".coerce"));
        let skipped = |ty| if is_indirect { 0 } else { slot.first_register(plain(ty)) };
        pieces.extend(first.map(|(ty, _)| Piece { ty, offset: offset + skipped(ty) }));
        if first.is_some_and(|(_, name)| name.contains(".coerce0")) {
            pieces.push(Piece { ty: params.next()?.0, offset: offset + 8 });
        }
        let (bytes, flag) = (slot.bytes, u8::from(is_indirect));
        table.push(format!("{{ i64 {offset}, i64 {bytes}, i64 {flag}, i64 {} }}", slot.streams));
        offset += (if is_indirect { 1 } else { bytes + 1 }).next_multiple_of(SLOT_ALIGNMENT);
    }
    params.next().is_none().then_some((pieces, table, offset))
}

/// A parameter's type without its attributes.
fn plain(ty: &str) -> &str {
    split_outside_brackets(ty, b' ').next().unwrap_or_default()
}

/// `returned` is the result's type after its attributes.
fn functions(
    header: &str,
    (returned, slot): (&str, &Slot),
    pieces: &[Piece],
    frame_bytes: u64,
) -> String {
    let result = split_outside_brackets(returned.trim_end(), b' ').last().unwrap_or_default();
    let arguments = pieces.iter().enumerate().map(|(i, piece)| format!("{} %a{i}", piece.ty));
    let arguments = listed(arguments);
    let (mut stores, mut loads) = (String::new(), String::new());
    for (i, Piece { ty, offset }) in pieces.iter().enumerate() {
        let (ty, place) =
            (plain(ty), format!("%p{i} = getelementptr i8, ptr %frame, i64 {offset}"));
        let _ = writeln!(stores, "{place}\nstore {ty} %a{i}, ptr %p{i}, align 1");
        let _ = writeln!(loads, "{place}\n%a{i} = load {ty}, ptr %p{i}, align 1");
    }
    let call = format!("call {returned}{INNER}({arguments})");
    let (call, value) = match result {
        "void" => (call, ""),
        _ => {
            let place =
                format!("getelementptr i8, ptr %frame, i64 {}", slot.first_register(result));
            (format!("%r = {call}\n%q = {place}\nstore {result} %r, ptr %q, align 1"), "%r")
        }
    };
    format!(
        "
declare void @__shakedown_enter(ptr)
declare void @__shakedown_leave(ptr)

define {header}({arguments}) {{
%frame = alloca [{frame_bytes} x i8], align {SLOT_ALIGNMENT}
{stores}call void @__shakedown_enter(ptr %frame)
{call}
call void @__shakedown_leave(ptr %frame)
ret {result} {value}
}}

define void @__shakedown_call(ptr %frame) {{
{loads}{call}
ret void
}}
"
    )
}

fn constant_table(name: &str, ty: &str, entries: Vec<String>) -> String {
    let (count, entries) = (entries.len(), listed(entries.iter().map(|own| format!("{ty} {own}"))));
    format!(
        "@__shakedown_{name}s = constant [{count} x {ty}] [{entries}]\n\
         @__shakedown_{name}_count = constant i64 {count}\n"
    )
}
