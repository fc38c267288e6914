//! Serves a memory that is a stream: feeds its elements once for each call, or takes them.

use super::device::Fault;
use super::record::Record;
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::graph::Carries;
use crate::interface::Interface;
use crate::model::Pin;
use crate::reference::Tokens;

pub struct Elements {
    /// A position in `Interface::channels`.
    pub pin: usize,
    memory: usize,
    is_input: bool,
    /// Whether a bit below each element says that it is the last.
    has_last: bool,
    /// How many elements have passed, and how many the calls need.
    passed: usize,
    due: usize,
}

impl Elements {
    pub fn all(interface: &Interface, stimulus: &Tokens) -> Vec<Self> {
        let inputs = interface.inputs().zip(&stimulus.channels);
        let arguments = inputs.filter(|(port, _)| port.carries == Carries::Calls);
        let calls = arguments.map(|(_, tokens)| tokens.len()).min().unwrap_or(0);
        let calls = stimulus.interludes.first().map_or(calls, |first| first.call);
        let ports = interface.channels.iter().enumerate().filter_map(|(pin, port)| {
            let Carries::Elements(param) = port.carries else { return None };
            let memory = interface.memories.partition_point(|memory| memory.param < param);
            let due = calls * stimulus.memories[memory].len();
            let has_last = port.ty.width() > interface.memories[memory].ty.element.width();
            Some(Self { pin, memory, is_input: port.is_input(), has_last, passed: 0, due })
        });
        ports.collect()
    }

    /// Lets the elements of so many calls pass, in all.
    pub fn release(&mut self, calls: usize, memories: &[Vec<Bits>]) {
        self.due = calls * memories[self.memory].len();
    }

    /// Fails unless an output that is on offer has `TLAST` on the memory's last element alone.
    pub fn check_last(&self, pin: &Pin, interface: &Interface) -> Result<(), Fault> {
        let (size, name) =
            (interface.memories[self.memory].ty.size(), &interface.channels[self.pin].name);
        if !self.has_last
            || !pin.valid
            || pin.data.bit(0) == ((self.passed as u64 + 1).is_multiple_of(size))
        {
            return Ok(());
        }
        let message = format!(
            "TLAST of `{name}` is wrong on element {} of {size}",
            self.passed as u64 % size
        );
        Err(Fault::Rtl(Diagnostic::error(None, message)))
    }

    /// Samples the pin at the edge that ends `cycle`, and drives it for the next. Says whether it
    /// has been busy.
    pub fn edge(&mut self, pin: &mut Pin, record: &mut Record, cycle: u64, stalls: bool) -> bool {
        let (elements, has_moved) = (&mut record.tokens.memories[self.memory], pin.moves());
        let element = self.passed % elements.len();
        self.passed += usize::from(has_moved);
        if !self.is_input {
            if has_moved {
                elements[element] =
                    pin.data.extract(self.has_last.into(), elements[element].width());
                record.stores[self.memory] += 1;
                record.last_store = Some(cycle);
            }
            // One element too many spoils the first, which shows.
            pin.ready = self.passed <= self.due && !stalls;
            return pin.valid && (has_moved || self.passed <= self.due);
        }
        if pin.valid && !has_moved {
            return false;
        }
        pin.valid = self.passed < self.due && !stalls;
        let at = self.passed % elements.len();
        let last =
            if self.has_last { Bits::from_bool(at + 1 == elements.len()) } else { Bits::NONE };
        let next = elements[at].concat(&last);
        pin.data = if pin.valid { next } else { next.not() };
        has_moved || self.passed < self.due
    }
}
