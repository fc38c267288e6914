//! An instance of a cell or a module, and its connections.

use std::fmt::Display;

use askama::Template;

use super::text::put;
use crate::interface::RamPins;

/// A connection of an instance.
pub enum Pin<'a> {
    Signal(&'a str, &'a str),
    /// The valid and the ready of a port, and the channel for each of their bits, from bit 0 up.
    Handshake(&'a str, &'a [&'a str]),
    /// A port with a payload of the same name, if the flag is set, and its channel.
    Channel(&'a str, &'a str, bool),
    /// What the five signals of a RAM port start with, inside and outside.
    Ram(&'a str, &'a str),
}

pub type Parameters<'a> = &'a [(&'a str, &'a dyn Display)];

#[derive(Template)]
#[template(path = "instance.sv")]
pub struct Instance<'a> {
    pub module: &'a str,
    pub name: &'a str,
    pub parameters: Parameters<'a>,
    pub clock: Option<&'a str>,
    /// As `write_pins` gives them.
    pub pins: &'a str,
}

/// Each on a new line. They are most of a design's text, and too slow to loop over in the template.
pub fn write_pins(text: &mut String, pins: &[Pin]) {
    for (position, pin) in pins.iter().enumerate() {
        if position > 0 {
            text.push(',');
        }
        text.push_str("\n    ");
        match *pin {
            Pin::Signal(port, signal) => put!(text, ".", port, "(", signal, ")"),
            Pin::Handshake(port, channels) => write_handshake(text, port, channels),
            Pin::Channel(port, channel, has_data) => {
                if has_data {
                    put!(text, ".", port, "(", channel, "), ");
                }
                write_handshake(text, port, &[channel]);
            }
            Pin::Ram(inner, outer) => {
                let pins = RamPins::SUFFIXES.map(|pin| format!(".{inner}{pin}({outer}{pin})"));
                text.push_str(&pins.join(", "));
            }
        }
    }
}

fn write_handshake(text: &mut String, port: &str, channels: &[&str]) {
    let Some((first, others)) = channels.split_first() else { return };
    if others.is_empty() {
        put!(text, ".", port, "_valid(", first, "_valid), .", port, "_ready(", first, "_ready)");
        return;
    }
    put!(text, ".", port, "_valid({");
    others.iter().rev().for_each(|channel| put!(text, channel, "_valid, "));
    put!(text, first, "_valid}), .", port, "_ready({");
    others.iter().rev().for_each(|channel| put!(text, channel, "_ready, "));
    put!(text, first, "_ready})");
}
