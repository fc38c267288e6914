//! The state of lowering one kernel, and the ops that neither branch nor call.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::locals::Declaration;
use super::memory::{Address, Pointer};
use super::module::Module;
use super::offsets::Index;
use super::starts::Start;
use super::{arithmetic, composites, constants, floats, matrices, scalars};
use crate::base::Name;
use crate::base::bits::Bits;
use crate::frontend::shaders::storage::{Sites, WORD};
use crate::frontend::shaders::{Growth, Result};
use crate::kernel::ir::{Builder, LocalMemory, Value};
use crate::syntax::spirv::{Form, Lanewise, is_matrix_op};
use crate::syntax::{Attribute, Operand, Operation, Type, ValueId};

/// No function runs inside itself, so a function that is inlined again just binds its values anew.
pub struct Lowering<'a, 't> {
    pub module: &'a Module<'t>,
    pub builder: Builder,
    pub memories: &'a mut Vec<LocalMemory>,
    pub sites: Sites,
    pub globals: FxHashMap<Name, Pointer>,
    pub pointers: FxHashMap<ValueId, Pointer>,
    pub starts: FxHashMap<ValueId, Start<'t>>,
    /// Of regions, through calls.
    pub depth: usize,
    values: FxHashMap<ValueId, Rc<[Value]>>,
    constants: FxHashMap<ValueId, Vec<Bits>>,
    growth: &'a mut Growth,
    /// How many of the builder's values `growth` has been told of.
    counted: usize,
}

impl<'a, 't> Lowering<'a, 't> {
    pub fn new(
        module: &'a Module<'t>,
        builder: Builder,
        memories: &'a mut Vec<LocalMemory>,
        growth: &'a mut Growth,
    ) -> Self {
        let (sites, globals, pointers, starts, values, constants) = Default::default();
        Self {
            module,
            builder,
            memories,
            sites,
            globals,
            pointers,
            starts,
            depth: 0,
            values,
            constants,
            growth,
            counted: 0,
        }
    }

    /// Counts the values made since the last time, and `work` besides.
    pub fn grow(&mut self, op: &Operation, work: usize) -> Result<()> {
        let made = self.builder.function().values.len();
        self.growth.add(work + made - std::mem::replace(&mut self.counted, made), op.span)
    }

    pub fn ty(&self, value: ValueId) -> &'t Type {
        &self.module.tree[value].ty
    }

    /// Empty for a pointer.
    pub fn scalars(&self, operand: &Operand) -> Rc<[Value]> {
        self.values.get(&operand.value).cloned().unwrap_or_default()
    }

    /// Gives each value its share of the scalars.
    pub fn bind(&mut self, values: &[ValueId], mut all: &[Value]) {
        for &value in values {
            let own;
            (own, all) = all.split_at(scalars::count(self.ty(value)));
            if let (&[only], Some(name)) = (own, self.name(value)) {
                self.builder.name(only, name);
            }
            self.values.insert(value, own.into());
        }
    }

    /// The source's name, unless it is only a number.
    fn name(&self, value: ValueId) -> Option<Name> {
        self.module.tree[value].name.clone().filter(|name| name.parse::<u64>().is_err())
    }

    pub fn operation(&mut self, op: &Operation, form: Form) -> Result<()> {
        let pointer = match form {
            Form::AddressOf => {
                self.globals.get(op.required("variable", Attribute::as_symbol)?).cloned()
            }
            Form::Variable => Some(self.variable(op)?),
            Form::AccessChain => Some(self.access_chain(op)),
            Form::Store => {
                self.store(op.operands[0].value, &op.operands[1]);
                None
            }
            Form::CopyMemory => {
                let [target, source] = [0, 1].map(|i| &self.pointers[&op.operands[i].value]);
                let values = source.load(&mut self.builder, &mut self.sites);
                target.store(&mut self.builder, &mut self.sites, &values);
                None
            }
            _ => {
                let values = self.compute(op, form)?;
                self.bind(&op.results, &values);
                None
            }
        };
        self.pointers.extend(pointer.map(|pointer| (op.results[0], pointer)));
        Ok(())
    }

    /// The scalars of the op's one result.
    fn compute(&mut self, op: &Operation, form: Form) -> Result<Vec<Value>> {
        let owned: Vec<_> = op.operands.iter().map(|operand| self.scalars(operand)).collect();
        let operands: Vec<&[Value]> = owned.iter().map(|scalars| &**scalars).collect();
        let (name, result) = (op.mnemonic(), self.ty(op.results[0]));
        let lane_width = || scalars::widths(result.lane())[0];
        let (tree, builder) = (self.module.tree, &mut self.builder);
        let on_floats = match form {
            Form::Lanewise(Lanewise::Float(_) | Lanewise::FloatTest(_)) | Form::FloatVector => true,
            _ => form == Form::Convert && name.contains('F'),
        };
        if on_floats && is_matrix_op(name) {
            let types = Vec::from_iter(op.operands.iter().map(|operand| &tree[operand.value].ty));
            return Ok(matrices::lower(builder, name, &operands, &types));
        }
        if on_floats {
            let from = &tree[op.operands[0].value].ty;
            return Ok(floats::lower(builder, name, &operands, from, result));
        }
        Ok(match form {
            Form::Constant | Form::ReferenceOf | Form::Undef => {
                let bits = self.constant(op)?;
                let values = bits.iter().map(|bits| self.builder.constant(bits.clone())).collect();
                self.constants.insert(op.results[0], bits);
                values
            }
            Form::Load => self.pointers[&op.operands[0].value].load(builder, &mut self.sites),
            Form::ArrayLength => {
                let member = op.required("array_member", Attribute::as_usize)? as u64;
                let length = self.pointers[&op.operands[0].value].array_length(builder, member);
                let error = op.error("needs a buffer whose size is known");
                let help = "give the buffer's 32-bit words with --size NAME=N";
                vec![builder.integer(lane_width(), length.ok_or(error.with_help(help))? as i64)]
            }
            Form::Lanewise(_) => arithmetic::lanewise(builder, name, &operands),
            Form::Extended => arithmetic::extended(builder, name, operands[0], operands[1]),
            Form::Convert => arithmetic::convert(builder, name, operands[0], lane_width()),
            Form::Dot => {
                vec![arithmetic::dot(builder, name, [operands[0], operands[1]], lane_width())]
            }
            Form::CompositeConstruct => operands.concat(),
            Form::CompositeExtract => {
                operands[0][composites::named_part(op, &tree[op.operands[0].value].ty)?].into()
            }
            Form::CompositeInsert => {
                let mut whole = operands[1].to_vec();
                whole[composites::named_part(op, result)?].copy_from_slice(operands[0]);
                whole
            }
            Form::VectorExtractDynamic => {
                vec![composites::pick(builder, operands[0], operands[1][0])]
            }
            Form::VectorInsertDynamic => {
                composites::replace(builder, operands[0], operands[2][0], operands[1][0])
            }
            Form::VectorShuffle => composites::shuffle(builder, op, &operands.concat())?,
            _ => unreachable!("`{name}` computes no value"),
        })
    }

    /// `spirv.Undef` is zero.
    fn constant(&self, op: &Operation) -> Result<Vec<Bits>> {
        let ty = self.ty(op.results[0]);
        let value = match Form::of(op)? {
            Form::Undef => return Ok(scalars::widths(ty).into_iter().map(Bits::zero).collect()),
            Form::ReferenceOf => op.required("spec_const", Some)?,
            _ => op.required("value", Some)?,
        };
        constants::evaluate(&self.module.symbols, op, value, ty)
    }

    fn variable(&mut self, op: &Operation) -> Result<Pointer> {
        let (variable, start) = (op.results[0], self.starts[&op.results[0]]);
        let contents =
            if let Start::Table(table) = start { self.constant(table)? } else { Vec::new() };
        let (ty, _) = self.ty(variable).as_pointer().expect("variables were verified");
        let name = self.name(variable).unwrap_or_else(|| "local".into());
        let pointer =
            self.declare(Declaration { op, name, ty, contents: &contents, persistent: false })?;
        self.pointers.insert(variable, pointer.clone());
        match (start, op.operands.first()) {
            (Start::Cleared, _) => drop(self.clear(&pointer)),
            (Start::Filled, Some(initial)) => self.store(variable, initial),
            (Start::Filled | Start::Table(_), _) => {}
        }
        Ok(pointer)
    }

    pub fn declare(&mut self, declaration: Declaration<'_>) -> Result<Pointer> {
        let op = declaration.op;
        let (layout, address) = declaration.add(&mut self.builder, self.memories)?;
        let pointer = Pointer { layout, address: Address::Local(address) };
        self.grow(op, pointer.layout.size as usize).map(|()| pointer)
    }

    /// Says whether the pointer is to a whole variable, which alone can be cleared.
    pub fn clear(&mut self, pointer: &Pointer) -> bool {
        matches!(&pointer.address, Address::Local(address) if address.clear(&mut self.builder, &mut self.sites))
    }

    fn store(&mut self, target: ValueId, value: &Operand) {
        let pointer = self.pointers[&target].clone();
        let is_zero =
            self.constants.get(&value.value).is_some_and(|bits| bits.iter().all(Bits::is_zero));
        let is_table = matches!(self.starts.get(&target), Some(Start::Table(_)));
        if !(is_table || is_zero && self.clear(&pointer)) {
            let scalars = self.scalars(value);
            pointer.store(&mut self.builder, &mut self.sites, &scalars);
        }
    }

    /// A constant index that is out of range is left for the run to report, like a computed one.
    fn access_chain(&mut self, op: &Operation) -> Pointer {
        let base = self.pointers[&op.operands[0].value].clone();
        op.operands[1..].iter().fold(base, |pointer, index| {
            let known = self.constants.get(&index.value).map(|bits| bits[0].low_word());
            let index = match known.filter(|&known| known < pointer.layout.length()) {
                Some(known) => Index::Fixed(known),
                None => Index::Computed(self.builder.sign_resize(self.scalars(index)[0], WORD)),
            };
            pointer.step(&mut self.builder, index)
        })
    }
}
