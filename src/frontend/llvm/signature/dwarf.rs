//! Reads a C type from debug information.

use super::c_type::{CType, Kind, Member};
use crate::base::diagnostic::excerpt;
use crate::base::float::Format;
use crate::base::limits::{INTEGER_WIDTH, NESTING, TYPE_PARTS};
use crate::base::translation::{MemberWidth, TypeFacts};
use crate::syntax::llvm::{Metadata, Module, Node};

/// The tags that only rename or qualify another type.
const TRANSPARENT: [&str; 6] = [
    "DW_TAG_typedef",
    "DW_TAG_const_type",
    "DW_TAG_volatile_type",
    "DW_TAG_restrict_type",
    "DW_TAG_atomic_type",
    "DW_TAG_template_alias",
];
const POINTERS: [&str; 3] =
    ["DW_TAG_pointer_type", "DW_TAG_reference_type", "DW_TAG_rvalue_reference_type"];
const POINTER_BYTES: u64 = 8;

/// Nothing for `void`. The last two arguments have what the debug information leaves out.
pub fn read_type<'t>(
    module: &Module<'t>,
    ty: &Metadata<'t>,
    facts: TypeFacts,
    member_widths: &[MemberWidth],
) -> Result<Option<CType>, Refusal> {
    Reader { module, member_widths, parts: 0, depth: 0 }.outermost(ty, facts)
}

/// The nodes of the list in a field.
pub fn entries<'t>(module: &Module<'t>, node: &Node<'t>, field: &str) -> Vec<Node<'t>> {
    let list = module.child(node, field).unwrap_or_default();
    list.fields.iter().filter_map(|(_, entry)| module.follow(entry)).collect()
}

fn tag<'t>(node: &Node<'t>) -> &'t str {
    node.words("tag").first().copied().unwrap_or_default()
}

fn has_flag(node: &Node, flag: &str) -> bool {
    node.words("flags").contains(&flag)
}

/// What is wrong with a type, as the end of a sentence, and what to do.
type Refusal = (String, &'static str);

fn unsupported(what: &str) -> Refusal {
    let help = "a port takes integers, floats of up to 64 bits, and arrays and structs of them";
    (format!("holds {what}, which no port can carry"), help)
}

struct Reader<'a, 't> {
    module: &'a Module<'t>,
    member_widths: &'a [MemberWidth],
    parts: usize,
    depth: usize,
}

impl<'t> Reader<'_, 't> {
    /// Only here does a pointer keep its target. Nothing for `void`.
    fn outermost(&mut self, ty: &Metadata<'t>, facts: TypeFacts) -> Result<Option<CType>, Refusal> {
        let Some(node) = self.plain(Some(ty))? else { return Ok(None) };
        if has_flag(&node, "DIFlagVector") {
            return Err(unsupported("a vector"));
        }
        if !POINTERS.contains(&tag(&node)) {
            return self.of(&node, facts.width).map(Some);
        }
        let is_known =
            |target: &Node| target.kind != "DISubroutineType" && !has_flag(target, "DIFlagFwdDecl");
        let target = self.plain(node.field("baseType"))?;
        if let Some(token) = target.as_ref().and_then(|target| self.stream_token(target)) {
            let token = self.inner(token.field("type"), facts.width)?.into();
            let kind = Kind::Stream { token, length: facts.length };
            return Ok(Some(CType { bytes: POINTER_BYTES, kind }));
        }
        let target = target.filter(is_known).map(|target| self.of(&target, facts.width));
        Ok(Some(match (target.transpose()?, facts.length) {
            (Some(element), Some(length @ 1..)) => array(element, Some(length)),
            (target, _) => {
                CType { bytes: POINTER_BYTES, kind: Kind::Pointer(target.map(Box::new)) }
            }
        }))
    }

    /// The first template parameter of an `hls::stream`.
    fn stream_token(&self, node: &Node<'t>) -> Option<Node<'t>> {
        let is_stream = node.text("name")?.starts_with("stream<")
            && self.module.child(node, "scope")?.text("name")? == "hls";
        entries(self.module, node, "templateParams").into_iter().next().filter(|_| is_stream)
    }

    /// The type behind any typedefs and qualifiers. Nothing for `void`.
    fn plain(&mut self, ty: Option<&Metadata<'t>>) -> Result<Option<Node<'t>>, Refusal> {
        let mut node = ty.and_then(|ty| self.module.follow(ty));
        while let Some(outer) = &node {
            self.count_part()?;
            if !TRANSPARENT.contains(&tag(outer)) {
                break;
            }
            node = self.module.child(outer, "baseType");
        }
        Ok(node)
    }

    fn count_part(&mut self) -> Result<(), Refusal> {
        self.parts += 1;
        if self.parts > TYPE_PARTS || self.depth > NESTING {
            let what = format!("has a type of more than {TYPE_PARTS} parts or {NESTING} levels");
            return Err((what, "pass its parts as arrays of their own"));
        }
        Ok(())
    }

    fn inner(&mut self, ty: Option<&Metadata<'t>>, width: Option<u32>) -> Result<CType, Refusal> {
        let node = self.plain(ty)?.ok_or_else(|| unsupported("`void`"))?;
        self.depth += 1;
        let inner = self.of(&node, width);
        self.depth -= 1;
        inner
    }

    /// Takes a plain type. `width` is that of a `_BitInt` in it, outside of any struct.
    fn of(&mut self, node: &Node<'t>, width: Option<u32>) -> Result<CType, Refusal> {
        let bytes = node.number("size").unwrap_or(0) / 8;
        let kind = match tag(node) {
            _ if node.kind == "DIBasicType" => basic(node, bytes, width)?,
            "DW_TAG_enumeration_type" if node.field("baseType").is_some() => {
                return self.inner(node.field("baseType"), None);
            }
            "DW_TAG_enumeration_type" | "DW_TAG_union_type" => integer(8 * bytes, false)?,
            "DW_TAG_array_type" => {
                let element = self.inner(node.field("baseType"), width)?;
                let ranges = entries(self.module, node, "elements");
                if ranges.len() > NESTING {
                    return Err(unsupported(&format!("more than {NESTING} dimensions")));
                }
                let lengths = ranges.iter().rev().map(|range| range.number("count"));
                return Ok(lengths.fold(element, array));
            }
            "DW_TAG_structure_type" | "DW_TAG_class_type" => Kind::Struct(self.members(node)?),
            tag if POINTERS.contains(&tag) => {
                return Ok(CType { bytes: POINTER_BYTES, kind: Kind::Pointer(None) });
            }
            _ => return Err(unsupported("a type of an unusual kind")),
        };
        Ok(CType { bytes, kind })
    }

    fn members(&mut self, record: &Node<'t>) -> Result<Vec<Member>, Refusal> {
        let mut members = Vec::new();
        for node in entries(self.module, record, "elements") {
            self.count_part()?;
            if has_flag(&node, "DIFlagVirtual") {
                return Err(unsupported("a virtual base"));
            }
            let is_data = ["DW_TAG_member", "DW_TAG_inheritance"].contains(&tag(&node));
            if !is_data || has_flag(&node, "DIFlagStaticMember") {
                continue;
            }
            let (name, bit_offset) = (node.text("name"), node.number("offset").unwrap_or(0));
            let bits = node.number("size").filter(|_| has_flag(&node, "DIFlagBitField"));
            let width = bits.map(|_| 1).or_else(|| self.member_width(record, name?));
            let mut ty = self.inner(node.field("baseType"), width)?;
            if let (Some(bits), Kind::Integer { is_signed, .. }) = (bits, &ty.kind) {
                ty.kind = integer(bits, *is_signed)?;
            }
            match (name, ty.kind) {
                (None, Kind::Struct(inner)) => members.extend(inner.into_iter().map(|member| {
                    Member { bit_offset: bit_offset.saturating_add(member.bit_offset), ..member }
                })),
                (name, kind) => {
                    let name = name.map_or_else(|| format!("field{}", members.len()), String::from);
                    members.push(Member {
                        name: name.into(),
                        bit_offset,
                        ty: CType { kind, ..ty },
                    });
                }
            }
        }
        Ok(members)
    }

    /// Nothing if members of this name differ in width, and their structs' names do not settle it.
    fn member_width(&self, record: &Node, member: &str) -> Option<u32> {
        let all = self.member_widths.iter().filter(|own| own.member == member);
        let is_named = |own: &&MemberWidth| {
            let scope = record.text("name").and_then(|name| own.record.strip_suffix(name));
            scope.is_some_and(|scope| scope.is_empty() || scope.ends_with([' ', ':']))
        };
        let agreed = |found: Vec<&MemberWidth>| {
            Some(found.first()?.width).filter(|&width| found.iter().all(|own| own.width == width))
        };
        agreed(all.clone().filter(is_named).collect()).or_else(|| agreed(all.collect()))
    }
}

fn array(element: CType, length: Option<u64>) -> CType {
    let bytes = element.bytes.saturating_mul(length.unwrap_or(0));
    CType { bytes, kind: Kind::Array { element: element.into(), length } }
}

fn integer(width: u64, is_signed: bool) -> Result<Kind, Refusal> {
    match u32::try_from(width) {
        Ok(width @ 1..=INTEGER_WIDTH) => Ok(Kind::Integer { width, is_signed }),
        _ => Err(unsupported(&format!("an integer or a union of {width} bits"))),
    }
}

fn basic(node: &Node, bytes: u64, known_width: Option<u32>) -> Result<Kind, Refusal> {
    let name = node.text("name").unwrap_or_default();
    let float = |bytes: u64| {
        let format = match bytes {
            2 if name == "__bf16" => Format::BF16,
            2 => Format::F16,
            4 => Format::F32,
            8 => Format::F64,
            _ => return Err(unsupported(&format!("a `{}`", excerpt(name)))),
        };
        Ok(CType { bytes, kind: Kind::Float(format) })
    };
    let width = match name.ends_with("_BitInt") {
        true => known_width.map(u64::from).ok_or((
            "holds a `_BitInt` whose width the debug information leaves out".into(),
            "compile it with clang 22 or later",
        ))?,
        false => node.number("dataSize").unwrap_or(8 * bytes),
    };
    match node.words("encoding") {
        ["DW_ATE_boolean"] => integer(1, false),
        ["DW_ATE_signed" | "DW_ATE_signed_char"] => integer(width, true),
        ["DW_ATE_unsigned" | "DW_ATE_unsigned_char" | "DW_ATE_UTF"] => integer(width, false),
        ["DW_ATE_float"] => Ok(float(bytes)?.kind),
        ["DW_ATE_complex_float"] => {
            let ty = float(bytes / 2)?;
            let part =
                |name: &str, bit_offset| Member { name: name.into(), bit_offset, ty: ty.clone() };
            Ok(Kind::Struct(vec![part("real", 0), part("imag", 4 * bytes)]))
        }
        _ => Err(unsupported(&format!("a `{}`", excerpt(name)))),
    }
}
