//! The ops that compute a value. Where MLIR's op takes fewer types than ours, casts come first.

use super::{Printer, commas};
use crate::base::bits::Bits;
use crate::base::operator::{Operator, binary};
use crate::base::types::{INDEX_WIDTH, Quoted, Type};
use crate::graph::{ChannelId, Compute, Node};

impl Printer<'_> {
    /// The text after `=`.
    pub(super) fn compute(&mut self, compute: &Compute, node: &Node) -> String {
        let (inputs, ty) = (node.inputs(), self.ty(node.outputs()[0]));
        let operands = self.list(inputs);
        let field = |position: usize| {
            let whole = self.ty(inputs[0]);
            (
                format!("{}[{}]", self.channels[inputs[0]], Quoted(&whole.fields()[position].name)),
                whole,
            )
        };
        match compute {
            Compute::Arith(operator) => self.arithmetic(*operator, inputs, ty),
            Compute::Constant(value) => {
                let trigger = inputs.first().map(|&trigger| self.as_control(trigger));
                self.constant(value, ty, trigger.as_deref())
            }
            Compute::Join if inputs.is_empty() => "source".into(),
            Compute::Join => format!("join {operands} : {}", self.types(inputs)),
            Compute::Pack | Compute::StructCreate => aggregate(&operands, ty),
            Compute::StructExtract(position) => {
                let (field, whole) = field(*position);
                format!("hw.struct_extract {field} : {whole}")
            }
            Compute::StructInject(position) => {
                let (field, whole) = field(*position);
                format!("hw.struct_inject {field}, {} : {whole}", self.channels[inputs[1]])
            }
        }
    }

    fn as_control(&mut self, channel: ChannelId) -> String {
        let (name, ty) = (self.channels[channel].clone(), self.ty(channel));
        if *ty == Type::None { name } else { self.helper(format_args!("join {name} : {ty}")) }
    }

    fn constant(&mut self, value: &Bits, ty: &Type, trigger: Option<&str>) -> String {
        let literal = || match ty {
            Type::Float(format) => format!("{} : {ty}", format.literal(value)),
            Type::Int(1) => value.is_one().to_string(),
            _ => format!("{} : {ty}", value.to_signed()),
        };
        match (ty, trigger) {
            (Type::None, None) => "source".into(),
            (Type::None, Some(trigger)) => format!("join {trigger} : none"),
            (Type::Int(_) | Type::Index | Type::Float(_), None) => {
                format!("arith.constant {}", literal())
            }
            (Type::Int(_) | Type::Index | Type::Float(_), Some(trigger)) => {
                format!("constant {trigger} {{value = {}}} : {ty}", literal())
            }
            (Type::Tuple(_) | Type::Struct(_), Some(trigger)) if ty.fields().is_empty() => {
                let empty = self.helper(aggregate("", ty));
                let select = self.constant(&Bits::zero(1), &Type::BOOL, Some(trigger));
                format!("mux {} [{empty}] : i1, {ty}", self.helper(select))
            }
            (Type::Tuple(_) | Type::Struct(_), _) => {
                let fields = ty.fields().iter().map(|field| {
                    let bits = value.extract(field.low, field.ty.width());
                    let constant = self.constant(&bits, &field.ty, trigger);
                    self.helper(constant)
                });
                aggregate(&fields.collect::<Vec<_>>().join(", "), ty)
            }
        }
    }

    fn arithmetic(&mut self, operator: Operator, inputs: &[ChannelId], ty: &Type) -> String {
        let (operands, from) = (self.list(inputs), self.ty(inputs[0]));
        match operator {
            Operator::Compare(predicate) => {
                format!("arith.cmpi {}, {operands} : {from}", predicate.name())
            }
            Operator::ZeroExtend | Operator::SignExtend | Operator::Extract { low: 0 } => {
                cast(operator, &operands, from, ty)
            }
            Operator::Extract { low } => {
                let (operand, from, to) = (self.as_integer(inputs[0]), from.width(), ty.width());
                self.with_result_type(
                    format!("comb.extract {operand} from {low} : (i{from}) -> i{to}"),
                    ty,
                )
            }
            Operator::Concat => {
                let operands: Vec<_> = inputs.iter().map(|&input| self.as_integer(input)).collect();
                let types = commas(inputs.iter().map(|&input| Type::Int(self.ty(input).width())))
                    .to_string();
                let concat = format!("comb.concat {} : {types}", commas(&operands));
                self.with_result_type(concat, ty)
            }
            Operator::Float(operator) => operator.spelled(&operands, from, ty),
            binary!() | Operator::Select => format!("arith.{} {operands} : {ty}", operator.name()),
        }
    }

    /// `comb` knows no `index`.
    fn as_integer(&mut self, channel: ChannelId) -> String {
        let name = self.channels[channel].clone();
        match self.ty(channel) {
            Type::Index => self.helper(cast(Operator::SignExtend, &name, &Type::Index, &WORD)),
            _ => name,
        }
    }

    fn with_result_type(&mut self, operation: String, ty: &Type) -> String {
        match ty {
            Type::Index => cast(Operator::SignExtend, &self.helper(operation), &WORD, ty),
            _ => operation,
        }
    }
}

const WORD: Type = Type::Int(INDEX_WIDTH);

fn aggregate(operands: &str, ty: &Type) -> String {
    match ty {
        Type::Struct(_) => format!("hw.struct_create ({operands}) : {ty}"),
        _ => format!("pack {operands} : {ty}"),
    }
}

fn cast(operator: Operator, operand: &str, from: &Type, to: &Type) -> String {
    let name = match (from, to) {
        (Type::Index, Type::Index) => return format!("br {operand} : index"),
        (Type::Index, _) | (_, Type::Index) if operator == Operator::ZeroExtend => "index_castui",
        (Type::Index, _) | (_, Type::Index) => "index_cast",
        _ if from == to => "bitcast",
        _ => operator.name(),
    };
    format!("arith.{name} {operand} : {from} to {to}")
}
