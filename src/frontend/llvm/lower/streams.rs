//! Reads and writes of streams, and the counts from which one inside the design knows its size.
//!
//! The writer and the reader each have a count of their own, so only `size` joins them. Where nothing
//! asks for it, the circuit has neither.

use super::pointers::{INDEX_WIDTH, Pointer};
use super::{Held, Lowering};
use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::base::operator::{Operator, Predicate};
use crate::base::stream::Stream;
use crate::base::types::MemoryType;
use crate::frontend::bit_ops::{test, with_number};
use crate::frontend::llvm::Result;
use crate::frontend::llvm::routine::{StreamCall, StreamOp};
use crate::kernel::ir::{Access, Edge, LocalMemory, MemoryRef, Value};

const COUNT_WIDTH: u32 = 32;
const READ: usize = 0;
const WRITTEN: usize = 1;

/// The first local memories of a module: two words for each stream.
pub fn counts(streams: &[Stream]) -> Vec<LocalMemory> {
    let count = |stream: &Stream, what: &str| LocalMemory {
        name: format!("{}_{what}", stream.name).into(),
        span: stream.span,
        ty: MemoryType::flat(1, COUNT_WIDTH),
        contents: [].into(),
    };
    streams.iter().flat_map(|stream| ["read", "written"].map(|what| count(stream, what))).collect()
}

impl Lowering<'_> {
    pub(super) fn stream(&mut self, call: &StreamCall) -> Result<Option<Held>> {
        let (widths, data) = match &call.op {
            StreamOp::Reserve { .. } => return Ok(None),
            StreamOp::Read => (vec![8 * call.token.ty.bytes as u32], None),
            StreamOp::Write(data) => (Vec::new(), Some(self.bits(data)?)),
            StreamOp::Size => (vec![COUNT_WIDTH], None),
            StreamOp::Close => (Vec::new(), None),
        };
        let (pointer, streams) = (self.pointer(&call.stream)?, self.context.streams);
        let within = |object| streams.at(object, pointer.targets.offset(), &call.token);
        let mut objects = pointer.targets.objects.to_vec();
        objects.retain(|&object| !within(object).is_empty());
        let results = self.dispatch((&pointer, &objects), &widths, |this, at| {
            let act = |this: &mut Self, stream| this.act(&call.op, stream, data);
            Ok(this.choose_stream(&pointer, &within(objects[at]), &widths, act))
        })?;
        Ok(results.first().copied().map(Held::Bits))
    }

    /// Branches on which of an object's streams a pointer points to. Each comes with its offset.
    fn choose_stream(
        &mut self,
        pointer: &Pointer,
        streams: &[(u64, usize)],
        widths: &[u32],
        act: impl Fn(&mut Self, usize) -> Option<Value>,
    ) -> Vec<Value> {
        let at = pointer.targets.offset();
        let Some(index) = pointer.index.filter(|_| at.stride > 0) else {
            return Vec::from_iter(act(self, streams[0].1));
        };
        let join = self.builder.add_block(widths);
        for (position, &(offset, stream)) in streams.iter().enumerate() {
            let own = Bits::new(INDEX_WIDTH, (offset - at.remainder as u64) / at.stride);
            let own = self.builder.constant(own);
            let is_it = self.builder.compare(Predicate::Eq, index, own);
            let others = (position + 1 < streams.len()).then(|| self.builder.add_block(&[]));
            if let Some(others) = others {
                let own = self.builder.add_block(&[]);
                self.builder.branch(is_it, Edge::new(own, &[]), Edge::new(others, &[]));
                self.builder.switch_to(own);
            } else {
                self.builder.assert(is_it, "the index is outside the array of streams".into());
            }
            let result = act(self, stream);
            self.builder.jump(join, result.as_slice());
            self.builder.switch_to(others.unwrap_or(join));
        }
        self.builder.block_params(join)
    }

    fn act(&mut self, op: &StreamOp, stream: usize, data: Option<Value>) -> Option<Value> {
        let streams = self.context.streams;
        let (Stream { name, ty, .. }, token) = (&streams.all[stream], &streams.tokens[stream]);
        match op {
            StreamOp::Read => {
                self.count(stream, READ);
                let read = self.builder.read(stream, ty.width());
                return Some(token.unpack(&mut self.builder, read));
            }
            StreamOp::Write(_) => {
                self.count(stream, WRITTEN);
                let written = token.pack(&mut self.builder, data?);
                self.builder.write(stream, written);
            }
            StreamOp::Size => return Some(self.size(stream)),
            StreamOp::Close => {
                let size = self.size(stream);
                let is_empty = test(&mut self.builder, size, Predicate::Eq, 0);
                let message = format!(
                    "`{}` still holds tokens where its life ends, and a circuit would keep them",
                    excerpt(name)
                );
                self.builder.assert(is_empty, message.into());
                for which in [READ, WRITTEN] {
                    let zero = self.builder.integer(COUNT_WIDTH, 0);
                    let access = self.count_access(stream, which);
                    self.builder.store(access, zero);
                }
            }
            StreamOp::Reserve { .. } => {}
        }
        None
    }

    fn size(&mut self, stream: usize) -> Value {
        let [written, read] = [WRITTEN, READ].map(|which| self.load_count(stream, which));
        self.builder.binary(Operator::Sub, written, read)
    }

    fn count(&mut self, stream: usize, which: usize) {
        let count = self.load_count(stream, which);
        let more = with_number(&mut self.builder, Operator::Add, count, 1);
        let access = self.count_access(stream, which);
        self.builder.store(access, more);
    }

    fn load_count(&mut self, stream: usize, which: usize) -> Value {
        let access = self.count_access(stream, which);
        self.builder.load(access, COUNT_WIDTH)
    }

    fn count_access(&mut self, stream: usize, which: usize) -> Access {
        let (memory, address) = (MemoryRef::Local(2 * stream + which), self.sum([], 0));
        Access { memory, address, site: self.builder.new_site(), part: None }
    }
}
