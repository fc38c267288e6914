//! The lanes that a register's mask or swizzle names.

use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::frontend::shaders::Result;
use crate::syntax::dxsa::Register;

pub fn refuse(register: &Register, why: &str) -> Diagnostic {
    Diagnostic::error(register.span, format!("`{}` {why}", excerpt(register)))
}

fn is_scalar(register: &Register) -> bool {
    const SCALARS: [&str; 5] =
        ["vThreadIDInGroupFlattened", "vPrim", "vCoverage", "vGSInstanceID", "oMask"];
    register.hints.contains(&"scalar") || SCALARS.contains(&&*register.kind)
}

/// The lanes that a destination or a declaration names, in order.
pub fn mask(register: &Register) -> Result<Vec<usize>> {
    let all = || (0..if is_scalar(register) { 1 } else { 4 }).collect();
    let mut lanes = register.lanes.clone().unwrap_or_else(all);
    lanes.sort_unstable();
    if lanes.windows(2).any(|pair| pair[0] == pair[1]) {
        return Err(refuse(register, "names a component twice in its mask"));
    }
    if register.negated || register.absolute {
        Err(refuse(register, "is no source, and cannot be negated"))
    } else {
        Ok(lanes)
    }
}

/// The lane of a source that feeds each lane of the result.
pub fn swizzle(register: &Register) -> Result<[usize; 4]> {
    match register.lanes.as_deref() {
        _ if register.absolute => {
            Err(refuse(register, "has bars, which only a float source takes"))
        }
        None if is_scalar(register) => Ok([0; 4]),
        None => Ok([0, 1, 2, 3]),
        Some(&[lane]) => Ok([lane; 4]),
        Some(&[x, y, z, w]) => Ok([x, y, z, w]),
        Some(_) => Err(refuse(register, "needs a swizzle of 1 or 4 components")),
    }
}
