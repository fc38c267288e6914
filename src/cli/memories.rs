//! The flags that choose the ports of memory arguments.

use std::fmt::Display;

use crate::base::axi::BURSTS;
use crate::base::limits::{EXTERNAL_MEMORY_ELEMENTS, MEMORY_BANKS, MEMORY_LATENCY};
use crate::base::listed;
use crate::base::memory::MemoryKind;
use crate::compile::{MemoryOptions, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "Memory arguments")]
pub struct MemoryArgs {
    /// The ports of every memory, or of one: channels, single, simple-dual, dual, stream or axi [default: channels, and dual for C]
    #[arg(long, value_name = "[NAME=]KIND", value_parser = kind)]
    memory: Vec<Choice<MemoryKind>>,
    /// The cycles after which a RAM answers, and up to which channels and AXI keep their rate [default: 1]
    #[arg(long, value_name = "[NAME=]N", value_parser = latency)]
    latency: Vec<Choice<u32>>,
    /// Spread a RAM over N banks: element a lies in bank a % N
    #[arg(long, value_name = "NAME=N", value_parser = banks)]
    banks: Vec<Choice<u32>>,
    /// The most beats in a burst on AXI: a power of two from 2 to 256 [default: up to 16]
    #[arg(long, value_name = "[NAME=]N", value_parser = burst)]
    burst: Vec<Choice<u32>>,
    /// The first dimension of a memory whose source leaves it open, as a pointer does
    #[arg(long, value_name = "NAME=N", value_parser = size)]
    size: Vec<(String, u64)>,
    /// Keep the channels, and add the module TOP__wrapper with this many RAM ports for each memory
    #[arg(long, value_name = "1|2", value_parser = clap::value_parser!(u8).range(1..=2))]
    ram_ports: Option<u8>,
}

/// A value for the memory with this name, or for all.
#[derive(Clone)]
struct Choice<T> {
    name: Option<String>,
    value: T,
}

impl<T> Choice<T> {
    fn parse(text: &str, value: impl Fn(&str) -> Result<T, String>) -> Result<Self, String> {
        let (name, text) = text.rsplit_once('=').map_or((None, text), |(a, b)| (Some(a), b));
        Ok(Self { name: name.map(String::from), value: value(text)? })
    }

    fn target<'o>(&self, options: &'o mut Options) -> &'o mut MemoryOptions {
        match &self.name {
            Some(name) => options.memories.entry(name.clone()).or_default(),
            None => &mut options.memory,
        }
    }

    fn word(&self, flag: &str, value: impl Display) -> String {
        match &self.name {
            Some(name) => format!("--{flag}={name}={value}"),
            None => format!("--{flag}={value}"),
        }
    }
}

fn kind(text: &str) -> Result<Choice<MemoryKind>, String> {
    let choices = || format!("the kinds are {}", listed(MemoryKind::ALL.map(MemoryKind::name)));
    Choice::parse(text, |name| MemoryKind::named(name).ok_or_else(choices))
}

fn up_to(most: u32, text: &str) -> Result<u32, String> {
    let number = text.parse().ok().filter(|number| (1..=most).contains(number));
    number.ok_or_else(|| format!("N is a number from 1 to {most}"))
}

fn latency(text: &str) -> Result<Choice<u32>, String> {
    Choice::parse(text, |number| up_to(MEMORY_LATENCY, number))
}

fn burst(text: &str) -> Result<Choice<u32>, String> {
    let beats = |number: &str| number.parse().ok().filter(|beats| BURSTS.contains(beats));
    Choice::parse(text, |number| {
        beats(number).ok_or_else(|| format!("N is one of {}", listed(BURSTS)))
    })
}

fn banks(text: &str) -> Result<Choice<u32>, String> {
    let choice = Choice::parse(text, |number| up_to(MEMORY_BANKS, number))?;
    match choice.name {
        Some(_) => Ok(choice),
        None => Err(format!("name the memory, as in NAME={}", choice.value)),
    }
}

fn size(text: &str) -> Result<(String, u64), String> {
    let (name, number) = text.rsplit_once('=').ok_or("name the memory, as in NAME=64")?;
    let size = number.parse().ok().filter(|size| (1..=EXTERNAL_MEMORY_ELEMENTS).contains(size));
    let range = || format!("N is a number from 1 to {EXTERNAL_MEMORY_ELEMENTS}");
    Ok((name.into(), size.ok_or_else(range)?))
}

impl MemoryArgs {
    /// Of two values for the same memories, the later wins.
    pub fn apply(&self, options: &mut Options) {
        options.ram_ports = self.ram_ports;
        options.sizes.extend(self.size.iter().cloned());
        self.memory.iter().for_each(|each| each.target(options).kind = Some(each.value));
        self.latency.iter().for_each(|each| each.target(options).latency = Some(each.value));
        self.burst.iter().for_each(|each| each.target(options).burst = Some(each.value));
        self.banks.iter().for_each(|each| each.target(options).banks = Some(each.value));
    }

    /// For a command that repeats a run.
    pub fn words(&self) -> impl Iterator<Item = String> {
        let kinds = self.memory.iter().map(|each| each.word("memory", each.value.name()));
        let latencies = self.latency.iter().map(|each| each.word("latency", each.value));
        let banks = self.banks.iter().map(|each| each.word("banks", each.value));
        let bursts = self.burst.iter().map(|each| each.word("burst", each.value));
        let sizes = self.size.iter().map(|(name, size)| format!("--size={name}={size}"));
        let wrapper = self.ram_ports.map(|ports| format!("--ram-ports={ports}"));
        kinds.chain(latencies).chain(banks).chain(bursts).chain(sizes).chain(wrapper)
    }
}
