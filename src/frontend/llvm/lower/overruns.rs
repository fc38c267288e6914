//! A loop that is sure to copy from past the end of a global. Old programs fill an array from a
//! shorter table in this way, and then use only what the table had. That is a warning, where any
//! other access out of bounds fails the run.
//!
//! ```text
//! const int table[8];
//! for (i = 0; i < 64; i++) copy[i] = table[i];     =>     copy[i] = i < 8 ? table[i] : 0;
//! ```

use super::pointers::Pointer;
use super::{Held, Lowering};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::test;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::{Congruence, Displacement, Origin, Site};
use crate::frontend::llvm::routine::{Action, Instruction, Routine};
use crate::syntax::llvm::{Exit, Op, Operand, Value};

impl Lowering<'_> {
    /// The value of an instruction, if it is the load of such a loop.
    pub(super) fn overrunning_load(
        &mut self,
        site: Site,
        load: &Instruction,
    ) -> Result<Option<Held>> {
        let Action::Plain(Op::Load { pointer: operand, .. }) = &load.action else {
            return Ok(None);
        };
        let Some(last) = self.last_offset_copied(site, load, operand) else { return Ok(None) };
        let (pointer, bytes) = (self.pointer(operand)?, load.ty.stored_bytes());
        let object =
            pointer.targets.only_object().map(|id| &self.context.analysis.objects[id.index()]);
        let (Some(object), Some(index)) = (object, pointer.index) else { return Ok(None) };
        let Origin::Global(table) = &object.origin else { return Ok(None) };
        let Some(most) = table.ty.bytes.checked_sub(bytes).filter(|&most| most < last) else {
            return Ok(None);
        };
        let (name, missing) = (excerpt(&object.name), last - most);
        let message =
            format!("this loop copies {missing} bytes out of bounds, past the end of `{name}`");
        let warning = Diagnostic::warning(load.span, message);
        self.warnings.push(warning.with_help("the circuit copies zeros in their place"));

        let offset = self.index(&pointer, Congruence::ANY);
        let is_inside = test(&mut self.builder, offset, Predicate::Ule, most as i64);
        let zero = self.sum([], 0);
        let index = Some(self.builder.select(is_inside, index, zero));
        let word = self.load(&Pointer { index, ..pointer }, bytes)?;
        let width = load.ty.width() as u32;
        let (word, zero) = (self.builder.resize(word, width), self.builder.integer(width, 0));
        Ok(Some(Held::Bits(self.builder.select(is_inside, word, zero))))
    }

    /// The offset from its base of the last element that a load reaches, if it is in the body of a
    /// counted loop and its value is only stored.
    fn last_offset_copied(&self, site: Site, load: &Instruction, pointer: &Operand) -> Option<u64> {
        let routine = self.routine;
        let result = load.result.filter(|_| !load.ty.is_pointer())?;
        let [user] = self.facts.users[result.index()][..] else { return None };
        let store = &routine.blocks[user.block].instructions.get(user.position)?.action;
        let Op::ElementPointer { ty, base, indices } = routine.definition(pointer)? else {
            return None;
        };
        let by = Displacement::of(Some(routine), ty, indices)?;
        let [(index, factor)] = by.terms[..] else { return None };
        if !matches!((store, &base.value), (Action::Plain(Op::Store { .. }), Value::Symbol(_))) {
            return None;
        }
        let counter = match routine.definition(index)? {
            Op::Cast(_, narrow) if narrow.ty.width() <= index.ty.width() => narrow,
            _ => index,
        };
        let last =
            last_count(routine, counter, site.block)?.checked_mul(factor.try_into().ok()?)?;
        last.checked_add(by.constant.try_into().ok()?)
    }
}

/// The last value of `counter`, if `body` is all of `for (counter = 0; counter < N; counter++)`.
fn last_count(routine: &Routine, counter: &Operand, body: usize) -> Option<u64> {
    let is =
        |operand: &Operand, number| operand.number().and_then(|own| own.to_u64()) == Some(number);
    let (header, _) = routine.locals[counter.local()?.index()].definition?;
    let Op::Phi(values) = routine.definition(counter)? else { return None };
    let counts = values.iter().all(|(value, from)| match routine.definition(value) {
        _ if *from != body => is(value, 0),
        Some(Op::Integer(Operator::Add, [own, step])) => {
            own.local() == counter.local() && is(step, 1)
        }
        _ => false,
    });
    let (Exit::Branch { condition, taken, .. }, Exit::Jump(back)) =
        (&routine.blocks[header].exit, &routine.blocks[body].exit)
    else {
        return None;
    };
    let Op::Integer(Operator::Compare(Predicate::Slt | Predicate::Ult), [tested, bound]) =
        routine.definition(condition)?
    else {
        return None;
    };
    let is_whole = counts && (*taken, *back, tested.local()) == (body, header, counter.local());
    bound.number().filter(|bound| is_whole && !bound.is_negative())?.to_u64()?.checked_sub(1)
}
