//! The list of the ops that a kernel may hold, each with the method that reads it.

use super::Result;
use super::reader::Reader;
use crate::frontend::arith;
use crate::syntax::Operation;

impl<'t> Reader<'_, '_, 't> {
    pub fn dispatch(&mut self, op: &'t Operation) -> Result<()> {
        match &*op.name {
            "func.call" => self.call(op),
            "scf.for" => self.scf_for(op),
            "scf.while" => self.scf_while(op),
            "scf.parallel" => self.scf_parallel(op),
            "scf.if" => self.scf_if(op),
            "scf.index_switch" => self.index_switch(op),
            "scf.forall" => self.scf_forall(op),
            "scf.execute_region" | "memref.alloca_scope" => self.execute_region(op),
            "affine.for" => self.affine_for(op),
            "affine.if" => self.affine_if(op),
            "affine.apply" | "affine.min" | "affine.max" => self.affine_value(op),
            "affine.parallel" => self.affine_parallel(op),
            "affine.linearize_index" => self.linearize(op),
            "affine.delinearize_index" => self.delinearize(op),
            "memref.load" | "memref.store" | "affine.load" | "affine.store"
            | "memref.atomic_rmw" => self.access(op),
            "bufferization.clone" => self.clone_memref(op),
            "memref.alloc" | "memref.alloca" => self.allocate(op),
            "memref.get_global" => self.get_global(op),
            "memref.prefetch" | "affine.prefetch" => op.expect_counts(op.operands.len(), 0),
            "builtin.unrealized_conversion_cast" => self.change_signedness(op),
            "memref.dealloc" => self.deallocate(op),
            "bufferization.dealloc" => self.pass_ownership(op),
            "memref.copy" => self.copy_operands(op),
            "memref.dim" | "memref.rank" | "memref.extract_aligned_pointer_as_index" => {
                self.query(op)
            }
            "memref.extract_strided_metadata" => self.extract_metadata(op),
            "memref.cast"
            | "memref.memory_space_cast"
            | "memref.assume_alignment"
            | "memref.collapse_shape"
            | "memref.expand_shape"
            | "memref.reshape"
            | "memref.subview"
            | "memref.reinterpret_cast"
            | "memref.view"
            | "memref.transpose"
            | "polygeist.subindex"
            | "vector.type_cast" => self.change_view(op),
            "arith.select" if self.selects_whole(op) => self.select_whole(op),
            "shakedown.read" | "shakedown.write" => self.stream_access(op),
            "cf.assert" => self.assertion(op),
            "ub.poison" | "llvm.mlir.undef" | "llvm.mlir.poison" | "llvm.mlir.zero" => {
                self.poison(op)
            }
            "func.return"
            | "scf.yield"
            | "scf.condition"
            | "scf.reduce"
            | "scf.reduce.return"
            | "affine.yield"
            | "scf.forall.in_parallel"
            | "memref.alloca_scope.return"
            | "ub.unreachable" => Err(op.error("must be the last op of its block")),
            "vector.mask" => self.masked(op),
            _ if arith::claims(op) => self.arith(op),
            "affine.vector_load" | "affine.vector_store" => self.vector(op, None),
            _ if op.dialect() == "vector" => self.vector(op, None),
            _ if op.dialect() == "handshake" => Err(op.error("cannot stand inside a kernel")),
            _ => Err(op.unsupported()),
        }
    }
}
