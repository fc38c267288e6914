//! The ops that give another view of a memref, or that ask about one. They move no data.

use super::Result;
use super::bindings::{Binding, Bound, View};
use super::layout::{Layout, bytes, is_plain};
use super::reader::{Reader, split_operands};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::operator::{Operator, Predicate};
use crate::base::types::INDEX_WIDTH;
use crate::kernel::ir::{MemoryRef, Value};
use crate::syntax::{AffineTerm, Attribute, DYNAMIC, Operand, Operation, Type, ValueId};

impl Reader<'_, '_, '_> {
    pub fn layout(&self, value: ValueId) -> Result<Layout> {
        Layout::of(&self.tree[value].ty, self.tree[value].span)
    }

    /// The layout that a memref's type gives, and its view.
    pub fn view(&mut self, memref: Operand) -> Result<(Layout, View)> {
        let layout = Layout::of(&self.tree[memref.value].ty, memref.span)?;
        let view = match self.binding(memref)? {
            Binding::View(_, view) => View::clone(&view),
            _ => View::new(&mut self.builder, &layout, &[]),
        };
        Ok((layout, view))
    }

    /// Completes a view of these sizes, whose rows follow each other closely where `layout` is open.
    pub fn dense_view(&mut self, layout: &Layout, sizes: Vec<Value>) -> View {
        let (mut view, mut row) = (View::new(&mut self.builder, layout, &[]), self.index(1));
        for ((stride, given), &size) in
            view.strides.iter_mut().zip(&layout.strides).zip(&sizes).rev()
        {
            *stride = if given.is_some() { *stride } else { row };
            row = self.times(*stride, size);
        }
        View { sizes, ..view }
    }

    /// The sizes of `layout`, with `open` for those that it leaves open.
    pub fn sizes(
        &mut self,
        op: &Operation,
        layout: &Layout,
        mut open: &[Operand],
    ) -> Result<Vec<Value>> {
        let numbers = Vec::from_iter(layout.sizes.iter().map(|size| size.unwrap_or(DYNAMIC)));
        let sizes = self.fill(op, &numbers, &mut open)?;
        if open.is_empty() {
            Ok(sizes)
        } else {
            Err(op.error("takes one operand for each dynamic size"))
        }
    }

    /// The list of numbers in the attribute `name`, with the next of `values` for each dynamic one.
    pub fn mixed(
        &mut self,
        op: &Operation,
        name: &str,
        values: &mut &[Operand],
    ) -> Result<Vec<Value>> {
        self.fill(op, &op.required(name, Attribute::as_numbers)?, values)
    }

    fn fill(
        &mut self,
        op: &Operation,
        numbers: &[i64],
        values: &mut &[Operand],
    ) -> Result<Vec<Value>> {
        let entry = |&number: &i64| match number {
            DYNAMIC => {
                let value =
                    values.split_off(..1).ok_or_else(|| op.error("has too few operands"))?;
                Ok(self.indices(op, value)?[0])
            }
            _ => Ok(self.index(number)),
        };
        numbers.iter().map(entry).collect()
    }

    fn misfit(&self, op: &Operation) -> Diagnostic {
        let [from, to] =
            [op.operands[0].value, op.results[0]].map(|value| excerpt(&self.tree[value].ty));
        op.error(format!("cannot turn `{from}` into `{to}`"))
    }

    /// The ops whose first operand and only result are views of one memory.
    pub fn change_view(&mut self, op: &Operation) -> Result<()> {
        let ([source], mut rest) = split_operands(op, [1])?;
        let (source, name) = (source[0], op.mnemonic());
        if name == "assume_alignment" && op.results.is_empty() {
            return self.lookup(source).map(drop);
        }
        op.expect_counts(op.operands.len(), 1)?;
        let (from, to) =
            (Layout::of(&self.tree[source.value].ty, source.span)?, self.layout(op.results[0])?);
        let keeps_shape = matches!(name, "cast" | "memory_space_cast" | "assume_alignment");
        let regroups = matches!(name, "collapse_shape" | "expand_shape" | "reshape");
        let agree = |(a, b): (&Option<i64>, &Option<i64>)| a.zip(*b).is_none_or(|(a, b)| a == b);
        let total =
            |layout: &Layout| layout.sizes.iter().try_fold(1i64, |n, &size| n.checked_mul(size?));
        let fits = match name {
            _ if keeps_shape => {
                from.sizes.len() == to.sizes.len() && from.sizes.iter().zip(&to.sizes).all(agree)
            }
            _ => !regroups || agree((&total(&from), &total(&to))),
        };
        if !fits || from.element != to.element && !matches!(name, "view" | "type_cast") {
            return Err(self.misfit(op));
        }
        if from.map != to.map || from.map.is_some() && !keeps_shape {
            let help = "make the layouts plain with `mlir-opt --normalize-memrefs`";
            return Err(op.error("needs layouts with strides").with_help(help));
        }
        let binding = self.binding(source)?;
        if (keeps_shape || regroups)
            && is_plain(&self.tree[op.results[0]].ty)
            && matches!(binding, Binding::Plain(_))
        {
            self.bind(op.results[0], binding);
            return Ok(());
        }
        let (_, view) = self.view(source)?;
        let changed = match name {
            "subview" => self.subview(op, view, &to, rest)?,
            "reinterpret_cast" => {
                let offset = self.mixed(op, "static_offsets", &mut rest)?.first().copied();
                let sizes = self.mixed(op, "static_sizes", &mut rest)?;
                let strides = self.mixed(op, "static_strides", &mut rest)?;
                offset.map(|offset| View { offset, sizes, strides, ..view })
            }
            "subindex" => self.subindex(op, view, &to, rest)?,
            "transpose" => transposed(op, view)?,
            "collapse_shape" => self.collapsed(op, view, &from)?,
            "expand_shape" => self.expanded(op, view, &to, rest)?,
            "view" => self.view_of_bytes(op, view, (&from, &to))?,
            "reshape" | "type_cast" => {
                let sizes = self.reshaped_sizes(op, &view, &to)?;
                let skipped = self.scaled(view.offset, from.element.count() as i64);
                let shift = self.plus(view.shift, skipped);
                Some(View { shift, ..self.dense_view(&to, sizes) })
            }
            _ => Some(view),
        };
        let rank = to.sizes.len();
        let changed = changed.filter(|view| view.sizes.len() == rank && view.strides.len() == rank);
        let changed = changed.ok_or_else(|| self.misfit(op))?;
        self.bind(op.results[0], Binding::View(self.lookup(source)?, changed.into()));
        Ok(())
    }

    fn subview(
        &mut self,
        op: &Operation,
        view: View,
        to: &Layout,
        mut rest: &[Operand],
    ) -> Result<Option<View>> {
        let starts = self.mixed(op, "static_offsets", &mut rest)?;
        let sizes = self.mixed(op, "static_sizes", &mut rest)?;
        let steps = self.mixed(op, "static_strides", &mut rest)?;
        if [&starts, &sizes, &steps].iter().any(|list| list.len() != view.sizes.len()) {
            return Ok(None);
        }
        let offset = self.position(&view, &starts);
        let mut part = View { shift: view.shift, offset, sizes: Vec::new(), strides: Vec::new() };
        // The result may leave out dimensions of size 1.
        for (at, given) in
            op.required("static_sizes", Attribute::as_numbers)?.into_iter().enumerate()
        {
            if to.sizes.get(part.sizes.len()).map(|size| size.unwrap_or(DYNAMIC)) == Some(given) {
                part.sizes.push(sizes[at]);
                part.strides.push(self.times(view.strides[at], steps[at]));
            } else if given != 1 {
                return Ok(None);
            }
        }
        Ok(Some(part))
    }

    /// The rows from an index on, or that one row if the result has a dimension less.
    fn subindex(
        &mut self,
        op: &Operation,
        mut view: View,
        to: &Layout,
        rest: &[Operand],
    ) -> Result<Option<View>> {
        let indices = self.indices(op, rest)?;
        let (Some(&index), Some(&stride)) = (indices.first(), view.strides.first()) else {
            return Ok(None);
        };
        // The result's type has no offset, so the memory itself is taken to start later.
        let skipped = self.times(index, stride);
        let scalars = self.scaled(skipped, to.element.count() as i64);
        let words = self.words_for(op, op.operands[0], scalars)?;
        view.shift = self.plus(view.shift, words);
        if to.sizes.len() < view.sizes.len() {
            view.sizes.remove(0);
            view.strides.remove(0);
        } else {
            view.sizes[0] = self.builder.binary(Operator::Sub, view.sizes[0], index);
        }
        Ok(Some(view))
    }

    fn collapsed(&mut self, op: &Operation, view: View, from: &Layout) -> Result<Option<View>> {
        let Some(groups) = groups(op, view.sizes.len())? else { return Ok(None) };
        let (mut sizes, mut strides) = (Vec::new(), Vec::new());
        for group in groups {
            sizes.push(self.product(&view.sizes[group.clone()]));
            // The stride of a dimension of size 1 means nothing.
            let inner = group.clone().rfind(|&at| from.sizes[at] != Some(1)).unwrap_or(group.start);
            strides.push(view.strides[inner]);
        }
        Ok(Some(View { sizes, strides, ..view }))
    }

    fn expanded(
        &mut self,
        op: &Operation,
        view: View,
        to: &Layout,
        mut rest: &[Operand],
    ) -> Result<Option<View>> {
        let sizes = match op.attributes.get("static_output_shape") {
            Some(_) => self.mixed(op, "static_output_shape", &mut rest)?,
            None => self.sizes(op, to, rest)?,
        };
        let groups = groups(op, sizes.len())?.filter(|groups| groups.len() == view.sizes.len());
        let Some(groups) = groups else { return Ok(None) };
        let mut strides = vec![self.index(1); sizes.len()];
        for (group, &innermost) in groups.into_iter().zip(&view.strides) {
            group.rev().fold(innermost, |stride, at| {
                strides[at] = stride;
                self.times(stride, sizes[at])
            });
        }
        Ok(Some(View { sizes, strides, ..view }))
    }

    /// One open size follows from the others, and so keeps its bounds. Several are loaded.
    fn reshaped_sizes(&mut self, op: &Operation, from: &View, to: &Layout) -> Result<Vec<Value>> {
        let known = Vec::from_iter(to.sizes.iter().flatten().map(|&size| self.index(size)));
        let size = |(at, size): (usize, &Option<i64>)| {
            if let Some(size) = *size {
                return Ok(self.index(size));
            }
            if known.len() + 1 == to.sizes.len() {
                let (total, others) = (self.product(&from.sizes), self.product(&known));
                return Ok(self.builder.binary(Operator::DivU, total, others));
            }
            let ([_, shape], _) = split_operands(op, [1, 1])?;
            let (shape, at) = (self.memref(shape[0])?, self.index(at as i64));
            if shape.layout.sizes.len() != 1 {
                return Err(op.error("needs its shape in a memref of one dimension"));
            }
            let address = self.addresses(op, &shape, &[at])?[0];
            let size = self.load(op, &shape, address)?;
            Ok(self.builder.resize(size, INDEX_WIDTH))
        };
        to.sizes.iter().enumerate().map(size).collect()
    }

    fn view_of_bytes(
        &mut self,
        op: &Operation,
        view: View,
        (from, to): (&Layout, &Layout),
    ) -> Result<Option<View>> {
        if from.element.ty.width() != 8 || from.element.count() != 1 || from.sizes.len() != 1 {
            return Ok(None);
        }
        let ([memory, start], open) = split_operands(op, [1, 1])?;
        let (mut start, sizes) = (self.indices(op, start)?[0], self.sizes(op, to, open)?);
        // `allocate` has given such a buffer words of the views' type.
        if self.retyped.contains(&memory[0].value) {
            let bytes = bytes(to.element.ty.width());
            let [low_bits, zero, shift] =
                [bytes - 1, 0, bytes.ilog2()].map(|n| self.index(n.into()));
            let rest = self.builder.binary(Operator::And, start, low_bits);
            let is_aligned = self.builder.compare(Predicate::Eq, rest, zero);
            self.builder.assert(is_aligned, "the view is not aligned to its elements".into());
            start = self.builder.binary(Operator::ShrS, start, shift);
        }
        let skipped = self.plus(view.shift, view.offset);
        Ok(Some(View { shift: self.plus(skipped, start), ..self.dense_view(to, sizes) }))
    }

    pub fn extract_metadata(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1, op.results.len())?;
        let (layout, view) = self.view(op.operands[0])?;
        op.expect_counts(1, 1 + view.fields().count())?;
        let base = self.layout(op.results[0])?;
        if layout.map.is_some() || !base.sizes.is_empty() || base.element != layout.element {
            return Err(self.misfit(op));
        }
        let whole = View { shift: view.shift, ..View::new(&mut self.builder, &base, &[]) };
        self.bind(op.results[0], Binding::View(self.lookup(op.operands[0])?, whole.into()));
        self.define_indices(op, &op.results[1..], &Vec::from_iter(view.fields()))
    }

    /// `dim`, `rank`, and the pointer that the deallocation passes compare: it differs between
    /// memories, and has every alignment.
    pub fn query(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1 + usize::from(op.mnemonic() == "dim"), 1)?;
        let (_, view) = self.view(op.operands[0])?;
        let answer = match op.mnemonic() {
            "rank" => self.index(view.sizes.len() as i64),
            "dim" => {
                let (asked, mut answer) = (self.indices(op, &op.operands[1..])?[0], self.index(0));
                for (position, extent) in (0..).zip(view.sizes) {
                    let position = self.index(position);
                    let hit = self.builder.compare(Predicate::Eq, asked, position);
                    answer = self.builder.select(hit, extent, answer);
                }
                answer
            }
            _ => {
                let tag = self.values(&op.operands)?[0];
                let (tag, one) = (self.builder.resize(tag, INDEX_WIDTH), self.index(1));
                let number = self.plus(tag, one);
                self.scaled(number, 1 << 32)
            }
        };
        self.define_indices(op, &op.results, &[answer])
    }

    /// `memory` as the whole of a memref of type `ty`, whose sizes are static.
    pub fn whole(&mut self, memory: MemoryRef, ty: &Type, layout: &Layout) -> Binding {
        match is_plain(ty) {
            true => Binding::Plain(Bound::Memory(memory)),
            false => Binding::View(
                Bound::Memory(memory),
                View::new(&mut self.builder, layout, &[]).into(),
            ),
        }
    }
}

fn transposed(op: &Operation, view: View) -> Result<Option<View>> {
    let source = |terms: &Vec<AffineTerm>| match terms[..] {
        [AffineTerm::Input(at)] => Some((*view.sizes.get(at)?, view.strides[at])),
        _ => None,
    };
    let order = super::affine::map_named(op, "permutation")?.results.iter();
    let dimensions: Option<(Vec<_>, Vec<_>)> = order.map(source).collect();
    Ok(dimensions.map(|(sizes, strides)| View { sizes, strides, ..view }))
}

/// The dimensions of the longer shape that make each of the shorter, if they are its `rank` in order.
fn groups(op: &Operation, rank: usize) -> Result<Option<Vec<std::ops::Range<usize>>>> {
    let lists = |all: &Attribute| all.as_array()?.iter().map(Attribute::as_numbers).collect();
    let (lists, mut end): (Vec<Vec<i64>>, _) = (op.required("reassociation", lists)?, 0);
    let in_order = lists.iter().flatten().copied().eq(0..rank as i64);
    let fits = lists.is_empty() || in_order && lists.iter().all(|list| !list.is_empty());
    let group = |list: &Vec<i64>| {
        end += list.len();
        end - list.len()..end
    };
    Ok(fits.then(|| lists.iter().map(group).collect()))
}
