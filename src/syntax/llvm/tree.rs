//! The functions, globals, instructions and operands of a module.

use super::types::Type;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::float::FloatOp;
use crate::base::operator::Operator;
use crate::base::{Name, handle};

handle! {
    /// A position in `Body::locals`.
    LocalId
}

/// The number of a metadata node, as in `!12`.
pub type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A position in `Module::functions`.
    Function(usize),
    /// A position in `Module::globals`.
    Global(usize),
}

/// Where something stands in the IR's text, and the node of its `!dbg`.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub span: Span,
    pub debug: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    /// Its `debug` is a `DISubprogram`.
    pub place: Place,
    pub has_body: bool,
    /// Where its header starts in the text.
    pub(super) start: usize,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    /// Its `debug` is a `DIGlobalVariableExpression`.
    pub place: Place,
    /// False if another file defines it.
    pub is_defined: bool,
    /// Where its type starts in the text.
    pub(super) start: usize,
}

#[derive(Clone, Debug)]
pub struct Body {
    /// Each is an operand that names its local.
    pub params: Vec<Argument>,
    pub is_variadic: bool,
    pub result: Type,
    pub locals: Vec<Local>,
    /// The first is the entry.
    pub blocks: Vec<Block>,
}

/// A parameter, or the result of an instruction.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub ty: Type,
    /// A `DILocalVariable` whose whole value it is at some point.
    pub variable: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    /// The place of `exit`.
    pub place: Place,
    /// The node of `!llvm.loop`, where `exit` closes a loop of the source.
    pub loop_node: Option<NodeId>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub result: Option<LocalId>,
    /// Of the result.
    pub ty: Type,
    pub op: Op,
    /// Whether it is an `or` of values that have no set bit in common.
    pub is_disjoint: bool,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Local(LocalId),
    Symbol(Symbol),
    /// An integer, or the bits of a float.
    Number(Bits),
    /// Also `null`, and what may be anything: `undef` and `poison`.
    Zero,
    Bytes(Vec<u8>),
    /// The members of a struct, or the elements of an array or a vector.
    Aggregate(Vec<Operand>),
    /// The same for each element of a vector.
    Splat(Box<Operand>),
    Expression(Box<Op>),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub operand: Operand,
    /// The type in `byval`: the callee gets a copy of what the pointer points to.
    pub copied: Option<Type>,
    /// The type in `sret`: the pointer is where the callee puts its result.
    pub returned: Option<Type>,
}

#[derive(Clone, Debug)]
pub enum Op {
    /// A binary operator or a comparison, also of pointers.
    Integer(Operator, [Operand; 2]),
    Float {
        op: FloatOp,
        operands: Vec<Operand>,
        reassociates: bool,
    },
    Cast(Cast, Operand),
    Select([Operand; 3]),
    /// Each value with the block that it comes from.
    Phi(Vec<(Operand, usize)>),
    Alloca {
        ty: Type,
        count: Option<Operand>,
    },
    Load {
        pointer: Operand,
        alignment: u64,
    },
    Store {
        value: Operand,
        pointer: Operand,
        alignment: u64,
    },
    ElementPointer {
        ty: Type,
        base: Operand,
        indices: Vec<Operand>,
    },
    /// `low` is the position of the part's lowest bit.
    ExtractValue {
        whole: Operand,
        low: u64,
    },
    InsertValue {
        whole: Operand,
        part: Operand,
        low: u64,
    },
    ExtractElement {
        vector: Operand,
        index: Operand,
    },
    InsertElement {
        vector: Operand,
        element: Operand,
        index: Operand,
    },
    Shuffle {
        first: Operand,
        second: Operand,
        mask: Operand,
    },
    /// Also an `invoke`, whose block then jumps to where it goes if nothing is thrown.
    Call {
        callee: Operand,
        arguments: Vec<Argument>,
    },
    /// Holds the opcode, or `asm`.
    Unsupported(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// Keeps the bits, cut or extended by zeros: also `bitcast`, `freeze`, `ptrtoint` and `inttoptr`.
    Resize,
    SignExtend,
    Float,
    FloatToInteger {
        signed: bool,
    },
    IntegerToFloat {
        signed: bool,
    },
}

/// Blocks are named by their positions in `Body::blocks`.
#[derive(Clone, Debug)]
pub enum Exit {
    Jump(usize),
    Branch { condition: Operand, taken: usize, otherwise: usize },
    Switch { selector: Operand, cases: Vec<(Bits, usize)>, default: usize },
    Return(Option<Operand>),
    Unreachable,
}

impl Op {
    pub fn operands(&self) -> Vec<&Operand> {
        match self {
            Self::Integer(_, operands) => operands.iter().collect(),
            Self::Float { operands, .. } => operands.iter().collect(),
            Self::Select(operands) => operands.iter().collect(),
            Self::Cast(_, only)
            | Self::Load { pointer: only, .. }
            | Self::ExtractValue { whole: only, .. } => vec![only],
            Self::Phi(incoming) => incoming.iter().map(|(value, _)| value).collect(),
            Self::Alloca { count, .. } => count.iter().collect(),
            Self::Store { value, pointer, .. } => vec![value, pointer],
            Self::ElementPointer { base, indices, .. } => {
                [base].into_iter().chain(indices).collect()
            }
            Self::InsertValue { whole, part, .. } => vec![whole, part],
            Self::ExtractElement { vector, index } => vec![vector, index],
            Self::InsertElement { vector, element, index } => vec![vector, element, index],
            Self::Shuffle { first, second, mask } => vec![first, second, mask],
            Self::Call { callee, arguments, .. } => {
                [callee].into_iter().chain(arguments.iter().map(|given| &given.operand)).collect()
            }
            Self::Unsupported(_) => Vec::new(),
        }
    }
}

impl Exit {
    pub fn operand(&self) -> Option<&Operand> {
        match self {
            Self::Branch { condition: only, .. } | Self::Switch { selector: only, .. } => {
                Some(only)
            }
            Self::Return(result) => result.as_ref(),
            Self::Jump(_) | Self::Unreachable => None,
        }
    }

    pub fn targets(&self) -> Vec<usize> {
        match self {
            Self::Jump(target) => vec![*target],
            Self::Branch { taken, otherwise, .. } => vec![*taken, *otherwise],
            Self::Switch { cases, default, .. } => {
                cases.iter().map(|case| case.1).chain([*default]).collect()
            }
            Self::Return(_) | Self::Unreachable => Vec::new(),
        }
    }
}

impl Operand {
    pub fn local(&self) -> Option<LocalId> {
        if let Value::Local(local) = self.value { Some(local) } else { None }
    }

    /// The value of an integer that is written as a number.
    pub fn number(&self) -> Option<Bits> {
        match (&self.value, &self.ty.kind) {
            (Value::Number(bits), _) => Some(bits.clone()),
            (Value::Zero, super::Kind::Integer(width)) => Some(Bits::zero(*width)),
            _ => None,
        }
    }
}
