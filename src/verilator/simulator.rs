//! Loads a compiled bench and steps it through the functions of `sim/shim.cpp`.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;

use super::bench::{Bench, Slot};
use super::given::GivenFiles;
use crate::base::bits::Bits;
use crate::base::error::{Error, ErrorKind};

type Instance = *mut c_void;
/// Null, or why the design stopped. It lives until the next call on its instance.
type Failure = *const c_char;

pub struct Library {
    create: unsafe extern "C" fn(seed: c_int) -> Instance,
    destroy: unsafe extern "C" fn(Instance),
    settle: unsafe extern "C" fn(Instance, reset: bool, *const u64, *mut u64) -> Failure,
    tick: unsafe extern "C" fn(Instance) -> Failure,
    warnings: unsafe extern "C" fn() -> *const c_char,
    drive_words: usize,
    probe_words: usize,
    given: GivenFiles,
    /// Keeps the functions above mapped.
    _code: libloading::Library,
}

impl Library {
    /// `path` must be the shim compiled with exactly this bench.
    pub(super) fn load(path: &Path, bench: &Bench, given: GivenFiles) -> Result<Self, Error> {
        // SAFETY: we compiled the library ourselves, and the field types are the shim's signatures.
        let load = || unsafe {
            let code = libloading::Library::new(path)?;
            Ok(Self {
                create: *code.get("shakedown_create")?,
                destroy: *code.get("shakedown_destroy")?,
                settle: *code.get("shakedown_settle")?,
                tick: *code.get("shakedown_tick")?,
                warnings: *code.get("shakedown_warnings")?,
                drive_words: bench.drive_words(),
                probe_words: bench.probe_words(),
                given,
                _code: code,
            })
        };
        load().map_err(|error: libloading::Error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            Error::new(ErrorKind::Tool, format!("cannot load the compiled model: {cause}"))
        })
    }

    /// What Verilator's runtime has warned of in all runs so far, each thing once.
    pub fn warnings(&self) -> Vec<String> {
        // SAFETY: the shim returns a C string, which lives until this thread steps a model again.
        let text = unsafe { CStr::from_ptr((self.warnings)()) }.to_string_lossy();
        let warning = |line| format!("warning: in Verilator: {}", self.given.restore_names(line));
        text.lines().map(warning).collect()
    }
}

/// One copy of the design. A failure is what the design printed when it stopped, as it does on
/// a failed assertion.
pub struct Simulator<'a> {
    library: &'a Library,
    instance: Instance,
    drive: Vec<u64>,
    probe: Vec<u64>,
}

impl<'a> Simulator<'a> {
    /// Powers the design up with random register contents, and resets it for one cycle.
    pub fn start(library: &'a Library, seed: u64) -> Result<Self, String> {
        // Verilator takes a positive seed, and would pick its own for 0.
        let seed = (seed % c_int::MAX as u64) as c_int + 1;
        let mut simulator = Self {
            library,
            // SAFETY: any seed is allowed, and `drop` frees the instance.
            instance: unsafe { (library.create)(seed) },
            drive: vec![0; library.drive_words],
            probe: vec![0; library.probe_words],
        };
        simulator.apply(true)?;
        simulator.tick()?;
        Ok(simulator)
    }

    pub fn set_flag(&mut self, slot: Slot, value: bool) {
        self.drive[slot.words().start] = value.into();
    }

    pub fn set(&mut self, slot: Slot, value: &Bits) {
        for (word, i) in self.drive[slot.words()].iter_mut().zip(0..) {
            *word = value.extract(i * u64::BITS, u64::BITS).low_word();
        }
    }

    pub fn scramble(&mut self, slot: Slot, random: &mut fastrand::Rng) {
        self.drive[slot.words()].fill_with(|| random.u64(..));
    }

    pub fn flag(&self, slot: Slot) -> bool {
        self.probe[slot.words().start] != 0
    }

    pub fn get(&self, slot: Slot) -> Bits {
        match &self.probe[slot.words()] {
            [] => Bits::NONE,
            [word] => Bits::new(slot.width, *word),
            words => Bits::from_words(slot.width, words.iter().copied()),
        }
    }

    /// Applies the inputs and samples every output and probe.
    pub fn settle(&mut self) -> Result<(), String> {
        self.apply(false)
    }

    /// A rising clock edge. The samples stay those from before it.
    pub fn tick(&mut self) -> Result<(), String> {
        // SAFETY: the instance is alive.
        self.outcome(unsafe { (self.library.tick)(self.instance) })
    }

    fn apply(&mut self, reset: bool) -> Result<(), String> {
        let (drive, probe) = (self.drive.as_ptr(), self.probe.as_mut_ptr());
        // SAFETY: the instance is alive, and both buses have the lengths that the bench declares.
        self.outcome(unsafe { (self.library.settle)(self.instance, reset, drive, probe) })
    }

    fn outcome(&self, failure: Failure) -> Result<(), String> {
        if failure.is_null() {
            return Ok(());
        }
        // SAFETY: the shim returned a C string, and no call has been made since.
        let text = unsafe { CStr::from_ptr(failure) }.to_string_lossy();
        Err(self.library.given.restore_names(&text))
    }
}

impl Drop for Simulator<'_> {
    fn drop(&mut self) {
        // SAFETY: the instance is alive, and is not used again.
        unsafe { (self.library.destroy)(self.instance) }
    }
}
