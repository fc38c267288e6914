//! Holds the native program's results against those of the source as we read it.

use super::ports::{Param, Port, Ports};
use crate::base::bits::Bits;
use crate::base::types::Type;
use crate::cosim::diagnosis::tolerance::{Tolerance, list_types, lists};
use crate::interface::Interface;
use crate::reference::Tokens;

/// Gives each NaN of `native` the bits that it has in `source`, if it is a NaN there too: the host
/// has its own sign and payload. Says whether the two then agree.
pub fn reconcile(
    native: &mut Tokens,
    source: &Tokens,
    (interface, ports): (&Interface, &Ports),
    tolerance: Tolerance,
) -> bool {
    reconcile_large_structs(native, source, ports, tolerance);
    let Tokens { channels, memories, interludes } = native;
    let between = interludes.iter_mut().flat_map(|own| &mut own.memories);
    let native_lists = channels.iter_mut().chain(between).chain(memories);
    let mut agree = true;
    for ((list, others), ty) in native_lists.zip(lists(source)).zip(list_types(interface)) {
        for (token, other) in list.iter_mut().zip(others).filter(|(own, other)| *own != *other) {
            *token = with_nans_of(token, other, ty);
            agree &= tolerance.accepts(other, token, ty);
        }
    }
    agree
}

/// The words of a large struct also hold its padding, and its floats as integers. So they become
/// those of `source` if all the numbers in them agree.
fn reconcile_large_structs(
    native: &mut Tokens,
    source: &Tokens,
    ports: &Ports,
    tolerance: Tolerance,
) {
    for Param { layout, port, .. } in &ports.params {
        let &Port::Memory { position, .. } = port else { continue };
        let ours =
            native.interludes.iter_mut().map(|own| &mut own.memories).chain([&mut native.memories]);
        let theirs = source.interludes.iter().map(|own| &own.memories).chain([&source.memories]);
        let pairs = ours.zip(theirs).filter_map(|(a, b)| a.get_mut(position).zip(b.get(position)));
        for (words, others) in pairs.filter(|(words, others)| words != others) {
            let Some((due, got)) = layout.numbers(words).zip(layout.numbers(others)) else { break };
            let agrees = |((due, ty), (got, _)): (&(Bits, Type), &(Bits, Type))| {
                due == got || tolerance.accepts(got, &with_nans_of(due, got, ty), ty)
            };
            if due.iter().zip(&got).all(agrees) {
                words.clone_from(others);
            }
        }
    }
}

fn with_nans_of(token: &Bits, other: &Bits, ty: &Type) -> Bits {
    let fields = ty.fields();
    let fields = fields.iter().map(|field| {
        let [own, other] = [token, other].map(|own| own.extract(field.low, field.ty.width()));
        with_nans_of(&own, &other, &field.ty)
    });
    let plain = || if has_nan(token, ty) && has_nan(other, ty) { other } else { token }.clone();
    fields.reduce(|high, low| high.concat(&low)).unwrap_or_else(plain)
}

pub fn has_nan(token: &Bits, ty: &Type) -> bool {
    ty.format().is_some_and(|format| format.to_f64(token).is_nan())
        || ty.fields().iter().any(|own| has_nan(&token.extract(own.low, own.ty.width()), &own.ty))
}
