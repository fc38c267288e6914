//! A processor that makes each call through the control registers, as a driver would.
//!
//! The channels that the registers stand in for have pins that no device sees. The host takes each
//! call's arguments from those and leaves its results there, so the rest of a run is as without it.

use std::collections::VecDeque;

use super::wires::Wires;
use crate::base::axi::{AxiChannel, WORD_BITS};
use crate::base::bits::Bits;
use crate::cosim::running::device::Fault;
use crate::cosim::running::record::Traffic;
use crate::graph::{BusPort, Carries};
use crate::interface::Interface;
use crate::interface::registers::{CONTROL, DONE, ERROR, IDLE, INTERRUPT_ENABLE, Register, START};
use crate::model::Pin;

pub struct Host<'a> {
    /// The pins, in the order of `AxiChannel::ALL`.
    channels: [usize; 5],
    interrupt: usize,
    arguments: Vec<Register<'a>>,
    results: Vec<Register<'a>>,
    /// What is left of this call.
    steps: VecDeque<Step>,
    /// Whether the first step has raised its address, and its data.
    has_raised: [bool; 2],
    /// The results whose tokens were taken at the last edge.
    delivered: Vec<usize>,
    /// The error responses before this call.
    earlier_errors: u64,
}

#[derive(Clone, Copy)]
enum Step {
    Write {
        offset: u32,
        word: u64,
    },
    /// Waits until the line has this level.
    Interrupt(bool),
    ReadStatus,
    /// A word of the result with this pin.
    Read {
        offset: u32,
        pin: usize,
        low: u32,
    },
    Deliver,
}

fn writes<'a>(register: &Register, value: &'a Bits) -> impl Iterator<Item = Step> + use<'a> {
    let word = move |(offset, low)| Step::Write {
        offset,
        word: value.shr(low).resize(WORD_BITS).low_word(),
    };
    register.each_word().map(word)
}

impl<'a> Host<'a> {
    /// `pins` has the base addresses.
    pub fn new(interface: &'a Interface, pins: &[Pin]) -> Option<Self> {
        let interrupt = interface.bus_port(BusPort::Interrupt)?;
        let (of_calls, bases): (Vec<_>, Vec<_>) =
            interface.registers().into_iter().partition(|own| own.port.carries == Carries::Calls);
        let (arguments, results) = of_calls.into_iter().partition(|own| own.port.is_input());
        let bases = bases.iter().flat_map(|base| writes(base, &pins[base.channel].data));
        let pin =
            |channel| interface.bus_port(BusPort::Control(channel)).expect("the bus has all five");
        Some(Self {
            channels: AxiChannel::ALL.map(pin),
            interrupt,
            arguments,
            results,
            steps: bases.chain([Step::Write { offset: INTERRUPT_ENABLE, word: 1 }]).collect(),
            has_raised: [false; 2],
            delivered: Vec::new(),
            earlier_errors: 0,
        })
    }

    /// `errors` counts the error responses of all memories so far.
    pub fn edge(&mut self, wires: &mut Wires, errors: u64) -> Result<Traffic, Fault> {
        self.arguments.iter().for_each(|argument| wires.pins[argument.channel].ready = false);
        self.delivered.drain(..).for_each(|pin| wires.pins[pin].valid = false);
        if self.steps.is_empty() {
            self.begin_call(wires.pins, errors);
        }
        let traffic = match self.steps.front() {
            None | Some(Step::Interrupt(_)) => Traffic::Nothing,
            Some(_) => Traffic::Tokens,
        };
        if let Some(&step) = self.steps.front()
            && self.advance(step, wires, errors)?
        {
            self.steps.pop_front();
            self.has_raised = [false; 2];
        }
        let results = self.results.iter().map(|result| result.channel);
        self.delivered.extend(results.filter(|&pin| wires.pins[pin].moves()));
        Ok(traffic)
    }

    /// Takes a token from every argument, once all have one and the last results have left.
    fn begin_call(&mut self, pins: &mut [Pin], errors: u64) {
        let has_token = |register: &Register| pins[register.channel].valid;
        if !self.arguments.iter().all(has_token) || self.results.iter().any(has_token) {
            return;
        }
        for argument in &self.arguments {
            pins[argument.channel].ready = true;
            self.steps.extend(writes(argument, &pins[argument.channel].data));
        }
        let control = |bit: u32| Step::Write { offset: CONTROL, word: 1 << bit };
        self.steps.extend([control(START), Step::Interrupt(true), Step::ReadStatus]);
        for result in &self.results {
            let pin = result.channel;
            pins[pin].data = Bits::zero(result.port.ty.width());
            self.steps.extend(result.each_word().map(|(offset, low)| Step::Read {
                offset,
                pin,
                low,
            }));
        }
        self.steps.extend([Step::Deliver, control(DONE), Step::Interrupt(false)]);
        self.earlier_errors = errors;
    }

    /// Says whether the step is over.
    fn advance(&mut self, step: Step, wires: &mut Wires, errors: u64) -> Result<bool, Fault> {
        let [aw, w, b, _, r] = self.channels;
        match step {
            Step::Write { offset, word } => {
                let data =
                    [("data", Bits::new(WORD_BITS, word)), ("strb", Bits::ones(WORD_BITS / 8))];
                let has_asked =
                    self.raise(wires, 0, aw, &[("addr", Bits::new(WORD_BITS, offset.into()))])
                        & self.raise(wires, 1, w, &data);
                return Self::is_answered(wires, b, has_asked);
            }
            Step::Interrupt(level) => return Ok(wires.pins[self.interrupt].data.is_one() == level),
            Step::ReadStatus => {
                let Some(status) = self.read(wires, CONTROL)? else { return Ok(false) };
                let due = 1 << DONE | 1 << IDLE | u64::from(errors > self.earlier_errors) << ERROR;
                if status.low_word() != due {
                    let how = format!(
                        "gives the status {:#x} after a call, not {due:#x}",
                        status.low_word()
                    );
                    return Err(wires.misuse(r, how));
                }
            }
            Step::Read { offset, pin, low } => {
                let Some(word) = self.read(wires, offset)? else { return Ok(false) };
                let value = &mut wires.pins[pin].data;
                *value = value.or(&word.resize(value.width()).shl(low));
            }
            Step::Deliver => {
                self.results.iter().for_each(|result| wires.pins[result.channel].valid = true)
            }
        }
        Ok(true)
    }

    fn read(&mut self, wires: &mut Wires, offset: u32) -> Result<Option<Bits>, Fault> {
        let [.., addresses, words] = self.channels;
        let has_asked =
            self.raise(wires, 0, addresses, &[("addr", Bits::new(WORD_BITS, offset.into()))]);
        Ok(Self::is_answered(wires, words, has_asked)?.then(|| wires.signal(words, "data")))
    }

    /// Offers one token in this step, and says whether it had been taken before this edge.
    fn raise(
        &mut self,
        wires: &mut Wires,
        part: usize,
        channel: usize,
        signals: &[(&str, Bits)],
    ) -> bool {
        let was_taken = self.has_raised[part] && !wires.pins[channel].valid;
        wires.hand_over(channel);
        if !self.has_raised[part] && wires.is_free(channel) {
            wires.offer(channel, signals);
            self.has_raised[part] = true;
        }
        was_taken
    }

    fn is_answered(wires: &mut Wires, responses: usize, has_asked: bool) -> Result<bool, Fault> {
        let moves = wires.pins[responses].moves();
        if wires.pins[responses].valid && !has_asked {
            return Err(wires.misuse(responses, "answers before it has been asked"));
        }
        if moves && wires.number(responses, "resp") != 0 {
            return Err(wires.misuse(responses, "answers a correct access with an error"));
        }
        wires.accept(responses, !moves);
        Ok(moves)
    }
}
