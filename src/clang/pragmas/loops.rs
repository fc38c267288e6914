//! The loops of a function as clang's front end prints it: each in one run of lines, from the label
//! of its header to a branch back to that, which names the loop's metadata.

use rustc_hash::FxHashMap;

pub struct Loops<'t> {
    /// The positions of the first line and of the last, and the metadata. A `continue` makes another.
    all: Vec<(usize, usize, &'t str)>,
}

impl<'t> Loops<'t> {
    pub fn of(lines: &[&'t str]) -> Self {
        let (mut labels, mut all) = (FxHashMap::default(), Vec::new());
        for (position, line) in lines.iter().enumerate() {
            if !line.starts_with(' ') {
                labels.extend(line.split_once(':').map(|(label, _)| (label, position)));
            } else if let Some((branch, node)) = line.split_once(", !llvm.loop ") {
                let targets = branch.split("label %").filter_map(|rest| rest.split(',').next());
                let header = targets.filter_map(|target| labels.get(target)).min();
                let node = node.split(',').next().unwrap_or_default();
                all.extend(header.map(|&header| (header, position, node)));
            }
        }
        Self { all }
    }

    /// The innermost one around a line.
    pub fn around(&self, line: usize) -> Option<&'t str> {
        let holding = self.all.iter().filter(|(first, last, _)| (*first..*last).contains(&line));
        holding.max_by_key(|own| own.0).map(|own| own.2)
    }

    /// The first one that starts behind a line.
    pub fn after(&self, line: usize) -> Option<&'t str> {
        self.all.iter().filter(|own| own.0 > line).min_by_key(|own| own.0).map(|own| own.2)
    }
}
