//! Checks the invariants of the kernel IR:
//!
//! - Calls form no cycle, and no edge leads to an entry block.
//! - Each value has at least one bit and one definition, which dominates its uses.
//! - Widths agree with operators, variables, memories, callees, edges and the function's results.
//!
//! Front ends check the user's types, so only recursion is an error that input can cause.

use super::{
    Action, BlockId, Deferred, Dominators, Exit, Flow, Function, MemoryRef, Module, Value,
    channel_width,
};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::operator::{Operator, binary};
use crate::graph::ParamKind;

pub fn verify(module: &Module) -> Vec<Diagnostic> {
    let broken = module.functions.iter().filter_map(|function| {
        let (span, rule) = check_function(module, function).err()?;
        Some(Diagnostic::error(
            span,
            format!("malformed kernel `@{}`: {rule}", excerpt(&function.name)),
        ))
    });
    let errors: Vec<Diagnostic> = broken.collect();
    if errors.is_empty() { module.callees_first().err().into_iter().collect() } else { errors }
}

type Verdict = Result<(), (Span, &'static str)>;

fn require(holds: bool, span: Span, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err((span, rule)) }
}

fn check_function(module: &Module, function: &Function) -> Verdict {
    let span = function.span;
    require(function.values.iter().all(|value| value.width > 0), span, "a value has no bits")?;
    let taken = function.blocks.first().map(|entry| widths(function, &entry.params));
    let declared = function.params.iter().filter_map(channel_width).collect();
    require(taken == Some(declared), span, "the entry block does not take the parameters")?;
    for block in &function.blocks {
        for instruction in &block.instructions {
            let fits = action_fits(module, function, &instruction.action);
            require(fits == Some(true), instruction.span, "an instruction's operands do not fit")?;
        }
        require(exit_fits(function, &block.exit), block.span, "an exit does not fit its target")?;
    }
    check_definitions(function)
}

fn widths(function: &Function, values: &[Value]) -> Vec<u32> {
    values.iter().map(|&value| function.width(value)).collect()
}

/// `None` where the action names something that does not exist.
fn action_fits(module: &Module, function: &Function, action: &Action) -> Option<bool> {
    let layout = |memory: MemoryRef| {
        module.memory_type(function, memory).map(|ty| (ty.size(), ty.element.width()))
    };
    Some(match action {
        Action::Constant { result, value } => value.width() == function.width(*result),
        Action::Apply { result, operator, operands } => {
            operator_fits(*operator, &widths(function, operands), function.width(*result))
        }
        Action::Await { result, input } => {
            let param = *function.blocks[0].params.get(*input)?;
            *function.deferred.get(input)? == Deferred::Late
                && function.width(param) == function.width(*result)
        }
        Action::Get { result: value, variable } | Action::Set { variable, value } => {
            function.variables.get(variable.index())?.initial.width() == function.width(*value)
        }
        Action::Load { result: value, access } | Action::Store { access, value } => {
            layout(access.memory)?.1 == function.width(*value)
        }
        Action::Read { result: value, stream } | Action::Write { stream, value } => {
            module.streams.get(*stream)?.ty.width() == function.width(*value)
        }
        Action::Directive { memory, .. } => memory.is_none_or(|memory| layout(memory).is_some()),
        Action::Assert { condition, .. } => function.width(*condition) == 1,
        Action::Call { results, callee, values, memories } => {
            let callee = module.functions.get(*callee)?;
            let wanted = callee.params.iter().filter_map(|param| match param {
                ParamKind::Memory(ty) => Some(Some((ty.size(), ty.element.width()))),
                ParamKind::Channel(_) => None,
            });
            wanted.eq(memories.iter().map(|&memory| layout(memory)))
                && callee.params.iter().filter_map(channel_width).eq(widths(function, values))
                && callee.results == widths(function, results)
        }
    })
}

fn operator_fits(operator: Operator, operands: &[u32], width: u32) -> bool {
    match operator {
        Operator::Compare(_) => matches!(operands, [a, b] if a == b) && width == 1,
        Operator::Select => operands == [1, width, width],
        Operator::ZeroExtend | Operator::SignExtend => matches!(operands, &[a] if a <= width),
        Operator::Extract { low } => matches!(operands, &[a] if low + width <= a),
        Operator::Concat => operands.iter().sum::<u32>() == width,
        Operator::Float(operator) => operator.takes_widths(operands, width),
        binary!() => operands == [width, width],
    }
}

fn exit_fits(function: &Function, exit: &Exit) -> bool {
    let operands = widths(function, exit.operands());
    let operands_fit = match exit {
        Exit::Jump(_) => true,
        Exit::Branch { .. } => operands == [1],
        Exit::Return(_) => operands == function.results,
    };
    operands_fit
        && exit.edges().all(|edge| {
            let target = function.blocks.get(edge.target.index());
            let params = target.map(|target| widths(function, &target.params));
            edge.target.index() != 0 && params == Some(widths(function, &edge.arguments))
        })
}

fn check_definitions(function: &Function) -> Verdict {
    let flow = Flow::of(function);
    let dominators = Dominators::new(&flow);
    // Dominators come first in the order, so a valid definition is met before its uses.
    let mut homes: Vec<Option<BlockId>> = vec![None; function.values.len()];
    for &id in &flow.order {
        let mut visit = |used: &[Value], defined: &[Value], span: Span| {
            let visible = |value: &Value| {
                homes[value.index()].is_some_and(|home| dominators.dominates(home, id))
            };
            require(used.iter().all(visible), span, "a definition does not dominate its use")?;
            let fresh = defined.iter().all(|value| homes[value.index()].replace(id).is_none());
            require(fresh, span, "a value is defined twice")
        };
        let block = &function.blocks[id.index()];
        visit(&[], &block.params, block.span)?;
        for instruction in &block.instructions {
            visit(&instruction.action.operands(), instruction.action.results(), instruction.span)?;
        }
        visit(block.exit.operands(), &[], block.span)?;
        block.exit.edges().try_for_each(|edge| visit(&edge.arguments, &[], block.span))?;
    }
    Ok(())
}
