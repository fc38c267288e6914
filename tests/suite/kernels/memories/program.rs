//! Random programs in which memrefs move: allocations in loops, globals, calls and instances.
//!
//! Every allocation is filled before it is read and every address is in range, so MLIR defines
//! each result.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::mlir::listed;

/// The `i32` arguments and results of the top function.
pub const SCALARS: usize = 2;

pub struct Program {
    /// Starts every symbol, so that many programs can share a file.
    pub prefix: String,
    /// The elements of every memref.
    pub size: usize,
    /// The globals and the kernels.
    pub kernels: String,
    /// `@{prefix}top` as a `func.func`. It takes a memref last, unless there is a `graph`.
    pub top: String,
    /// The same function in Handshake, with instances for calls.
    pub graph: Option<String>,
    /// Whether several instances may use one global that is not constant.
    pub may_share: bool,
}

#[derive(Clone, Default)]
struct Scope {
    integers: Vec<String>,
    memrefs: Vec<String>,
}

struct Writer {
    rng: Rng,
    prefix: String,
    size: usize,
    ty: String,
    text: String,
    names: usize,
    /// The globals that the present function may write.
    globals: Vec<String>,
    /// The functions that it may call, with the number of memrefs that each takes.
    callees: Vec<(String, usize)>,
    /// How many more statements it may have.
    room: usize,
    /// The allocations and slots of a loop in which all mix, if the top has one.
    crowd: usize,
}

impl Writer {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn names(&mut self, count: usize) -> Vec<String> {
        (0..count).map(|_| self.name()).collect()
    }

    fn op(&mut self, op: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {op}"));
        name
    }

    /// Recent values are the likeliest, so that what is made gets used.
    fn pick(&mut self, from: &[String]) -> String {
        from[self.rng.usize(..from.len()).max(self.rng.usize(..from.len()))].clone()
    }

    fn index_below(&mut self, scope: &Scope, bound: usize) -> String {
        if self.rng.u32(..3) == 0 {
            let index = self.rng.usize(..bound);
            return self.op(format!("arith.constant {index} : index"));
        }
        let value = self.pick(&scope.integers);
        let byte = self.op(format!("arith.trunci {value} : i32 to i4"));
        let bound = self.op(format!("arith.constant {} : i4", bound.min(7)));
        let rest = self.op(format!("arith.remui {byte}, {bound} : i4"));
        self.op(format!("arith.index_castui {rest} : i4 to index"))
    }

    fn condition(&mut self, scope: &Scope) -> String {
        let (a, b) = (self.pick(&scope.integers), self.pick(&scope.integers));
        let sum = self.op(format!("arith.addi {a}, {b} : i32"));
        let shifted = self.op(format!("arith.shrui {sum}, %one : i32"));
        self.op(format!("arith.trunci {shifted} : i32 to i1"))
    }

    /// `3 * a + b`, which tells its operands apart.
    fn mix(&mut self, a: &str, b: &str) -> String {
        let doubled = self.op(format!("arith.shli {a}, %one : i32"));
        let tripled = self.op(format!("arith.addi {doubled}, {a} : i32"));
        self.op(format!("arith.addi {tripled}, {b} : i32"))
    }

    fn load(&mut self, scope: &Scope, memref: &str) -> String {
        let index = self.index_below(scope, self.size);
        self.op(format!("memref.load {memref}[{index}] : {}", self.ty))
    }

    /// Its elements come from another memref, last first, so that sharing storage would show.
    fn allocation(&mut self, scope: &Scope) -> String {
        let (ty, last, seed) = (self.ty.clone(), self.size - 1, self.pick(&scope.integers));
        let kind = ["alloc", "alloca"][self.rng.usize(..2)];
        let (new, old) = (self.op(format!("memref.{kind}() : {ty}")), self.pick(&scope.memrefs));
        if self.rng.u32(..4) == 0 {
            self.line(format!("memref.copy {old}, {new} : {ty} to {ty}"));
            return new;
        }
        let i = self.name();
        self.line(format!("affine.for {i} = 0 to {} {{", self.size));
        let element = self.op(format!("affine.load {old}[{last} - {i}] : {ty}"));
        let element = self.mix(&element, &seed);
        self.line(format!("affine.store {element}, {new}[{i}] : {ty}\n}}"));
        new
    }

    /// An integer, and `count` memrefs.
    fn carried(&mut self, scope: &Scope, count: usize) -> Vec<String> {
        let integer = self.pick(&scope.integers);
        [integer].into_iter().chain((0..count).map(|_| self.pick(&scope.memrefs))).collect()
    }

    fn types(&self, count: usize) -> String {
        listed(["i32"].into_iter().chain(vec![self.ty.as_str(); count]))
    }

    fn typed(&self, names: &[String]) -> String {
        let ty = |position| if position == 0 { "i32" } else { &self.ty };
        listed(names.iter().enumerate().map(|(position, name)| format!("{name}: {}", ty(position))))
    }

    /// A block that takes `arguments`, and the values that it hands on. Half of all loop bodies
    /// put a new buffer first and push the others back.
    fn body(&mut self, scope: &Scope, arguments: &[String], count: usize, depth: u32) -> String {
        let mut inner = scope.clone();
        inner.add(arguments);
        let rotates = !arguments.is_empty() && self.rng.bool();
        let new = rotates.then(|| self.allocation(&inner));
        inner.memrefs.extend(new.clone());
        self.statements(&mut inner, depth + 1);
        let mut carried = self.carried(&inner, count);
        if let Some(new) = new {
            carried.splice(1.., [new].into_iter().chain(arguments[1..count].iter().cloned()));
        }
        if let Some(before) = arguments.first() {
            carried[0] = self.mix(before, &carried[0]);
        }
        listed(carried)
    }

    fn selection(&mut self, scope: &mut Scope, depth: u32) {
        let count = self.rng.usize(1..3);
        let (results, types) = (self.names(count + 1), self.types(count));
        let (opening, arms) = if self.rng.bool() {
            (format!("scf.if {} -> ({types})", self.condition(scope)), vec!["", "else"])
        } else {
            let index = self.index_below(scope, 3);
            (format!("scf.index_switch {index} -> {types}"), vec!["case 0", "case 2", "default"])
        };
        self.line(format!("{} = {opening}", listed(&results)));
        for arm in arms {
            self.line(format!("{arm} {{"));
            let yielded = self.body(scope, &[], count, depth);
            self.line(format!("scf.yield {yielded} : {types}\n}}"));
        }
        scope.add(&results);
    }

    /// As `scf.for`, as `scf.while`, or as blocks.
    fn repetition(&mut self, scope: &mut Scope, depth: u32) {
        let count = [1, 1, 2, 3][self.rng.usize(..4)];
        let (types, trips) = (self.types(count), self.index_below(scope, 6));
        let (initial, i) = (self.carried(scope, count), self.name());
        let [results, arguments, tested] = [(); 3].map(|()| self.names(count + 1));
        let assigned = |names: &[String]| {
            listed(names.iter().zip(&initial).map(|(a, b)| format!("{a} = {b}")))
        };
        let (all, typed) = (listed(&results), self.typed(&arguments));
        match self.rng.u32(..4) {
            0 => {
                let (k, end, assigned) = (self.name(), self.name(), assigned(&arguments));
                self.line(format!("{end}, {all} = scf.while ({i} = %c0, {assigned}) : (index, {types}) -> (index, {types}) {{"));
                let passed = match self.rng.bool() {
                    true => self.body(scope, &arguments, count, depth),
                    false => listed(&arguments),
                };
                let more = self.op(format!("arith.cmpi slt, {i}, {trips} : index"));
                self.line(format!("scf.condition({more}) {i}, {passed} : index, {types}"));
                self.line(format!("}} do {{\n^bb0({k}: index, {}):", self.typed(&tested)));
                let yielded = self.body(scope, &tested, count, depth);
                let next = self.op(format!("arith.addi {k}, %c1 : index"));
                self.line(format!("scf.yield {next}, {yielded} : index, {types}\n}}"));
            }
            1 => {
                self.line(format!("{all} = scf.execute_region -> ({types}) {{"));
                self.line(format!("cf.br ^again(%c0, {} : index, {types})", listed(&initial)));
                self.line(format!("^again({i}: index, {typed}):"));
                let passed = self.body(scope, &arguments, count, depth);
                let next = self.op(format!("arith.addi {i}, %c1 : index"));
                let more = self.op(format!("arith.cmpi slt, {i}, {trips} : index"));
                self.line(format!(
                    "cf.cond_br {more}, ^again({next}, {passed} : index, {types}), ^done"
                ));
                // The last iteration's arguments are still live after its allocations.
                let kept = if self.rng.bool() { passed } else { listed(&arguments) };
                self.line(format!("^done:\nscf.yield {kept} : {types}\n}}"));
            }
            _ => {
                let assigned = assigned(&arguments);
                self.line(format!("{all} = scf.for {i} = %c0 to {trips} step %c1 iter_args({assigned}) -> ({types}) {{"));
                let yielded = self.body(scope, &arguments, count, depth);
                self.line(format!("scf.yield {yielded} : {types}\n}}"));
            }
        }
        scope.add(&results);
    }

    /// A loop with `count` allocations, each of whose results may reach any of `count` slots.
    fn crowd(&mut self, scope: &mut Scope, count: usize) {
        let (types, trips) = (self.types(count), self.index_below(scope, 6));
        let (initial, i) = (self.carried(scope, count), self.name());
        let [results, mut slots] = [(); 2].map(|()| self.names(count + 1));
        let assigned = listed(slots.iter().zip(&initial).map(|(a, b)| format!("{a} = {b}")));
        let all = listed(&results);
        self.line(format!(
            "{all} = scf.for {i} = %c0 to {trips} step %c1 iter_args({assigned}) -> ({types}) {{"
        ));
        let mut inner = scope.clone();
        inner.add(&slots);
        for slot in 1..=count {
            inner.memrefs = slots[1..].to_vec();
            let (new, condition) = (self.allocation(&inner), self.condition(&inner));
            slots[slot] =
                self.op(format!("arith.select {condition}, {new}, {} : {}", slots[slot], self.ty));
            let loaded = self.load(&inner, &slots[slot]);
            slots[0] = self.mix(&slots[0], &loaded);
            inner.integers.push(slots[0].clone());
        }
        slots[1..].rotate_left(1);
        self.line(format!("scf.yield {} : {types}\n}}", listed(&slots)));
        scope.add(&results);
    }

    fn statements(&mut self, scope: &mut Scope, depth: u32) {
        for _ in 0..self.rng.usize(1..5).min(self.room) {
            self.room = self.room.saturating_sub(1);
            let (ty, memref) = (self.ty.clone(), self.pick(&scope.memrefs));
            let (integer, other) = (self.pick(&scope.integers), self.pick(&scope.memrefs));
            match self.rng.u32(..14) {
                0..2 if depth < 2 => self.repetition(scope, depth),
                3 if depth < 2 => self.selection(scope, depth),
                4 => scope.memrefs.push(self.allocation(scope)),
                5 => {
                    let condition = self.condition(scope);
                    scope.memrefs.push(
                        self.op(format!("arith.select {condition}, {memref}, {other} : {ty}")),
                    );
                }
                6 | 7 if !self.callees.is_empty() => {
                    let (callee, count) =
                        self.callees[self.rng.usize(..self.callees.len())].clone();
                    let (operands, types) = (listed(self.carried(scope, count)), self.types(count));
                    scope.integers.push(
                        self.op(format!("func.call {callee}({operands}) : ({types}) -> i32")),
                    );
                }
                2 | 8 => {
                    let global = self.pick(&self.globals.clone());
                    scope.memrefs.push(self.op(format!("memref.get_global {global} : {ty}")));
                }
                9 => {
                    let (size, rows) = (self.size, format!("memref<{}x1xi32>", self.size));
                    let view = self.op(format!("memref.expand_shape {memref} [[0, 1]] output_shape [{size}, 1] : {ty} into {rows}"));
                    scope.memrefs.push(
                        self.op(format!(
                            "memref.collapse_shape {view} [[0, 1]] : {rows} into {ty}"
                        )),
                    );
                }
                10 | 11 => {
                    let index = self.index_below(scope, self.size);
                    self.line(format!("memref.store {integer}, {memref}[{index}] : {ty}"));
                }
                _ => {
                    let loaded = self.load(scope, &memref);
                    scope.integers.push(self.mix(&integer, &loaded));
                }
            }
        }
    }

    /// Each result depends on some of the memrefs that are in scope at the end.
    fn function(&mut self, name: &str, (integers, memrefs): (usize, usize), results: usize) {
        let mut scope = Scope { integers: self.names(integers), memrefs: self.names(memrefs) };
        let (ty, types) = (self.ty.clone(), listed(vec!["i32"; results]));
        let integers = scope.integers.iter().map(|name| format!("{name}: i32"));
        let params =
            listed(integers.chain(scope.memrefs.iter().map(|name| format!("{name}: {ty}"))));
        self.line(format!("func.func {name}({params}) -> ({types}) {{"));
        self.line("%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%one = arith.constant 1 : i32");
        let table = self.op(format!("memref.get_global @{}table : {ty}", self.prefix));
        if scope.memrefs.is_empty() || self.rng.bool() {
            let first = self.allocation(&Scope { memrefs: vec![table], ..scope.clone() });
            scope.memrefs.push(first);
        }
        if self.rng.u32(..3) == 0 {
            let global = self.pick(&self.globals.clone());
            scope.memrefs.push(self.op(format!("memref.get_global {global} : {ty}")));
        }
        self.room = 2 * results;
        if results > 1 && self.crowd > 0 {
            self.crowd(&mut scope, self.crowd);
        } else if results > 1 && memrefs > 0 {
            self.repetition(&mut scope, 0);
        }
        self.room += 2;
        self.statements(&mut scope, 0);
        let mut result = || {
            (0..2).fold(self.pick(&scope.integers), |sum, _| {
                let memref = self.pick(&scope.memrefs);
                let loaded = self.load(&scope, &memref);
                self.mix(&sum, &loaded)
            })
        };
        let results = listed(Vec::from_iter((0..results).map(|_| result())));
        self.line(format!("return {results} : {types}\n}}"));
    }

    fn global(&mut self, kind: &str, name: &str) {
        let contents = listed(Vec::from_iter((0..self.size).map(|_| self.rng.u8(..))));
        self.line(format!(
            "memref.global \"private\" {kind} {name} : {} = dense<[{contents}]>",
            self.ty
        ));
    }

    /// Globals and functions for the next kernel alone.
    fn library(&mut self, name: &str) {
        self.globals = (0..2).map(|number| format!("{name}_global{number}")).collect();
        self.globals.clone().iter().for_each(|global| self.global("", global));
        self.callees.clear();
        for number in 0..self.rng.usize(..3) {
            let (callee, memrefs) = (format!("{name}_callee{number}"), self.rng.usize(..4));
            self.function(&callee, (1, memrefs), 1);
            self.callees.push((callee, memrefs));
        }
    }
}

impl Scope {
    /// Takes an integer and then memrefs.
    fn add(&mut self, values: &[String]) {
        self.integers.extend(values.first().cloned());
        self.memrefs.extend(values.iter().skip(1).cloned());
    }
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        // Registers, registers behind a multiplexer, and RAM.
        let (prefix, size) = (format!("p{seed}_"), [2, 3, 9][rng.usize(..3)]);
        let (text, names, globals, callees) = Default::default();
        let ty = format!("memref<{size}xi32>");
        let mut writer = Writer {
            rng,
            prefix: prefix.clone(),
            size,
            ty,
            text,
            names,
            globals,
            callees,
            room: 0,
            crowd: if seed % 200 == 39 { 16 } else { 6 * usize::from(seed % 10 == 9) },
        };
        writer.global("constant", &format!("@{prefix}table"));
        let [top, first, second] =
            ["top", "first", "second"].map(|name| format!("@{prefix}{name}"));
        writer.library(&first);
        if writer.rng.u32(..4) > 0 {
            let kernels = std::mem::take(&mut writer.text);
            writer.function(&top, (SCALARS, 1), SCALARS);
            return Self { prefix, size, kernels, top: writer.text, graph: None, may_share: false };
        }
        writer.function(&first, (SCALARS, 0), SCALARS);
        let sharing = writer.rng.u32(..4);
        if sharing > 1 {
            writer.library(&second);
        }
        writer.function(&second, (SCALARS, 0), SCALARS);
        let second = if sharing == 0 { &first } else { &second };
        let (call, instance) = ("(i32, i32) -> (i32, i32)", "(i32, i32, none) -> (i32, i32, none)");
        let graph = format!(
            "handshake.func {top}(%in0: i32, %in1: i32, %in2: none) -> (i32, i32, none) {{\n\
             %a:3 = instance {first}(%in0, %in1, %in2) : {instance}\n\
             %b:3 = instance {second}(%a#0, %a#1, %a#2) : {instance}\n\
             return %b#0, %b#1, %b#2 : i32, i32, none\n}}\n"
        );
        let top = format!(
            "func.func {top}(%in0: i32, %in1: i32) -> (i32, i32) {{\n\
             %a:2 = call {first}(%in0, %in1) : {call}\n\
             %b:2 = call {second}(%a#0, %a#1) : {call}\n\
             return %b#0, %b#1 : i32, i32\n}}\n"
        );
        Self { prefix, size, kernels: writer.text, top, graph: Some(graph), may_share: sharing < 2 }
    }
}
