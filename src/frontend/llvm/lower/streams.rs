//! Reads and writes of streams, and the counts from which one inside the design knows its size.
//!
//! The writer and the reader each have a count of their own, so only `size` joins them. Where nothing
//! asks for it, the circuit has neither.

use super::{Held, Lowering};
use crate::base::diagnostic::excerpt;
use crate::base::operator::{Operator, Predicate};
use crate::base::stream::Stream;
use crate::base::types::MemoryType;
use crate::frontend::bit_ops::{test, with_number};
use crate::frontend::llvm::Result;
use crate::frontend::llvm::routine::{StreamCall, StreamOp};
use crate::kernel::ir::{Access, LocalMemory, MemoryRef, Value};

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
            let (streams, offsets) = (within(objects[at]), pointer.targets.offset());
            let act = |this: &mut Self, at: usize| {
                Ok(Vec::from_iter(this.act(&call.op, streams[at].1, data)))
            };
            let Some(index) = pointer.index.filter(|_| offsets.stride > 0) else {
                return act(this, 0);
            };
            let is_it = |this: &mut Self, at: usize| {
                let own = (streams[at].0 - offsets.remainder as u64) / offsets.stride;
                test(&mut this.builder, index, Predicate::Eq, own as i64)
            };
            this.first_case(
                (streams.len(), "the index is outside the array of streams"),
                &widths,
                is_it,
                act,
            )
        })?;
        Ok(results.first().copied().map(Held::Bits))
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
