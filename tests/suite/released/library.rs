//! The public Rust items of the first release, with their types and traits.

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;

use shakedown::{
    BufferStrategy, CheckOptions, Circuit, Error, ErrorKind, Options, Outcome, RunOptions, Source,
};

/// What every type had, mostly without saying so. A private field can take it away.
trait Plain: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static {}
impl<T: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static> Plain for T {}

const _: () = {
    const fn has_traits<Settings, Enum, Text, Failure, Verdict, Product>()
    where
        Settings: Plain + Clone + Default,
        Enum: Plain + Copy + Eq,
        Text: Plain + Clone,
        Failure: Plain + Clone + std::error::Error,
        Verdict: Plain + Display,
        Product: Plain,
    {
    }
    has_traits::<
        (Options, RunOptions, CheckOptions, BufferStrategy),
        (BufferStrategy, ErrorKind),
        Source,
        Error,
        Outcome,
        Circuit,
    >();
};

const _: fn(Source, &Options) -> Result<Circuit, Error> = shakedown::compile;
const _: fn(&Source, &Options) -> Result<String, Error> = shakedown::optimize;
const _: fn(&Circuit, &RunOptions) -> Result<Outcome, Error> = shakedown::simulate;
const _: fn(&Circuit, &RunOptions, &CheckOptions) -> Result<Outcome, Error> = shakedown::check;
const _: fn() -> ExitCode = shakedown::run_command_line;
const _: fn(&'static str, String) -> Source = Source::new;
const _: [fn(&Source) -> &str; 2] = [Source::name, Source::text];
const _: fn(&Circuit) -> String = Circuit::systemverilog;
const _: fn(&Circuit) -> Vec<String> = Circuit::warnings;
const _: fn(&Outcome) -> bool = Outcome::passed;
const _: fn(&Outcome) -> u64 = Outcome::cycles;
const _: fn(&Outcome) -> Vec<String> = Outcome::messages;
const _: fn(&Outcome) -> String = Outcome::to_json;
const _: fn(&Error) -> ErrorKind = Error::kind;
const _: [ErrorKind; 4] = [ErrorKind::Input, ErrorKind::Usage, ErrorKind::File, ErrorKind::Tool];

// A caller may match this enum without a wildcard, so it can gain no variant.
const _: fn(BufferStrategy) = |strategy| match strategy {
    BufferStrategy::Auto | BufferStrategy::Minimal | BufferStrategy::All | BufferStrategy::None => {
    }
};

#[test]
fn options_keep_their_fields_and_defaults() {
    let Options { top, buffers, period, index_width, passes, .. } = Options::default();
    assert_eq!((top, passes), (None::<String>, None::<Vec<String>>));
    assert_eq!((buffers, period, index_width), (BufferStrategy::Auto, None::<f32>, 64_u32));

    let RunOptions { vectors, seed, stall, runs, max_cycles, .. } = RunOptions::default();
    assert!(Option::<Source>::is_none(&vectors));
    assert_eq!((seed, stall, runs, max_cycles), (0_u64, None::<u8>, None::<u32>, 10_000_000_u64));

    let CheckOptions { rtl, with, .. } = CheckOptions::default();
    assert_eq!((rtl, with), (None::<PathBuf>, Vec::<PathBuf>::new()));
}
