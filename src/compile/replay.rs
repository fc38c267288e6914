//! Compiles a circuit again, and shows the program after each pass.

use super::steps::{Compiler, Step};
use super::{Circuit, kernels, start};
use crate::frontend::Program;

/// Takes a pass's name and the program after it, and says whether to go on.
type Observer<'a> = &'a mut dyn FnMut(&'static str, &Program) -> bool;

impl Circuit {
    /// The passes over a kernel's nest are shown one by one, for the schedule that was chosen, and
    /// only where they changed it. Those inside `raise` and `fuse` count as part of them.
    pub(crate) fn replay_passes(&self, observe: Observer) {
        let (mut compiler, steps) =
            start(&self.source, &self.options).expect("the same source was compiled before");
        for step in steps {
            if replay(&mut compiler, step, observe).is_none() {
                break;
            }
        }
    }
}

/// Nothing once the observer has seen enough.
fn replay(compiler: &mut Compiler, step: Step, observe: Observer) -> Option<()> {
    let mut show = |name, program: &Program| observe(name, program).then_some(());
    let has_kernels = !compiler.program.kernels.functions.is_empty();
    if step.lowers_kernels() && has_kernels {
        // A raised kernel may be past a kernel's limits. Then the step itself takes the graph back.
        let mut apart = compiler.clone();
        if kernels::if_convert_all(&mut apart.program, &mut apart.context).is_ok() {
            let mut prepared = compiler.clone();
            kernels::prepare_all(&mut prepared.program, &mut prepared.context).ok()?;
            show("prepare-kernels", &prepared.program)?;
            show("if-convert", &apart.program)?;
            apart.program.nests.values_mut().for_each(|nest| nest.history = Some(Vec::new()));
            let mut program = apart.program.clone();
            for (function, nest) in
                kernels::lower_all(&mut apart.program, &mut apart.context).ok()?
            {
                for (name, after) in nest.history.into_iter().flatten() {
                    program.nests.insert(function, (*after).clone());
                    show(name, &program)?;
                }
            }
            show("lower-kernels", &apart.program)?;
            *compiler = apart;
        }
    }
    compiler.run(step).ok()?;
    show(step.listing().0, &compiler.program)
}
