//! Finds the variable that each pragma is about, and so the directive that it becomes.

use rustc_hash::FxHashMap;

use super::pointers::{Analysis, Congruence, ObjectId, Origin, Site, Targets};
use super::routine::Action;
use super::storage::Shape;
use super::streams::Streams;
use crate::base::Name;
use crate::base::diagnostic::{Span, excerpt};
use crate::base::directive::Directive;
use crate::base::translation::{Pragma, Request};
use crate::syntax::llvm::{Kind, Type};

/// An array of larger elements is cut into memories as its accesses ask, and not by its elements.
const MOST_ELEMENT_BYTES: u64 = 64;

/// A directive, with the arrays that it is about.
pub struct Placed {
    pub directive: Directive,
    pub span: Span,
    pub arrays: Vec<ObjectId>,
}

#[derive(Default)]
pub struct Directives {
    pub at_sites: FxHashMap<Site, Placed>,
    /// Those that stand nowhere in the code, because their outcome is known.
    pub settled: Vec<Placed>,
    /// The routines that are built once for all callers.
    pub shared: Vec<usize>,
    /// Of the arrays inside the design that are partitioned.
    pub shapes: FxHashMap<ObjectId, Shape>,
}

impl Directives {
    /// Also gives the streams their depths. An `interface` is left to whoever chooses the ports.
    pub fn new(analysis: &Analysis<'_>, pragmas: &[Pragma], streams: &mut Streams) -> Self {
        let (mut directives, mut is_placed) = (Self::default(), vec![false; pragmas.len()]);
        for (routine, facts) in analysis.routines.iter().enumerate() {
            for (block, position, instruction) in facts.routine.instructions() {
                let Action::Pragma { number, variable } = &instruction.action else { continue };
                let Some(pragma) = pragmas.get(*number) else { continue };
                let targets = analysis.targets(routine, variable);
                let placed = directives.place(analysis, pragma, targets, streams);
                directives.at_sites.insert(Site { routine, block, position }, placed);
                directives
                    .shared
                    .extend(matches!(pragma.request, Request::Shared).then_some(routine));
                is_placed[*number] = true;
            }
        }
        for (pragma, _) in pragmas.iter().zip(is_placed).filter(|(_, is_placed)| !is_placed) {
            let failure = match &pragma.request {
                Request::Interface { .. } => continue,
                Request::Settled(failure) => failure.clone(),
                Request::Directive(Directive::Unroll { .. }) => None,
                _ => Some("clang has optimized away the code that it is about".into()),
            };
            directives.settled.push(settled(pragma, failure));
        }
        directives
    }

    fn place(
        &mut self,
        analysis: &Analysis<'_>,
        pragma: &Pragma,
        targets: Targets,
        streams: &mut Streams,
    ) -> Placed {
        let directive = match pragma.request {
            Request::Stream { depth, bytes } if streams.are_behind(&targets, bytes) => {
                depth.inspect(|&depth| streams.set_depth(&targets, bytes, depth));
                return settled(pragma, None);
            }
            Request::Stream { .. } => Directive::Fifo,
            Request::Directive(ref directive) => directive.clone(),
            Request::Settled(_) | Request::Shared | Request::Interface { .. } => {
                return settled(pragma, None);
            }
        };
        let is_of_array = matches!(directive, Directive::Fifo | Directive::Partition(_));
        if is_of_array && targets.objects.is_empty() {
            return settled(pragma, Some("its variable is no array".into()));
        }
        let mut arrays = Vec::new();
        for &id in &targets.objects {
            let object = &analysis.objects[id.index()];
            let shape = object.ty().map(shape_of);
            let cause = match (&object.origin, shape) {
                // Each stream of an array has a queue or a port of its own.
                _ if streams.are_behind(&targets, 1) => continue,
                _ if targets.offset() != Congruence::ZERO => "is named only in part",
                (Origin::Argument, _) if directive == Directive::Fifo => {
                    "is an argument, which `interface axis` makes a stream"
                }
                (Origin::Argument, _) => "",
                (_, None) => "is not defined in this file",
                (_, Some(shape)) if shape.lengths.is_empty() => "is no array",
                (_, Some(shape)) if shape.element_bytes > MOST_ELEMENT_BYTES => {
                    "has elements that are too large"
                }
                (_, Some(shape)) => {
                    self.shapes.insert(id, shape);
                    ""
                }
            };
            if !cause.is_empty() {
                return settled(
                    pragma,
                    Some(format!("`{}` {cause}", excerpt(&object.name)).into()),
                );
            }
            arrays.push(id);
        }
        Placed { directive, span: pragma.span, arrays }
    }
}

fn settled(pragma: &Pragma, failure: Option<Name>) -> Placed {
    let directive = Directive::Settled { text: pragma.text.clone(), failure };
    Placed { directive, span: pragma.span, arrays: Vec::new() }
}

/// It looks through a class that only holds an array, such as `std::array`.
fn shape_of(mut ty: &Type) -> Shape {
    let mut lengths = Vec::new();
    loop {
        let element = match &ty.kind {
            Kind::Array(element, _) => element,
            Kind::Struct(members) => match &members[..] {
                [(_, only)] if only.bytes == ty.bytes => {
                    ty = only;
                    continue;
                }
                // This is clang's type for an array whose initializer leaves the last elements zero.
                [(_, first), .., (_, Type { kind: Kind::Array(rest, _), .. })]
                    if first.bytes == rest.bytes =>
                {
                    rest
                }
                _ => break,
            },
            _ => break,
        };
        lengths.push(ty.bytes / element.bytes.max(1));
        ty = element;
    }
    Shape { lengths, element_bytes: ty.bytes.max(1) }
}
