//! Holds the steps against the operators' definitions, and against the blocks run one by one.

use super::{Code, Fault, Interpreter};
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::{BINARY_OPERATORS, Operator, Predicate};
use crate::base::operator_cases::{for_each_operator, operand};
use crate::base::types::Type;
use crate::graph::ParamKind;
use crate::kernel::ir::{Action, Builder, Edge, Exit, Function, Module, Value, verify};

const WIDTHS: [u32; 7] = [1, 2, 7, 32, 63, 64, 65];

fn builder(params: &[u32], results: &[u32]) -> Builder {
    let params = params.iter().map(|&width| ParamKind::Channel(Type::Int(width))).collect();
    Builder::new("f".into(), Span { start: 0, end: 0 }, params, results.into())
}

fn module(builder: Builder) -> Module {
    let module = Module { functions: vec![builder.finish()], ..Module::default() };
    assert_eq!(verify(&module), []);
    module
}

fn call(code: &Code, arguments: &[Bits], steps: &mut u64) -> Result<Vec<Bits>, Fault> {
    Ok(Interpreter::new(code).call(arguments.iter(), &mut [], steps)?.collect())
}

fn check(random: &mut fastrand::Rng, operator: Operator, widths: &[u32], width: u32) {
    let mut builder = builder(widths, &[width]);
    let result = builder.apply(operator, &builder.arguments(), width);
    builder.ret(&[result]);
    let module = module(builder);
    let code = Code::of(&module, 0);
    for _ in 0..32 {
        let values: Vec<Bits> = widths.iter().map(|&width| operand(random, width)).collect();
        let due = vec![operator.eval(&values, width)];
        assert_eq!(call(&code, &values, &mut 2), Ok(due), "{operator:?} of {values:?}");
    }
}

#[test]
fn steps_agree_with_the_operators_definitions() {
    for_each_operator(&WIDTHS, 3, check);
}

/// Blocks that pass four values around, in any order, along any edges.
fn random_blocks(random: &mut fastrand::Rng, width: u32) -> Module {
    let widths = [width, width, width, width + 1];
    let mut builder = builder(&widths, &widths);
    let blocks: Vec<_> = (0..4).map(|_| builder.add_block(&widths)).collect();
    builder.jump(blocks[0], &builder.arguments());
    for (position, &block) in blocks.iter().enumerate() {
        builder.switch_to(block);
        // The first block dominates the others, so they may read its parameters.
        let mut narrow = [builder.block_params(blocks[0]), builder.block_params(block)].concat();
        let mut wider = vec![narrow.remove(7), narrow.remove(3)];
        let pick = |random: &mut fastrand::Rng, values: &[Value]| {
            values[random.usize(..values.len()).max(random.usize(..values.len()))]
        };
        for _ in 0..random.usize(..8) {
            let (a, b) = (pick(random, &narrow), pick(random, &narrow));
            match random.u8(..9) {
                0 => wider.push(builder.resize(a, width + 1)),
                1 | 4 => narrow.push(builder.extract(pick(random, &wider), random.u32(..2), width)),
                5 | 6 => {
                    let condition = builder.extract(pick(random, &narrow), 0, 1);
                    let operator = [Operator::Add, Operator::Sub, Operator::Or, Operator::Xor];
                    let changed = builder.binary(operator[random.usize(..4)], a, b);
                    let mut choices = [a, b, changed];
                    random.shuffle(&mut choices);
                    narrow.push(builder.select(condition, choices[0], choices[1]));
                    narrow.extend((random.u8(..4) == 0).then_some(changed));
                }
                2 => narrow.push(builder.constant(operand(random, width))),
                3 => narrow.push(builder.binary(Operator::Add, a, b)),
                _ => narrow.push(builder.binary(random.choice(BINARY_OPERATORS).unwrap().1, a, b)),
            }
        }
        let [first, second] = [(); 2].map(|()| {
            let arguments = [&narrow, &narrow, &narrow, &wider].map(|values| pick(random, values));
            Edge::new(blocks[random.usize(..blocks.len())], &arguments)
        });
        if position == blocks.len() - 1 {
            builder.ret(&first.arguments);
        } else if random.bool() {
            builder.jump(first.target, &first.arguments);
        } else {
            let (a, b) = (pick(random, &narrow), pick(random, &narrow));
            let condition = match random.choice(Predicate::ALL).filter(|_| random.u8(..4) > 0) {
                Some(predicate) => builder.compare(predicate, a, b),
                None => builder.extract(a, 0, 1),
            };
            builder.branch(condition, first, second);
        }
    }
    module(builder)
}

/// Gives the results, the steps taken, and the sides of each block's branch.
fn run_plainly(
    function: &Function,
    arguments: &[Bits],
    most_steps: u64,
) -> Option<(Vec<Bits>, u64, Vec<[bool; 2]>)> {
    let mut values = vec![Bits::NONE; function.values.len()];
    let mut sides = vec![[false; 2]; function.blocks.len()];
    let (mut position, mut passed, mut steps) = (0, arguments.to_vec(), 0);
    let read = |values: &[Bits], list: &[Value]| -> Vec<Bits> {
        list.iter().map(|value| values[value.index()].clone()).collect()
    };
    loop {
        let block = &function.blocks[position];
        steps = Some(steps + block.instructions.len() as u64 + 1).filter(|&n| n <= most_steps)?;
        block.params.iter().zip(passed).for_each(|(param, value)| values[param.index()] = value);
        for instruction in &block.instructions {
            values[instruction.action.results()[0].index()] = match &instruction.action {
                Action::Constant { value, .. } => value.clone(),
                Action::Apply { result, operator, operands } => {
                    operator.eval(&read(&values, operands), function.width(*result))
                }
                _ => unreachable!("no other action is drawn"),
            };
        }
        let edge = match &block.exit {
            Exit::Jump(edge) => edge,
            Exit::Branch { condition, taken, otherwise } => {
                let side = usize::from(values[condition.index()].is_zero());
                sides[position][side] = true;
                [taken, otherwise][side]
            }
            Exit::Return(results) => return Some((read(&values, results), steps, sides)),
        };
        (position, passed) = (edge.target.index(), read(&values, &edge.arguments));
    }
}

#[test]
fn shared_cells_and_repeated_blocks_change_nothing() {
    const STEPS: u64 = 200;
    let (random, mut finished) = (&mut fastrand::Rng::with_seed(2), 0);
    for case in 0..3000 {
        let width = WIDTHS[case % WIDTHS.len()];
        let module = random_blocks(random, width);
        let arguments = [width, width, width, width + 1].map(|width| operand(random, width));
        let (code, mut steps) = (Code::of(&module, 0), STEPS);
        let mut interpreter = [Interpreter::new, Interpreter::spacious][case % 2](&code);
        let results = interpreter.call(arguments.iter(), &mut [], &mut steps).map(Vec::from_iter);
        let Some((due, cost, mut sides)) = run_plainly(&module.functions[0], &arguments, STEPS)
        else {
            assert!(matches!(results, Err(Fault::Unfinished { .. })), "case {case}");
            continue;
        };
        assert_eq!((results, STEPS - steps), (Ok(due), cost), "case {case}");
        sides.retain(|sides| sides.contains(&true));
        assert!(interpreter.branches().map(|(_, sides)| sides).eq(sides), "case {case}");
        finished += 1;
    }
    assert!(finished > 500);
}
