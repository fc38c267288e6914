//! Pure ops to operators, for graphs and kernels alike: `arith`, `math`, `index`, `comb`, and the
//! constants of `hw` and `llvm`.

mod float;
mod integer;

use smallvec::{SmallVec, smallvec};

pub use self::float::allows_regrouping;
use super::types::{token_type, typed_constant};
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits;
use crate::base::operator::{BINARY_OPERATORS, Operator, Predicate};
use crate::base::types::Type;
use crate::syntax::{self, Attribute, Operation, Tree, ValueId};

type Result<T> = std::result::Result<T, Diagnostic>;

/// One value that an op computes. The op's results are its last steps, in order.
pub struct MicroOp {
    pub action: Action,
    pub ty: Type,
}

pub enum Action {
    Constant(Bits),
    /// The positions count the op's operands, and then its earlier steps.
    Apply(Operator, SmallVec<[usize; 3]>),
}

pub type Steps = SmallVec<[MicroOp; 1]>;

pub fn claims(op: &Operation) -> bool {
    matches!(op.dialect(), "arith" | "math" | "index" | "comb")
        || matches!(&*op.name, "hw.constant" | "llvm.mlir.constant" | "vector.fma")
}

/// The steps of an op that `claims` accepts, with all its types checked. For vectors, they are
/// those of one lane.
pub fn read(tree: &Tree, op: &Operation) -> Result<Steps> {
    let convert = |value: ValueId| match &tree[value].ty {
        syntax::Type::Vector(vector) => token_type(&vector.element, op.span),
        ty => token_type(ty, op.span),
    };
    let operands =
        op.operands.iter().map(|operand| convert(operand.value)).collect::<Result<_>>()?;
    let results = op.results.iter().copied().map(convert).collect::<Result<_>>()?;
    Typed { op, operands, results }.steps()
}

/// An op with the types of its operands and results.
pub struct Typed<'t> {
    pub op: &'t Operation,
    pub operands: SmallVec<[Type; 3]>,
    pub results: SmallVec<[Type; 3]>,
}

impl Typed<'_> {
    pub fn steps(&self) -> Result<Steps> {
        let op = self.op;
        match op.mnemonic() {
            _ if float::claims(op) => float::steps(self),
            "constant" | "bool.constant" | "mlir.constant" => read_constant(self),
            "cmpi" => {
                let known = |number: &Attribute| Predicate::ALL.get(number.as_usize()?);
                apply(self, Operator::Compare(*op.required("predicate", known)?))
            }
            "select" => apply(self, Operator::Select),
            "extui" | "extsi" | "trunci" | "index_cast" | "index_castui" | "bitcast" | "casts"
            | "castu" => cast(self),
            "addui_extended" => add_with_carry(self),
            "mului_extended" => full_product(self, Operator::ZeroExtend),
            "mulsi_extended" => full_product(self, Operator::SignExtend),
            "extract" => {
                let low = op.required("lowBit", |low| u32::try_from(low.as_usize()?).ok())?;
                apply(self, Operator::Extract { low })
            }
            "concat" => apply(self, Operator::Concat),
            _ if op.dialect() != "arith" => integer::steps(self),
            name => match BINARY_OPERATORS.iter().find(|(known, _)| *known == name) {
                Some(&(_, operator)) => apply(self, operator),
                None => Err(op.unsupported()),
            },
        }
    }

    /// The type of the two operands and the first of the two results.
    fn extended(&self, second: impl FnOnce(&Type) -> Type) -> Result<Type> {
        self.op.expect_counts(2, 2)?;
        let ty = &self.results[0];
        Operator::Add.check(&self.operands, ty).map_err(|why| self.op.error(why))?;
        let second = second(ty);
        if self.results[1] != second {
            return Err(self.op.error(format!("needs a second result of type `{second}`")));
        }
        Ok(ty.clone())
    }
}

fn step(operator: Operator, operands: &[usize], ty: Type) -> MicroOp {
    MicroOp { action: Action::Apply(operator, operands.into()), ty }
}

fn apply(typed: &Typed<'_>, operator: Operator) -> Result<Steps> {
    typed.op.expect_counts(typed.operands.len(), 1)?;
    let ty = typed.results[0].clone();
    operator.check(&typed.operands, &ty).map_err(|why| typed.op.error(why))?;
    Ok(smallvec![MicroOp {
        action: Action::Apply(operator, (0..typed.operands.len()).collect()),
        ty
    }])
}

fn read_constant(typed: &Typed<'_>) -> Result<Steps> {
    typed.op.expect_counts(0, 1)?;
    let ty = typed.results[0].clone();
    Ok(smallvec![MicroOp { action: Action::Constant(constant_value(typed.op, &ty)?), ty }])
}

/// The `value` attribute of an op whose result has the type `ty`.
pub fn constant_value(op: &Operation, ty: &Type) -> Result<Bits> {
    let value = op.required("value", Some)?;
    if !ty.is_number() {
        return Err(op.error(format!("gives an integer or a float, not `{}`", excerpt(ty))));
    }
    if !ty.is_integer() && matches!(value, Attribute::Integer(_, None)) {
        return Err(op.error(format!("has an integer value for `{ty}`")));
    }
    if let Some(stated) = value.ty()
        && token_type(stated, op.span)? != *ty
        // `llvm` has no `index`, and keeps such a number's type in the attribute alone.
        && (op.dialect() != "llvm" || *stated != syntax::Type::Index)
    {
        return Err(op.error(format!("has a value of type `{}` for `{ty}`", excerpt(stated))));
    }
    typed_constant(value, ty, op.span)
}

fn cast(typed: &Typed<'_>) -> Result<Steps> {
    typed.op.expect_counts(1, 1)?;
    let (from, to) = (&typed.operands[0], &typed.results[0]);
    let name = match typed.op.mnemonic() {
        "casts" => "index_cast",
        "castu" => "index_castui",
        name => name,
    };
    if name == "bitcast"
        && from.format().or(to.format()).is_some()
        && let Some(steps) = float::bitcast(from, to)
    {
        return Ok(steps);
    }
    let allowed = match (from, to) {
        (Type::Int(from), Type::Int(to)) => match name {
            "extui" | "extsi" => from < to,
            "trunci" => from > to,
            other => other == "bitcast" && from == to,
        },
        (Type::Index, Type::Int(_)) | (Type::Int(_), Type::Index) => name.starts_with("index_cast"),
        _ => false,
    };
    if !allowed {
        return Err(typed.op.error(format!(
            "cannot cast `{}` to `{}`",
            excerpt(from),
            excerpt(to)
        )));
    }
    let operator = match name {
        _ if to.width() < from.width() => Operator::Extract { low: 0 },
        "extsi" | "index_cast" => Operator::SignExtend,
        _ => Operator::ZeroExtend,
    };
    apply(typed, operator)
}

fn add_with_carry(typed: &Typed<'_>) -> Result<Steps> {
    let ty = typed.extended(|_| Type::BOOL)?;
    let carry = step(Operator::Compare(Predicate::Ult), &[2, 0], Type::BOOL);
    Ok(smallvec![step(Operator::Add, &[0, 1], ty), carry])
}

fn full_product(typed: &Typed<'_>, extend: Operator) -> Result<Steps> {
    let ty = typed.extended(Type::clone)?;
    if 2 * ty.width() > limits::INTEGER_WIDTH {
        let limit = limits::INTEGER_WIDTH;
        return Err(typed.op.error(format!("has a product of more than {limit} bits")));
    }
    let wide = Type::Int(2 * ty.width());
    Ok(smallvec![
        step(extend, &[0], wide.clone()),
        step(extend, &[1], wide.clone()),
        step(Operator::Mul, &[2, 3], wide),
        step(Operator::Extract { low: 0 }, &[4], ty.clone()),
        step(Operator::Extract { low: ty.width() }, &[4], ty),
    ])
}
