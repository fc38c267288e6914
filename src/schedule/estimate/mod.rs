//! What a schedule is estimated to achieve: its period, its registers and its loops' rates.

mod area;
mod figures;
mod intervals;
mod period;

pub use area::{carried_bits, unit_buffer_luts};
pub use figures::figures;
pub use period::period;
