//! Random chains of loop nests that local arrays join: offsets, windows, borders, other orders and
//! shapes, bounds that are no constants, stores that alias, and values that pass between the nests.

use fastrand::Rng;

use super::body::Body;

pub struct Kernel {
    pub text: String,
    /// Whether `in0` is only loaded and `in1` only stored, so that they may be asked to be streams.
    pub is_one_way: bool,
}

struct Generator {
    rng: Rng,
    body: Body,
    rows: i64,
    columns: i64,
    /// How often in a hundred it does something that the passes are likely to refuse.
    wildness: u8,
    /// What the nests so far have summed up, and the arguments.
    scalars: Vec<String>,
    is_one_way: bool,
}

/// One loop: its counter, and the bounds that this keeps within.
struct Axis {
    counter: String,
    low: i64,
    high: i64,
}

pub fn kernel(seed: u64) -> Kernel {
    let mut rng = Rng::with_seed(seed);
    let (rows, columns) = match rng.u8(..3) {
        0 => (1, rng.i64(8..70)),
        1 => (rng.i64(4..9), rng.i64(4..12)),
        _ => (4 << rng.u8(..2), 8),
    };
    let wildness = [0, 0, 4, 10, 25][rng.usize(..5)];
    let (body, scalars) = (Body::default(), vec!["%k".into()]);
    let mut generator = Generator { rng, body, rows, columns, wildness, scalars, is_one_way: true };
    generator.function();
    Kernel { text: generator.body.text, is_one_way: generator.is_one_way }
}

impl Generator {
    fn index(&mut self, number: i64) -> String {
        self.body.value(format!("arith.constant {number} : index"))
    }

    fn is_wild(&mut self) -> bool {
        self.rng.u8(..100) < self.wildness
    }

    fn ty(&self) -> String {
        format!("memref<{}xi32>", self.rows * self.columns)
    }

    fn function(&mut self) {
        let (ty, stages) = (self.ty(), self.rng.usize(2..=4));
        self.body.text =
            format!("func.func @top(%in: {ty}, %out: {ty}, %k: i32, %n: index) -> i32 {{\n");
        self.body.line("%zero = arith.constant 0 : i32");
        (1..stages).for_each(|at| self.body.line(format!("%t{at} = memref.alloca() : {ty}")));
        let is_repeated = self.rng.u8(..4) == 0;
        if is_repeated {
            self.body.line("affine.for %frame = 0 to 3 {");
            self.body.line("%f = arith.index_cast %frame : index to i32");
            self.scalars = vec!["%f".into()];
        }
        let mut arrays = vec!["%in".to_owned()];
        for at in 1..=stages {
            let mut target = if at < stages { format!("%t{at}") } else { "%out".into() };
            let mut sources = vec![arrays[at - 1].clone()];
            if self.rng.u8(..3) == 0 {
                sources.push(arrays[self.rng.usize(..at)].clone());
            }
            arrays.push(target.clone());
            if self.is_wild() {
                target = arrays[self.rng.usize(..=at)].clone();
                self.is_one_way &= target != "%in";
            }
            if self.is_wild() {
                self.lone_access(&arrays[1..]);
            }
            self.stage(&sources, &target);
        }
        if is_repeated {
            self.body.line("}");
            self.scalars = vec!["%k".into()];
        }
        let result = self.mix(self.scalars.clone());
        self.body.line(format!("return {result} : i32\n}}"));
    }

    fn lone_access(&mut self, arrays: &[String]) {
        let (array, ty) = (&arrays[self.rng.usize(..arrays.len())], self.ty());
        let element = [0, self.rows * self.columns - 1, self.columns / 2][self.rng.usize(..3)];
        let address = self.index(element);
        if self.rng.bool() {
            self.body.line(format!("memref.store %k, {array}[{address}] : {ty}"));
        } else {
            let value = self.body.value(format!("memref.load {array}[{address}] : {ty}"));
            self.scalars.push(value);
            self.is_one_way &= array != "%out";
        }
    }

    fn mix(&mut self, values: Vec<String>) -> String {
        let combine = |a: String, b: String| {
            let operator = ["addi", "subi", "xori"][self.rng.usize(..3)];
            let doubled = self.body.value(format!("arith.addi {a}, {a} : i32"));
            self.body.value(format!("arith.{operator} {doubled}, {b} : i32"))
        };
        values.into_iter().reduce(combine).unwrap()
    }

    /// Opens a loop over part of `0..size`, which carries `sum`. Returns what it carries inside.
    fn open(&mut self, size: i64, result: &str, sum: &str) -> (Axis, String) {
        let is_whole = self.rng.u8(..3) > 0;
        let margin = |rng: &mut Rng| if is_whole { 0 } else { rng.i64(0..=(size / 4).min(2)) };
        let (low, high) = (margin(&mut self.rng), size - margin(&mut self.rng));
        let (first, step, mut end) = (self.index(low), self.index(1), self.index(high));
        if self.is_wild() {
            let modulus = self.index(high + 1);
            end = self.body.value(format!("arith.remui %n, {modulus} : index"));
        }
        let (counter, carried) = (self.body.name(), self.body.name());
        self.body.line(format!(
            "{result} = scf.for {counter} = {first} to {end} step {step} \
             iter_args({carried} = {sum}) -> i32 {{"
        ));
        (Axis { counter, low, high }, carried)
    }

    fn stage(&mut self, sources: &[String], target: &str) {
        let size = self.rows * self.columns;
        // Each loop's trips, and how many elements one iteration of the innermost has.
        let (sizes, together) = match self.rng.u8(..12) {
            0 if size % 2 == 0 => (vec![size / 2], 2),
            _ if self.rows == 1 => (vec![size], 1),
            1 => (vec![size], 1),
            _ => (vec![self.rows, self.columns], 1),
        };
        let results = Vec::from_iter(sizes.iter().map(|_| self.body.name()));
        let (mut axes, mut sum) = (Vec::new(), "%zero".to_owned());
        for (&size, result) in sizes.iter().zip(&results) {
            let (axis, carried) = self.open(size, result, &sum);
            axes.push(axis);
            sum = carried;
        }
        let mut value = sum.clone();
        for part in 0..together {
            let mut values = Vec::new();
            for source in sources {
                let taps = if together == 1 { [1, 1, 2, 4][self.rng.usize(..4)] } else { 1 };
                for tap in 0..taps {
                    values.push(self.load(source, &axes, &sizes, (together, part), tap > 0));
                }
            }
            let scalar = if self.is_wild() { self.rng.usize(..self.scalars.len()) } else { 0 };
            values.push(self.scalars[scalar].clone());
            values.extend((self.rng.u8(..6) == 0).then(|| sum.clone()));
            value = self.mix(values);
            let address = self.address(&axes, &sizes, &[0, 0], (together, part));
            self.store(&value, target, &address);
        }
        let mut total = self.body.value(format!("arith.addi {sum}, {value} : i32"));
        for result in results.iter().rev() {
            self.body.line(format!("scf.yield {total} : i32\n  }}"));
            total.clone_from(result);
        }
        self.scalars.extend((self.rng.u8(..3) == 0).then_some(total));
    }

    fn store(&mut self, value: &str, target: &str, address: &str) {
        let store = format!("memref.store {value}, {target}[{address}] : {}", self.ty());
        if !self.is_wild() {
            return self.body.line(store);
        }
        let is_positive = self.body.value(format!("arith.cmpi sgt, {value}, %zero : i32"));
        let otherwise =
            if self.rng.bool() { store.replacen(value, "%k", 1) } else { String::new() };
        self.body.line(format!("scf.if {is_positive} {{ {store} }} else {{ {otherwise} }}"));
    }

    /// `together` elements belong to an iteration, of which this is the one at `part`.
    fn address(
        &mut self,
        axes: &[Axis],
        sizes: &[i64],
        offsets: &[i64],
        (together, part): (i64, i64),
    ) -> String {
        let moved = |at: usize| format!("(d{at} + {})", offsets[at]);
        let size = self.rows * self.columns;
        let mut element = match sizes {
            [rows, _] if self.is_wild() => format!("{} * {rows} + {}", moved(1), moved(0)),
            [_, columns] => format!("{} * {columns} + {}", moved(0), moved(1)),
            _ => format!("{} * {together} + {part}", moved(0)),
        };
        if self.is_wild() {
            element = format!("{} - ({element})", size - 1);
        }
        let dimensions = ["d0", "d0, d1"][axes.len() - 1];
        let counters = Vec::from_iter(axes.iter().map(|axis| axis.counter.as_str())).join(", ");
        self.body
            .value(format!("affine.apply affine_map<({dimensions}) -> ({element})>({counters})"))
    }

    /// A load at the border is guarded, and gives `%k` outside.
    fn load(
        &mut self,
        source: &str,
        axes: &[Axis],
        sizes: &[i64],
        part: (i64, i64),
        moves: bool,
    ) -> String {
        let reach = if self.rng.u8(..8) == 0 && sizes[0] > 40 { 20 } else { 2 };
        let offsets = [(); 2].map(|()| if moves { self.rng.i64(-reach..=reach) } else { 0 });
        let mut guards = 0;
        let result = self.body.name();
        let mut results = vec![result.clone()];
        for ((axis, &size), offset) in axes.iter().zip(sizes).zip(offsets) {
            let (relation, bound) = match offset {
                _ if axis.low + offset < 0 => ("sge", -offset),
                _ if axis.high + offset > size => ("slt", size - offset),
                _ => continue,
            };
            let bound = self.index(bound);
            let holds = self
                .body
                .value(format!("arith.cmpi {relation}, {}, {bound} : index", axis.counter));
            self.body.line(format!("{} = scf.if {holds} -> i32 {{", results[guards]));
            results.push(self.body.name());
            guards += 1;
        }
        let address = self.address(axes, sizes, &offsets, part);
        self.body.line(format!(
            "{} = memref.load {source}[{address}] : {}",
            results[guards],
            self.ty()
        ));
        for inner in results[1..].iter().rev() {
            self.body.line(format!("scf.yield {inner} : i32 }} else {{ scf.yield %k : i32 }}"));
        }
        result
    }
}
