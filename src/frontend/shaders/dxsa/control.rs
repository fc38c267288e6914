//! Turns well nested control instructions into blocks and branches.

use super::nesting::{Routines, case_value};
use super::registers::Registers;
use super::{counted_items, instructions};
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::limits::DXSA_CALL_DEPTH;
use crate::base::operator::Predicate;
use crate::frontend::bit_ops::test;
use crate::frontend::control_flow::continue_if;
use crate::frontend::shaders::storage::WORD;
use crate::frontend::shaders::{Growth, Result};
use crate::kernel::ir::{BlockId, Builder, Edge, Function, Value};
use crate::syntax::Operation;

enum Construct {
    /// `pending` is where control goes if it skips, or finishes, the current arm.
    If {
        pending: BlockId,
    },
    Loop {
        header: BlockId,
        after: BlockId,
    },
    Switch(Switch),
}

/// `start` gets its exit last, when all the cases are known.
struct Switch {
    start: BlockId,
    span: Span,
    selector: Value,
    cases: Vec<(Bits, Edge)>,
    default: BlockId,
    after: BlockId,
}

struct Lowering<'t> {
    routines: &'t Routines<'t>,
    registers: Registers<'t>,
    /// The labels of the subroutines that are being inlined.
    calls: Vec<Span>,
    growth: Growth,
}

pub fn lower<'t>(routines: &'t Routines<'t>, registers: Registers<'t>) -> Result<Function> {
    let mut lowering =
        Lowering { routines, registers, calls: Vec::new(), growth: Growth::default() };
    lowering.routine(routines.main)?;
    Ok(lowering.registers.finish())
}

fn edge(target: BlockId) -> Edge {
    Edge::new(target, &[])
}

impl Lowering<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.registers.builder
    }

    fn block(&mut self) -> BlockId {
        self.builder().add_block(&[])
    }

    fn jump_and_resume(&mut self, target: BlockId, resumed: BlockId) {
        self.builder().jump(target, &[]);
        self.builder().switch_to(resumed);
    }

    fn routine(&mut self, code: &[&Operation]) -> Result<()> {
        let (end, mut open) = (self.block(), Vec::new());
        for op in code {
            self.builder().span = op.span;
            let before = self.builder().function().values.len();
            self.step(op, &mut open, end)?;
            let made = self.builder().function().values.len() - before;
            // A call's own instructions have been counted.
            self.growth
                .add(if op.mnemonic().starts_with("call") { 1 } else { 1 + made }, op.span)?;
        }
        self.jump_and_resume(end, end);
        Ok(())
    }

    fn step(&mut self, op: &Operation, open: &mut Vec<Construct>, end: BlockId) -> Result<()> {
        let name = op.mnemonic();
        match name {
            "label" => {}
            "if_z" | "if_nz" => open.push(Construct::If { pending: self.go_on_if(op, 1)? }),
            "switch" => open.push(Construct::Switch(self.start_switch(op)?)),
            "case" | "default" => self.case(op, open)?,
            "loop" | "else" | "endif" | "endloop" | "endswitch" | "nop" => {
                counted_items(op, 0)?;
                self.bracket(name, open);
            }
            "break" | "breakc_z" | "breakc_nz" => {
                self.leave(
                    op,
                    innermost(open, |construct| match construct {
                        Construct::Loop { after, .. } | Construct::Switch(Switch { after, .. }) => {
                            Some(*after)
                        }
                        Construct::If { .. } => None,
                    }),
                )?;
            }
            "continue" | "continuec_z" | "continuec_nz" => {
                self.leave(
                    op,
                    innermost(open, |construct| match construct {
                        Construct::Loop { header, .. } => Some(*header),
                        Construct::If { .. } | Construct::Switch(_) => None,
                    }),
                )?;
            }
            "ret" | "retc_z" | "retc_nz" => self.leave(op, end)?,
            "call" => self.call(op, 1)?,
            "callc_z" | "callc_nz" => {
                let after = self.go_on_if(op, 2)?;
                self.call(op, 2)?;
                self.jump_and_resume(after, after);
            }
            _ => instructions::lower(&mut self.registers, op)?,
        }
        Ok(())
    }

    fn bracket(&mut self, name: &str, open: &mut Vec<Construct>) {
        match (name, open.pop_if(|_| !matches!(name, "loop" | "nop"))) {
            ("loop", _) => {
                let (header, after) = (self.block(), self.block());
                self.jump_and_resume(header, header);
                open.push(Construct::Loop { header, after });
            }
            ("else", Some(Construct::If { pending })) => {
                let after = self.block();
                self.jump_and_resume(after, pending);
                open.push(Construct::If { pending: after });
            }
            (_, Some(Construct::If { pending })) => self.jump_and_resume(pending, pending),
            (_, Some(Construct::Loop { header, after })) => self.jump_and_resume(header, after),
            (_, Some(Construct::Switch(switch))) => {
                self.jump_and_resume(switch.after, switch.start);
                self.builder().span = switch.span;
                self.builder().switch(switch.selector, switch.cases, edge(switch.default));
                self.builder().switch_to(switch.after);
            }
            (_, None) => {}
        }
    }

    /// Whether the first of the op's `items` passes the test that the op's name ends in.
    fn condition(&mut self, op: &Operation, items: usize) -> Result<Value> {
        let value = self.registers.scalar(&counted_items(op, items)?[0])?;
        let predicate = if op.name.ends_with("_z") { Predicate::Eq } else { Predicate::Ne };
        self.builder().span = op.span;
        Ok(test(self.builder(), value, predicate, 0))
    }

    /// Goes on where the op's condition holds, and gives the block for when it does not.
    fn go_on_if(&mut self, op: &Operation, items: usize) -> Result<BlockId> {
        let holds = self.condition(op, items)?;
        Ok(continue_if(self.builder(), holds))
    }

    fn leave(&mut self, op: &Operation, target: BlockId) -> Result<()> {
        let next = self.block();
        if op.name.ends_with('z') {
            let holds = self.condition(op, 1)?;
            self.builder().branch(holds, edge(target), edge(next));
        } else {
            counted_items(op, 0)?;
            self.builder().jump(target, &[]);
        }
        self.builder().switch_to(next);
        Ok(())
    }

    fn start_switch(&mut self, op: &Operation) -> Result<Switch> {
        let selector = self.registers.scalar(&counted_items(op, 1)?[0])?;
        let (start, unreached, after) = (self.builder().current(), self.block(), self.block());
        self.builder().switch_to(unreached);
        Ok(Switch { start, span: op.span, selector, cases: Vec::new(), default: after, after })
    }

    fn case(&mut self, op: &Operation, open: &mut [Construct]) -> Result<()> {
        let Some(Construct::Switch(switch)) = open.last_mut() else {
            unreachable!("the nesting was checked");
        };
        let block = self.block();
        self.jump_and_resume(block, block);
        if op.mnemonic() == "case" {
            switch.cases.push((Bits::new(WORD, case_value(op)?.into()), edge(block)));
        } else {
            counted_items(op, 0)?;
            switch.default = block;
        }
        Ok(())
    }

    /// Subroutines share all registers with their caller, so a call is the callee's code in line.
    fn call(&mut self, op: &Operation, items: usize) -> Result<()> {
        let code = self.routines.called(op, &counted_items(op, items)?[items - 1])?;
        if self.calls.contains(&code[0].span) {
            let error = op.error("is recursion, which is not supported");
            return Err(error.with_label(code[0].span, "this subroutine is already running"));
        }
        if self.calls.len() == DXSA_CALL_DEPTH {
            return Err(op.error(format!("is more than {DXSA_CALL_DEPTH} calls deep")));
        }
        self.calls.push(code[0].span);
        self.routine(code)?;
        self.calls.pop();
        Ok(())
    }
}

fn innermost(open: &[Construct], target: impl Fn(&Construct) -> Option<BlockId>) -> BlockId {
    open.iter().rev().find_map(target).expect("the nesting was checked")
}
