//! What a schedule is estimated to achieve: its run time, its period and its loops' rates.

mod area;
mod cycles;
mod figures;
mod period;

pub use area::{carried_bits, unit_buffer_luts};
pub use cycles::Cycles;
pub use figures::figures;
pub use period::period;
