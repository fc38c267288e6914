//! The constants of a binary. Specialization constants have their default values, and the ops on
//! them are folded here, since one may be the length of an array.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::types::{Kind, MOST_LANES, Types};
use super::words::{Id, Instruction, number};
use crate::base::bits::Bits;
use crate::base::listed;
use crate::base::operator::Operator;
use crate::frontend::shaders::Result;
use crate::frontend::shaders::spirv::binary_operator;

/// A position in `Constants::values`.
type Handle = usize;

enum Value {
    Scalar(Bits),
    Parts(Vec<Handle>),
    /// An array or a struct of nothing but zeros.
    Null,
}

#[derive(Default)]
pub struct Constants {
    values: Vec<Value>,
    by_id: FxHashMap<Id, Constant>,
    /// The definitions of the aliases, a line each.
    pub aliases: String,
}

pub struct Constant {
    pub ty: Id,
    /// The value as an attribute.
    pub text: String,
    value: Handle,
}

impl Constants {
    pub fn get(&self, id: Id) -> Option<&Constant> {
        self.by_id.get(&id)
    }

    fn used(&self, user: &Instruction, id: Id) -> Result<&Constant> {
        self.get(id).ok_or_else(|| user.malformed(format!("uses %{id}, which is no constant")))
    }

    pub fn number(&self, user: &Instruction, id: Id) -> Result<u64> {
        match &self.values[self.used(user, id)?.value] {
            Value::Scalar(bits) => Ok(bits.low_word()),
            _ => Err(user.malformed(format!("uses %{id}, which is no number"))),
        }
    }

    /// Says whether the instruction defines a constant. An undefined value is zero.
    pub fn define(&mut self, instruction: &Instruction, types: &Types) -> Result<bool> {
        use Op::*;
        let is_composite = matches!(instruction.op, ConstantComposite | SpecConstantComposite);
        let truth = match instruction.op {
            ConstantTrue | SpecConstantTrue => true,
            ConstantFalse | SpecConstantFalse | ConstantNull | Undef => false,
            Constant | SpecConstant | SpecConstantOp => false,
            _ if is_composite => false,
            _ => return Ok(false),
        };
        let ([ty, id], operands) = instruction.split()?;
        let kind = types.get(instruction, ty)?.kind;
        let lane = match kind {
            Kind::Vector { lane, .. } => types.get(instruction, lane)?.kind,
            _ => kind,
        };
        let value = match (instruction.op, lane) {
            _ if is_composite => Value::Parts(self.handles(instruction, operands)?),
            (SpecConstantOp, Kind::Integer(width) | Kind::Float(width)) => {
                self.fold(instruction, width, matches!(kind, Kind::Vector { .. }))?
            }
            (ConstantNull | Undef, Kind::Other | Kind::Pointer { .. }) => Value::Null,
            (_, Kind::Integer(width) | Kind::Float(width)) => {
                let scalar = Value::Scalar(Bits::new(width, number(operands) | u64::from(truth)));
                match kind {
                    Kind::Vector { lanes, .. } => {
                        Value::Parts(vec![self.add(scalar); lanes as usize])
                    }
                    _ => scalar,
                }
            }
            _ => return Err(instruction.error("is not supported for its type")),
        };
        let ty_text = &types.get(instruction, ty)?.text;
        let text = match (&value, kind) {
            (Value::Scalar(bits), Kind::Integer(_) | Kind::Float(_)) => match literal(bits, kind) {
                truth if bits.width() == 1 => truth,
                number => format!("{number} : {ty_text}"),
            },
            (Value::Parts(parts), Kind::Vector { .. }) => {
                let lanes = self.scalars(instruction, parts)?;
                let lanes = listed(lanes.iter().map(|bits| literal(bits, lane)));
                format!("dense<[{lanes}]> : {ty_text}")
            }
            (Value::Parts(_), Kind::Other) => {
                let parts = listed(operands.iter().map(|part| &self.by_id[part].text));
                self.aliases += &format!("#constant_{id} = [{parts}]\n");
                format!("#constant_{id}")
            }
            (Value::Null, Kind::Other | Kind::Pointer { .. }) => "dense<0> : tensor<1xi32>".into(),
            _ => return Err(instruction.malformed("does not fit its type")),
        };
        let value = self.add(value);
        self.by_id.insert(id, self::Constant { ty, text, value });
        Ok(true)
    }

    fn add(&mut self, value: Value) -> Handle {
        self.values.push(value);
        self.values.len() - 1
    }

    fn handles(&self, user: &Instruction, ids: &[Id]) -> Result<Vec<Handle>> {
        ids.iter().map(|&id| Ok(self.used(user, id)?.value)).collect()
    }

    fn scalars(&self, user: &Instruction, handles: &[Handle]) -> Result<Vec<Bits>> {
        let scalar = |&handle: &Handle| match &self.values[handle] {
            Value::Scalar(bits) => Ok(bits.clone()),
            _ => Err(user.malformed("needs scalars or vectors")),
        };
        handles.iter().take(MOST_LANES as usize).map(scalar).collect()
    }

    /// The lanes of a vector, or a scalar as one lane.
    fn lanes(&self, user: &Instruction, handle: Handle) -> Result<Vec<Bits>> {
        match &self.values[handle] {
            Value::Parts(parts) if !parts.is_empty() => self.scalars(user, parts),
            _ => self.scalars(user, &[handle]),
        }
    }

    /// The value of an `OpSpecConstantOp` whose lanes have this width.
    fn fold(&mut self, instruction: &Instruction, width: u32, is_vector: bool) -> Result<Value> {
        let ([_, _, opcode], operands) = instruction.split()?;
        let unknown = || instruction.error(format!("with opcode {opcode} is not supported"));
        let lanes_of = |id: Id| self.lanes(instruction, self.used(instruction, id)?.value);
        let lanes = match (Op::from_u32(opcode).ok_or_else(unknown)?, operands) {
            (Op::CompositeExtract, &[whole, ref indices @ ..]) => {
                let step = |handle: Handle, &index: &u32| match &self.values[handle] {
                    Value::Parts(parts) => parts.get(index as usize).copied(),
                    _ => None,
                };
                let part = indices.iter().try_fold(self.used(instruction, whole)?.value, step);
                self.lanes(instruction, part.ok_or_else(unknown)?)?
            }
            (Op::CompositeInsert, &[part, whole, index]) => {
                let mut lanes = lanes_of(whole)?;
                *lanes.get_mut(index as usize).ok_or_else(unknown)? = lanes_of(part)?.remove(0);
                lanes
            }
            (Op::VectorShuffle, &[a, b, ref picks @ ..]) => {
                let all = [lanes_of(a)?, lanes_of(b)?].concat();
                let pick =
                    |&lane: &u32| all.get(lane as usize).cloned().unwrap_or(Bits::zero(width));
                picks.iter().map(pick).collect()
            }
            (op, [_] | [_, _] | [_, _, _]) => {
                let operands =
                    operands.iter().map(|&id| lanes_of(id)).collect::<Result<Vec<_>>>()?;
                let lane = |lane: usize| {
                    let operands = operands.iter().map(|all| all[lane % all.len()].clone());
                    fold_lane(op, &Vec::from_iter(operands), width).ok_or_else(unknown)
                };
                (0..operands.iter().map(Vec::len).max().unwrap_or(0))
                    .map(lane)
                    .collect::<Result<_>>()?
            }
            _ => return Err(unknown()),
        };
        let mut lanes = lanes.into_iter().map(|bits: Bits| Value::Scalar(bits.resize(width)));
        match is_vector {
            true => Ok(Value::Parts(lanes.map(|lane| self.add(lane)).collect())),
            false => lanes.next().ok_or_else(unknown),
        }
    }
}

fn fold_lane(op: Op, operands: &[Bits], width: u32) -> Option<Bits> {
    Some(match (op, operands) {
        (Op::SConvert, [a]) => a.sign_resize(width),
        (Op::UConvert | Op::Bitcast, [a]) => a.resize(width),
        (Op::SNegate, [a]) => a.neg(),
        (Op::Not | Op::LogicalNot, [a]) => a.not(),
        (Op::Select, [condition, a, b]) => if condition.is_zero() { b } else { a }.clone(),
        (Op::SMod, [a, b]) if a.width() == b.width() => {
            let rest = Operator::RemS.eval(operands, a.width());
            if rest.is_zero() || rest.is_negative() == b.is_negative() { rest } else { rest.add(b) }
        }
        (_, [a, b]) => {
            let operator = binary_operator(&format!("{op:?}"))?;
            operator.eval(&[a, &b.resize(a.width())], a.width())
        }
        _ => return None,
    })
}

fn literal(bits: &Bits, kind: Kind) -> String {
    match kind {
        Kind::Integer(1) => bits.is_one().to_string(),
        Kind::Float(_) => format!("{:#x}", bits.low_word()),
        _ => bits.to_signed().to_string(),
    }
}
