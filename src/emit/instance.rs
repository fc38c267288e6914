//! An instance of a cell or a module, and its connections.

use std::fmt::{self, Display};

use askama::Template;

/// A connection of an instance.
pub enum Pin<'a> {
    Signal(&'a str, &'a str),
    /// The valid and the ready of a port, and the channel for each of their bits, from bit 0 up.
    Handshake(&'a str, &'a [&'a str]),
    /// A port with a payload of the same name, if the flag is set, and its channel.
    Channel(&'a str, &'a str, bool),
}

pub type Parameters<'a> = &'a [(&'a str, &'a dyn Display)];

#[derive(Template)]
#[template(path = "instance.sv")]
pub struct Instance<'a> {
    pub module: &'a str,
    pub name: &'a str,
    pub parameters: Parameters<'a>,
    pub clock: Option<&'a str>,
    pub pins: &'a [Pin<'a>],
}

impl Display for Pin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Signal(port, signal) => put(f, [".", port, "(", signal, ")"]),
            Self::Channel(port, channel, has_data) => {
                if has_data {
                    put(f, [".", port, "(", channel, "), "])?;
                }
                Pin::Handshake(port, &[channel]).fmt(f)
            }
            Self::Handshake(port, channels) => {
                let (open, close) = if channels.len() == 1 { ("(", ")") } else { ("({", "})") };
                for (lead, suffix) in [(".", "_valid"), (", .", "_ready")] {
                    put(f, [lead, port, suffix])?;
                    for (position, channel) in channels.iter().rev().enumerate() {
                        let before = if position == 0 { open } else { ", " };
                        put(f, [before, channel, suffix])?;
                    }
                    f.write_str(close)?;
                }
                Ok(())
            }
        }
    }
}

/// Much faster than `write!`, and pins are most of the text.
fn put<const N: usize>(f: &mut fmt::Formatter<'_>, parts: [&str; N]) -> fmt::Result {
    parts.into_iter().try_for_each(|part| f.write_str(part))
}
