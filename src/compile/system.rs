//! Adds the AXI buses and the logic of `--reset-state`. They have no meaning as tokens, only in
//! cycles, so they come after the last pass.

use super::Options;
use crate::analysis::timing::critical_path;
use crate::base::diagnostic::{Diagnostic, Source, excerpt};
use crate::base::memory::MemoryKind;
use crate::bus::{self, Buses};
use crate::frontend::{self, Layout};
use crate::graph::{Design, Function, verify};
use crate::passes::{Context, missed_period, reset_state};

pub fn fit(
    design: &mut Design,
    context: &mut Context,
    source: &Source,
    options: &Options,
) -> Result<(), Diagnostic> {
    let (top, target) = (context.top, context.target);
    let has_any = options.reset_state
        || options.axi_lite
        || options.axi_sidebands
        || design.functions[top].params.iter().any(|own| own.memory.kind == MemoryKind::Axi);
    if !has_any {
        return Ok(());
    }
    let met = context.period.filter(|&period| critical_path(design, &target).period <= period);
    if options.reset_state {
        reset_state::run(design, &target);
    }
    let buses = Buses {
        has_control: options.axi_lite,
        has_sidebands: options.axi_sidebands,
        address_width: options.axi_address_width,
        serves_kernel: context.lowered_kernels.contains(&top),
    };
    lay_out_as_in_c(&mut design.functions[top], source)?;
    bus::attach(&mut design.functions[top], buses, &target)?;
    debug_assert_eq!(verify(design), []);
    let missed = met.map(|period| (period, critical_path(design, &target)));
    if let Some((period, critical)) = missed.filter(|(period, own)| own.period > *period) {
        let help = "the logic of the buses and of --reset-state is not scheduled for a period";
        context.warnings.push(missed_period(period, &critical, help));
    }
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
