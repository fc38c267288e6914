//! Reads what `sim/native.c` records. Each record is four words, and as many bytes as the last says.

const ENTERED: u64 = 0;
const VALUE: u64 = 1;
const CHANGED_GLOBAL: u64 = 2;
const UNDEFINED: u64 = 3;
const MADE_NAN: u64 = 4;
const RETURNED: u64 = 5;
const PASSED: u64 = 6;

/// In the order of the runtime's numbers.
const UNDEFINED_KINDS: [&str; 7] = [
    "a signed integer overflows",
    "a division is by zero, or overflows",
    "a shift is by a negative amount, or by the operand's width or more",
    "a float does not fit the integer that it is converted to",
    "an index is out of its array's bounds",
    "the leading or trailing zeros of 0 are counted",
    "a `bool` is read that is neither 0 nor 1",
];

/// One call of the top.
#[derive(Default)]
pub struct Call {
    /// Each parameter as the call began, if the program made the call itself.
    pub before: Vec<Value>,
    /// The slots that were shown after the call, which is absent if it never returned.
    pub after: Option<Vec<Value>>,
    /// What it read from each stream, or wrote to it.
    pub passed: Vec<Passed>,
    /// The first of the top's globals that something else has changed since the last call.
    pub changed_global: Option<String>,
    /// The first thing in the call that the language leaves undefined.
    pub undefined: Option<Undefined>,
    /// Whether an operation had no valid result, and so gave a NaN of the host's own.
    pub made_nan: bool,
}

pub struct Value {
    pub slot: usize,
    pub address: u64,
    pub bytes: Vec<u8>,
}

pub struct Passed {
    pub slot: usize,
    /// In the slot's array of streams.
    pub position: usize,
    pub tokens: Vec<u8>,
}

pub struct Undefined {
    pub what: &'static str,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// The calls, and whether the program was stopped because the trace was full.
pub fn read(mut trace: &[u8], globals: &[String]) -> (Vec<Call>, bool) {
    let mut calls: Vec<Call> = Vec::new();
    while let Some((head, rest)) = trace.split_first_chunk::<32>() {
        let [kind, first, second, count] =
            [0, 1, 2, 3].map(|word| u64::from_le_bytes(head.as_chunks().0[word]));
        let Some((bytes, rest)) = rest.split_at_checked(count as usize) else { break };
        trace = rest;
        if kind == ENTERED {
            calls.push(Call::default());
        }
        let Some(call) = calls.last_mut() else { continue };
        match kind {
            ENTERED => {}
            VALUE => {
                let value = Value { slot: first as usize, address: second, bytes: bytes.into() };
                call.after.as_mut().unwrap_or(&mut call.before).push(value);
            }
            CHANGED_GLOBAL => {
                let name = globals.get(first as usize).cloned();
                call.changed_global = call.changed_global.take().or(name);
            }
            UNDEFINED => {
                call.undefined = UNDEFINED_KINDS.get(first as usize).map(|what| Undefined {
                    what,
                    file: String::from_utf8_lossy(bytes).into(),
                    line: (second >> 32) as u32,
                    column: second as u32,
                });
            }
            PASSED => {
                let (slot, position) = (first as usize, second as usize);
                call.passed.push(Passed { slot, position, tokens: bytes.into() });
            }
            MADE_NAN => call.made_nan = true,
            RETURNED => call.after = Some(Vec::new()),
            _ => return (calls, true),
        }
    }
    (calls, false)
}
