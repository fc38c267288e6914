//! Loop nests whose accesses lie close together: the cases for forwarding, interlocks, early exits
//! and sums that go through several loops.

use fastrand::Rng;
use serde_json::json;

use super::assert_matches_source;
use crate::support::seeds;

/// The most that the argument `%n` and the elements of `%keys` may be.
const SMALL: i64 = 6;
const CALLS: usize = 4;
const MEMORIES: [&str; 3] = ["%a", "%b", "%inner"];

#[derive(Clone)]
struct Counter {
    name: String,
    /// It stays between zero and this.
    most: i64,
}

struct Writer {
    rng: Rng,
    size: i64,
    text: String,
    values: usize,
}

/// What a statement may use. `sum` goes from each statement to the next.
#[derive(Clone)]
struct Scope {
    counters: Vec<Counter>,
    values: Vec<String>,
    sum: String,
}

impl Writer {
    fn name(&mut self) -> String {
        self.values += 1;
        format!("%v{}", self.values)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn define(&mut self, op: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    fn index(&mut self, value: i64) -> String {
        self.define(format!("arith.constant {value} : index"))
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// A sum of counters that stays in range, or an element of `%keys`.
    fn address(&mut self, scope: &Scope) -> String {
        let (mut terms, mut offset, mut span) = (Vec::new(), self.rng.i64(0..3), 2);
        for counter in scope.counters.iter().rev() {
            let factor = self.pick(&[0, 1, 1, 1, -1, 2, 7]);
            if span + (factor * counter.most).abs() < self.size {
                span += (factor * counter.most).abs();
                offset -= (factor * counter.most).min(0);
                let factor = self.index(factor);
                terms.push(self.define(format!("arith.muli {}, {factor} : index", counter.name)));
            }
        }
        let offset = self.index(offset);
        let sum = terms
            .iter()
            .fold(offset, |sum, term| self.define(format!("arith.addi {sum}, {term} : index")));
        if self.rng.u32(..6) > 0 {
            return sum;
        }
        let key = self.define(format!("memref.load %keys[{sum}] : memref<{}xi32>", self.size));
        self.define(format!("arith.index_cast {key} : i32 to index"))
    }

    fn place(&mut self, scope: &Scope) -> String {
        let memory = MEMORIES[self.pick(&[0, 0, 0, 1, 1, 2])];
        format!("{memory}[{}] : memref<{}xi32>", self.address(scope), self.size)
    }

    fn load(&mut self, scope: &Scope) -> String {
        let place = self.place(scope);
        self.define(format!("memref.load {place}"))
    }

    fn combine(&mut self, a: &str, b: &str) -> String {
        let operator = self.pick(&["addi", "addi", "subi", "xori", "muli", "maxsi"]);
        self.define(format!("arith.{operator} {a}, {b} : i32"))
    }

    /// Holds for about three values in four.
    fn test(&mut self, value: &str) -> String {
        let bits = self.define(format!("arith.trunci {value} : i32 to i2"));
        let zero = self.define("arith.constant 0 : i2");
        self.define(format!("arith.cmpi ne, {bits}, {zero} : i2"))
    }

    fn statements(&mut self, mut scope: Scope) -> String {
        let may_nest = scope.counters.len() < 3;
        let only_nests = may_nest && (scope.counters.is_empty() || self.rng.u32(..4) == 0);
        for _ in 0..if only_nests { self.pick(&[1, 1, 2]) } else { self.rng.u32(2..7) } {
            let value = self.pick(&scope.values);
            match self.rng.u32(..10) {
                _ if only_nests => scope.sum = self.any_loop(&scope),
                0 if may_nest => scope.sum = self.any_loop(&scope),
                0..=3 => {
                    let loaded = self.load(&scope);
                    scope.values.push(self.combine(&loaded, &value));
                }
                4 | 5 => scope.sum = self.combine(&scope.sum, &value),
                6 => {
                    let tested = self.pick(&[scope.sum.clone(), value.clone()]);
                    let condition = self.test(&tested);
                    self.line(format!("scf.if {condition} {{"));
                    let (loaded, place) = (self.load(&scope), self.place(&scope));
                    let stored = self.combine(&loaded, &value);
                    self.line(format!("memref.store {stored}, {place}\n}}"));
                }
                _ => {
                    let place = self.place(&scope);
                    self.line(format!("memref.store {}, {place}", scope.values.last().unwrap()));
                }
            }
        }
        scope.sum
    }

    fn any_loop(&mut self, scope: &Scope) -> String {
        let trips = self.pick(&[1, 2, 3, 4, 5, 9, 20 / (scope.counters.len() as i64 + 1)]);
        let (bound, most) = match (self.rng.u32(..5), scope.counters.last()) {
            (0, _) => ("%n".to_owned(), SMALL),
            (1, Some(outer)) => (outer.name.clone(), outer.most),
            _ => (self.index(trips), trips),
        };
        let (counter, sum, result) = (self.name(), self.name(), self.name());
        let mut inner = Scope { sum: sum.clone(), ..scope.clone() };
        inner.counters.push(Counter { name: counter.clone(), most });
        let (first, step) = (self.pick(&[0, 0, 0, 1]), self.pick(&[1, 1, 1, 2]));
        let (first, step, start) = (self.index(first), self.index(step), &scope.sum);
        if self.rng.u32(..4) > 0 {
            self.line(format!(
                "{result} = scf.for {counter} = {first} to {bound} step {step} iter_args({sum} = {start}) -> i32 {{"
            ));
            let next = self.statements(inner);
            self.line(format!("scf.yield {next} : i32\n}}"));
            return result;
        }

        self.line(format!(
            "{result}:2 = scf.while ({counter} = {first}, {sum} = {start}) : (index, i32) -> (index, i32) {{"
        ));
        let more = self.define(format!("arith.cmpi slt, {counter}, {bound} : index"));
        let goes_on = self.define(format!("scf.if {more} -> i1 {{"));
        let mut tested = self.load(&inner);
        if self.rng.bool() {
            tested = self.combine(&tested, &sum);
        }
        let passes = self.test(&tested);
        self.line(format!("scf.yield {passes} : i1\n}} else {{\nscf.yield {more} : i1\n}}"));
        self.line(format!("scf.condition({goes_on}) {counter}, {sum} : index, i32\n}} do {{"));
        self.line(format!("^body({counter}: index, {sum}: i32):"));
        let next = self.statements(inner);
        let stepped = self.define(format!("arith.addi {counter}, {step} : index"));
        self.line(format!("scf.yield {stepped}, {next} : index, i32\n}}"));
        let reached = self.define(format!("arith.index_cast {result}#0 : index to i32"));
        self.combine(&format!("{result}#1"), &reached)
    }
}

#[test]
fn nests_match_the_interpreter() {
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let size = [27, 32, 50][rng.usize(..3)];
        let mut writer = Writer { rng: rng.fork(), size, text: String::new(), values: 0 };
        let ty = format!("memref<{size}xi32>");
        writer.line(format!(
            "func.func @top(%a: {ty}, %b: {ty}, %keys: {ty}, %n: index, %x: i32) -> i32 {{"
        ));
        writer.line(format!("%inner = memref.alloc() : {ty}"));
        let sum = writer.statements(Scope {
            counters: Vec::new(),
            values: vec!["%x".into()],
            sum: "%x".into(),
        });
        writer.line(format!("return {sum} : i32\n}}"));

        let mut draw =
            |count: usize, most: i64| (0..count).map(|_| rng.i64(0..=most)).collect::<Vec<_>>();
        let mut memory = |most| json!({ "init": draw(size as usize, most) });
        let memories = json!({"in0": memory(999), "in1": memory(999), "in2": memory(SMALL)});
        let inputs = json!({"in3": draw(CALLS, SMALL), "in4": draw(CALLS, 999), "in5": CALLS});
        assert_matches_source(
            seed,
            &writer.text,
            Some(json!({"inputs": inputs, "memories": memories})),
        );
    }
}
