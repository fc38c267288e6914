//! Writes the directives that pragmas became into the kernel.

use super::Lowering;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pragmas::Placed;

impl Lowering<'_> {
    /// One for an array of structs holds for each of its columns.
    pub(super) fn directive(&mut self, placed: &Placed) -> Result<()> {
        let here = std::mem::replace(&mut self.builder.span, placed.span);
        for &array in &placed.arrays {
            for column in 0..self.layout(array).cuts.len() - 1 {
                let (memory, _) = self.memory(array, column)?;
                self.builder.directive(placed.directive.clone(), Some(memory));
            }
        }
        if placed.arrays.is_empty() {
            self.builder.directive(placed.directive.clone(), None);
        }
        self.builder.span = here;
        Ok(())
    }
}
