//! Finds the blocks from which the program can only fail, such as the arm of an `assert`.
//!
//! A branch to one becomes an assertion, so a check in a loop costs the circuit nothing.
//!
//! ```text
//! bad:  call @fprintf(...)         =>     bad:  unreachable, with "the program calls `abort`"
//!       call @abort()
//! ```

use super::library::Library;
use super::prepare::Preparer;
use crate::base::Name;
use crate::syntax::llvm::{Block, Body, Exit, Op, Operand, Place, Symbol, Value};

/// How many calls deep a function such as `fatal("...")` is looked into.
const CALL_DEPTH: usize = 4;
const UNDEFINED: &str = "the program's behaviour is undefined here";

/// What to tell the user, and where.
type Failure = (Name, Place);

impl Preparer<'_> {
    /// Ends each block in `unreachable` where it must fail. Gives each block's message for that.
    pub(super) fn cut_at_failures(&self, body: &mut Body) -> Vec<Name> {
        let cut = |(failure, block): (Option<Failure>, &mut Block)| {
            let calls = || {
                let mut instructions = block.instructions.iter().enumerate();
                instructions.find_map(|(at, i)| Some((at, (self.message(&i.op)?, i.place))))
            };
            let Some((kept, (message, place))) = failure.map(|f| (0, f)).or_else(calls) else {
                return UNDEFINED.into();
            };
            block.instructions.truncate(kept);
            (block.exit, block.place, block.loop_node) = (Exit::Unreachable, place, None);
            message
        };
        self.failures(body, 0).into_iter().zip(&mut body.blocks).map(cut).collect()
    }

    /// By block.
    fn failures(&self, body: &Body, depth: usize) -> Vec<Option<Failure>> {
        let mut failures = vec![None; body.blocks.len()];
        let mut predecessors = vec![Vec::new(); body.blocks.len()];
        let (mut open_edges, mut pending) = (Vec::new(), Vec::new());
        for (at, block) in body.blocks.iter().enumerate() {
            let targets = block.exit.targets();
            targets.iter().for_each(|&target| predecessors[target].push(at));
            open_edges.push(targets.len());
            pending.extend(matches!(block.exit, Exit::Unreachable).then_some(at));
        }
        while let Some(at) = pending.pop() {
            let block = &body.blocks[at];
            let otherwise = match block.exit.targets().first() {
                Some(&target) => failures[target].clone(),
                None => Some((UNDEFINED.into(), block.place)),
            };
            failures[at] = self.failure(block, otherwise, depth);
            for &before in predecessors[at].iter().filter(|_| failures[at].is_some()) {
                open_edges[before] -= 1;
                pending.extend((open_edges[before] == 0).then_some(before));
            }
        }
        failures
    }

    /// The first failing call of a block, else `otherwise`. None if it may do anything else that
    /// lasts, such as throwing an exception that a caller catches.
    fn failure(&self, block: &Block, otherwise: Option<Failure>, depth: usize) -> Option<Failure> {
        for instruction in &block.instructions {
            let callee = match &instruction.op {
                Op::Call { callee, .. } => callee,
                Op::Unsupported(_) => return None,
                _ => continue,
            };
            let message = match self.library(callee) {
                Some(Library::Fail(_)) => self.message(&instruction.op)?,
                Some(Library::Refused(..) | Library::Stream(_)) => return None,
                Some(_) => continue,
                None => self.always_fails(callee, depth)?,
            };
            return Some((message, instruction.place));
        }
        otherwise
    }

    /// For a call that ends the program. That of a failed `assert` starts with the condition's text.
    fn message(&self, op: &Op) -> Option<Name> {
        let Op::Call { callee, arguments, .. } = op else { return None };
        let Library::Fail(message) = self.library(callee)? else { return None };
        let condition = || self.text(&arguments.first()?.operand);
        Some(message.map(Name::from).or_else(condition).unwrap_or_else(|| "assert".into()))
    }

    fn always_fails(&self, callee: &Operand, depth: usize) -> Option<Name> {
        let Value::Symbol(Symbol::Function(at)) = callee.value else { return None };
        if let Some(known) = self.failing.borrow().get(&at) {
            return known.clone();
        }
        let function =
            Some(&self.module.functions[at]).filter(|f| f.has_body && depth < CALL_DEPTH);
        let failure = self.failures(&self.module.body(function?).ok()?, depth + 1).swap_remove(0);
        let message = failure.map(|(message, _)| message);
        self.failing.borrow_mut().insert(at, message.clone());
        message
    }

    /// The string that a constant points to.
    fn text(&self, pointer: &Operand) -> Option<Name> {
        let Value::Symbol(Symbol::Global(at)) = pointer.value else { return None };
        let initializer = self.module.initializer(&self.module.globals[at]).ok()?;
        let Value::Bytes(bytes) = initializer.value else { return None };
        Some(String::from_utf8_lossy(&bytes).trim_end_matches('\0').into())
    }
}
