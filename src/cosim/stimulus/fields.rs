//! The numbers of a design's inputs and memories. Each field of a tuple is drawn on its own.

use crate::base::bits::Bits;
use crate::base::float::{FloatOp, Format};
use crate::base::types::Type;
use crate::graph::Carries;
use crate::interface::Interface;
use crate::reference::Tokens;

/// The tokens drawn for a stream. They repeat if the source reads more, so the number is a prime.
const STREAM_TOKENS: usize = 1021;

/// One number in every token of an input, or in every element of a memory.
#[derive(Clone, Copy)]
pub struct Field {
    pub width: u32,
    /// Absent for an integer.
    pub format: Option<Format>,
    /// Whether it is a shader's word that may be an `f32`.
    pub is_float_word: bool,
    /// The position of its input; absent in a memory.
    pub input: Option<usize>,
}

impl Field {
    /// The field's value that is nearest to a signed integer of its width.
    pub fn nearest(self, integer: Bits) -> Bits {
        match self.format.map(|format| FloatOp::FromInteger { signed: true }.of(format)) {
            Some(conversion) => conversion.eval(&[integer], self.width),
            None => integer,
        }
    }
}

/// The inputs' fields, then the memories'.
pub fn list(interface: &Interface) -> Vec<Field> {
    fn add(fields: &mut Vec<Field>, ty: &Type, is_float_word: bool, input: Option<usize>) {
        fields.extend(ty.is_number().then(|| Field {
            width: ty.width(),
            format: ty.format(),
            is_float_word,
            input,
        }));
        parts(ty).for_each(|part| add(fields, part, is_float_word, input));
    }
    let mut fields = Vec::new();
    let inputs = interface.inputs().enumerate();
    inputs.for_each(|(input, port)| add(&mut fields, &port.ty, port.float_words, Some(input)));
    for memory in &interface.memories {
        add(&mut fields, &memory.ty.element, memory.float_words, None);
    }
    fields
}

/// Gives each input but the streams its number of tokens in `lengths`, and fills the memories.
/// `column` takes a field's position in `list` and a number, and gives so many values of that field.
pub fn assemble(
    interface: &Interface,
    lengths: &[usize],
    mut column: impl FnMut(usize, usize) -> Vec<Bits>,
) -> Tokens {
    let mut positions = 0..;
    let mut next = |length| column(positions.next().expect("the range has no end"), length);
    let inputs = interface.inputs().zip(lengths);
    let lengths = inputs.map(|(port, &length)| {
        (port, if port.carries == Carries::Stream { STREAM_TOKENS } else { length })
    });
    let channels = lengths.map(|(port, length)| values(&port.ty, length, &mut next)).collect();
    let types = interface.memories.iter().map(|memory| &memory.ty);
    let memories = types.map(|ty| values(&ty.element, ty.size() as usize, &mut next)).collect();
    Tokens { channels, memories, ..Tokens::default() }
}

/// The stimulus with only the first `tokens` of each input that is no stream.
pub fn first_tokens(interface: &Interface, stimulus: &Tokens, tokens: usize) -> Tokens {
    let mut stimulus = stimulus.clone();
    let inputs = interface.inputs().zip(&mut stimulus.channels);
    inputs
        .filter(|(port, _)| port.carries != Carries::Stream)
        .for_each(|own| own.1.truncate(tokens));
    stimulus
}

fn values(ty: &Type, length: usize, next: &mut impl FnMut(usize) -> Vec<Bits>) -> Vec<Bits> {
    if ty.is_number() {
        return next(length);
    }
    parts(ty).fold(vec![Bits::NONE; length], |high, part| {
        high.iter().zip(values(part, length, next)).map(|(high, low)| high.concat(&low)).collect()
    })
}

fn parts(ty: &Type) -> impl Iterator<Item = &Type> {
    ty.fields().iter().map(|field| &field.ty).filter(|ty| ty.width() > 0)
}
