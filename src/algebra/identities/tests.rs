//! Every rule, on every expression up to two operators deep, for every value of a few bits.

use std::collections::BTreeSet;

use super::{Rule, for_graphs, for_nests};
use crate::algebra::{Expression, Term, View};
use crate::base::bits::Bits;
use crate::base::operator::Operator::{self, *};
use crate::base::operator::{BINARY_OPERATORS, Predicate};

#[derive(Debug)]
enum Node {
    /// A position among the inputs.
    Input(usize),
    Constant(Bits),
    Apply(Operator, Vec<usize>),
}

/// Nodes with their widths. A value is a position among them.
#[derive(Default)]
struct Nodes(Vec<(Node, u32)>);

impl View for Nodes {
    type Value = usize;

    fn width(&self, value: usize) -> u32 {
        self.0[value].1
    }

    fn constant(&self, value: usize) -> Option<&Bits> {
        if let Node::Constant(bits) = &self.0[value].0 { Some(bits) } else { None }
    }

    fn applied(&self, value: usize) -> Option<(Operator, &[usize])> {
        if let Node::Apply(own, operands) = &self.0[value].0 {
            Some((*own, operands))
        } else {
            None
        }
    }
}

impl Nodes {
    fn add(&mut self, node: Node, width: u32) -> usize {
        self.0.push((node, width));
        self.0.len() - 1
    }

    /// The value as a tree, down to constants and inputs.
    fn opened(&self, term: &Term<usize>) -> Term<usize> {
        let apply = |operator, operands: &mut dyn Iterator<Item = Term<usize>>, width| {
            Term::apply(operator, Vec::from_iter(operands.map(|own| self.opened(&own))), width)
        };
        match term {
            &Term::Value(value) => match &self.0[value] {
                (Node::Input(_), _) => term.clone(),
                (Node::Constant(bits), _) => Term::Constant(bits.clone()),
                (Node::Apply(operator, operands), width) => {
                    apply(*operator, &mut operands.iter().copied().map(Term::Value), *width)
                }
            },
            Term::Constant(_) => term.clone(),
            Term::Apply { operator, operands, width } => {
                apply(*operator, &mut operands.iter().cloned(), *width)
            }
        }
    }

    fn eval(&self, tree: &Term<usize>, inputs: &[u64; 3]) -> Bits {
        match tree {
            &Term::Value(value) => {
                let (Node::Input(input), width) = self.0[value] else { panic!("not opened") };
                Bits::new(width, inputs[input])
            }
            Term::Constant(bits) => bits.clone(),
            Term::Apply { operator, operands, width } => {
                let values = Vec::from_iter(operands.iter().map(|own| self.eval(own, inputs)));
                let result = operator.eval(&values, *width);
                assert!(*width > 0 && result.width() == *width, "{tree:?} has a wrong width");
                result
            }
        }
    }

    /// Every operator but select and concatenation on `values`, which have `width` bits.
    fn arithmetic(&mut self, operands: &[[usize; 2]], width: u32) -> Vec<usize> {
        let binary = BINARY_OPERATORS.iter().map(|&(_, operator)| (operator, width));
        let all = binary.chain(Predicate::ALL.map(|predicate| (Compare(predicate), 1)));
        let all = all.flat_map(|operator| operands.iter().map(move |pair| (operator, pair)));
        all.map(|((own, width), pair)| self.add(Node::Apply(own, pair.to_vec()), width)).collect()
    }

    fn casts(&mut self, values: &[usize], widest: u32) -> Vec<usize> {
        let mut made = Vec::new();
        for (&value, to) in values.iter().flat_map(|value| (1..=widest).map(move |to| (value, to)))
        {
            let from = self.width(value);
            let extensions = [ZeroExtend, SignExtend].into_iter().filter(|_| to >= from);
            let extractions = (0..(from + 1).saturating_sub(to)).map(|low| Extract { low });
            for cast in extensions.chain(extractions) {
                made.push(self.add(Node::Apply(cast, vec![value]), to));
            }
        }
        made
    }

    fn selects(&mut self, conditions: &[usize], arms: &[[usize; 2]]) -> Vec<usize> {
        let all = conditions.iter().flat_map(|&p| arms.iter().map(move |&[x, y]| vec![p, x, y]));
        let add = |operands: Vec<usize>| {
            let width = self.width(operands[1]);
            self.add(Node::Apply(Select, operands), width)
        };
        all.map(add).collect()
    }

    fn concatenations(&mut self, parts: &[[usize; 2]]) -> Vec<usize> {
        let add = |&[x, y]: &[usize; 2]| {
            self.add(Node::Apply(Concat, vec![x, y]), self.width(x) + self.width(y))
        };
        parts.iter().map(add).collect()
    }

    fn of_width(&self, values: &[usize], width: u32) -> Vec<usize> {
        values.iter().copied().filter(|&value| self.width(value) == width).collect()
    }
}

/// One of each list, in both orders.
fn pairs(first: &[usize], second: &[usize]) -> Vec<[usize; 2]> {
    let both = first.iter().flat_map(|&x| second.iter().flat_map(move |&y| [[x, y], [y, x]]));
    BTreeSet::from_iter(both).into_iter().collect()
}

/// Over the inputs x and y of `width` bits, and p of one.
fn expressions(width: u32) -> Nodes {
    let mut nodes = Nodes::default();
    let [x, y, p] =
        [(0, width), (1, width), (2, 1)].map(|(i, bits)| nodes.add(Node::Input(i), bits));
    let mut constants = |width| -> Vec<usize> {
        (0..1u64 << width).map(|c| nodes.add(Node::Constant(Bits::new(width, c)), width)).collect()
    };
    let (constants, flags) = (constants(width), constants(1));
    let leaves = [&[x, y], &constants[..]].concat();

    let mut inner = nodes.arithmetic(&pairs(&[x], &leaves), width);
    // No rule looks into a division, and they are most of the work.
    inner.retain(|&value| nodes.applied(value).is_some_and(|(own, _)| !own.is_division()));
    nodes.arithmetic(&pairs(&nodes.of_width(&inner, 1), &flags), 1);
    let selects = nodes.selects(&[p], &pairs(&leaves, &leaves));
    let inner = [nodes.of_width(&inner, width), selects.clone()].concat();
    nodes.arithmetic(&pairs(&inner, &leaves), width);

    let not_p = nodes.add(Node::Apply(Xor, vec![p, flags[1]]), 1);
    nodes.selects(&[not_p, flags[0], flags[1]], &pairs(&leaves, &leaves));
    nodes.selects(&[p, not_p], &pairs(&selects, &[x, y]));

    let (casts, fields) = (nodes.casts(&[x], width + 2), nodes.casts(&[x, y], width));
    nodes.casts(&casts, width + 3);
    let extended = nodes.casts(&fields, width);
    let extended = nodes.of_width(&extended, width);
    nodes.arithmetic(&pairs(&extended, &[&extended[..], &constants].concat()), width);
    let parts = [&nodes.casts(&[x], width)[..], &[y], &flags].concat();
    let concatenations = nodes.concatenations(&pairs(&parts, &parts));
    nodes.casts(&concatenations, width + 1);
    nodes.concatenations(&pairs(&concatenations, &parts));
    nodes
}

fn inputs_of(tree: &Term<usize>) -> BTreeSet<usize> {
    match tree {
        &Term::Value(input) => [input].into(),
        Term::Constant(_) => [].into(),
        Term::Apply { operands, .. } => operands.iter().flat_map(inputs_of).collect(),
    }
}

/// Checks each rule wherever it applies, and that each applies somewhere. `also` gets both sides.
fn check(
    rules: impl Fn(Operator) -> Vec<Rule<Nodes>>,
    also: impl Fn(&Nodes, &Term<usize>, &Term<usize>),
) {
    let (mut listed, mut applied) = (BTreeSet::new(), BTreeSet::new());
    for width in 1..=3 {
        let nodes = expressions(width);
        for value in 0..nodes.0.len() {
            let Some((operator, operands)) = nodes.applied(value) else { continue };
            let left = Expression { view: &nodes, operator, operands, width: nodes.width(value) };
            for rule in rules(operator) {
                listed.insert(rule as usize);
                let Some(right) = rule(&left) else { continue };
                applied.insert(rule as usize);
                let tree = nodes.opened(&Term::Value(value));
                also(&nodes, &tree, &right);
                let (right, read) = (nodes.opened(&right), inputs_of(&tree));
                assert!(inputs_of(&right).is_subset(&read), "{tree:?} = {right:?}");
                let values =
                    |input| 0..if read.contains(&input) { 1 << nodes.width(input) } else { 1 };
                for (x, y) in values(0).flat_map(|x| values(1).map(move |y| (x, y))) {
                    for inputs in values(2).map(|p| [x, y, p]) {
                        let [wanted, found] = [&tree, &right].map(|side| nodes.eval(side, &inputs));
                        assert_eq!(wanted, found, "{tree:?} = {right:?} on {inputs:?}");
                    }
                }
            }
        }
    }
    assert_eq!(applied, listed, "a rule never applied");
}

#[test]
fn the_rules_for_graphs_hold_and_their_operators_wait_for_every_variable() {
    let rules = |operator| for_graphs(operator).iter().map(|&(_, rule)| rule).collect();
    check(rules, |nodes, left, right| {
        if matches!(right, Term::Apply { .. }) {
            assert_eq!(inputs_of(left), inputs_of(&nodes.opened(right)), "{left:?} = {right:?}");
        }
    });
}

#[test]
fn the_rules_for_nests_hold() {
    check(|operator| for_nests(operator).to_vec(), |_, _, _| ());
}
