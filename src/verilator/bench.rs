//! The generated module around a design, which maps its ports and wires onto two buses of words.

use std::ops::Range;

use askama::Template;

/// Where a signal lies on a bus, least significant word first.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    first: usize,
    pub width: u32,
}

impl Slot {
    pub fn words(self) -> Range<usize> {
        self.first..self.first + self.width.div_ceil(u64::BITS) as usize
    }

    fn drive_words(self) -> String {
        self.words().rev().map(|word| format!("drive[{word}]")).collect::<Vec<_>>().join(", ")
    }
}

struct Pin {
    port: String,
    width: u32,
    driven: Option<Slot>,
}

/// Names must be legal SystemVerilog already. A signal of no bits is not connected.
#[derive(Template)]
#[template(path = "bench.sv", escape = "none")]
pub struct Bench {
    top: String,
    pins: Vec<Pin>,
    driven: usize,
    /// The position and the expression of each word.
    probes: Vec<(usize, String)>,
}

impl Bench {
    /// No design has this name, because legal names never hold a `$`.
    pub const MODULE: &str = "shakedown$bench";

    pub fn new(top: &str) -> Self {
        Self { top: top.to_owned(), pins: Vec::new(), driven: 0, probes: Vec::new() }
    }

    /// Connects an input port.
    pub fn input(&mut self, port: &str, width: u32) -> Slot {
        let slot = Slot { first: self.driven, width };
        self.driven = slot.words().end;
        self.connect(port, width, Some(slot));
        slot
    }

    /// Connects an output port.
    pub fn output(&mut self, port: &str, width: u32) -> Slot {
        let slot = self.sample(&format!("pin{}", self.pins.len()), width);
        self.connect(port, width, None);
        slot
    }

    /// Watches a wire by its hierarchical name below the top module.
    pub fn probe(&mut self, path: &str, width: u32) -> Slot {
        self.sample(&format!("dut.{path}"), width)
    }

    pub fn drive_words(&self) -> usize {
        self.driven.max(1)
    }

    pub fn probe_words(&self) -> usize {
        self.probes.len().max(1)
    }

    fn connect(&mut self, port: &str, width: u32, driven: Option<Slot>) {
        if width > 0 {
            self.pins.push(Pin { port: port.to_owned(), width, driven });
        }
    }

    fn sample(&mut self, signal: &str, width: u32) -> Slot {
        let slot = Slot { first: self.probes.len(), width };
        for (word, low) in slot.words().zip((0..).step_by(u64::BITS as usize)) {
            let expression = match width {
                ..=u64::BITS => signal.to_owned(),
                _ => format!("{signal}[{}:{low}]", width.min(low + u64::BITS) - 1),
            };
            self.probes.push((word, expression));
        }
        slot
    }
}
