//! What to run, and how often.

use std::path::PathBuf;

use crate::base::diagnostic::Source;
use crate::base::error::{Error, ErrorKind};

pub const DEFAULT_MAX_CYCLES: u64 = 10_000_000;
pub const DEFAULT_NATIVE_SECONDS: u32 = 10;
/// The stall percentages that runs take in turn when none is given.
const STALLS: [u8; 4] = [0, 30, 70, 30];
/// The number of runs that takes each of those percentages once.
pub const FULL_ROUND: u32 = STALLS.len() as u32;

/// How a circuit is run. Start from `RunOptions::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// A vector file. Without one, a C or C++ design gets the calls that its own `main` makes. With
    /// neither, each run draws random inputs.
    pub vectors: Option<Source>,
    /// Whether to draw random inputs even if there is such a `main`.
    pub random: bool,
    /// The C and C++ files that `main` needs, or that it lies in.
    pub bench: Vec<PathBuf>,
    /// The processor time that a native run of C or C++ may take.
    pub native_seconds: u32,
    /// The seed of the first run; each further run takes the next number.
    pub seed: u64,
    /// How often each port stalls, in percent below 100. By default the runs take 0, 30, 70 and 30
    /// in turn.
    pub stall: Option<u8>,
    /// Whether ports also stall for long at times, in every run. By default they do in two of three
    /// runs from the fourth on, unless `stall` is given.
    pub pauses: bool,
    /// By default the model alone does one on a vector file and four on random inputs. A check does
    /// four, and more while they are short or reach something new.
    pub runs: Option<u32>,
    /// The cycles after which a run is given up.
    pub max_cycles: u64,
    /// Whether a run that passes also runs the design after every pass, and fails if one changes
    /// the result. A run that fails always looks for such a pass.
    pub verify_each: bool,
    /// How far a float may be from what is due, as a share of the smaller or of 1. By
    /// default bits are compared, but for a sum that may be regrouped, and for an elementary
    /// function against a vector file.
    pub tolerance: Option<f64>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            vectors: None,
            random: false,
            bench: Vec::new(),
            native_seconds: DEFAULT_NATIVE_SECONDS,
            seed: 0,
            stall: None,
            pauses: false,
            runs: None,
            max_cycles: DEFAULT_MAX_CYCLES,
            verify_each: false,
            tolerance: None,
        }
    }
}

/// All that one run's inputs and stalls depend on.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Conditions {
    pub seed: u64,
    pub stall: u8,
    pub pauses: bool,
}

impl RunOptions {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let complaint = match self {
            Self { stall: Some(100..), .. } => "--stall must be below 100, or nothing ever moves",
            Self { runs: Some(0), .. } => "--runs must be at least 1",
            Self { native_seconds: 0, .. } => "--native-seconds must be at least 1",
            Self { max_cycles: 0, .. } => "--max-cycles must be at least 1",
            Self { tolerance: Some(share), .. } if !(0.0..=1.0).contains(share) => {
                "--tolerance must be from 0 to 1"
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Usage, complaint))
    }

    pub(super) fn conditions(&self, run: u32) -> Conditions {
        let stall = self.stall.unwrap_or(STALLS[run as usize % STALLS.len()]);
        let pauses = self.pauses || self.stall.is_none() && run >= 3 && run % 3 != 2;
        Conditions { seed: self.seed.wrapping_add(run.into()), stall, pauses }
    }
}
