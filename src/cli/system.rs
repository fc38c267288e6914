//! The flags that fit the circuit into a system on chip: its buses and its reset.

use crate::compile::{AXI_ADDRESS_WIDTH, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "Buses and reset")]
pub struct SystemArgs {
    /// Put start, done, scalar arguments, results and base addresses in AXI4-Lite registers
    #[arg(long)]
    axi_lite: bool,
    /// Make channels AXI4-Stream interfaces, with TLAST, TKEEP and TUSER from fields of those names
    #[arg(long)]
    axi_sidebands: bool,
    /// The width of byte addresses for --memory axi
    #[arg(long, value_name = "N", default_value_t = AXI_ADDRESS_WIDTH)]
    axi_address_width: u32,
    /// Make reset restore every variable that lasts between calls, and write no `initial`
    #[arg(long)]
    reset_state: bool,
}

impl SystemArgs {
    pub fn apply(&self, options: &mut Options) {
        options.axi_lite = self.axi_lite;
        options.axi_sidebands = self.axi_sidebands;
        options.axi_address_width = self.axi_address_width;
        options.reset_state = self.reset_state;
    }

    /// For a command that repeats a run.
    pub fn words(&self) -> impl Iterator<Item = String> {
        let width = self.axi_address_width;
        let flags = [
            (self.axi_lite, "--axi-lite".into()),
            (self.axi_sidebands, "--axi-sidebands".into()),
            (width != AXI_ADDRESS_WIDTH, format!("--axi-address-width={width}")),
            (self.reset_state, "--reset-state".into()),
        ];
        flags.into_iter().filter_map(|(is_given, word)| is_given.then_some(word))
    }
}
