//! The words and the size of the memory behind an array or a pointer parameter.

use super::{Port, check_size};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::EXTERNAL_MEMORY_ELEMENTS;
use crate::base::types::MemoryType;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::{Analysis, Congruence, Displacement, ObjectId};
use crate::frontend::llvm::routine::{Action, accessed};
use crate::frontend::llvm::signature::{CType, Kind};
use crate::syntax::llvm::{Op, Operand, Type};

pub struct Memory {
    pub object: ObjectId,
    pub word: CType,
    pub ty: MemoryType,
}

/// What one instruction does with a pointer that may point into the memory.
enum Touch<'a> {
    /// So many bytes, unless only the run tells. A load or a store also has its type.
    Access(Congruence, Option<u64>, Option<&'a Type>),
    Step(Displacement<'a>),
}

fn touches<'a>(analysis: &'a Analysis<'_>, object: ObjectId) -> Vec<(Touch<'a>, Span)> {
    let mut found = Vec::new();
    for (number, facts) in analysis.routines.iter().enumerate() {
        let offset = |pointer: &Operand| {
            let targets = analysis.targets(number, pointer);
            targets.objects.contains(&object).then(|| targets.offset())
        };
        let bulk = |pointer: &Operand, length: &Operand| {
            Some(Touch::Access(offset(pointer)?, length.number().and_then(|n| n.to_u64()), None))
        };
        for (_, _, instruction) in facts.routine.instructions() {
            let touches = match &instruction.action {
                Action::Plain(Op::ElementPointer { ty, base, indices }) => {
                    let by = offset(base)
                        .and_then(|_| Displacement::of(Some(&facts.routine), ty, indices));
                    [by.map(Touch::Step), None]
                }
                Action::Plain(op) => {
                    let access = accessed(op, &instruction.ty).and_then(|(pointer, ty, _)| {
                        Some(Touch::Access(offset(pointer)?, Some(ty.stored_bytes()), Some(ty)))
                    });
                    [access, None]
                }
                Action::Copy { to, from, length, .. } => [bulk(to, length), bulk(from, length)],
                Action::Fill { to, length, .. } => [bulk(to, length), None],
                Action::Intrinsic(..)
                | Action::Call { .. }
                | Action::Stream(_)
                | Action::Pragma { .. } => continue,
            };
            found.extend(touches.into_iter().flatten().map(|touch| (touch, instruction.span)));
        }
    }
    found
}

/// For `void *`, and where there is no debug information: the smallest type that is accessed.
fn guessed_word(touches: &[(Touch<'_>, Span)]) -> CType {
    let types = touches.iter().filter_map(|(touch, _)| match touch {
        Touch::Access(_, _, ty) => ty.map(|ty| ty.lanes().0),
        Touch::Step(_) => None,
    });
    types.min_by_key(|ty| ty.bytes).map_or(CType::integer(8, 1), CType::guessed)
}

fn has_array(ty: &CType) -> bool {
    match &ty.kind {
        Kind::Struct(members) => members.iter().any(|member| has_array(&member.ty)),
        kind => matches!(kind, Kind::Array { .. }),
    }
}

/// Whether it may reach past the first element. In an element with an array in it, smaller steps than
/// the element's size are taken to stay in that array, and so is a copy that starts inside it.
fn reaches_on(touch: &Touch<'_>, element: &CType) -> bool {
    match *touch {
        Touch::Access(Congruence::ZERO, None, _) => true,
        Touch::Access(Congruence { stride: 0, remainder }, Some(bytes), _) => {
            remainder < 0 || bytes.saturating_add(remainder as u64) > element.bytes
        }
        Touch::Access(..) => !has_array(element),
        Touch::Step(ref by) => {
            let mut steps = by.terms.iter().map(|&(_, factor)| factor).chain([by.constant]);
            has_array(element) && steps.any(|step| step.unsigned_abs() >= element.bytes)
        }
    }
}

impl Memory {
    /// `size` is what `--size` says.
    pub(super) fn new(
        analysis: &Analysis<'_>,
        port: &Port,
        object: ObjectId,
        size: Option<u64>,
    ) -> Result<Self> {
        let (name, span) = (excerpt(&port.name), analysis.objects[object.index()].span);
        let refuse = |span: Span, message: String, help: String| {
            Diagnostic::error(span, message).with_help(help)
        };
        let touches = touches(analysis, object);
        let (element, declared) = match &port.ty.kind {
            Kind::Array { element, length } => ((**element).clone(), *length),
            Kind::Pointer(Some(element)) => ((**element).clone(), None),
            _ => (guessed_word(&touches), None),
        };
        let (inner, word) = element.words();
        let mut shape = Vec::from_iter(size.or(declared));
        for length in inner {
            let message = || format!("an inner dimension of `{name}` is only known at run time");
            shape.push(length.ok_or_else(|| refuse(span, message(), "make it a constant".into()))?);
        }
        if size.or(declared).is_none()
            && let Some((_, at)) = touches.iter().find(|(touch, _)| reaches_on(touch, &element))
        {
            let message = format!("`{name}` has no size, and this reaches past its first element");
            let help = format!("give it one with --size {name}=N, or declare it as `{name}[N]`");
            return Err(refuse(*at, message, help));
        }
        check_size(&port.name, &word, span)?;
        let word = if word.scalars().is_empty() { CType::integer(8, 1) } else { word };
        shape.extend(shape.is_empty().then_some(1));
        let ty = MemoryType { shape, element: word.token(), open: false };
        if !(1..=EXTERNAL_MEMORY_ELEMENTS).contains(&ty.size()) {
            let message = format!("`{name}` must have 1 to {EXTERNAL_MEMORY_ELEMENTS} elements");
            return Err(refuse(span, message, format!("give it a size with --size {name}=N")));
        }
        Ok(Self { object, word, ty })
    }
}
