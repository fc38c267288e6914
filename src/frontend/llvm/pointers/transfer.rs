//! What each instruction adds to the pointer analysis.

use super::contents::{Extent, UNBOUNDED};
use super::{
    Analysis, Congruence, Displacement, Facts, ObjectId, Origin, Site, Targets, check_choices,
};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::operator::Operator;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::routine::{Action, Callee, Instruction, Intrinsic};
use crate::syntax::llvm::{Cast, Exit, Op, Operand, Type, Value};

fn length_of(length: &Operand) -> u64 {
    length.number().and_then(|bytes| bytes.to_u64()).unwrap_or(UNBOUNDED)
}

impl Analysis<'_> {
    pub(super) fn visit(&mut self, site: Site) -> Result<()> {
        let routine = self.routines[site.routine].routine.clone();
        let block = &routine.blocks[site.block];
        let Some(instruction) = block.instructions.get(site.position) else {
            block.exit.operand().into_iter().try_for_each(|o| self.add_symbols(o, block.span))?;
            if let Exit::Return(Some(result)) = &block.exit {
                let result = self.targets(site.routine, result);
                if self.routines[site.routine].result.include(&result) {
                    self.enqueue(self.routines[site.routine].callers.clone());
                }
            }
            return Ok(());
        };
        let operands = instruction.action.operands();
        operands.into_iter().try_for_each(|operand| self.add_symbols(operand, instruction.span))?;
        let value = self.effect(site, instruction)?;
        instruction.result.into_iter().for_each(|local| self.assign(site.routine, local, &value));
        Ok(())
    }

    /// Gives what the result may be.
    fn effect(&mut self, site: Site, instruction: &Instruction) -> Result<Targets> {
        let facts = &self.routines[site.routine];
        let targets = |operand: &Operand| self.targets(site.routine, operand);
        let (to, writes) = match &instruction.action {
            Action::Plain(Op::Alloca { ty, count }) => {
                return self.alloca(site, instruction, ty, count.as_ref());
            }
            Action::Plain(Op::Load { pointer, .. }) => {
                let (pointer, mut found) = (targets(pointer), Targets::null());
                // A walk along a list finds one more object a round, so it is refused early.
                let is_data = |object: &&ObjectId| {
                    !matches!(self.objects[object.index()].origin, Origin::Function(_))
                };
                check_choices(pointer.objects.iter().filter(is_data).count(), instruction.span)?;
                let extent = Extent::new(pointer.offset(), instruction.ty.stored_bytes());
                for object in pointer.objects {
                    self.readers[object.index()].insert(site);
                    found.include(&self.objects[object.index()].contents.read(extent));
                }
                return Ok(found);
            }
            Action::Plain(Op::Store { value, pointer, .. }) => {
                let to = targets(pointer);
                let extent = Extent::new(to.offset(), value.ty.stored_bytes());
                (to, vec![(extent, targets(value))])
            }
            Action::Plain(op) => return Ok(self.result_of(Some(facts), op, &instruction.ty)),
            Action::Intrinsic(Intrinsic::Identity, operands) => return Ok(targets(&operands[0])),
            Action::Intrinsic(_, operands) => {
                return Ok(self.union(Some(facts), operands).computed());
            }
            Action::Stream(_) | Action::Pragma { .. } => return Ok(Targets::numeric()),
            Action::Fill { to, byte, length } => {
                let to = targets(to);
                let extent = Extent::new(to.offset(), length_of(length));
                (to, vec![(extent, targets(byte))])
            }
            Action::Copy { to, from, length, .. } => {
                let (to, from, mut writes) = (targets(to), targets(from), Vec::new());
                let extent = Extent::new(from.offset(), length_of(length));
                for object in from.objects {
                    self.readers[object.index()].insert(site);
                    writes
                        .extend(self.objects[object.index()].contents.copied(extent, to.offset()));
                }
                (to, writes)
            }
            Action::Call { callee, arguments } => {
                return self.call(site, instruction, callee, arguments);
            }
        };
        for object in to.objects {
            writes.iter().for_each(|(extent, value)| self.write(object, *extent, value));
        }
        Ok(Targets::default())
    }

    fn alloca(
        &mut self,
        site: Site,
        instruction: &Instruction,
        ty: &Type,
        count: Option<&Operand>,
    ) -> Result<Targets> {
        let Some(count) = count.map_or(Some(1), |count| count.number()?.to_u64()) else {
            let message = "the size of this array is only known at run time";
            return Err(Diagnostic::error(instruction.span, message)
                .with_help("declare it with the largest size that is needed"));
        };
        let ty = if count == 1 { ty.clone() } else { Type::array(ty.clone(), count) };
        let locals = &self.routines[site.routine].routine.locals;
        let name = instruction.result.and_then(|local| locals[local.index()].name.clone());
        // It has no operand that could change, so it is visited once.
        let name = name.unwrap_or_else(|| "local".into());
        Ok(Targets::start_of(self.add_object(name, instruction.span, Origin::Local(ty))))
    }

    fn call(
        &mut self,
        site: Site,
        instruction: &Instruction,
        callee: &Callee,
        arguments: &[Operand],
    ) -> Result<Targets> {
        let (span, known) = (instruction.span, self.callees.remove(&site));
        let mut callees = match (callee, known) {
            (Callee::String(_), Some(known)) => known,
            (Callee::String(at), None) => {
                vec![(None, self.add_routine(self.preparer.string_function(*at, span)?))]
            }
            (Callee::Pointer(pointer), _) => {
                self.functions_behind(site, pointer, (arguments, &instruction.ty), span)?
            }
        };
        let misfit = |&(_, routine): &(Option<ObjectId>, usize)| {
            !self.routines[routine].routine.takes(arguments, &instruction.ty)
        };
        if let Some(&(None, routine)) = callees.iter().find(|callee| misfit(callee)) {
            let name = excerpt(&self.routines[routine].routine.name);
            let message = format!("this call does not fit the parameters and result of `{name}`");
            return Err(Diagnostic::error(span, message).with_help("declare it before the call"));
        }
        callees.retain(|callee| !misfit(callee));
        let mut result = Targets::default();
        for &(_, callee) in &callees {
            self.routines[callee].callers.insert(site);
            for (param, given) in self.routines[callee].routine.params.clone().iter().zip(arguments)
            {
                self.assign(callee, *param, &self.targets(site.routine, given));
            }
            result.include(&self.routines[callee].result);
        }
        self.callees.insert(site, callees);
        Ok(result)
    }

    fn functions_behind(
        &mut self,
        site: Site,
        pointer: &Operand,
        signature: (&[Operand], &Type),
        span: Span,
    ) -> Result<Vec<(Option<ObjectId>, usize)>> {
        let (mut found, is_direct) = (Vec::new(), matches!(pointer.value, Value::Symbol(_)));
        for object in self.targets(site.routine, pointer).objects {
            let Origin::Function(function) = self.objects[object.index()].origin else { continue };
            // It fills the tables of abstract classes, and no valid program calls it.
            if &*self.objects[object.index()].name == "__cxa_pure_virtual" {
                continue;
            }
            let routine = if let Some(&known) = self.thunks.get(&(site, function)) {
                known
            } else if let Some(thunk) = self.preparer.thunk(function, signature, span)? {
                let routine = self.add_routine(thunk);
                self.thunks.insert((site, function), routine);
                routine
            } else {
                self.reach(function, span)?
            };
            found.push((Some(object).filter(|_| !is_direct), routine));
        }
        Ok(found)
    }

    /// A constant needs no `facts`.
    pub(super) fn evaluate(&self, facts: Option<&Facts>, operand: &Operand) -> Targets {
        match &operand.value {
            Value::Local(local) => {
                facts.map(|f| f.locals[local.index()].clone()).unwrap_or_default()
            }
            Value::Symbol(symbol) => Targets::start_of(self.symbols[symbol]),
            Value::Zero => Targets::null(),
            Value::Number(bits) if bits.is_zero() => Targets::null(),
            Value::Number(_) | Value::Bytes(_) => Targets::numeric(),
            Value::Aggregate(parts) => self.union(facts, parts).computed(),
            Value::Splat(lane) => self.evaluate(facts, lane).computed(),
            Value::Expression(op) => self.result_of(facts, op, &operand.ty),
        }
    }

    fn union<'o>(
        &self,
        facts: Option<&Facts>,
        operands: impl IntoIterator<Item = &'o Operand>,
    ) -> Targets {
        let mut all = Targets::default();
        for operand in operands {
            all.include(&self.evaluate(facts, operand));
        }
        all
    }

    /// For an op that touches no memory.
    fn result_of(&self, facts: Option<&Facts>, op: &Op, ty: &Type) -> Targets {
        match op {
            Op::Integer(Operator::Compare(_), _) | Op::Float { .. } => Targets::numeric(),
            Op::Phi(incoming) => self.union(facts, incoming.iter().map(|(value, _)| value)),
            Op::Select([condition, arms @ ..]) if condition.ty.width() == 1 => {
                self.union(facts, arms)
            }
            Op::Cast(Cast::Resize, only) if only.ty.width() == ty.width() => {
                self.evaluate(facts, only)
            }
            // LLVM makes a pointer of an integer in this way too.
            Op::ElementPointer { base: Operand { value: Value::Zero, .. }, indices, .. } => {
                self.union(facts, indices).computed()
            }
            Op::ElementPointer { ty, base, indices } => {
                let by = Displacement::of(facts.map(|facts| &*facts.routine), ty, indices);
                self.evaluate(facts, base).moved(by.map_or(Congruence::ANY, |by| by.congruence()))
            }
            _ => self.union(facts, op.operands()).computed(),
        }
    }
}
