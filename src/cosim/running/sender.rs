//! What the outside does to a channel on which it sends.

use crate::base::bits::{Bits, word_mask};
use crate::model::Pin;

#[inline(always)]
pub fn offer(pin: &mut Pin, token: &Bits) {
    pin.valid = true;
    pin.data.assign(token);
}

/// Spoils the data too, so that a circuit that reads it late is found out.
#[inline(always)]
pub fn withdraw(pin: &mut Pin) {
    pin.valid = false;
    match pin.data.as_word() {
        Some(word) => pin.data.set_word(word ^ word_mask(pin.data.width())),
        None => pin.data = pin.data.not(),
    }
}
