//! The top function's parameters and result as channels and memories.
//!
//! The calling convention has reshaped them in the IR: a small struct arrives as one or two integers
//! or vectors, and a large one behind a pointer. The C types say how to undo that.

mod memories;
mod packing;

use std::collections::BTreeMap;

pub use self::memories::Memory;
use super::Result;
use super::pointers::{Analysis, ObjectId, Origin, Targets};
use super::routine::Routine;
use super::signature::{CType, Kind, Signature};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::INTEGER_WIDTH;
use crate::base::types::Type;
use crate::graph::{Body, Function, Output, Param, ParamKind, input_name};
use crate::syntax::llvm::{self, LocalId};

pub struct Ports {
    pub name: Name,
    pub params: Vec<Port>,
    pub result: Option<Port>,
    /// The parameters that are streams, which `params` leaves out.
    pub streams: Vec<Port>,
    /// One for each parameter that is `Passing::Memory`, once `size_memories` has run.
    pub memories: Vec<Memory>,
}

pub struct Port {
    pub name: Name,
    pub ty: CType,
    pub passing: Passing,
}

pub enum Passing {
    /// As these parameters of the IR, each with its offset in bytes. A result has none.
    Pieces(Vec<(LocalId, u64)>),
    /// In an object of its own, which a parameter points to.
    Behind(LocalId, ObjectId),
    Memory(LocalId, ObjectId),
}

/// For IR without debug information, in which a struct is whatever the IR passes.
fn guessed_signature(routine: &Routine) -> Signature {
    let params = routine.params.iter().skip(routine.returned.iter().len()).enumerate();
    let params = params.map(|(at, param)| {
        let local = &routine.locals[param.index()];
        (local.name.clone().unwrap_or_else(|| input_name(at)), CType::guessed(&local.ty))
    });
    let result = Some(routine.returned.as_ref().unwrap_or(&routine.result));
    let result = result.filter(|ty| ty.width() > 0).map(CType::guessed);
    Signature { name: routine.name.clone(), params: params.collect(), result }
}

fn check_size(name: &str, ty: &CType, span: Span) -> Result<()> {
    if !ty.fits_a_word() {
        let message = format!("`{}` has words of more than {INTEGER_WIDTH} bits", excerpt(name));
        return Err(Diagnostic::error(span, message).with_help("pass its arrays as parameters"));
    }
    Ok(())
}

fn starts_with_pointer(ty: &CType) -> bool {
    match &ty.kind {
        Kind::Pointer(_) => true,
        Kind::Struct(members) => {
            members.first().is_some_and(|first| starts_with_pointer(&first.ty))
        }
        Kind::Array { element, .. } => starts_with_pointer(element),
        _ => false,
    }
}

impl Ports {
    /// Also tells the analysis what the parameters of `top` are.
    pub fn new(
        analysis: &mut Analysis<'_>,
        top: usize,
        declared: Option<Signature>,
    ) -> Result<Self> {
        let routine = analysis.routines[top].routine.clone();
        let Signature { name, params, result } =
            declared.unwrap_or_else(|| guessed_signature(&routine));
        let mut binder = Binder { analysis, top, routine: &routine, rest: &routine.params };
        let result = result.map(|ty| binder.result(ty)).transpose()?;
        let mut ports = Vec::new();
        for (mut name, ty) in params {
            if matches!(&*name, "start" | "done") || &*name == "result" && result.is_some() {
                name = format!("{name}_arg").into();
            }
            ports.push(binder.param(name, ty)?);
        }
        if !binder.rest.is_empty() || routine.is_variadic {
            return Err(binder.misfit());
        }
        // An empty struct carries nothing.
        let has_bits = |port: &Port| {
            matches!(port.passing, Passing::Memory(..)) || !port.ty.scalars().is_empty()
        };
        ports.retain(has_bits);
        let (streams, params) =
            ports.into_iter().partition(|port| matches!(port.ty.kind, Kind::Stream { .. }));
        Ok(Self { name, params, result: result.filter(has_bits), streams, memories: Vec::new() })
    }

    pub fn size_memories(
        &mut self,
        analysis: &Analysis<'_>,
        sizes: &BTreeMap<String, u64>,
    ) -> Result<()> {
        for port in &self.params {
            if let Passing::Memory(_, object) = port.passing {
                self.memories.push(Memory::new(
                    analysis,
                    port,
                    object,
                    sizes.get(&*port.name).copied(),
                )?);
            }
        }
        Ok(())
    }

    pub fn kinds(&self) -> Vec<ParamKind> {
        let mut memories = self.memories.iter().map(|memory| ParamKind::Memory(memory.ty.clone()));
        let kind = |port: &Port| match port.passing {
            Passing::Memory(..) => memories.next().expect("the memories have their sizes"),
            Passing::Pieces(_) | Passing::Behind(..) => ParamKind::Channel(port.ty.token()),
        };
        self.params.iter().map(kind).collect()
    }

    pub fn declaration(&self, span: Span) -> Function {
        let named = self.params.iter().map(|port| port.name.clone()).zip(self.kinds());
        let params = named.chain([("start".into(), ParamKind::Channel(Type::None))]);
        let result = self.result.iter().map(|port| (port.name.clone(), port.ty.token()));
        let outputs = result.chain([("done".into(), Type::None)]);
        Function {
            name: self.name.clone(),
            span,
            params: params.map(|(name, kind)| Param::new(name, kind)).collect(),
            outputs: outputs.map(|(name, ty)| Output::new(name, ty)).collect(),
            body: Body::Kernel,
        }
    }
}

/// Goes along the IR's parameters, and hands them to those of the source.
struct Binder<'b, 'a> {
    analysis: &'b mut Analysis<'a>,
    top: usize,
    routine: &'b Routine,
    rest: &'b [LocalId],
}

impl Binder<'_, '_> {
    fn misfit(&self) -> Diagnostic {
        let message =
            format!("the parameters of `{}` cannot be ports", excerpt(&self.routine.name));
        Diagnostic::error(self.routine.span, message)
            .with_help("give it a prototype with numbers, structs and arrays, and no `...`")
    }

    fn next(&mut self) -> Result<LocalId> {
        self.rest.split_off_first().copied().ok_or_else(|| self.misfit())
    }

    fn ty(&self, param: LocalId) -> &llvm::Type {
        &self.routine.locals[param.index()].ty
    }

    /// Makes the next parameter point to a new object.
    fn point(&mut self, name: &Name, origin: Origin) -> Result<(LocalId, ObjectId)> {
        let param = self.next()?;
        if !self.ty(param).is_pointer() {
            return Err(self.misfit());
        }
        let object = self.analysis.add_object(name.clone(), self.routine.span, origin);
        self.analysis.add_numbers(object);
        self.analysis.assign(self.top, param, &Targets::start_of(object));
        Ok((param, object))
    }

    fn behind(&mut self, name: &Name, ty: &CType) -> Result<Passing> {
        let bytes = llvm::Type::array(llvm::Type::BYTE, ty.bytes);
        self.point(name, Origin::Local(bytes)).map(|(param, object)| Passing::Behind(param, object))
    }

    fn result(&mut self, ty: CType) -> Result<Port> {
        let name: Name = "result".into();
        check_size(&name, &ty, self.routine.span)?;
        if matches!(ty.kind, Kind::Pointer(_) | Kind::Stream { .. }) {
            return Err(Diagnostic::error(self.routine.span, "the top cannot return a pointer")
                .with_help("return an index, since an address means nothing outside the circuit"));
        }
        let passing = match self.routine.returned {
            Some(_) => self.behind(&name, &ty)?,
            None => Passing::Pieces(Vec::new()),
        };
        Ok(Port { name, ty, passing })
    }

    fn param(&mut self, name: Name, ty: CType) -> Result<Port> {
        if matches!(ty.kind, Kind::Array { .. } | Kind::Pointer(_) | Kind::Stream { .. }) {
            let (param, object) = self.point(&name, Origin::Argument)?;
            return Ok(Port { name, ty, passing: Passing::Memory(param, object) });
        }
        check_size(&name, &ty, self.routine.span)?;
        let end = ty.scalars().iter().map(|(low, width)| u64::from(low + width)).max().unwrap_or(0);
        let is_behind = |&next: &LocalId| {
            let is_piece = ty.bytes <= 16 && starts_with_pointer(&ty);
            self.routine.copied.contains(&next) || self.ty(next).is_pointer() && !is_piece
        };
        if end > 0 && self.rest.first().is_some_and(is_behind) {
            return Ok(Port { passing: self.behind(&name, &ty)?, name, ty });
        }
        let first = self.rest.first().map_or(0, |&next| ty.first_register(self.ty(next).width()));
        let (mut pieces, mut offset) = (Vec::new(), first);
        while 8 * offset < end {
            let param = self.next()?;
            // Without a prototype, C passes a `float` as a `double`.
            if matches!(ty.kind, Kind::Float(_)) && self.ty(param).width() != end {
                return Err(self.misfit());
            }
            self.analysis.assign(self.top, param, &Targets::numeric());
            pieces.push((param, offset));
            offset += self.ty(param).stored_bytes().next_multiple_of(8);
        }
        Ok(Port { name, ty, passing: Passing::Pieces(pieces) })
    }
}
