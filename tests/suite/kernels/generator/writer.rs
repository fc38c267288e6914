//! Writes a plan as functions, statement by statement.

use fastrand::Rng;

use super::values::{Scalar, Type, names, types_of, with_types};
use super::{Argument, Kernel, Kind, Memory, Statement, Subset, Written};
use crate::support::mlir::listed;

pub struct Writer {
    pub rng: Rng,
    pub subset: Subset,
    /// The few types that this kernel computes with, so that its values meet.
    pub palette: Vec<Type>,
    /// The values and memories in scope, oldest first.
    pub values: Vec<Scalar>,
    pub memories: Vec<Memory>,
    /// How many regions lie around this place, inside the function.
    pub depth: usize,
    /// How often this place may run in one call.
    pub trips: u64,
    results: Vec<Type>,
    callees: Vec<Callee>,
    names: usize,
    text: String,
}

#[derive(Clone)]
struct Callee {
    name: String,
    params: Vec<Type>,
    memories: Vec<Memory>,
    results: Vec<Type>,
}

impl Writer {
    pub fn new(kernel: &Kernel) -> Self {
        let mut rng = Rng::with_seed(!kernel.seed);
        let widths = [1, 2, 3, 5, 8, 8, 8, 13, 16, 16, 32, 32, 32, 33, 64, 70];
        let choices = widths.len() - usize::from(kernel.subset != Subset::Everything);
        let mut palette: Vec<Type> =
            (0..rng.usize(1..4)).map(|_| Type::Int(widths[rng.usize(..choices)])).collect();
        palette.extend((rng.u8(..4) == 0).then_some(Type::Index));
        let (values, memories, results, callees, text) = Default::default();
        let subset = kernel.subset;
        Self {
            rng,
            subset,
            palette,
            values,
            memories,
            depth: 0,
            trips: 1,
            results,
            callees,
            names: 0,
            text,
        }
    }

    pub fn module(mut self, functions: &[Vec<Statement>], calls: usize) -> Written {
        let layouts = [self.new_memory(), self.new_memory(), self.new_memory()];
        let memories = [0, 1, 1, 2, 2, 3][self.rng.usize(..6)];
        let outside: Vec<Memory> = (0..memories).map(|_| self.choose(&layouts)).collect();
        // Drawn first, so that cutting a statement leaves the signatures and the inputs alone.
        let seeds: Vec<u64> = functions.iter().map(|_| self.rng.u64(..)).collect();
        let params = self.some_types(0..4);
        let mut arguments: Vec<Argument> = Vec::new();
        for memory in &outside {
            let words = (0..memory.size()).map(|_| self.number(memory.element)).collect();
            arguments.push(Argument::Memory(memory.clone(), words));
        }
        for &ty in &params {
            let values: Vec<u128> = (0..8).map(|_| self.number(ty)).collect();
            arguments.push(Argument::Values(ty, values[..calls].into()));
        }
        self.rng.shuffle(&mut arguments);
        for (index, body) in functions.iter().enumerate() {
            self.rng = Rng::with_seed(seeds[index]);
            if index + 1 == functions.len() {
                self.trips = 1;
                self.function("top", &arguments, body);
            } else {
                self.trips = 16;
                self.helper(&format!("helper{index}"), &outside, body);
            }
        }
        Written { text: self.text, arguments, results: self.results, calls }
    }

    fn helper(&mut self, name: &str, outside: &[Memory], body: &[Statement]) {
        let params = self.some_types(0..3);
        let count = self.rng.usize(..=outside.len());
        let memories: Vec<Memory> = (0..count).map(|_| self.choose(outside)).collect();
        let values = params.iter().map(|&ty| Argument::Values(ty, Vec::new()));
        let arguments = values.chain(memories.iter().map(|m| Argument::Memory(m.clone(), vec![])));
        self.function(name, &arguments.collect::<Vec<_>>(), body);
        let (name, results) = (format!("@{name}"), self.results.clone());
        self.callees.push(Callee { name, params, memories, results });
    }

    fn function(&mut self, name: &str, arguments: &[Argument], body: &[Statement]) {
        (self.values, self.memories) = Default::default();
        let name = format!("@{name}");
        let stores = arguments.iter().any(|argument| matches!(argument, Argument::Memory(..)));
        self.results = self.some_types(usize::from(!stores)..3);
        let mut params = Vec::new();
        for argument in arguments {
            params.push(match argument {
                Argument::Values(ty, _) => format!("{}: {ty}", self.declare(*ty).name),
                Argument::Memory(memory, _) => format!("{}: {memory}", self.declare_memory(memory)),
            });
        }
        let local = (self.rng.u8(..3) == 0).then(|| self.local_memory(&format!("{name}_table")));
        self.line(format!(
            "func.func {name}({}) -> ({}) {{",
            listed(params),
            listed(&self.results)
        ));
        local.into_iter().flatten().for_each(|line| self.line(line));
        let seed = self.rng.u64(..);
        self.statements(body);
        self.rng = Rng::with_seed(seed);
        self.write_return();
        self.text.push_str("}\n");
    }

    pub fn write_return(&mut self) {
        let values = self.summarize(&self.results.clone(), 0);
        self.line(format!("return {}", with_types(&values)));
    }

    /// Leaves the random state as it was, whatever the statements draw.
    pub fn statements(&mut self, body: &[Statement]) {
        let outer = self.rng.clone();
        for Statement { kind, seed, bodies } in body {
            self.rng = Rng::with_seed(*seed);
            match kind {
                Kind::Compute => self.compute(),
                Kind::Load | Kind::Store | Kind::Update => self.access(*kind),
                Kind::Call => self.call(),
                Kind::Copy => self.copy(),
                Kind::ChooseMemory => self.choose_memory(),
                Kind::Return => self.early_return(),
                Kind::If => self.if_else(bodies),
                Kind::Switch => self.switch(bodies),
                Kind::For => self.for_loop(&bodies[0]),
                Kind::While => self.while_loop(bodies),
                Kind::Guarded => self.guarded_loop(bodies),
                Kind::Parallel => self.parallel(&bodies[0]),
                Kind::Tangle => self.tangle(bodies),
            }
        }
        self.rng = outer;
    }

    fn call(&mut self) {
        let Some(callee) = self.rng.choice(&self.callees).cloned().filter(|_| self.trips < 64)
        else {
            return self.compute();
        };
        let memories = callee.memories.iter().map(|memory| self.memory_like(memory));
        let Some(memories) = memories.collect::<Option<Vec<Memory>>>() else { return };
        let values: Vec<Scalar> = callee.params.iter().map(|&ty| self.pick(ty)).collect();
        let operands = listed(names(&values).chain(memories.iter().map(|memory| &*memory.name)));
        let inputs = listed(types_of(&values).chain(memories.iter().map(Memory::to_string)));
        let (results, assigned) = self.results(&callee.results);
        let (name, types) = (callee.name, listed(&callee.results));
        self.line(format!("{assigned}func.call {name}({operands}) : ({inputs}) -> ({types})"));
        self.values.extend(results);
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref().trim_end();
        let flush = ["func.func", "memref.global", "^"].iter().any(|start| line.starts_with(start));
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth + usize::from(!flush)));
    }

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }
}
