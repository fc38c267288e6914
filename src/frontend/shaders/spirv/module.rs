//! One verified module, and which of its functions become kernels.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{Symbols, symbol_name};
use super::{descendants, structure};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::frontend::shaders::Result;
use crate::syntax::spirv::Form;
use crate::syntax::{Attribute, FunctionType, Operation, Region, Tree};

pub struct Module<'t> {
    pub tree: &'t Tree,
    pub symbols: Symbols<'t>,
    /// Those with a body, in source order.
    pub functions: Vec<Function<'t>>,
    positions: FxHashMap<&'t str, usize>,
}

pub struct Function<'t> {
    pub op: &'t Operation,
    pub name: &'t Name,
    pub ty: &'t FunctionType,
    pub body: &'t Region,
    /// Its position among the program's kernels, if it is one.
    pub kernel: Option<usize>,
    /// Whether it, or a function that it calls, uses a global variable.
    uses_globals: bool,
    globals: Vec<&'t Operation>,
    calls: Vec<(usize, &'t Operation)>,
}

impl Function<'_> {
    pub fn is_inlined(&self) -> bool {
        self.uses_globals || self.ty.inputs.iter().any(|ty| ty.as_pointer().is_some())
    }
}

impl<'t> Module<'t> {
    /// Its kernels are numbered from `first_kernel` on.
    pub fn new(
        tree: &'t Tree,
        operations: &[&'t Operation],
        first_kernel: usize,
    ) -> std::result::Result<Self, Vec<Diagnostic>> {
        let symbols = Symbols::new(operations).map_err(|error| vec![error])?;
        let errors = structure::verify(tree, &symbols, operations);
        if !errors.is_empty() {
            return Err(errors);
        }
        let mut module =
            Self { tree, symbols, functions: Vec::new(), positions: Default::default() };
        module.add_functions(operations, first_kernel).map_err(|error| vec![error])?;
        Ok(module)
    }

    fn add_functions(&mut self, operations: &[&'t Operation], first_kernel: usize) -> Result<()> {
        for &op in operations.iter().filter(|op| Form::of(op) == Ok(Form::Function)) {
            let Some(body) = op.regions.first().filter(|body| !body.blocks.is_empty()) else {
                continue;
            };
            let (name, ty) =
                (symbol_name(op)?, op.required("function_type", Attribute::as_function_type)?);
            let (globals, calls) = (Vec::new(), Vec::new());
            self.positions.insert(name, self.functions.len());
            self.functions.push(Function {
                op,
                name,
                ty,
                body,
                kernel: None,
                uses_globals: false,
                globals,
                calls,
            });
        }
        (0..self.functions.len()).try_for_each(|function| self.note_uses(function))?;
        self.follow_calls()?;

        let entry_points = self.symbols.entry_points(operations)?;
        let calls = self.functions.iter().flat_map(|function| &function.calls);
        let called: FxHashSet<usize> = calls.map(|&(callee, _)| callee).collect();
        let kernels = self.functions.iter_mut().enumerate().filter(|(position, function)| {
            !function.is_inlined()
                || !called.contains(position)
                || entry_points.contains(&**function.name)
        });
        kernels
            .zip(first_kernel..)
            .for_each(|((_, function), kernel)| function.kernel = Some(kernel));
        Ok(())
    }

    /// A global counts only if its address is used, so that an id that nobody reads is no port.
    fn note_uses(&mut self, function: usize) -> Result<()> {
        let operations = descendants(self.functions[function].op);
        let operands = operations.iter().flat_map(|op| &op.operands);
        let used: FxHashSet<_> = operands.map(|operand| operand.value).collect();
        for op in operations {
            match Form::of(op)? {
                Form::AddressOf if used.contains(&op.results[0]) => {
                    let global = self.symbols.named_by(op, "variable", Form::GlobalVariable)?;
                    self.functions[function].globals.push(global);
                }
                Form::Call => {
                    let callee = self.callee_position(op)?;
                    self.functions[function].calls.push((callee, op));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Refuses recursion, and passes the use of globals on to callers.
    fn follow_calls(&mut self) -> Result<()> {
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<NodeIndex> = self.functions.iter().map(|_| graph.add_node(())).collect();
        for (function, &caller) in self.functions.iter().zip(&nodes) {
            graph.extend_with_edges(
                function.calls.iter().map(|&(callee, _)| (caller, nodes[callee])),
            );
        }
        let mut finished = vec![false; nodes.len()];
        for component in petgraph::algo::kosaraju_scc(&graph) {
            let function = &self.functions[component[0].index()];
            if let Some((_, call)) = function.calls.iter().find(|&&(callee, _)| !finished[callee]) {
                return Err(call.error("is recursion, which is not supported"));
            }
            let mut callees = function.calls.iter().map(|&(callee, _)| &self.functions[callee]);
            let uses_globals = !function.globals.is_empty() || callees.any(|f| f.uses_globals);
            self.functions[component[0].index()].uses_globals = uses_globals;
            finished[component[0].index()] = true;
        }
        Ok(())
    }

    fn callee_position(&self, call: &Operation) -> Result<usize> {
        let name = call.required("callee", Attribute::as_symbol)?;
        let missing = || call.error(format!("calls `@{}`, which has no body", excerpt(name)));
        self.positions.get(&**name).copied().ok_or_else(missing)
    }

    pub fn callee(&self, call: &Operation) -> Result<&Function<'t>> {
        Ok(&self.functions[self.callee_position(call)?])
    }

    /// The global variables that a call of `root` may use, in source order.
    pub fn globals_of(&self, root: &Function<'t>) -> Vec<&'t Operation> {
        let (mut globals, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![root]);
        while let Some(function) = pending.pop() {
            globals.extend(&function.globals);
            let callees = function.calls.iter().filter(|&&(callee, _)| seen.insert(callee));
            let callees = callees.map(|&(callee, _)| &self.functions[callee]);
            pending.extend(callees.filter(|callee| callee.uses_globals));
        }
        globals.sort_by_key(|global: &&Operation| global.span);
        globals.dedup_by_key(|global| global.span);
        globals
    }
}
