//! The program's `hls::stream`s. Each is known by where it lies: its object, and its offset in that.

use std::collections::BTreeMap;

use super::Result;
use super::pointers::{Analysis, Congruence, ObjectId, Origin, Targets};
use super::ports::{Passing, Ports};
use super::routine::{Action, StreamCall, StreamOp, TokenType};
use super::signature::{CType, Kind};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::{MEMORY_CHOICES, STREAM_DEPTH};
use crate::base::stream::{Stream, StreamHome};
use crate::base::types::Type;
use crate::syntax::llvm;

#[derive(Default)]
pub struct Streams {
    /// The ports come first, in the order of the parameters.
    pub all: Vec<Stream>,
    /// By stream.
    pub tokens: Vec<CType>,
    /// The position in `all`, by object, offset and type. A port has only one type, and none here.
    /// Elsewhere, the pointer analysis may take a stream for its neighbour of another type.
    positions: BTreeMap<(ObjectId, u64, Option<usize>), usize>,
}

impl Streams {
    pub fn new(analysis: &Analysis<'_>, ports: &Ports) -> Result<Self> {
        let mut streams = Self::default();
        for port in &ports.streams {
            let (Passing::Memory(_, object), Kind::Stream { token, length }) =
                (&port.passing, &port.ty.kind)
            else {
                continue;
            };
            let span = analysis.objects[object.index()].span;
            check_count(&port.name, length.unwrap_or(1), span)?;
            for offset in 0..length.unwrap_or(1) {
                let name = length.map_or(port.name.clone(), |_| numbered(&port.name, offset));
                let stream = Stream::new(name, span, token.token(), StreamHome::Port);
                streams.add((*object, offset, None), stream, token)?;
            }
        }
        let calls = || {
            analysis.routines.iter().enumerate().flat_map(|(number, facts)| {
                facts.routine.instructions().filter_map(move |(_, _, instruction)| {
                    let Action::Stream(call) = &instruction.action else { return None };
                    Some((call, analysis.targets(number, &call.stream), instruction.span))
                })
            })
        };
        for (call, targets, span) in calls() {
            streams.add_targets(analysis, call, &targets, span)?;
        }
        for (call, targets, span) in calls() {
            let StreamOp::Reserve { depth } = call.op else { continue };
            let depth = u32::try_from(depth).ok().filter(|&depth| depth <= STREAM_DEPTH);
            let message = || format!("a stream holds at most {STREAM_DEPTH} tokens");
            streams.set_depth(
                &targets,
                1,
                depth.ok_or_else(|| Diagnostic::error(span, message()))?,
            );
        }
        Ok(streams)
    }

    fn add(
        &mut self,
        key: (ObjectId, u64, Option<usize>),
        stream: Stream,
        token: &CType,
    ) -> Result<()> {
        let refuse = |what: &str, help: &str| {
            let message = format!("the tokens of `{}` {what}", excerpt(&stream.name));
            Err(Diagnostic::error(stream.span, message).with_help(help))
        };
        if stream.ty.width() == 0 {
            return refuse("have no bits", "send a `bool`");
        } else if has_pointer(token) {
            return refuse("hold a pointer, which no stream can carry", "send an index");
        }
        self.positions.insert(key, self.all.len());
        self.all.push(stream);
        self.tokens.push(token.clone());
        Ok(())
    }

    /// Adds the streams inside the design that a call may be about.
    fn add_targets(
        &mut self,
        analysis: &Analysis<'_>,
        call: &StreamCall,
        targets: &Targets,
        span: Span,
    ) -> Result<()> {
        for &id in &targets.objects {
            let object = &analysis.objects[id.index()];
            let (name, is_port) = (excerpt(&object.name), self.is_port(id));
            let refuse =
                |message, help: &str| Err(Diagnostic::error(span, message).with_help(help));
            let ty = match (&object.origin, object.ty()) {
                (_, Some(ty)) => ty,
                _ if is_port && matches!(call.op, StreamOp::Size) => {
                    return refuse(
                        format!(
                            "`{name}` is a port, so whether it has a token depends on timing, and \
                             no result of a circuit may"
                        ),
                        "in place of `empty`, `size` and `read_nb`, pass the number of tokens as \
                         an argument, or mark the last token",
                    );
                }
                _ if is_port => continue,
                (Origin::Argument, _) => {
                    return refuse(
                        format!("the stream inside the parameter `{name}` cannot be a port"),
                        "pass each as an `hls::stream<T> &`, or several as an array with one \
                         dimension",
                    );
                }
                _ => {
                    let message = format!("`{name}` is used, but this file does not define it");
                    return refuse(message, "define it here, or `#include` the file that does");
                }
            };
            let offsets = offsets(targets.offset(), ty.bytes).filter(|&at| is_byte(ty, at));
            let offsets = Vec::from_iter(offsets.take(MEMORY_CHOICES + 1));
            check_count(&object.name, offsets.len() as u64, span)?;
            for offset in offsets {
                let key = (id, offset, Some(call.token.id));
                if !self.positions.contains_key(&key) {
                    let name = if ty.bytes > 1 {
                        numbered(&object.name, offset)
                    } else {
                        object.name.clone()
                    };
                    let bits = Type::of_width(call.token.ty.token().width());
                    let stream = Stream::new(name, object.span, bits, StreamHome::Inside);
                    self.add(key, stream, &call.token.ty)?;
                }
            }
        }
        Ok(())
    }

    fn is_port(&self, object: ObjectId) -> bool {
        self.positions.contains_key(&(object, 0, None))
    }

    /// Each with its offset.
    fn within(&self, object: ObjectId) -> impl Iterator<Item = (u64, usize)> {
        let found = self.positions.range((object, 0, None)..(object, u64::MAX, None));
        found.map(|(&(_, offset, _), &stream)| (offset, stream))
    }

    /// The streams of one type that lie at any of some offsets in an object, each with its offset.
    pub fn at(&self, object: ObjectId, at: Congruence, token: &TokenType) -> Vec<(u64, usize)> {
        let fits = |&(offset, stream): &(u64, usize)| {
            let position = |ty| self.positions.get(&(object, offset, ty));
            let is_of_type = match position(None) {
                Some(_) => self.tokens[stream].bytes == token.ty.bytes,
                None => position(Some(token.id)) == Some(&stream),
            };
            is_of_type && at.within(offset as i64, offset as i64 + 1)[0].is_some()
        };
        self.within(object).filter(fits).collect()
    }

    /// The streams that may lie in so many bytes from a pointer.
    fn behind(&self, targets: &Targets, bytes: u64) -> Vec<usize> {
        let is_covered = |&(offset, _): &(u64, usize)| {
            targets.offset().within(offset as i64 + 1 - bytes as i64, offset as i64 + 1)[0]
                .is_some()
        };
        let all = targets.objects.iter().flat_map(|&object| self.within(object));
        all.filter(is_covered).map(|(_, stream)| stream).collect()
    }

    pub fn are_behind(&self, targets: &Targets, bytes: u64) -> bool {
        !self.behind(targets, bytes).is_empty()
    }

    /// Of two depths, the greater holds. A port has none.
    pub fn set_depth(&mut self, targets: &Targets, bytes: u64, depth: u32) {
        for stream in self.behind(targets, bytes) {
            let stream = &mut self.all[stream];
            stream.depth = stream.depth.max(Some(depth)).filter(|_| stream.is_inside());
        }
    }
}

fn numbered(name: &str, offset: u64) -> Name {
    format!("{name}_{offset}").into()
}

fn check_count(name: &str, streams: u64, span: Span) -> Result<()> {
    if streams > MEMORY_CHOICES as u64 {
        let message = format!("`{}` holds more than {MEMORY_CHOICES} streams", excerpt(name));
        return Err(Diagnostic::error(span, message).with_help("declare them in several variables"));
    }
    Ok(())
}

fn offsets(at: Congruence, end: u64) -> impl Iterator<Item = u64> {
    let first = u64::try_from(at.remainder).ok();
    let next = move |&offset: &u64| offset.checked_add(at.stride).filter(|_| at.stride > 0);
    std::iter::successors(first, next).take_while(move |&offset| offset < end)
}

/// A stream takes one byte, so it lies in no wider number.
fn is_byte(ty: &llvm::Type, offset: u64) -> bool {
    match &ty.kind {
        llvm::Kind::Array(element, _) => is_byte(element, offset % element.bytes.max(1)),
        llvm::Kind::Struct(members) => {
            let holds = |(start, member): &&(u64, llvm::Type)| {
                (*start..start + member.bytes).contains(&offset)
            };
            members.iter().find(holds).is_none_or(|(start, member)| is_byte(member, offset - start))
        }
        _ => ty.bytes == 1,
    }
}

fn has_pointer(ty: &CType) -> bool {
    match &ty.kind {
        Kind::Pointer(_) | Kind::Stream { .. } => true,
        Kind::Array { element, .. } => has_pointer(element),
        Kind::Struct(members) => members.iter().any(|member| has_pointer(&member.ty)),
        Kind::Integer { .. } | Kind::Float(_) => false,
    }
}
