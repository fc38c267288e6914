//! Tests and loops at the ends of a type's range, and guarded loops that would not end if entered.

use super::Statement;
use super::control::{FUEL, arrow, assignments, header};
use super::values::{Scalar, Type, types_of, with_types};
use super::writer::Writer;
use crate::support::mlir::{PREDICATES, listed};

/// The most iterations of a loop that is entered.
const MOST_TRIPS: u64 = 5;

/// A loop that goes on while its counter stands in `relation` to `bound`.
struct Counted {
    guard: Scalar,
    /// The first value that is tested.
    start: Scalar,
    step: i128,
    relation: &'static str,
    bound: Scalar,
    /// What each iteration takes from the fuel, if the loop also ends when that is gone.
    burns: Option<Scalar>,
}

/// The least and the greatest number of a type.
fn ends(ty: Type, signed: bool) -> [i128; 2] {
    let size = 1i128 << ty.width();
    if signed { [-size / 2, size / 2 - 1] } else { [0, size - 1] }
}

impl Writer {
    fn integer(&mut self, ty: Type, value: i128) -> Scalar {
        self.constant(ty, value as u128)
    }

    /// A relation and a bound that every value of `ty` meets, or that none does.
    fn decided(&mut self, ty: Type, holds: bool) -> (&'static str, Scalar) {
        let (signed, end) = (self.rng.bool(), self.rng.usize(..2));
        let relations = match holds {
            true => [["uge", "ule"], ["sge", "sle"]],
            false => [["ult", "ugt"], ["slt", "sgt"]],
        };
        (relations[usize::from(signed)][end], self.integer(ty, ends(ty, signed)[end]))
    }

    /// A test of `value` that is always true or always false, by its type or by its range.
    pub fn constant_test(&mut self, value: &Scalar) -> Scalar {
        if value.ty.width() > 3 && self.one_in(3) {
            let (low, four) = (self.with_constant("andi", value, 3), self.constant(value.ty, 4));
            let relation = self.choose(PREDICATES);
            return self.compare(relation, &low, &four);
        }
        let holds = self.rng.bool();
        let (relation, bound) = self.decided(value.ty, holds);
        self.compare(relation, value, &bound)
    }

    /// Any counter and any test, often one that always holds. Only the fuel is sure to end the
    /// loop, and where the guard is false it does not burn.
    fn ended_by_fuel(&mut self, ty: Type) -> Counted {
        let (any, zero) = (self.pick(FUEL), self.constant(FUEL, 0));
        let burns = self.with_constant("andi", &any, 1);
        let (first, holds) = (self.number(ty), !self.one_in(5));
        let start = if self.rng.bool() { self.constant(ty, first) } else { self.pick(ty) };
        let (relation, bound) = match self.one_in(3) {
            true => (self.choose(PREDICATES), self.second_operand(ty)),
            false => self.decided(ty, holds),
        };
        let (guard, step) = (self.compare("ne", &burns, &zero), self.choose(&[1, 1, -1, 2, -3]));
        Counted { guard, start, step, relation, bound, burns: Some(burns) }
    }

    /// A constant count that begins at one end of the type's range, or stops at the other.
    fn ended_at_an_end(&mut self, ty: Type) -> Counted {
        let (signed, step) = (self.rng.bool(), self.choose(&[1, 1, 2, -1, -1, -2]));
        let ([least, most], way) = (ends(ty, signed), step * self.rng.i128(0..MOST_TRIPS.into()));
        let (behind, ahead) = if step > 0 { (least, most) } else { (most, least) };
        let start = if way != 0 && self.rng.bool() { behind } else { ahead - way };
        let relations = [[["ugt", "uge"], ["ult", "ule"]], [["sgt", "sge"], ["slt", "sle"]]];
        let [strict, loose] = relations[usize::from(signed)][usize::from(step > 0)];
        let fails_at = start + way;
        let (relation, bound) =
            self.choose(&[(strict, fails_at), (loose, fails_at - step.signum()), ("ne", fails_at)]);
        let [start, bound] = [start, bound].map(|value| self.integer(ty, value));
        Counted { guard: self.condition(), start, step, relation, bound, burns: None }
    }

    /// Steps by two to a bound that it misses unless the guard holds.
    fn ended_if_even(&mut self, ty: Type) -> Counted {
        let (start, any, zero) = (self.second_operand(ty), self.pick(ty), self.constant(ty, 0));
        let [way, odd] = [7, 1].map(|mask| self.with_constant("andi", &any, mask));
        let (bound, guard) = (self.binary("addi", &start, &way), self.compare("eq", &odd, &zero));
        Counted { guard, start, step: 2, relation: "ne", bound, burns: None }
    }

    /// Never ends, and is never entered: no square has its second bit set.
    fn endless(&mut self, ty: Type) -> Counted {
        let (any, zero) = (self.pick(FUEL), self.constant(FUEL, 0));
        let square = self.binary("muli", &any, &any);
        let bit = self.with_constant("andi", &square, 2);
        let (guard, (relation, bound)) = (self.compare("ne", &bit, &zero), self.decided(ty, true));
        let (start, step) = (self.second_operand(ty), self.choose(&[1, -1]));
        Counted { guard, start, step, relation, bound, burns: None }
    }

    /// `if (guard) while (...)`. One body comes before the loop's test, and one after it.
    pub fn guarded_loop(&mut self, bodies: &[Vec<Statement>]) {
        let ty = self.choose(&[4, 8, 8, 8, 16, 32, 64].map(Type::Int));
        let counted = match self.rng.u8(..8) {
            0..3 => self.ended_by_fuel(ty),
            3..6 => self.ended_at_an_end(ty),
            6 => self.ended_if_even(ty),
            _ => self.endless(ty),
        };
        let (step, tests_next) = (self.integer(ty, counted.step), self.one_in(3));
        let first = if tests_next {
            self.binary("subi", &counted.start, &step)
        } else {
            counted.start.clone()
        };
        let (fuel, carried) = (self.rng.u64(..MOST_TRIPS), self.some_types(0..3));
        let initial =
            [vec![first, self.constant(FUEL, fuel.into())], self.initial_values(&carried)].concat();
        let types = [&[ty, FUEL], &carried[..]].concat();
        let [before, after] = [(); 2].map(|()| self.results(&types).0);
        let [(last, ended), (results, assigned)] = [(); 2].map(|()| self.results(&types));

        let (list, written) = (assignments(&before, &initial), listed(types_of(&before)));
        self.line(format!("{assigned}scf.if {}{} {{", counted.guard.name, arrow(&types)));
        self.nested(MOST_TRIPS, |writer| {
            writer.line(format!("{ended}scf.while ({list}) : ({written}) -> ({written}) {{"));
            writer.scope((&before, &bodies[1]), &carried, |writer, values| {
                let tested = if tests_next {
                    writer.binary("addi", &before[0], &step)
                } else {
                    before[0].clone()
                };
                let again = writer.goes_on(&counted, &tested, &before[1]);
                let values = with_types(&[&before[..2], &values].concat());
                writer.line(format!("scf.condition({}) {values}", again.name));
            });
            writer.line("} do {");
            writer.line(header("^body", &after));
            writer.scope((&after, &bodies[0]), &carried, |writer, values| {
                let next = writer.binary("addi", &after[0], &step);
                let left =
                    counted.burns.as_ref().map(|burns| writer.binary("subi", &after[1], burns));
                let own = [next, left.unwrap_or(after[1].clone())];
                writer.line(format!("scf.yield {}", with_types(&[&own, &values[..]].concat())));
            });
            writer.line("}");
            writer.line(format!("scf.yield {}", with_types(&last)));
        });
        self.line("} else {");
        self.line(format!("  scf.yield {}", with_types(&initial)));
        self.line("}");
        self.values.extend(results);
    }

    fn goes_on(&mut self, counted: &Counted, tested: &Scalar, fuel: &Scalar) -> Scalar {
        let mut again = self.compare(counted.relation, tested, &counted.bound);
        if counted.burns.is_some() {
            let zero = self.constant(FUEL, 0);
            let is_left = self.compare("sgt", fuel, &zero);
            again = self.binary("andi", &again, &is_left);
        }
        if self.one_in(4) {
            let wanted = self.condition();
            again = self.binary("andi", &again, &wanted);
        }
        again
    }
}
