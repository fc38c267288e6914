//! The instructions that are not calls. One on vectors becomes one for each lane.

use super::access::{join, splice};
use super::pointers::{INDEX_WIDTH, Pointer};
use super::{Held, Lowering};
use crate::base::diagnostic::excerpt;
use crate::base::float::{FloatOp, FloatOperator, Rounding};
use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::test;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::{Displacement, Origin, Targets};
use crate::frontend::llvm::routine::{are_alike, format_of};
use crate::frontend::llvm::storage::addresses;
use crate::kernel::ir::{Builder, Value};
use crate::syntax::llvm::{self, Cast, Op, Operand, Type};

impl Lowering<'_> {
    /// `ty` and `targets` are those of the result. A phi is defined with its block.
    pub(super) fn op(&mut self, op: &Op, ty: &Type, targets: &Targets) -> Result<Option<Held>> {
        let pointer = match op {
            Op::Phi(_) => return Ok(None),
            Op::Store { value, pointer, alignment } => {
                let (bits, bytes) = (self.bits(value)?, value.ty.stored_bytes());
                let bits = self.builder.resize(bits, 8 * bytes as u32);
                let pointer = self.accessed(pointer, &value.ty, *alignment)?;
                return self.store(&pointer, bits).map(|()| None);
            }
            Op::Alloca { .. } => self.constant_pointer(targets.clone()),
            Op::ElementPointer { ty, base, indices } => {
                self.element_pointer(ty, base, indices, targets)?
            }
            Op::Select([condition, set, clear])
                if ty.is_pointer() && are_alike(&set.ty, &clear.ty) =>
            {
                let condition = self.bits(condition)?;
                let arms = self.send(set, targets)?.into_iter().zip(self.send(clear, targets)?);
                let parts = Vec::from_iter(arms.map(|(a, b)| self.builder.select(condition, a, b)));
                self.receive_pointer(targets, &mut parts.into_iter())
            }
            Op::Cast(_, only) if ty.is_pointer() && only.ty.is_pointer() => self.pointer(only)?,
            _ => {
                let bits = self.number(op, ty)?.ok_or_else(|| self.malformed())?;
                return self.hold(bits, ty, targets).map(Some);
            }
        };
        Ok(Some(Held::Pointer(pointer)))
    }

    /// The pointer of a load or a store of this type.
    fn accessed(&mut self, pointer: &Operand, ty: &Type, alignment: u64) -> Result<Pointer> {
        let (pointer, all) = (self.pointer(pointer)?, &self.context.analysis.objects);
        let mut objects = pointer.targets.objects.iter().map(|object| &all[object.index()]);
        if ty.is_pointer()
            && let Some(outside) = objects.find(|object| matches!(object.origin, Origin::Argument))
        {
            let message = format!(
                "a pointer cannot be kept in `{}`, which lies outside",
                excerpt(&outside.name)
            );
            return Err(self.error(message).with_help(
                "a circuit has no addresses: pass each array as a parameter, and keep an index",
            ));
        }
        Ok(self.aligned(pointer, alignment, ty.stored_bytes()))
    }

    fn element_pointer(
        &mut self,
        ty: &Type,
        base: &Operand,
        indices: &[Operand],
        targets: &Targets,
    ) -> Result<Pointer> {
        let by =
            Displacement::of(Some(self.routine), ty, indices).ok_or_else(|| self.malformed())?;
        let mut terms = Vec::new();
        for (index, factor) in by.terms {
            // LLVM may put anything in the top bits of a result that the factor shifts out.
            let is_computed = matches!(self.routine.definition(index), Some(Op::Integer(..)));
            let kept = INDEX_WIDTH - if is_computed { factor.trailing_zeros().min(32) } else { 0 };
            let index = self.bits(index)?;
            let index = self.builder.resize(index, kept.min(self.builder.width(index)));
            terms.push((self.builder.sign_resize(index, INDEX_WIDTH), factor));
        }
        if matches!(base.value, llvm::Value::Zero) {
            let address = self.sum(terms, by.constant);
            return self.pointer_at(address, targets);
        }
        let base = self.pointer(base)?;
        Ok(self.displace(&base, &terms, by.constant))
    }

    /// The lanes of a vector, or a scalar alone.
    pub(super) fn lanes(&mut self, operand: &Operand) -> Result<Vec<Value>> {
        let (whole, (lane, count)) = (self.bits(operand)?, operand.ty.lanes());
        let width = lane.width() as u32;
        Ok((0..count as u32).map(|at| self.builder.extract(whole, at * width, width)).collect())
    }

    /// Gives `apply` one lane of each operand, and the width of the result's lanes. A scalar operand
    /// goes to every lane. None if the operands do not fit.
    pub(super) fn lane_by_lane<'o>(
        &mut self,
        operands: impl IntoIterator<Item = &'o Operand>,
        ty: &Type,
        apply: impl Fn(&mut Builder, &[Value], u32) -> Option<Value>,
    ) -> Result<Option<Value>> {
        let operands = operands.into_iter().map(|operand| self.lanes(operand));
        let (operands, (lane, count)) = (operands.collect::<Result<Vec<_>>>()?, ty.lanes());
        let one = |at: usize| {
            let own =
                |lanes: &Vec<Value>| lanes.get(if lanes.len() == 1 { 0 } else { at }).copied();
            let operands = operands.iter().map(own).collect::<Option<Vec<_>>>()?;
            apply(&mut self.builder, &operands, lane.width() as u32)
        };
        let lanes = (0..count as usize).map(one).collect::<Option<_>>();
        Ok(lanes.map(|lanes| join(&mut self.builder, lanes)))
    }

    fn apply<'o>(
        &mut self,
        operator: Operator,
        operands: impl IntoIterator<Item = &'o Operand>,
        ty: &Type,
    ) -> Result<Option<Value>> {
        self.lane_by_lane(operands, ty, |builder, lanes, width| {
            Some(builder.apply(operator, lanes, width))
        })
    }

    /// The bits of a result. None if the operands do not fit.
    fn number(&mut self, op: &Op, ty: &Type) -> Result<Option<Value>> {
        let width = ty.width() as u32;
        Ok(Some(match op {
            Op::Load { pointer, alignment } => {
                let pointer = self.accessed(pointer, ty, *alignment)?;
                let bytes = self.load(&pointer, ty.stored_bytes())?;
                self.builder.resize(bytes, width)
            }
            Op::Integer(Operator::Compare(predicate), [a, b]) if a.ty.is_pointer() => {
                let (a, b) = (self.pointer(a)?, self.pointer(b)?);
                self.compare_pointers(*predicate, a, b)
            }
            Op::Integer(Operator::Sub, [a, b]) if ty.lanes().1 == 1 => {
                let (a, b) = (self.bits(a)?, self.bits(b)?);
                self.difference(a, b).unwrap_or_else(|| self.builder.binary(Operator::Sub, a, b))
            }
            Op::Integer(operator, operands) => return self.apply(*operator, operands, ty),
            Op::Select(operands) => return self.apply(Operator::Select, operands, ty),
            &Op::Float { op, ref operands, reassociates } => {
                let Some(format) = format_of(&operands[0].ty) else { return Ok(None) };
                let reassociates = reassociates && matches!(op, FloatOp::Add | FloatOp::Sub);
                return self.apply(
                    Operator::Float(FloatOperator { op, format, reassociates }),
                    operands,
                    ty,
                );
            }
            Op::Cast(cast, only) => return self.cast(*cast, only, ty),
            Op::ExtractValue { whole, low } => {
                let whole = self.bits(whole)?;
                self.builder.extract(whole, *low as u32, width)
            }
            Op::InsertValue { whole, part, low } => {
                let (whole, part) = (self.bits(whole)?, self.bits(part)?);
                splice(&mut self.builder, whole, part, *low as u32)
            }
            Op::ExtractElement { vector, index } => {
                let (lanes, index) = (self.lanes(vector)?, self.lane_index(index)?);
                (1..).zip(&lanes[1..]).fold(lanes[0], |other, (at, &lane)| {
                    let is_it = test(&mut self.builder, index, Predicate::Eq, at);
                    self.builder.select(is_it, lane, other)
                })
            }
            Op::InsertElement { vector, element, index } => {
                let (lanes, new, index) =
                    (self.lanes(vector)?, self.bits(element)?, self.lane_index(index)?);
                let lanes = Vec::from_iter((0..).zip(lanes).map(|(at, old)| {
                    let is_it = test(&mut self.builder, index, Predicate::Eq, at);
                    self.builder.select(is_it, new, old)
                }));
                join(&mut self.builder, lanes)
            }
            Op::Shuffle { first, second, mask } => {
                let all = [self.lanes(first)?, self.lanes(second)?].concat();
                let picks = addresses::constant(self.context.analysis, mask, self.builder.span)?;
                let each = mask.ty.lanes().0.width() as u32;
                let pick =
                    |at: u32| all.get(picks.extract(at * each, each).low_word() as usize).copied();
                let Some(lanes) = (0..mask.ty.lanes().1 as u32).map(pick).collect() else {
                    return Ok(None);
                };
                join(&mut self.builder, lanes)
            }
            Op::Phi(_)
            | Op::Alloca { .. }
            | Op::Store { .. }
            | Op::ElementPointer { .. }
            | Op::Call { .. }
            | Op::Unsupported(_) => return Ok(None),
        }))
    }

    fn lane_index(&mut self, index: &Operand) -> Result<Value> {
        self.bits(index).map(|index| self.builder.resize(index, 32))
    }

    fn cast(&mut self, cast: Cast, only: &Operand, ty: &Type) -> Result<Option<Value>> {
        let (from, to) = (format_of(&only.ty), format_of(ty));
        let operator = match cast {
            Cast::Resize if only.ty.width() == ty.width() => return self.bits(only).map(Some),
            Cast::Resize if only.ty.width() > ty.width() => Some(Operator::Extract { low: 0 }),
            Cast::Resize => Some(Operator::ZeroExtend),
            Cast::SignExtend => Some(Operator::SignExtend),
            Cast::Float => from.zip(to).map(|(from, to)| {
                Operator::Float(FloatOp::Convert(to, Rounding::NearestEven).of(from))
            }),
            Cast::FloatToInteger { signed } => {
                from.map(|from| Operator::Float(FloatOp::ToInteger { signed }.of(from)))
            }
            Cast::IntegerToFloat { signed } => {
                to.map(|to| Operator::Float(FloatOp::FromInteger { signed }.of(to)))
            }
        };
        operator.map_or(Ok(None), |operator| self.apply(operator, [only], ty))
    }
}
