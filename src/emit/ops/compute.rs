//! The ops that compute a value, and those that take a struct apart.

use smallvec::SmallVec;

use super::{Link, fork, ignore, join, names};
use crate::base::operator::Operator;
use crate::emit::expression::{Value, concat, literal};
use crate::emit::module::Module;
use crate::graph::Compute;

pub fn compute(module: &mut Module, compute: &Compute, inputs: &[Link], output: Link) {
    if output.has_data() {
        payload(module, compute, inputs, output);
    } else {
        inputs.iter().for_each(|&input| ignore(module, input));
    }
    join(module, &names(inputs), output.name);
}

fn payload(module: &mut Module, compute: &Compute, inputs: &[Link], output: Link) {
    let (target, width) = (output.name, output.ty.width());
    let operands: SmallVec<[Value; 3]> = inputs.iter().map(|input| input.value()).collect();
    match *compute {
        Compute::Arith(operator) => {
            module.apply(target, width, operator, &operands);
            if let Operator::Extract { low } = operator {
                module.read_only(&operands[0], low..low + width);
            }
        }
        Compute::Constant(ref value) => {
            module.assign(target, literal(value));
            inputs.iter().for_each(|&trigger| ignore(module, trigger));
        }
        Compute::Join => unreachable!("a join's result has no bits"),
        Compute::Pack | Compute::StructCreate => {
            module.apply(target, width, Operator::Concat, &operands);
        }
        Compute::StructExtract(field) => {
            let mut fields = fields(module, inputs[0]);
            fields.remove(field).iter().for_each(|field| module.assign(target, field));
            fields.iter().flatten().for_each(|other| module.unread(other));
        }
        Compute::StructInject(field) => {
            let mut fields = fields(module, inputs[0]);
            if let Some(replaced) = &mut fields[field] {
                module.unread(std::mem::replace(replaced, inputs[1].name.into()));
            }
            module.assign(target, concat(fields.iter().flatten()));
        }
    }
}

pub fn explode(module: &mut Module, input: Link, outputs: &[Link]) {
    fork(module, input.name, &names(outputs));
    for (field, output) in fields(module, input).iter().zip(outputs) {
        field.iter().for_each(|field| module.assign(output.name, field));
    }
}

/// The expression for each field that has bits.
fn fields(module: &Module, whole: Link) -> Vec<Option<String>> {
    let members = module.library.types.members(whole.ty).iter();
    members.map(|member| Some(format!("{}.{}", whole.name, member.as_ref()?.name))).collect()
}
