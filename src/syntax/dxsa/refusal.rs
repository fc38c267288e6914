//! The dxsa instructions that are refused by name, before their operands are read.

use crate::base::diagnostic::Diagnostic;
use crate::syntax::Operation;

const NEIGHBOURING_PIXELS: &[&str] = &["deriv", "eval"];
const TEXTURES: &[&str] = &["ld", "ld_s", "lod", "dcl_resource"];
const TEXTURE_PARTS: &[&str] = &["sample", "gather", "resinfo", "typed", "ld2dms", "ld_ms"];
/// Only the older style, with SSA operands, has these.
const OLDER_STYLE: &[&str] =
    &["operand", "instruction", "index", "if", "breakc", "continuec", "retc"];

pub fn refusal(op: &Operation) -> Option<Diagnostic> {
    let name = op.mnemonic();
    let kind = if OLDER_STYLE.contains(&name.split('.').next()?) {
        return Some(older_style(op));
    } else if name.contains("atomic") {
        "an atomic operation"
    } else if name == "sync" {
        "a barrier"
    } else if TEXTURES.contains(&name) || TEXTURE_PARTS.iter().any(|part| name.contains(part)) {
        "a texture operation"
    } else if NEIGHBOURING_PIXELS.iter().any(|prefix| name.starts_with(prefix)) {
        "an operation on neighbouring pixels"
    } else {
        return None;
    };
    Some(op.error(format!("is {kind}, which is not supported")))
}

pub(super) fn older_style(op: &Operation) -> Diagnostic {
    op.error("is in the older style of dxsa, with SSA operands, which is not supported")
        .with_help("write registers in place, as in `dxsa.breakc_nz r<0, <x>>`")
}
