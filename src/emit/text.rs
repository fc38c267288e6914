//! Text that may run to hundreds of megabytes.

use std::fmt::{self, Display};

/// In pieces, so that it is never moved as it grows, and fills memory that the passes have freed.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pieces: Vec<String>,
}

/// A piece is closed once less than a sixteenth of this is left.
const PIECE_BYTES: usize = 1 << 16;

impl Text {
    pub fn pieces(&self) -> &[String] {
        &self.pieces
    }

    /// The last piece, to write on.
    pub fn end(&mut self) -> &mut String {
        if self.pieces.is_empty() {
            self.pieces.push(String::new());
        }
        self.pieces.last_mut().expect("there is a piece now")
    }

    /// The same, but a new piece if the last is nearly full.
    pub fn fresh_end(&mut self) -> &mut String {
        if self.end().len() > PIECE_BYTES - PIECE_BYTES / 16 {
            self.pieces.push(String::with_capacity(PIECE_BYTES));
        }
        self.end()
    }

    pub fn append(&mut self, more: impl Into<Self>) {
        self.pieces.extend(more.into().pieces);
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self { pieces: vec![text] }
    }
}

impl Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces.iter().try_for_each(|piece| f.write_str(piece))
    }
}

/// Appends each part. It is several times as fast as `write!`, and writes most of a design.
macro_rules! put {
    ($text:expr, $($part:expr),+) => {{
        let text: &mut String = $text;
        $(text.push_str($part);)+
    }};
}
pub(super) use put;
