//! Value names: their uses, their definitions and the types that each states.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Parser, Result};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::{Name, count};
use crate::syntax::{Operand, Operation, Type, Value, ValueId};

/// A name without `%`, and the number after `#`.
type Key<'a> = (&'a str, u32);

/// The names of one function or module.
#[derive(Default)]
pub(super) struct Scope<'a> {
    visible: FxHashMap<Key<'a>, ValueId>,
    /// In order, so that a region can take its own away when it ends.
    defined: Vec<Key<'a>>,
    /// Values that are used and not yet defined, with the first use that stated a type.
    forward_references: FxHashMap<ValueId, Option<Span>>,
}

impl Scope<'_> {
    pub(super) fn mark(&self) -> usize {
        self.defined.len()
    }

    pub(super) fn forget_since(&mut self, mark: usize) {
        for key in self.defined.drain(mark..) {
            self.visible.remove(&key);
        }
    }
}

impl<'a> Parser<'a> {
    /// `%x` or `%x#1`, which may be defined later.
    pub fn operand(&mut self) -> Result<Operand> {
        if !self.at("%") {
            return Err(self.expected("a value such as `%x`"));
        }
        let start = self.span();
        let name = self.sigil_name("%")?;
        let number = if self.on_same_line() && self.eat("#") { self.decimal()? } else { 0 };
        let span = self.span_from(start);
        let value = *self.scope.visible.entry((name, number)).or_insert_with(|| {
            let value = ValueId::new(self.values.len());
            self.values.push(Value { name: None, ty: Type::None, span });
            self.scope.forward_references.insert(value, None);
            value
        });
        Ok(Operand { value, span })
    }

    /// Any number of operands between commas.
    pub fn operands(&mut self) -> Result<Vec<Operand>> {
        if self.at("%") { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// Appends an operand to the op, and checks that its value has the type `ty`.
    pub fn add_operand(&mut self, op: &mut Operation, operand: Operand, ty: &Type) -> Result<()> {
        op.operands.push(operand);
        let value = &mut self.values[operand.value.index()];
        let (span, label) = match self.scope.forward_references.get_mut(&operand.value) {
            Some(first_use @ None) => {
                (*first_use, value.ty) = (Some(operand.span), ty.clone());
                return Ok(());
            }
            Some(Some(first_use)) => (*first_use, "first used here"),
            None => (value.span, "defined here"),
        };
        if value.ty == *ty {
            return Ok(());
        }
        let actual = &self.values[operand.value.index()].ty;
        self.report(self.type_mismatch(operand.span, ty, actual).with_label(span, label))
    }

    /// `add_operand` for each operand, with the type at its position.
    pub fn add_operands(
        &mut self,
        op: &mut Operation,
        operands: &[Operand],
        types: &[Type],
    ) -> Result<()> {
        if operands.len() != types.len() {
            let (operands, types) = (count(operands.len(), "operand"), count(types.len(), "type"));
            return Err(op.error(format!("has {operands} but {types} for them")));
        }
        operands.iter().zip(types).try_for_each(|(&operand, ty)| self.add_operand(op, operand, ty))
    }

    /// `add_operand` for operands of one type.
    pub fn add_operands_of(
        &mut self,
        op: &mut Operation,
        operands: &[Operand],
        ty: &Type,
    ) -> Result<()> {
        operands.iter().try_for_each(|&operand| self.add_operand(op, operand, ty))
    }

    /// `none` for a value that nothing has defined or given a type yet.
    pub fn type_of(&self, value: ValueId) -> &Type {
        &self.values[value.index()].ty
    }

    pub fn add_result(&mut self, op: &mut Operation, ty: Type) {
        op.results.push(self.new_value(ty, op.span));
    }

    pub fn add_results(&mut self, op: &mut Operation, types: impl IntoIterator<Item = Type>) {
        types.into_iter().for_each(|ty| self.add_result(op, ty));
    }

    pub(super) fn new_value(&mut self, ty: Type, span: Span) -> ValueId {
        self.values.push(Value { name: None, ty, span });
        ValueId::new(self.values.len() - 1)
    }

    /// Binds `key` to the value just made. After a forward reference, the value that stood for it is
    /// kept instead.
    pub(super) fn define(
        &mut self,
        key: Key<'a>,
        name: Name,
        span: Span,
        made: ValueId,
    ) -> Result<ValueId> {
        self.scope.defined.push(key);
        let ty = self.values[made.index()].ty.clone();
        let id = match self.scope.visible.entry(key) {
            Entry::Vacant(entry) => *entry.insert(made),
            Entry::Occupied(entry) => *entry.get(),
        };
        if id != made {
            let earlier = &self.values[id.index()];
            match self.scope.forward_references.remove(&id) {
                None => {
                    let message = format!("`%{}` is defined twice", excerpt(key.0));
                    let error = Diagnostic::error(span, message);
                    return self
                        .report(error.with_label(earlier.span, "first defined here"))
                        .map(|()| made);
                }
                Some(Some(first_use)) if earlier.ty != ty => {
                    let error = self.type_mismatch(first_use, &earlier.ty, &ty);
                    self.report(error.with_label(span, "defined here"))?;
                }
                Some(_) => {}
            }
        }
        self.values[id.index()] = Value { name: Some(name), ty, span };
        Ok(id)
    }

    fn type_mismatch(&self, used: Span, stated: &Type, actual: &Type) -> Diagnostic {
        let (name, stated, actual) = (excerpt(self.source(used)), excerpt(stated), excerpt(actual));
        Diagnostic::error(used, format!("`{name}` has type `{actual}`, but is used as `{stated}`"))
    }

    pub(super) fn check_all_defined(&mut self) -> Result<()> {
        let mut undefined: Vec<_> =
            self.scope.forward_references.drain().map(|(value, _)| value).collect();
        undefined.sort();
        undefined.into_iter().try_for_each(|value| {
            let span = self.values[value.index()].span;
            let message = format!("`{}` is not defined", excerpt(self.source(span)));
            self.report(Diagnostic::error(span, message))
        })
    }
}
