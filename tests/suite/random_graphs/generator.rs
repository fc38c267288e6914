//! Writes well-formed Handshake functions as MLIR text.
//!
//! A region holds values that move at one rate when the inputs are equally long. Each statement
//! takes values from a region and adds its results to it.

use std::fmt;

use super::choices::Choices;
use super::types::Type;
use crate::support::mlir::listed;

#[derive(Clone)]
pub struct Value {
    name: usize,
    pub ty: Type,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%v{}", self.name)
    }
}

#[derive(Clone)]
pub struct Region {
    pub values: Vec<Value>,
    pub control: Value,
    /// How many branches, loops and instances lie around the region.
    pub depth: usize,
    /// Whether the control token must come round a loop before the next can enter.
    pub is_serial: bool,
}

#[derive(Default)]
pub struct Function {
    pub params: Vec<String>,
    pub results: Vec<Value>,
    /// Values of any rate, which an unbalanced graph now and then mixes in.
    pub strays: Vec<Value>,
    lines: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// Every cycle gets a buffer of its own, so that `--buffers none` can build the graph.
    pub is_buffered: bool,
    /// Nothing races, and every output gives a token for each token of the inputs.
    pub is_balanced: bool,
}

pub struct Generator<'c> {
    pub choices: &'c mut Choices,
    pub style: Style,
    pub is_top: bool,
    pub function: Function,
    finished: String,
    /// For each value, whether it has a use.
    used: Vec<bool>,
}

type Statement = fn(&mut Generator, &mut Region);

/// Each statement with its weight, the simplest first.
const STATEMENTS: &[(usize, Statement)] = &[
    (10, |g, region| g.arithmetic(region)),
    (3, |g, region| g.cast(region)),
    (3, |g, region| g.selection(region)),
    (4, |g, region| g.like_operands(region)),
    (4, |g, region| g.build(region)),
    (6, |g, region| g.take_apart(region)),
    (4, |g, region| g.wire(region)),
    (4, |g, region| g.synchronize(region)),
    (5, |g, region| g.delay(region)),
    (5, |g, region| g.diamond(region)),
    (3, |g, region| g.repeat(region)),
    (2, |g, region| g.ring(region)),
    (2, |g, region| g.change_rate(region)),
    (2, |g, region| g.memory(region)),
    (1, |g, region| g.instance(region)),
];

/// A design whose top function holds `graphs` graphs that share nothing.
pub fn design(choices: &mut Choices, graphs: usize, style: Style) -> String {
    let (function, finished, used) = Default::default();
    let mut generator = Generator { choices, style, is_top: true, function, finished, used };
    for _ in 0..graphs {
        let types = (0..=generator.choices.below(3)).map(|_| Type::any(generator.choices, 2));
        let types: Vec<Type> = types.collect();
        generator.body(&types, 0, 24);
    }
    generator.finish("top");
    generator.finished
}

impl Generator<'_> {
    /// Adds parameters of these types and a control, statements on them, and results.
    fn body(&mut self, types: &[Type], depth: usize, most_statements: usize) {
        let values = types.iter().map(|ty| self.input(ty.clone())).collect();
        let control = self.input(Type::None);
        let mut region = Region { values, control, depth, is_serial: false };
        self.block(&mut region, most_statements);
        for value in region.values {
            if !self.used[value.name] && !self.choices.one_in(4) {
                self.function.results.push(value);
            }
        }
        self.function.results.push(region.control);
    }

    fn finish(&mut self, name: &str) -> Vec<Value> {
        let Function { params, results, lines, .. } = std::mem::take(&mut self.function);
        let (params, types, body) = (listed(params), types_of(&results), lines.join("\n  "));
        self.finished += &format!("handshake.func @{name}({params}, ...) -> ({types}) {{\n");
        self.finished += &format!("  {body}\n  return {} : {types}\n}}\n", listed(&results));
        results
    }

    pub fn block(&mut self, region: &mut Region, most_statements: usize) {
        let total: usize = STATEMENTS.iter().map(|(weight, _)| weight).sum();
        for _ in 0..self.choices.below(most_statements + 1) {
            let mut weighted =
                STATEMENTS.iter().flat_map(|&(weight, s)| std::iter::repeat_n(s, weight));
            weighted.nth(self.choices.below(total)).unwrap()(self, region);
        }
    }

    fn instance(&mut self, region: &mut Region) {
        if region.depth > 1 {
            return;
        }
        let mut arguments = self.some_values(region);
        let types: Vec<Type> = arguments.iter().map(|value| value.ty.clone()).collect();
        arguments.push(region.control.clone());
        let caller = (std::mem::take(&mut self.function), std::mem::take(&mut self.is_top));
        let name = format!("f{}", self.used.len());
        self.body(&types, region.depth + 1, 8);
        let results = self.finish(&name);
        (self.function, self.is_top) = caller;
        let signature = format!("({}) -> ({})", types_of(&arguments), types_of(&results));
        for _ in 0..=usize::from(self.choices.one_in(4)) {
            let text = format!("instance @{name}({}) : {signature}", listed(&arguments));
            region.values.extend(self.op(results.iter().map(|result| result.ty.clone()), text));
        }
    }

    /// A name that a later line will define.
    pub fn declare(&mut self, ty: Type) -> Value {
        self.used.push(false);
        Value { name: self.used.len() - 1, ty }
    }

    pub fn define(&mut self, results: &[Value], text: String) {
        let equals = if results.is_empty() { "" } else { " = " };
        self.function.lines.push(format!("{}{equals}{text}", listed(results)));
    }

    pub fn op(&mut self, types: impl IntoIterator<Item = Type>, text: String) -> Vec<Value> {
        let results: Vec<Value> = types.into_iter().map(|ty| self.declare(ty)).collect();
        self.define(&results, text);
        results
    }

    pub fn value(&mut self, ty: &Type, text: String) -> Value {
        self.op([ty.clone()], text).remove(0)
    }

    pub fn input(&mut self, ty: Type) -> Value {
        let value = self.declare(ty);
        self.function.params.push(format!("{value}: {}", value.ty));
        value
    }

    /// One of the region's values that `fits`, more often a recent one.
    pub fn find(&mut self, region: &Region, fits: impl Fn(&Type) -> bool) -> Option<Value> {
        let strays = !self.style.is_balanced && self.choices.one_in(20);
        let values = if strays { &self.function.strays } else { &region.values };
        let fitting: Vec<&Value> = values.iter().rev().filter(|v| fits(&v.ty)).collect();
        let among = if self.choices.one_in(2) { fitting.len() } else { fitting.len().min(2) };
        let value = (among > 0).then(|| fitting[self.choices.below(among)].clone())?;
        self.used[value.name] = true;
        self.function.strays.push(value.clone());
        Some(value)
    }

    pub fn any_value(&mut self, region: &Region) -> Value {
        self.find(region, |_| true).unwrap_or_else(|| region.control.clone())
    }

    pub fn some_values(&mut self, region: &Region) -> Vec<Value> {
        (0..=self.choices.below(3)).map(|_| self.any_value(region)).collect()
    }
}

pub fn types_of(values: &[Value]) -> String {
    listed(values.iter().map(|value| &value.ty))
}
