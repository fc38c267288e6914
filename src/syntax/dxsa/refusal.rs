//! The dxsa instructions that are refused by name, before their operands are read.

use crate::base::diagnostic::Diagnostic;
use crate::syntax::Operation;

const FLOATING_POINT: &[&str] = &[
    "add", "mul", "mad", "div", "min", "max", "eq", "ne", "lt", "ge", "exp", "log", "frc", "rcp",
    "rsq", "sqrt", "sincos", "dp2", "dp3", "dp4", "itof", "utof", "ftoi", "ftou", "f16tof32",
    "f32tof16", "dadd", "dmul", "ddiv", "dfma", "dmin", "dmax", "dmov", "dmovc", "deq", "dne",
    "dlt", "dge", "drcp", "dtof", "ftod", "dtoi", "dtou", "itod", "utod",
];
const FLOATING_POINT_PREFIXES: &[&str] = &["round", "deriv", "eval"];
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
    } else if FLOATING_POINT.contains(&name)
        || FLOATING_POINT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.ends_with("_sat")
    {
        "floating-point arithmetic"
    } else {
        return None;
    };
    Some(op.error(format!("is {kind}, which is not supported")))
}

pub(super) fn older_style(op: &Operation) -> Diagnostic {
    op.error("is in the older style of dxsa, with SSA operands, which is not supported")
        .with_help("write registers in place, as in `dxsa.breakc_nz r<0, <x>>`")
}
