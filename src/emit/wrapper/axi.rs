//! Channels as AXI4-Stream interfaces.

use askama::Template;
use serde::Serialize;

use crate::emit::expression::Value;
use crate::emit::module::Module;
use crate::emit::types::Declared;
use crate::interface::{ChannelPort, RESET};

#[derive(Clone, Debug, Serialize)]
pub struct Stream {
    channel: String,
    /// What stands before `_tdata`, `_tvalid` and `_tready`.
    prefix: String,
    /// Whole bytes, and at least one, since most AXI components need TDATA.
    width: u32,
}

#[derive(Template)]
#[template(path = "axi_reset.sv")]
struct Reset<'a> {
    running: &'a str,
}

pub fn reset(module: &mut Module) {
    module.section("AXI lets TVALID rise only after a clock edge that is out of reset");
    module.declare(format_args!("logic {RESET}"));
    let running = module.wire("running_q", 1);
    module.process(Reset { running: &running }, true);
}

impl Stream {
    pub fn declare(module: &mut Module, port: &ChannelPort) -> Self {
        let input = port.is_input();
        let side = if input { "s" } else { "m" };
        let suffixes = ["_tdata", "_tvalid", "_tready"];
        let prefix = module.port_prefix(format!("{side}_axis_{}", port.name), &suffixes);
        let width = port.ty.width().max(1).next_multiple_of(8);
        for (suffix, (input, width)) in
            suffixes.iter().zip([(input, width), (input, 1), (!input, 1)])
        {
            module.port(input, &Declared::Bits(width), &format!("{prefix}{suffix}"));
        }
        Self { channel: port.name.clone(), prefix, width }
    }

    pub fn connect(&self, module: &mut Module, port: &ChannelPort, wire: &str) {
        let (prefix, width) = (&self.prefix, port.ty.width());
        module.section(format_args!("Stream {prefix}"));
        let tdata = format!("{prefix}_tdata");
        if port.is_input() {
            let padded = Value::Wire { name: &tdata, width: self.width };
            port.data().iter().for_each(|_| module.assign(wire, padded.slice(0..width)));
            module.read_only(&padded, 0..width);
            module.assign(format_args!("{wire}_valid"), format_args!("{prefix}_tvalid"));
            module
                .assign(format_args!("{prefix}_tready"), format_args!("{wire}_ready && !{RESET}"));
        } else {
            module.assign(&tdata, Value::Wire { name: wire, width }.resized(self.width));
            module
                .assign(format_args!("{prefix}_tvalid"), format_args!("{wire}_valid && !{RESET}"));
            module.assign(format_args!("{wire}_ready"), format_args!("{prefix}_tready"));
        }
    }
}
