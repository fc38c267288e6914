//! Verifies the operands, results and attributes of each op inside a function.

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matrices;
use super::scalars::{self, float_lanes, lanes, unsupported, unsupported_value};
use super::symbols::{Symbols, global_type};
use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::base::float::Format;
use crate::frontend::shaders::Result;
use crate::frontend::types::constant;
use crate::syntax::spirv::{self, ChainIndex, Form, Lanewise, Shape};
use crate::syntax::{Attribute, FunctionType, Operation, Tree, Type, ValueId};

pub struct Typing<'a> {
    tree: &'a Tree,
    symbols: &'a Symbols<'a>,
    constants: FxHashMap<ValueId, &'a BigInt>,
    /// The function's.
    results: &'a [Type],
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty.shape(), Shape::Integer(_))
}

fn is_vector(ty: &Type) -> bool {
    matches!(ty.shape(), Shape::Vector { .. })
}

fn points_to(pointer: &Type, ty: &Type) -> bool {
    pointer.as_pointer().is_some_and(|(pointee, _)| pointee == ty)
}

impl<'a> Typing<'a> {
    pub fn new(
        tree: &'a Tree,
        symbols: &'a Symbols<'a>,
        operations: &[&'a Operation],
        results: &'a [Type],
    ) -> Self {
        let constants = operations.iter().filter(|op| Form::of(op) == Ok(Form::Constant));
        let constants = constants.filter_map(|op| {
            Some((*op.results.first()?, op.attributes.get("value")?.as_integer()?))
        });
        Self { tree, symbols, constants: constants.collect(), results }
    }

    pub fn check(&self, op: &Operation) -> Result<()> {
        let form = Form::of(op)?;
        let operands: Vec<&Type> = op.operands.iter().map(|o| &self.tree[o.value].ty).collect();
        let results: Vec<&Type> = op.results.iter().map(|&result| &self.tree[result].ty).collect();
        check_regions_and_successors(op, form)?;
        if form != Form::AccessChain {
            check_supported(op, form, operands.iter().chain(&results).copied())?;
        }
        if self.fits(op, form, &operands, &results)? {
            return Ok(());
        }
        let [inputs, results] = [operands, results].map(|all| all.into_iter().cloned().collect());
        Err(op
            .error(format!("cannot have the type `{}`", excerpt(FunctionType { inputs, results }))))
    }

    /// An error says more than that the types do not fit.
    fn fits(
        &self,
        op: &Operation,
        form: Form,
        operands: &[&Type],
        results: &[&Type],
    ) -> Result<bool> {
        use Form::*;
        Ok(match (form, operands, results) {
            (Module | Function | GlobalVariable | SpecConstant | SpecConstantComposite, ..)
            | (EntryPoint | ExecutionMode | ModuleEnd, ..) => {
                return Err(op.error("cannot stand inside a function"));
            }
            (Constant, [], [result]) => {
                let stated = op.required("value", Some)?.ty();
                stated.is_none_or(|ty| ty == *result || matches!(ty, Type::Tensor(_)))
            }
            (ReferenceOf, [], [_]) => {
                op.required("spec_const", Attribute::as_symbol).map(|_| true)?
            }
            (Undef, [], [_]) | (Unreachable, [], []) | (Merge | Branch, _, []) => true,
            (Selection | Loop | SpecConstantOperation, [], _) => true,
            (Lanewise(kind), _, [result]) => lanewise_fits(kind, operands, result),
            (Extended, [a, b], [result]) => {
                matches!(result.shape(), Shape::Struct([_, _]))
                    && lanes(a).is_some()
                    && scalars::parts(result).chain([*b]).all(|ty| lanes(ty) == lanes(a))
            }
            (Convert, [from], [to]) => conversion_fits(op.mnemonic(), from, to),
            (FloatVector, _, [result]) if spirv::is_matrix_op(op.mnemonic()) => {
                matrices::fits(op.mnemonic(), operands, result)
            }
            (FloatVector, _, [result]) => float_vector_fits(op.mnemonic(), operands, result),
            (Dot, [a, b], [result]) => {
                let is_packed = is_integer(a) && lanes(a) == Some((1, 32));
                (is_packed || lanes(a).is_some_and(|(count, _)| count > 1))
                    && lanes(a) == lanes(b)
                    && is_integer(result)
            }
            (CompositeConstruct, _, [result]) if is_vector(result) => {
                operands.iter().all(|ty| ty.lane() == result.lane())
                    && operands.iter().map(|ty| scalars::count(ty)).sum::<usize>()
                        == scalars::count(result)
            }
            (CompositeConstruct, [_, ..], [result]) => {
                scalars::parts(result).eq(operands.iter().copied())
            }
            (CompositeExtract, [whole], [part]) => spirv::indexed_part(op, whole)? == *part,
            (CompositeInsert, [part, whole], [result]) => {
                spirv::indexed_part(op, whole)? == *part && whole == result
            }
            (VectorExtractDynamic, [vector, index], [lane]) => {
                is_vector(vector) && is_integer(index) && vector.lane() == *lane
            }
            (VectorInsertDynamic, [vector, lane, index], [result]) => {
                is_vector(vector) && is_integer(index) && vector.lane() == *lane && vector == result
            }
            (VectorShuffle, [a, b], [result]) => {
                [a, b, result].iter().all(|ty| is_vector(ty) && ty.lane() == a.lane())
                    && components(op, scalars::count(a) + scalars::count(b))?.len()
                        == scalars::count(result)
            }
            (AddressOf, [], [result]) => {
                let global = self.symbols.named_by(op, "variable", GlobalVariable)?;
                result.as_pointer() == Some(global_type(global)?)
            }
            (Variable, [] | [_], [result]) => variable_fits(op, operands.first().copied(), result)?,
            (AccessChain, [base, ..], [result]) => {
                self.access_chain(op, base, result).map(|()| true)?
            }
            (ArrayLength, [block], [result]) => {
                let member = op.required("array_member", Attribute::as_usize)? as u64;
                let array = block.as_pointer().and_then(|(block, _)| block.part(member));
                array.is_some_and(|ty| matches!(ty.shape(), Shape::Array { length: None, .. }))
                    && is_integer(result)
            }
            (Load, [pointer], [value]) => points_to(pointer, value) && value.as_pointer().is_none(),
            (Store, [pointer, value], []) => {
                points_to(writable(op, pointer)?, value) && value.as_pointer().is_none()
            }
            (CopyMemory, [target, source], []) => {
                source.as_pointer().is_some_and(|(copied, _)| {
                    points_to(target, copied) && unsupported_value(copied).is_none()
                }) && writable(op, target).map(|_| true)?
            }
            (Call, ..) => self.call(op, operands, results).map(|()| true)?,
            (BranchConditional, [condition, ..], []) => **condition == Type::BOOL,
            (Switch, [selector, ..], []) => {
                is_integer(selector) && cases(op, selector).map(|_| true)?
            }
            (Return, _, []) if !operands.iter().copied().eq(self.results) => {
                return Err(op.error("gives values that differ from the function's results"));
            }
            (Return, _, []) => true,
            _ => false,
        })
    }

    fn access_chain(&self, op: &Operation, base: &Type, stated: &Type) -> Result<()> {
        let indices = op.operands[1..].iter().map(|index| ChainIndex {
            ty: &self.tree[index.value].ty,
            constant: self.constants.get(&index.value).copied(),
            span: index.span,
        });
        let reached = spirv::chain_result(op, base, &indices.collect::<Vec<_>>())?;
        let (Some((pointee, class)), Some(stated)) = (reached.as_pointer(), stated.as_pointer())
        else {
            return Err(op.error(format!("must give a pointer, not `{}`", excerpt(stated))));
        };
        if pointee != stated.0 {
            let (pointee, stated) = (excerpt(pointee), excerpt(stated.0));
            return Err(
                op.error(format!("reaches `{pointee}`, but its result type points to `{stated}`"))
            );
        }
        if class != stated.1 {
            let (class, stated) = (excerpt(class), excerpt(stated.1));
            return Err(
                op.error(format!("must keep the storage class `{class}`, but gives `{stated}`"))
            );
        }
        Ok(())
    }

    fn call(&self, op: &Operation, operands: &[&Type], results: &[&Type]) -> Result<()> {
        let callee = self.symbols.named_by(op, "callee", Form::Function)?;
        let ty = callee.required("function_type", Attribute::as_function_type)?;
        if operands.iter().copied().eq(&ty.inputs) && results.iter().copied().eq(&ty.results) {
            return Ok(());
        }
        Err(op
            .error(format!("does not fit its callee's type `{}`", excerpt(ty)))
            .with_label(callee.span, "the callee"))
    }
}

fn check_regions_and_successors(op: &Operation, form: Form) -> Result<()> {
    let regions = matches!(form, Form::Selection | Form::Loop | Form::SpecConstantOperation);
    let successors = match form {
        Form::Branch => 1,
        Form::BranchConditional => 2,
        Form::Switch => op.successors.len().max(1),
        _ => 0,
    };
    match op.successors.len() == successors && op.regions.len() == usize::from(regions) {
        false if form != Form::Function => {
            Err(op.error("has the wrong number of regions or successors"))
        }
        _ => Ok(()),
    }
}

fn check_supported<'t>(
    op: &Operation,
    form: Form,
    types: impl Iterator<Item = &'t Type>,
) -> Result<()> {
    use Form::*;
    let takes_pointers =
        matches!(form, AddressOf | Variable | ArrayLength | Load | Store | CopyMemory | Call);
    let mut values = types.filter(|ty| !(takes_pointers && ty.as_pointer().is_some()));
    values.find_map(unsupported_value).map_or(Ok(()), |why| Err(op.error(why)))
}

/// Signedness is the op's business, so it may differ between the types.
fn lanewise_fits(kind: Lanewise, operands: &[&Type], result: &Type) -> bool {
    if operands.len() != kind.operand_types().len() {
        return false;
    }
    let (leading, scalar) = (lanes(operands[kind.leading_operand()]), |ty: &&Type| is_integer(ty));
    let alike = |types: &[&Type]| leading.is_some() && types.iter().all(|ty| lanes(ty) == leading);
    let flags = leading.map(|(count, _)| (count, 1));
    let floats = float_lanes(operands[kind.leading_operand()]);
    let float_flags = floats.map(|(count, _)| (count, 1));
    let are_floats = floats.is_some() && operands.iter().all(|ty| *ty == operands[0]);
    match kind {
        Lanewise::Float(_) => are_floats && result == operands[0],
        Lanewise::FloatTest(_) => are_floats && lanes(result) == float_flags,
        Lanewise::Integer(_) => alike(operands) && alike(&[result]),
        Lanewise::Logical(_) => alike(operands) && alike(&[result]) && leading == flags,
        Lanewise::Compare => alike(operands) && lanes(result) == flags,
        Lanewise::Shift => {
            alike(&[result]) && lanes(operands[1]).map(|(count, _)| (count, 1)) == flags
        }
        Lanewise::Select => {
            let flags = flags.or(float_flags);
            (*operands[0] == Type::BOOL || flags.is_some() && lanes(operands[0]) == flags)
                && operands[1..].iter().all(|ty| *ty == result)
        }
        Lanewise::FieldInsert => alike(&[operands[1], result]) && operands[2..].iter().all(scalar),
        Lanewise::FieldExtract => alike(&[result]) && operands[1..].iter().all(scalar),
    }
}

fn conversion_fits(name: &str, from: &Type, to: &Type) -> bool {
    let [from_float, to_float] = [from, to].map(|ty| float_lanes(ty).is_some());
    let width = |ty: &Type| scalars::widths(ty.lane())[0];
    let are_numbers = [from, to].iter().all(|ty| lanes(ty).is_some() || float_lanes(ty).is_some());
    if name == "CopyLogical" {
        return scalars::types(from) == scalars::types(to);
    }
    let has_same_lanes = scalars::count(from) == scalars::count(to);
    are_numbers
        && match name {
            "Bitcast" => {
                scalars::count(from) * width(from) as usize
                    == scalars::count(to) * width(to) as usize
            }
            "Any" | "All" => *from.lane() == Type::BOOL && *to == Type::BOOL,
            "ConvertFToS" | "ConvertFToU" => has_same_lanes && from_float && !to_float,
            "ConvertSToF" | "ConvertUToF" => has_same_lanes && !from_float && to_float,
            "FConvert" => has_same_lanes && from_float && to_float && from != to,
            _ => has_same_lanes && !from_float && !to_float,
        }
}

fn float_vector_fits(name: &str, operands: &[&Type], result: &Type) -> bool {
    let Some(&first) = operands.first() else { return false };
    let packs = |vector: &Type, word: &Type| {
        let count = if name.ends_with("4x8") { 4 } else { 2 };
        float_lanes(vector) == Some((count, Format::F32)) && lanes(word) == Some((1, 32))
    };
    let alike = |count: usize| {
        operands.len() == count
            && float_lanes(first).is_some()
            && operands.iter().all(|ty| *ty == first)
    };
    match name {
        _ if name.starts_with("GL.Pack") => operands.len() == 1 && packs(first, result),
        _ if name.starts_with("GL.Unpack") => operands.len() == 1 && packs(result, first),
        "VectorTimesScalar" => float_lanes(first).is_some() && operands == [result, result.lane()],
        "GL.Length" => alike(1) && result == first.lane(),
        "Dot" | "GL.Distance" => alike(2) && result == first.lane(),
        "GL.Normalize" => alike(1) && result == first,
        "GL.Cross" => alike(2) && result == first && scalars::count(first) == 3,
        "GL.Reflect" => alike(2) && result == first,
        "GL.Refract" => float_lanes(first).is_some() && operands == [result, result, result.lane()],
        _ => alike(3) && result == first,
    }
}

fn variable_fits(op: &Operation, initial: Option<&Type>, result: &Type) -> Result<bool> {
    let Some((pointee, class)) = result.as_pointer() else { return Ok(false) };
    if &**class != "Function" {
        return Err(op.error("needs the storage class `Function`"));
    }
    unsupported(pointee)
        .map_or(Ok(initial.is_none_or(|ty| ty == pointee)), |why| Err(op.error(why)))
}

fn writable<'t>(op: &Operation, pointer: &'t Type) -> Result<&'t Type> {
    match pointer.as_pointer().map(|(_, class)| &**class) {
        Some(class @ ("Input" | "PushConstant" | "UniformConstant")) => {
            Err(op.error(format!("writes to the storage class `{class}`, which is read-only")))
        }
        _ => Ok(pointer),
    }
}

/// Which of the `available` lanes a shuffle takes. `None` stands for an undefined lane.
pub fn components(op: &Operation, available: usize) -> Result<Vec<Option<usize>>> {
    let component = |component: &Attribute| match component.as_i64()? {
        -1 | 0xffff_ffff => Some(None),
        _ => component.as_usize().filter(|&lane| lane < available).map(Some),
    };
    op.required("components", |list| list.as_array()?.iter().map(component).collect())
}

/// The value of each case of a switch.
pub fn cases(op: &Operation, selector: &Type) -> Result<Vec<Bits>> {
    let literals =
        spirv::switch_literals(op).ok_or_else(|| op.error("needs a literal for each case"))?;
    let width = scalars::widths(selector)[0];
    let values = literals.into_iter().map(|literal| constant(literal, width, op.span));
    let values = values.collect::<Result<Vec<_>>>()?;
    let mut seen = FxHashSet::default();
    match values.iter().find(|&value| !seen.insert(value)) {
        Some(value) => Err(op.error(format!("has the case {} twice", value.to_signed()))),
        None => Ok(values),
    }
}
