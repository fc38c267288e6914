//! The loops of a function as clang's front end prints it: each in one run of lines, from the label
//! of its header to a branch back to that, which has `!llvm.loop`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

/// By positions among the function's lines.
#[derive(Clone, Copy)]
pub struct Loop {
    pub header: usize,
    /// The last branch back.
    pub latch: usize,
}

/// In the order of their headers.
pub struct Loops(Vec<Loop>);

impl Loops {
    pub fn of(lines: &[&str]) -> Self {
        let (mut labels, mut latches) = (FxHashMap::default(), BTreeMap::new());
        for (position, line) in lines.iter().enumerate() {
            if !line.starts_with(' ') {
                labels.extend(line.split_once(':').map(|(label, _)| (label, position)));
            } else if line.contains(", !llvm.loop ") {
                let targets = line.split("label %").filter_map(|rest| rest.split(',').next());
                let header = targets.filter_map(|target| labels.get(target)).min();
                latches.extend(header.map(|&header| (header, position)));
            }
        }
        Self(latches.into_iter().map(|(header, latch)| Loop { header, latch }).collect())
    }

    /// The innermost one around a line.
    pub fn around(&self, line: usize) -> Option<Loop> {
        self.0.iter().rfind(|own| (own.header..own.latch).contains(&line)).copied()
    }

    /// The first one that starts behind a line.
    pub fn after(&self, line: usize) -> Option<Loop> {
        self.0.iter().find(|own| own.header > line).copied()
    }
}
