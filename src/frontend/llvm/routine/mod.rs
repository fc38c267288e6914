//! A function as the pointer analysis and the lowering take it: only the code that matters, with
//! each library call resolved, each place in the user's source, and each refusal made.

mod failures;
mod intrinsics;
mod library;
mod lifetimes;
mod prepare;
mod refusals;
mod streams;
mod sums;

pub use self::intrinsics::Intrinsic;
pub use self::lifetimes::Lifetime;
pub use self::prepare::Preparer;
pub use self::streams::{StreamCall, StreamOp, TokenType};
use crate::base::Name;
use crate::base::diagnostic::Span;
use crate::base::float::Format;
use crate::syntax::llvm::{Exit, Kind, LocalId, Op, Operand, Type};

pub struct Routine {
    pub name: Name,
    pub span: Span,
    pub params: Vec<LocalId>,
    /// The parameters that point to a value which the source passes by value.
    pub copied: Vec<LocalId>,
    /// The type of the result, if the first parameter points to where it goes.
    pub returned: Option<Type>,
    pub is_variadic: bool,
    pub result: Type,
    pub locals: Vec<Local>,
    /// Those that cannot be reached are empty.
    pub blocks: Vec<Block>,
    /// The blocks that can be reached, in reverse postorder.
    pub order: Vec<usize>,
}

pub struct Local {
    pub name: Option<Name>,
    pub ty: Type,
    /// The instruction that gives it. None for a parameter.
    pub definition: Option<Point>,
    pub markers: Vec<Marker>,
}

/// A block and the position of an instruction in it. Its exit follows the last.
pub type Point = (usize, usize);

/// Where a lifetime of the variable that a local points to starts or ends.
pub struct Marker {
    pub before: Point,
    pub starts: bool,
}

pub struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    /// What to tell the user if `exit` is `Unreachable`, and is reached.
    pub failure: Name,
    /// The place of `exit`.
    pub span: Span,
}

pub struct Instruction {
    pub result: Option<LocalId>,
    /// Of the result.
    pub ty: Type,
    pub action: Action,
    pub span: Span,
}

pub enum Action {
    /// Never a call, nor an op that is not supported.
    Plain(Op),
    Intrinsic(Intrinsic, Vec<Operand>),
    Copy {
        to: Operand,
        from: Operand,
        length: Operand,
        may_overlap: bool,
    },
    Fill {
        to: Operand,
        byte: Operand,
        length: Operand,
    },
    Call {
        callee: Callee,
        arguments: Vec<Operand>,
    },
    Stream(StreamCall),
    /// `number` is a position in `Translation::pragmas`.
    Pragma {
        number: usize,
        variable: Operand,
    },
}

pub enum Callee {
    /// Of a direct call, the function's symbol.
    Pointer(Operand),
    /// A position among the functions of `strings.ll`.
    String(usize),
}

impl Action {
    pub fn operands(&self) -> Vec<&Operand> {
        match self {
            Self::Plain(op) => op.operands(),
            Self::Intrinsic(_, operands) => operands.iter().collect(),
            Self::Copy { to, from, length, .. } => vec![to, from, length],
            Self::Fill { to, byte, length } => vec![to, byte, length],
            Self::Stream(call) => call.operands(),
            Self::Pragma { variable, .. } => vec![variable],
            Self::Call { callee: Callee::Pointer(callee), arguments } => {
                [callee].into_iter().chain(arguments).collect()
            }
            Self::Call { callee: Callee::String(_), arguments } => arguments.iter().collect(),
        }
    }
}

impl Routine {
    /// The op that gives an operand, if an instruction does.
    pub fn definition(&self, operand: &Operand) -> Option<&Op> {
        let (block, position) = self.locals[operand.local()?.index()].definition?;
        match &self.blocks[block].instructions[position].action {
            Action::Plain(op) => Some(op),
            _ => None,
        }
    }

    /// Each with its block and its position there, definitions ahead of their uses.
    pub fn instructions(&self) -> impl Iterator<Item = (usize, usize, &Instruction)> {
        self.order.iter().flat_map(|&block| {
            let instructions = self.blocks[block].instructions.iter().enumerate();
            instructions.map(move |(position, instruction)| (block, position, instruction))
        })
    }

    /// The format of each call of a function whose last bits differ from library to library.
    pub fn approximated(&self) -> impl Iterator<Item = Format> {
        self.instructions().filter_map(|(_, _, instruction)| match &instruction.action {
            Action::Intrinsic(Intrinsic::Composite(_), operands) => format_of(&operands[0].ty),
            _ => None,
        })
    }

    /// Whether a call with these arguments, which expects this result, fits it.
    pub fn takes(&self, arguments: &[Operand], result: &Type) -> bool {
        let types = self.params.iter().map(|param| &self.locals[param.index()].ty);
        (arguments.len() == self.params.len()
            || self.is_variadic && arguments.len() > self.params.len())
            && types.zip(arguments).all(|(ty, given)| are_alike(ty, &given.ty))
            && (result.width() == 0 || are_alike(result, &self.result))
    }
}

/// Whether the lowering holds values of the two types in the same way.
pub fn are_alike(a: &Type, b: &Type) -> bool {
    a.width() == b.width() && a.is_pointer() == b.is_pointer()
}

/// Of a float, or of the lanes of a vector of them.
pub fn format_of(ty: &Type) -> Option<Format> {
    if let Kind::Float(format) = ty.lanes().0.kind { Some(format) } else { None }
}

/// The pointer, the type and the alignment of a load or a store.
pub fn accessed<'a>(op: &'a Op, result: &'a Type) -> Option<(&'a Operand, &'a Type, u64)> {
    match op {
        Op::Load { pointer, alignment } => Some((pointer, result, *alignment)),
        Op::Store { value, pointer, alignment } => Some((pointer, &value.ty, *alignment)),
        _ => None,
    }
}
