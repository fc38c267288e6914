//! Runs kernels as software: the reference that their circuits are compared with.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ir::{Access, Action, Block, Edge, Exit, Function, MemoryRef, Module, Value};
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;

/// Why a call did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    OutOfRange {
        span: Span,
        address: Bits,
        size: u64,
    },
    /// The steps ran out at this place.
    Unfinished {
        span: Span,
    },
}

/// One instance of a module: its local memories and persistent variables last from call to call.
pub struct Interpreter<'a> {
    module: &'a Module,
    /// The elements that have been stored, for each local memory.
    written: Vec<FxHashMap<u64, Bits>>,
    /// By function. Without recursion, a function needs only one set of variables.
    variables: Vec<Vec<Bits>>,
    /// By function and block: whether its branch has gone the true way, and the false way.
    sides: Vec<Vec<[bool; 2]>>,
}

#[derive(Clone, Copy)]
enum Place {
    Outside(usize),
    Local(usize),
}

struct Frame<'a> {
    index: usize,
    function: &'a Function,
    block: &'a Block,
    block_index: usize,
    next: usize,
    values: Vec<Bits>,
    /// Room for the arguments of an edge.
    passed: Vec<Bits>,
    /// By parameter position.
    places: Vec<Option<Place>>,
    /// Where the caller takes the results.
    results: &'a [Value],
}

impl<'a> Frame<'a> {
    fn get(&self, value: Value) -> &Bits {
        &self.values[value.index()]
    }

    #[inline(always)]
    fn set(&mut self, target: Value, value: &Bits) {
        self.values[target.index()].assign(value);
    }

    fn read(&self, values: &[Value]) -> SmallVec<[Bits; 4]> {
        values.iter().map(|&value| self.get(value).clone()).collect()
    }

    fn write(&mut self, targets: &[Value], values: impl IntoIterator<Item = Bits>) {
        targets.iter().zip(values).for_each(|(target, value)| self.values[target.index()] = value);
    }

    fn follow(&mut self, edge: &Edge) {
        (self.block, self.next) = (&self.function.blocks[edge.target.index()], 0);
        self.block_index = edge.target.index();
        // An argument may be a parameter too, so all are read before any is written.
        let (params, arguments) = (&self.block.params, &edge.arguments);
        if self.passed.len() < arguments.len() {
            self.passed.resize(arguments.len(), Bits::NONE);
        }
        for (passed, argument) in self.passed.iter_mut().zip(arguments) {
            passed.assign(&self.values[argument.index()]);
        }
        for (passed, param) in self.passed.iter().zip(params) {
            self.values[param.index()].assign(passed);
        }
    }

    fn place(&self, memory: MemoryRef) -> Place {
        match memory {
            MemoryRef::Param(param) => self.places[param].expect("the parameter is a memory"),
            MemoryRef::Local(local) => Place::Local(local),
        }
    }
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module) -> Self {
        let initial = |f: &Function| f.variables.iter().map(|v| v.initial.clone()).collect();
        let variables = module.functions.iter().map(initial).collect();
        let sides = module.functions.iter().map(|f| vec![[false; 2]; f.blocks.len()]).collect();
        let written = vec![FxHashMap::default(); module.memories.len()];
        Self { module, written, variables, sides }
    }

    /// The branches that have been reached, with whether each has gone the true and the false way.
    pub fn branches(&self) -> impl Iterator<Item = (Span, [bool; 2])> {
        let blocks = self.module.functions.iter().flat_map(|function| &function.blocks);
        let sides = self.sides.iter().flatten().copied();
        blocks.map(|block| block.span).zip(sides).filter(|(_, sides)| sides.contains(&true))
    }

    /// Runs one call. `arguments` and `memories` fill the channel and memory parameters, each in
    /// order. Every instruction and exit takes one of `steps`.
    pub fn call(
        &mut self,
        function: usize,
        arguments: &[Bits],
        memories: &mut [Vec<Bits>],
        steps: &mut u64,
    ) -> Result<Vec<Bits>, Fault> {
        let places = (0..memories.len()).map(Place::Outside);
        let mut frame = self.enter(function, arguments.into(), places, &[]);
        let mut callers = Vec::new();
        loop {
            let block = frame.block;
            *steps = steps.checked_sub(1).ok_or(Fault::Unfinished { span: block.span })?;
            if let Some(instruction) = block.instructions.get(frame.next) {
                frame.next += 1;
                let (action, span) = (&instruction.action, instruction.span);
                if let Some(callee) = self.execute(action, span, &mut frame, memories)? {
                    callers.push(std::mem::replace(&mut frame, callee));
                }
                continue;
            }
            match &block.exit {
                Exit::Jump(edge) => frame.follow(edge),
                Exit::Branch { condition, taken, otherwise } => {
                    let side = usize::from(frame.get(*condition).is_zero());
                    self.sides[frame.index][frame.block_index][side] = true;
                    frame.follow([taken, otherwise][side]);
                }
                Exit::Return(values) => {
                    let values = frame.read(values);
                    let Some(mut caller) = callers.pop() else { return Ok(values.into_vec()) };
                    caller.write(frame.results, values);
                    frame = caller;
                }
            }
        }
    }

    fn enter(
        &mut self,
        index: usize,
        arguments: SmallVec<[Bits; 4]>,
        places: impl Iterator<Item = Place>,
        results: &'a [Value],
    ) -> Frame<'a> {
        let function = &self.module.functions[index];
        for (held, variable) in self.variables[index].iter_mut().zip(&function.variables) {
            if !variable.persistent {
                *held = variable.initial.clone();
            }
        }
        let (block, places) = (&function.blocks[0], function.bind(places));
        let values = vec![Bits::NONE; function.values.len()];
        let mut frame = Frame {
            index,
            function,
            block,
            block_index: 0,
            next: 0,
            values,
            passed: Vec::new(),
            places,
            results,
        };
        frame.write(&block.params, arguments);
        frame
    }

    /// A call gives the callee's frame.
    #[inline(always)]
    fn execute(
        &mut self,
        action: &'a Action,
        span: Span,
        frame: &mut Frame<'a>,
        outside: &mut [Vec<Bits>],
    ) -> Result<Option<Frame<'a>>, Fault> {
        match action {
            Action::Constant { result, value } => frame.set(*result, value),
            Action::Apply { result, operator, operands } => {
                if let [a, b] = operands[..]
                    && let Some(value) = operator.eval_words(frame.get(a), frame.get(b))
                {
                    frame.set(*result, &value);
                    return Ok(None);
                }
                let operands: SmallVec<[&Bits; 3]> =
                    operands.iter().map(|&operand| frame.get(operand)).collect();
                let value = operator.eval(&operands, frame.function.width(*result));
                drop(operands);
                frame.set(*result, &value);
            }
            Action::Await { .. } => unreachable!("no source has late inputs"),
            Action::Get { result, variable } => {
                frame.set(*result, &self.variables[frame.index][variable.index()]);
            }
            Action::Set { variable, value } => {
                self.variables[frame.index][variable.index()].assign(frame.get(*value));
            }
            Action::Load { result, access } => match self.locate(access, span, frame)? {
                (Place::Outside(memory), address) => {
                    frame.set(*result, &outside[memory][address as usize])
                }
                (Place::Local(memory), address) => {
                    let written = self.written[memory].get(&address).cloned();
                    let initial = || self.module.memories[memory].initial(address);
                    frame.set(*result, &written.unwrap_or_else(initial));
                }
            },
            Action::Store { access, value } => {
                let value = frame.get(*value).clone();
                match self.locate(access, span, frame)? {
                    (Place::Outside(memory), address) => outside[memory][address as usize] = value,
                    (Place::Local(memory), address) => {
                        self.written[memory].insert(address, value);
                    }
                }
            }
            Action::Call { results, callee, values, memories } => {
                let places = memories.iter().map(|&memory| frame.place(memory));
                return Ok(Some(self.enter(*callee, frame.read(values), places, results)));
            }
        }
        Ok(None)
    }

    #[inline]
    fn locate(&self, access: &Access, span: Span, frame: &Frame) -> Result<(Place, u64), Fault> {
        let size = self.module.memory_type(frame.function, access.memory).map_or(0, |ty| ty.size());
        let address = frame.get(access.address);
        let (first, end) =
            access.part.map_or((0, size), |part| (part.first.into(), part.end.into()));
        match address.to_u64() {
            Some(index) if (first..end).contains(&index) => Ok((frame.place(access.memory), index)),
            _ => {
                let address = address.sub(&Bits::new(address.width(), first));
                Err(Fault::OutOfRange { span, address, size: end - first })
            }
        }
    }
}
