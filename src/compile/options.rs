//! What a caller may choose about a circuit.

use crate::base::error::{Error, ErrorKind};
use crate::base::limits::INTEGER_WIDTH;
use crate::base::types::INDEX_WIDTH;
use crate::passes::BufferStrategy;
use crate::target::Target;

/// How to compile. Start from `Options::default()`, which is what the command line does without
/// flags.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The function to build. Without it: the only one that nothing calls, else `top` or `main`.
    pub top: Option<String>,
    /// Which buffers to add.
    pub buffers: BufferStrategy,
    /// The clock target in ns. Without it, the period with the shortest estimated run time.
    pub period: Option<f32>,
    /// The width of `index` on ports.
    pub index_width: u32,
    /// Passes to run in place of the optimizing ones. Those that every circuit needs still follow.
    pub passes: Option<Vec<String>>,
}

impl Default for Options {
    fn default() -> Self {
        let buffers = BufferStrategy::default();
        Self { top: None, buffers, period: None, index_width: INDEX_WIDTH, passes: None }
    }
}

impl Options {
    pub(crate) fn figures(&self) -> Target {
        Target::default()
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let wrong = |message: String| Err(Error::new(ErrorKind::Usage, message));
        if let Some(period) = self.period.filter(|ns| !(ns.is_finite() && *ns > 0.0)) {
            return wrong(format!("the period must be a positive number of ns, not {period}"));
        }
        if !(1..=INTEGER_WIDTH).contains(&self.index_width) {
            return wrong(format!("the index width must be from 1 to {INTEGER_WIDTH}"));
        }
        Ok(())
    }
}
