//! Adds what a system on chip asks for. Only cycles explain that logic: it has no meaning as tokens,
//! so it follows every pass.

use super::Options;
use crate::base::diagnostic::{Diagnostic, Source, excerpt};
use crate::base::memory::MemoryKind;
use crate::bus::{self, Buses};
use crate::frontend::{self, Layout};
use crate::graph::{Design, Function, verify};
use crate::passes::reset_state;

pub fn fit(
    design: &mut Design,
    top: usize,
    source: &Source,
    options: &Options,
) -> Result<(), Diagnostic> {
    let target = options.target();
    if options.reset_state {
        reset_state::run(design, &target);
    }
    let buses = Buses {
        has_control: options.axi_lite,
        has_sidebands: options.axi_sidebands,
        address_width: options.axi_address_width,
    };
    lay_out_as_in_c(&mut design.functions[top], source)?;
    bus::attach(&mut design.functions[top], buses, &target)?;
    debug_assert_eq!(verify(design), []);
    Ok(())
}

/// A host fills a memory on AXI with C values, so the circuit must find each member where C puts it.
fn lay_out_as_in_c(top: &mut Function, source: &Source) -> Result<(), Diagnostic> {
    let mut on_buses =
        top.params.iter_mut().filter(|own| own.memory.kind == MemoryKind::Axi).peekable();
    let Some(signature) = on_buses.peek().and_then(|_| frontend::signature(source)) else {
        return Ok(());
    };
    for param in on_buses {
        let declared = signature.params.iter().find(|(name, _)| *name == param.name);
        let (Some((_, declared)), Some(ty)) = (declared, param.kind.memory()) else { continue };
        let (layout, due) =
            (Layout::of_elements(declared, &ty.element), 1 << param.memory.beats(ty).size);
        if layout.bytes != due {
            let (name, bytes) = (excerpt(&param.name), layout.bytes);
            let message =
                format!("an element of `{name}` takes {bytes} bytes in C, but {due} on an AXI bus");
            let help = format!(
                "fill the struct with members up to a power of two of bytes, or use --memory {name}=dual"
            );
            return Err(Diagnostic::error(top.span, message).with_help(help));
        }
        param.parts = layout.parts;
    }
    Ok(())
}
