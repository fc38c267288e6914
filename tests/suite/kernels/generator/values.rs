//! Picks operands, and writes arithmetic.

use std::fmt;
use std::ops::Range;

use super::Subset;
use super::writer::Writer;
use crate::support::mlir::{PREDICATES, listed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Int(u32),
    Index,
}

pub const BOOL: Type = Type::Int(1);

impl Type {
    pub fn width(self) -> u32 {
        if let Self::Int(width) = self { width } else { 64 }
    }

    /// The low bits of `value`, as a signed number.
    pub fn signed(self, value: u128) -> i128 {
        (value << (128 - self.width())) as i128 >> (128 - self.width())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Int(width) = self { write!(f, "i{width}") } else { f.write_str("index") }
    }
}

#[derive(Clone)]
pub struct Scalar {
    pub name: String,
    pub ty: Type,
    used: bool,
    pub counter: Option<Counter>,
}

/// An `index` that a loop counts with.
#[derive(Clone, Copy)]
pub struct Counter {
    /// It stays within 0 and this.
    pub most: u64,
    pub affine: bool,
}

pub fn names(values: &[Scalar]) -> impl Iterator<Item = &str> {
    values.iter().map(|value| &*value.name)
}

pub fn types_of(values: &[Scalar]) -> impl Iterator<Item = String> {
    values.iter().map(|value| value.ty.to_string())
}

/// `%a, %b : i32, i8`, or nothing.
pub fn with_types(values: &[Scalar]) -> String {
    let both = format!("{} : {}", listed(names(values)), listed(types_of(values)));
    if values.is_empty() { String::new() } else { both }
}

const CHEAP: [&str; 14] = [
    "addi", "addi", "addi", "subi", "subi", "muli", "muli", "andi", "ori", "xori", "minsi",
    "minui", "maxsi", "maxui",
];
const SHIFTS: [&str; 3] = ["shli", "shrui", "shrsi"];
const DIVISIONS: [&str; 7] =
    ["divui", "divsi", "remui", "remsi", "ceildivui", "ceildivsi", "floordivsi"];

impl Writer {
    pub fn any_type(&mut self) -> Type {
        self.choose(&self.palette.clone())
    }

    pub fn some_types(&mut self, count: Range<usize>) -> Vec<Type> {
        (0..self.rng.usize(count)).map(|_| self.any_type()).collect()
    }

    /// Small and corner values are the likeliest, so that addresses and comparisons collide.
    pub fn number(&mut self, ty: Type) -> u128 {
        let top = 1u128 << (ty.width() - 1);
        let value = match self.rng.u8(..8) {
            0 => self.choose(&[0, top, top + 1, top - 1, u128::MAX, u128::MAX - 1]),
            1 => 1 << self.rng.u32(..ty.width()),
            2..5 => self.rng.u128(..8),
            _ => self.rng.u128(..),
        };
        value & (2 * top - 1)
    }

    /// A new name that is not yet in scope.
    pub fn scalar(&mut self, ty: Type) -> Scalar {
        Scalar { name: self.fresh("%v"), ty, used: false, counter: None }
    }

    pub fn declare(&mut self, ty: Type) -> Scalar {
        let value = self.scalar(ty);
        self.values.push(value.clone());
        value
    }

    /// New names for an op's results, and the text that goes before the op.
    pub fn results(&mut self, types: &[Type]) -> (Vec<Scalar>, String) {
        let results: Vec<Scalar> = types.iter().map(|&ty| self.scalar(ty)).collect();
        let assigned = listed(names(&results)) + if results.is_empty() { "" } else { " = " };
        (results, assigned)
    }

    /// Writes an op whose result later statements do not see.
    pub fn temporary(&mut self, ty: Type, op: String) -> Scalar {
        let value = self.scalar(ty);
        self.line(format!("{} = {op}", value.name));
        value
    }

    pub fn constant(&mut self, ty: Type, value: u128) -> Scalar {
        self.temporary(ty, format!("arith.constant {} : {ty}", ty.signed(value)))
    }

    pub fn binary(&mut self, name: &str, a: &Scalar, b: &Scalar) -> Scalar {
        self.temporary(a.ty, format!("arith.{name} {}, {} : {}", a.name, b.name, a.ty))
    }

    pub fn with_constant(&mut self, name: &str, a: &Scalar, b: u64) -> Scalar {
        let b = self.constant(a.ty, b.into());
        self.binary(name, a, &b)
    }

    pub fn compare(&mut self, predicate: &str, a: &Scalar, b: &Scalar) -> Scalar {
        self.temporary(BOOL, format!("arith.cmpi {predicate}, {}, {} : {}", a.name, b.name, a.ty))
    }

    pub fn cast(&mut self, value: &Scalar, to: Type) -> Scalar {
        let signed = self.rng.bool();
        let name = match (value.ty, to) {
            (from, to) if from == to => return value.clone(),
            (Type::Int(from), Type::Int(to)) if from > to => "trunci",
            (Type::Int(_), Type::Int(_)) => ["extui", "extsi"][usize::from(signed)],
            _ => ["index_castui", "index_cast"][usize::from(signed)],
        };
        self.temporary(to, format!("arith.{name} {} : {} to {to}", value.name, value.ty))
    }

    /// A value in scope, most likely a recent one, or now and then a constant.
    pub fn pick(&mut self, ty: Type) -> Scalar {
        let (back, any_type, fixed) = (self.rng.f32().powi(2), self.one_in(3), self.one_in(10));
        let fits = |at: &usize| self.values[*at].ty == ty;
        let mut candidates: Vec<usize> = (0..self.values.len()).rev().collect();
        if !any_type && candidates.iter().any(fits) {
            candidates.retain(fits);
        }
        let number = self.number(ty);
        let Some(&at) =
            candidates.get((back * candidates.len() as f32) as usize).filter(|_| !fixed)
        else {
            return self.constant(ty, number);
        };
        self.values[at].used = true;
        self.cast(&self.values[at].clone(), ty)
    }

    /// Values of these types that depend on most of what is unused from position `mark` on.
    pub fn summarize(&mut self, types: &[Type], mark: usize) -> Vec<Scalar> {
        let mut values: Vec<Scalar> = types.iter().map(|&ty| self.pick(ty)).collect();
        for at in mark..self.values.len() {
            if !values.is_empty() && !self.values[at].used && !self.one_in(5) {
                let (into, name) = (self.rng.usize(..values.len()), self.choose(&["addi", "xori"]));
                let part = self.cast(&self.values[at].clone(), types[into]);
                values[into] = self.binary(name, &values[into], &part);
            }
        }
        values
    }

    pub fn condition(&mut self) -> Scalar {
        let ty = self.any_type();
        let a = self.pick(ty);
        if self.one_in(3) {
            return self.cast(&a, BOOL);
        }
        if self.one_in(6) {
            return self.constant_test(&a);
        }
        let (b, predicate) = (self.second_operand(ty), self.choose(PREDICATES));
        self.compare(predicate, &a, &b)
    }

    pub fn second_operand(&mut self, ty: Type) -> Scalar {
        let number = self.number(ty);
        if self.one_in(3) { self.constant(ty, number) } else { self.pick(ty) }
    }

    pub fn compute(&mut self) {
        let ty = self.any_type();
        let (a, mut b) = (self.pick(ty), self.second_operand(ty));
        let defined = self.subset != Subset::Everything;
        let result = match self.rng.u8(..20) {
            0 | 1 => {
                let condition = self.condition().name;
                self.temporary(
                    ty,
                    format!("arith.select {condition}, {}, {} : {ty}", a.name, b.name),
                )
            }
            2 => self.condition(),
            3 | 4 => {
                if defined || self.rng.bool() {
                    b = self.with_constant("andi", &b, (1 << ty.width().ilog2()) - 1);
                }
                let name = self.choose(&SHIFTS);
                self.binary(name, &a, &b)
            }
            5 | 6 if ty.width() > 2 || !defined => {
                if defined {
                    let half = self.with_constant("shrui", &b, 1);
                    b = self.with_constant("ori", &half, 1);
                }
                let name = self.choose(&DIVISIONS);
                self.binary(name, &a, &b)
            }
            7 if ty != Type::Index && self.subset != Subset::Structured => {
                return self.extended(&a, &b);
            }
            _ => {
                let name = self.choose(&CHEAP);
                self.binary(name, &a, &b)
            }
        };
        self.values.push(result);
    }

    fn extended(&mut self, a: &Scalar, b: &Scalar) {
        let name = self.choose(&["addui", "mului", "mulsi"]);
        let (second, written) = if name == "addui" { (BOOL, ", i1") } else { (a.ty, "") };
        let (results, assigned) = self.results(&[a.ty, second]);
        self.line(format!(
            "{assigned}arith.{name}_extended {}, {} : {}{written}",
            a.name, b.name, a.ty
        ));
        self.values.extend(results);
    }
}
