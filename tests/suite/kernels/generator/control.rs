//! Branches and loops. A loop has a bound or runs on fuel, so it ends.

use super::Statement;
use super::values::{Counter, Scalar, Type, names, types_of, with_types};
use super::writer::Writer;
use crate::support::mlir::listed;

pub const FUEL: Type = Type::Int(4);

/// `^label(%a : i32)`.
fn edge(label: &str, values: &[Scalar]) -> String {
    if values.is_empty() { label.into() } else { format!("{label}({})", with_types(values)) }
}

pub fn header(label: &str, params: &[Scalar]) -> String {
    let declared = listed(params.iter().map(|param| format!("{}: {}", param.name, param.ty)));
    if params.is_empty() { format!("{label}:") } else { format!("{label}({declared}):") }
}

pub fn arrow(types: &[Type]) -> String {
    if types.is_empty() { String::new() } else { format!(" -> ({})", listed(types)) }
}

pub fn assignments(params: &[Scalar], values: &[Scalar]) -> String {
    listed(names(params).zip(names(values)).map(|(param, value)| format!("{param} = {value}")))
}

impl Writer {
    /// Writes `body` with `params` in scope, and gives `end` values of `types` to finish with.
    pub fn scope(
        &mut self,
        (params, body): (&[Scalar], &[Statement]),
        types: &[Type],
        end: impl FnOnce(&mut Self, Vec<Scalar>),
    ) {
        let marks = (self.values.len(), self.memories.len());
        self.values.extend_from_slice(params);
        let after = self.rng.fork();
        self.statements(body);
        let values = self.summarize(types, marks.0);
        end(self, values);
        self.rng = after;
        self.values.truncate(marks.0);
        self.memories.truncate(marks.1);
    }

    pub fn nested(&mut self, trips: u64, write: impl FnOnce(&mut Self)) {
        let outer = self.trips;
        (self.depth, self.trips) = (self.depth + 1, outer * trips.max(1));
        write(self);
        (self.depth, self.trips) = (self.depth - 1, outer);
    }

    fn yielding(
        &mut self,
        dialect: &str,
        trips: u64,
        block: (&[Scalar], &[Statement]),
        types: &[Type],
    ) {
        self.nested(trips, |writer| {
            writer.scope(block, types, |writer, values| {
                writer.line(format!("{dialect}.yield {}", with_types(&values)));
            });
        });
    }

    pub fn initial_values(&mut self, types: &[Type]) -> Vec<Scalar> {
        types.iter().map(|&ty| self.pick(ty)).collect()
    }

    pub fn if_else(&mut self, bodies: &[Vec<Statement>]) {
        let types = self.some_types(0..3);
        let (results, assigned) = self.results(&types);
        let counter = self.counters(true).pop().filter(|_| self.rng.bool());
        let (dialect, condition) = match counter {
            Some((counter, _)) => {
                let set =
                    self.choose(&["d - 2 >= 0", "d mod 2 == 0", "d >= 1, 3 - d >= 0", "d <= 1"]);
                ("affine", format!("affine_set<(d) : ({set})>({})", counter.name))
            }
            None => ("scf", self.condition().name),
        };
        self.line(format!("{assigned}{dialect}.if {condition}{} {{", arrow(&types)));
        self.yielding(dialect, 1, (&[], &bodies[0]), &types);
        if !types.is_empty() || !bodies[1].is_empty() {
            self.line("} else {");
            self.yielding(dialect, 1, (&[], &bodies[1]), &types);
        }
        self.line("}");
        self.values.extend(results);
    }

    pub fn switch(&mut self, bodies: &[Vec<Statement>]) {
        let (types, selector) = (self.some_types(0..3), self.index_below(5).name);
        let (results, assigned) = self.results(&types);
        let arrow =
            if types.is_empty() { String::new() } else { format!(" -> {}", listed(&types)) };
        self.line(format!("{assigned}scf.index_switch {selector}{arrow}"));
        for (case, body) in bodies.iter().enumerate().rev() {
            self.line(if case == 0 { "default {".into() } else { format!("case {} {{", case - 1) });
            self.yielding("scf", 1, (&[], body), &types);
            self.line("}");
        }
        self.values.extend(results);
    }

    /// The end of a loop: short where this place runs often already.
    fn loop_end(&mut self) -> u64 {
        self.choose(if self.trips < 8 {
            &[0, 1, 2, 3, 4, 5, 7, 8, 12, 20]
        } else {
            &[0, 1, 2, 2, 3, 3, 4]
        })
    }

    fn counter(&mut self, end: u64, affine: bool) -> Scalar {
        let mut counter = self.scalar(Type::Index);
        counter.counter = Some(Counter { most: end.saturating_sub(1), affine });
        counter
    }

    pub fn for_loop(&mut self, body: &[Statement]) {
        let (types, end) = (self.some_types(0..3), self.loop_end());
        let (start, step) = (self.choose(&[0, 0, 0, 1, 2]), self.choose(&[1, 1, 1, 1, 2, 3]));
        let affine = self.one_in(4);
        let (counter, range, suffix) = if affine {
            let outer = self.counters(true).pop().filter(|_| self.rng.bool());
            let bound = outer.map_or(end.to_string(), |(outer, _)| {
                format!("min affine_map<(d) -> (d + 1, {end})>({})", outer.name)
            });
            (self.counter(end, true), format!("{start} to {bound} step {step}"), String::new())
        } else {
            self.scf_range(start, end, step)
        };
        let initial = self.initial_values(&types);
        let (carried, (results, assigned)) = (self.results(&types).0, self.results(&types));
        let list = format!(" iter_args({}){}", assignments(&carried, &initial), arrow(&types));
        let list = if types.is_empty() { "" } else { &list };
        let dialect = if affine { "affine" } else { "scf" };
        self.line(format!("{assigned}{dialect}.for {} = {range}{list}{suffix} {{", counter.name));
        self.yielding(dialect, end, (&[vec![counter], carried].concat(), body), &types);
        self.line("}");
        self.values.extend(results);
    }

    fn scf_range(&mut self, start: u64, end: u64, step: u64) -> (Scalar, String, String) {
        let ty = self.choose(&[Type::Index, Type::Index, Type::Index, Type::Index, Type::Int(8)]);
        let below_zero = if ty == Type::Index { 0 } else { self.rng.u64(..4) };
        // A narrow range may lie at either end of its type, so long as its last step does not overflow.
        let shifts = [0, 0, 128 + below_zero, 128 - step - end.max(start)];
        let shift = if ty == Type::Index { 0 } else { self.choose(&shifts) };
        let [from, to] = [(start.wrapping_sub(below_zero), 6), (end, 3)].map(|(fixed, chances)| {
            if !self.one_in(chances) {
                return self.constant(ty, fixed.wrapping_add(shift).into());
            }
            let bound = self.index_below(end + 1);
            let bound = self.cast(&bound, ty);
            if shift == 0 { bound } else { self.with_constant("addi", &bound, shift) }
        });
        let step = self.constant(ty, step.into());
        let range = format!("{} to {} step {}", from.name, to.name, step.name);
        match ty {
            Type::Index => (self.counter(end, false), range, String::new()),
            Type::Int(_) => (self.scalar(ty), range, format!(" : {ty}")),
        }
    }

    pub fn parallel(&mut self, body: &[Statement]) {
        let ends: Vec<u64> = (0..self.rng.u8(1..3)).map(|_| self.loop_end().min(4)).collect();
        let counters: Vec<Scalar> = ends.iter().map(|&end| self.counter(end, false)).collect();
        let [from, step] = [0, 1].map(|value| self.constant(Type::Index, value).name);
        let [from, step] = [from, step].map(|name| listed(ends.iter().map(|_| &name)));
        let to = listed(ends.iter().map(|&end| self.constant(Type::Index, end.into()).name));
        let ty = self.any_type();
        let (initial, (results, assigned)) = (self.pick(ty).name, self.results(&[ty]));
        let range = format!("({}) = ({from}) to ({to}) step ({step})", listed(names(&counters)));
        self.line(format!("{assigned}scf.parallel {range} init ({initial}) -> {ty} {{"));
        self.nested(ends.iter().product(), |writer| {
            writer.scope((&counters, body), &[ty], |writer, values| {
                let (pair, name) = (writer.results(&[ty, ty]).0, writer.choose(&["addi", "maxsi"]));
                writer.line(format!("scf.reduce({}) {{", with_types(&values)));
                writer.line(header("^pair", &pair));
                let total = writer.binary(name, &pair[0], &pair[1]);
                writer.line(format!("scf.reduce.return {} : {ty}", total.name));
                writer.line("}");
            });
        });
        self.line("}");
        self.values.extend(results);
    }

    /// Whether to go round again, and the fuel that is then left.
    fn burn(&mut self, fuel: &Scalar) -> (Scalar, Scalar) {
        let zero = self.constant(FUEL, 0);
        let mut again = self.compare("sgt", fuel, &zero);
        if !self.one_in(4) {
            let (first, second) = (self.condition(), self.condition());
            let wanted = self.binary("ori", &first, &second);
            again = self.binary("andi", &again, &wanted);
        }
        (again, self.with_constant("subi", fuel, 1))
    }

    /// Types to carry with the fuel first, their first values, and the amount of fuel.
    fn fuelled(&mut self) -> (Vec<Type>, Vec<Scalar>, u64) {
        let (types, amount) = (self.some_types(0..3), self.loop_end().min(7));
        let initial = [vec![self.constant(FUEL, amount.into())], self.initial_values(&types)];
        ([vec![FUEL], types].concat(), initial.concat(), amount + 1)
    }

    pub fn while_loop(&mut self, bodies: &[Vec<Statement>]) {
        let (types, initial, trips) = self.fuelled();
        let (before, after) = (self.results(&types).0, self.results(&types).0);
        let (results, assigned) = self.results(&types);
        let (list, written) = (assignments(&before, &initial), listed(types_of(&before)));
        self.line(format!("{assigned}scf.while ({list}) : ({written}) -> ({written}) {{"));
        self.nested(trips, |writer| {
            writer.scope((&before, &bodies[1]), &types[1..], |writer, mut values| {
                let (again, fuel) = writer.burn(&before[0]);
                values.insert(0, fuel);
                writer.line(format!("scf.condition({}) {}", again.name, with_types(&values)));
            });
            writer.line("} do {");
            writer.line(header("^body", &after));
            writer.scope((&after, &bodies[0]), &types[1..], |writer, mut values| {
                values.insert(0, after[0].clone());
                writer.line(format!("scf.yield {}", with_types(&values)));
            });
        });
        self.line("}");
        self.values.extend(results);
    }

    /// Only a function's own region can return.
    pub fn early_return(&mut self) {
        if self.depth > 0 {
            return self.compute();
        }
        let (condition, leave, stay) = (self.condition().name, self.fresh("^b"), self.fresh("^b"));
        self.line(format!("cf.cond_br {condition}, {leave}, {stay}"));
        self.line(header(&leave, &[]));
        self.write_return();
        self.line(header(&stay, &[]));
    }

    pub fn tangle(&mut self, bodies: &[Vec<Statement>]) {
        let (types, initial, trips) = self.fuelled();
        let (results, assigned) = self.results(&types);
        if self.depth == 0 {
            self.trips *= trips;
            self.blocks(bodies, &initial, &results);
            self.trips /= trips;
        } else {
            self.line(format!("{assigned}scf.execute_region{} {{", arrow(&types)));
            self.nested(trips, |writer| {
                let last = writer.results(&types).0;
                writer.blocks(bodies, &initial, &last);
                writer.line(format!("scf.yield {}", with_types(&last)));
            });
            self.line("}");
        }
        self.values.extend(results);
    }

    /// While fuel lasts a block may branch to any other, and then only forwards. The entry may
    /// lead into the middle of a loop. Ends in a block that takes `last`.
    fn blocks(&mut self, bodies: &[Vec<Statement>], initial: &[Scalar], last: &[Scalar]) {
        let labels: Vec<String> = (0..=bodies.len()).map(|_| self.fresh("^b")).collect();
        let types: Vec<Type> = last.iter().map(|value| value.ty).collect();
        let (condition, other) = (self.condition().name, self.choose(&labels));
        let [first, other] = [&labels[0], &other].map(|label| edge(label, initial));
        self.line(format!("cf.cond_br {condition}, {first}, {other}"));
        for (position, body) in bodies.iter().enumerate() {
            let params = self.results(&types).0;
            self.line(header(&labels[position], &params));
            self.scope((&params, body), &types[1..], |writer, mut values| {
                let (again, fuel) = writer.burn(&params[0]);
                // Empty fuel stays empty, so it cannot wrap round.
                values.insert(0, writer.with_constant("maxsi", &fuel, 0));
                writer.leave_block(&labels, position, &again, &values);
            });
        }
        self.line(header(&labels[bodies.len()], last));
    }

    fn leave_block(
        &mut self,
        labels: &[String],
        position: usize,
        again: &Scalar,
        values: &[Scalar],
    ) {
        let [any, ahead, next] = [labels, &labels[position + 1..], &labels[position + 1..][..1]]
            .map(|choices| edge(&self.choose(choices), values));
        match self.rng.u8(..6) {
            0 => self.line(format!("cf.br {next}")),
            1 => {
                let selector = self.pick(Type::Int(3)).name;
                self.line(format!(
                    "cf.switch {selector} : i3, [default: {next}, 1: {ahead}, -2: {next}]"
                ));
            }
            2 => self.line(format!("cf.cond_br {}, {next}, {ahead}", again.name)),
            _ => self.line(format!("cf.cond_br {}, {any}, {next}", again.name)),
        }
    }
}
