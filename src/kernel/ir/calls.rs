//! The call graph of a module.

use super::{Action, Function, Module};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};

impl Function {
    /// The callee and the place of each call.
    pub fn calls(&self) -> impl Iterator<Item = (usize, Span)> {
        self.instructions().filter_map(|instruction| match instruction.action {
            Action::Call { callee, .. } => Some((callee, instruction.span)),
            _ => None,
        })
    }
}

impl Module {
    /// The name and the place of a call of an outside module, if `root` reaches one.
    pub fn outside_call(&self, root: usize) -> Option<(&Name, Span)> {
        let (mut pending, mut seen) = (vec![root], vec![false; self.functions.len()]);
        while let Some(function) = pending.pop() {
            for instruction in self.functions[function].instructions() {
                match instruction.action {
                    Action::Write { stream, .. } if self.streams[stream].module().is_some() => {
                        return Some((&self.streams[stream].name, instruction.span));
                    }
                    Action::Call { callee, .. } if !std::mem::replace(&mut seen[callee], true) => {
                        pending.push(callee)
                    }
                    _ => {}
                }
            }
        }
        None
    }

    /// Every function, each after all that it calls. Recursion is an error at the closing call.
    pub fn callees_first(&self) -> Result<Vec<usize>, Diagnostic> {
        let calls = |function: usize| self.functions[function].calls();
        let count = self.functions.len();
        let (mut entered, mut finished) = (vec![false; count], vec![false; count]);
        let mut order = Vec::new();
        for root in 0..count {
            if std::mem::replace(&mut entered[root], true) {
                continue;
            }
            let mut path = vec![(root, calls(root))];
            while let Some((caller, pending)) = path.last_mut() {
                match pending.find(|&(callee, _)| !finished[callee]) {
                    Some((callee, span)) if entered[callee] => {
                        let name = excerpt(&self.functions[callee].name);
                        let message =
                            format!("recursion is not supported: this call runs inside `@{name}`");
                        return Err(Diagnostic::error(span, message)
                            .with_help("write a loop, with a memref for its stack"));
                    }
                    Some((callee, _)) => {
                        entered[callee] = true;
                        path.push((callee, calls(callee)));
                    }
                    None => {
                        finished[*caller] = true;
                        order.push(*caller);
                        path.pop();
                    }
                }
            }
        }
        Ok(order)
    }
}
