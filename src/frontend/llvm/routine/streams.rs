//! The calls that `hls_stream.h` makes. Each takes a stream, a global that stands for the type of its
//! tokens, and their size.

use super::library::{Library, StreamFunction};
use super::prepare::Preparer;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::INTEGER_WIDTH;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::signature::{self, CType};
use crate::syntax::llvm::{
    Argument, Body, Instruction, Kind, Local, LocalId, Op, Operand, Symbol, Type, Value,
};

/// The position of the argument that follows the stream, the type and the size.
const OWN_ARGUMENT: usize = 3;

pub struct StreamCall {
    pub op: StreamOp,
    pub stream: Operand,
    pub token: TokenType,
}

pub enum StreamOp {
    /// Gives the bytes of a token.
    Read,
    Write(Operand),
    /// Gives the number of tokens that have been written and not read.
    Size,
    /// The stream's life ends.
    Close,
    Reserve {
        depth: u64,
    },
}

pub struct TokenType {
    /// The position of the global that stands for it.
    pub id: usize,
    pub ty: CType,
}

impl StreamCall {
    pub fn operands(&self) -> Vec<&Operand> {
        let data = if let StreamOp::Write(data) = &self.op { Some(data) } else { None };
        [&self.stream].into_iter().chain(data).collect()
    }
}

fn token_bytes(size: &Operand) -> Option<u64> {
    size.number()?.to_u64().filter(|bytes| (1..=u64::from(INTEGER_WIDTH / 8)).contains(bytes))
}

impl Preparer<'_> {
    /// C++ passes each token behind a pointer. This makes it a value, which a plain load gets or a
    /// plain store puts away.
    pub(super) fn pass_tokens_by_value(&self, body: &mut Body) {
        for block in &mut body.blocks {
            for mut call in std::mem::take(&mut block.instructions) {
                let place = call.place;
                let mut store = None;
                if let Op::Call { callee, arguments } = &mut call.op
                    && let Some(Library::Stream(function)) = self.library(callee)
                    && matches!(function, StreamFunction::Read | StreamFunction::Write)
                    && let [_, _, size, Argument { operand: own, .. }] = &mut arguments[..]
                    && let Some(bytes) = token_bytes(&size.operand)
                {
                    let ty = Type { kind: Kind::Integer(8 * bytes as u32), bytes, alignment: 1 };
                    let local = LocalId::new(body.locals.len());
                    body.locals.push(Local { name: "".into(), ty: ty.clone(), variable: None });
                    let value = Operand { ty: ty.clone(), value: Value::Local(local) };
                    if function == StreamFunction::Read {
                        let op = Op::Store { value, pointer: own.clone(), alignment: 1 };
                        store = Some(Instruction {
                            result: None,
                            ty: Type::VOID,
                            op,
                            is_disjoint: false,
                            place,
                        });
                        (call.result, call.ty) = (Some(local), ty);
                    } else {
                        let op = Op::Load { pointer: std::mem::replace(own, value), alignment: 1 };
                        block.instructions.push(Instruction {
                            result: Some(local),
                            ty,
                            op,
                            is_disjoint: false,
                            place,
                        });
                    }
                }
                block.instructions.extend([call].into_iter().chain(store));
            }
        }
    }

    pub(super) fn stream_call(
        &self,
        function: StreamFunction,
        arguments: &[Operand],
        span: Span,
    ) -> Result<StreamCall> {
        let misfit = || {
            Diagnostic::error(span, "the type of this stream is not known here")
                .with_help("use it only through the members that `hls_stream.h` gives it")
        };
        let [stream, Operand { value: Value::Symbol(Symbol::Global(id)), .. }, size, ..] =
            arguments
        else {
            return Err(misfit());
        };
        let bytes = token_bytes(size).ok_or_else(|| {
            Diagnostic::error(span, format!("a token must have 1 to {INTEGER_WIDTH} bits"))
                .with_help("send it in pieces")
        })?;
        let op = match (function, arguments.get(OWN_ARGUMENT)) {
            (StreamFunction::Read, Some(_)) => StreamOp::Read,
            (StreamFunction::Write, Some(data)) => StreamOp::Write(data.clone()),
            (StreamFunction::Size, _) => StreamOp::Size,
            (StreamFunction::Close, _) => StreamOp::Close,
            (StreamFunction::Reserve, Some(depth)) => {
                let depth = depth.number().and_then(|depth| depth.to_u64());
                StreamOp::Reserve { depth: depth.ok_or_else(misfit)? }
            }
            (_, None) => return Err(misfit()),
        };
        // Without its type, a token keeps its padding.
        let ty = signature::target_of(self.module, &self.module.globals[*id]);
        let ty =
            ty.filter(|ty| ty.bytes == bytes).unwrap_or(CType::integer(8 * bytes as u32, bytes));
        Ok(StreamCall { op, stream: stream.clone(), token: TokenType { id: *id, ty } })
    }
}
