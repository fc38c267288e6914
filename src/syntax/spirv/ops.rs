//! The ops that are supported, grouped by their form, and the reasons for refusing the others.

use super::floats;
use crate::base::diagnostic::Diagnostic;
use crate::syntax::{Attribute, Operation};

/// Ops of one form are written and typed alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Module,
    Function,
    GlobalVariable,
    SpecConstant,
    SpecConstantComposite,
    EntryPoint,
    ExecutionMode,
    ModuleEnd,

    Constant,
    Undef,
    ReferenceOf,
    SpecConstantOperation,
    Lanewise(Lanewise),
    /// Two operands give a struct of two.
    Extended,
    Convert,
    Dot,
    /// The floating-point ops that mix lanes or work on matrices, or have a form of their own.
    FloatVector,
    CompositeConstruct,
    CompositeExtract,
    CompositeInsert,
    VectorExtractDynamic,
    VectorInsertDynamic,
    VectorShuffle,

    AddressOf,
    Variable,
    AccessChain,
    ArrayLength,
    Load,
    Store,
    CopyMemory,

    Call,
    Selection,
    Loop,
    Merge,
    Branch,
    BranchConditional,
    Switch,
    Return,
    Unreachable,
}

/// Ops that treat each lane of a vector alone, and are written `%a, %b : types`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanewise {
    /// With this many operands.
    Integer(usize),
    Logical(usize),
    Float(usize),
    /// Gives a flag for each lane.
    FloatTest(usize),
    Compare,
    Shift,
    Select,
    FieldInsert,
    FieldExtract,
}

impl Lanewise {
    /// For each operand, which of the written types it has.
    pub fn operand_types(self) -> &'static [usize] {
        match self {
            Self::Integer(operands) | Self::Logical(operands) => &[0, 0, 0][..operands],
            Self::Float(operands) | Self::FloatTest(operands) => &[0, 0, 0][..operands],
            Self::Compare => &[0, 0],
            Self::Shift => &[0, 1],
            Self::Select => &[0, 1, 1],
            Self::FieldInsert => &[0, 0, 1, 2],
            Self::FieldExtract => &[0, 1, 2],
        }
    }

    /// The operand whose lanes the result has.
    pub fn leading_operand(self) -> usize {
        usize::from(self == Self::Select)
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "SNegate" | "Not" | "BitCount" | "BitReverse" | "GL.SAbs" | "GL.SSign"
            | "GL.FindILsb" | "GL.FindSMsb" | "GL.FindUMsb" | "CL.s_abs" => Self::Integer(1),
            "IAdd" | "ISub" | "IMul" | "UDiv" | "SDiv" | "UMod" | "SRem" | "SMod"
            | "BitwiseAnd" | "BitwiseOr" | "BitwiseXor" | "GL.SMin" | "GL.SMax" | "GL.UMin"
            | "GL.UMax" | "CL.s_min" | "CL.s_max" | "CL.u_min" | "CL.u_max" => Self::Integer(2),
            "GL.SClamp" | "GL.UClamp" => Self::Integer(3),
            "LogicalNot" => Self::Logical(1),
            "LogicalAnd" | "LogicalOr" | "LogicalEqual" | "LogicalNotEqual" => Self::Logical(2),
            "IEqual" | "INotEqual" | "SLessThan" | "SLessThanEqual" | "SGreaterThan"
            | "SGreaterThanEqual" | "ULessThan" | "ULessThanEqual" | "UGreaterThan"
            | "UGreaterThanEqual" => Self::Compare,
            "ShiftLeftLogical" | "ShiftRightLogical" | "ShiftRightArithmetic" => Self::Shift,
            "Select" => Self::Select,
            "BitFieldInsert" => Self::FieldInsert,
            "BitFieldSExtract" | "BitFieldUExtract" => Self::FieldExtract,
            _ => match floats::test_operands(name) {
                Some(operands) => Self::FloatTest(operands),
                None => Self::Float(floats::arithmetic_operands(name)?),
            },
        })
    }
}

impl Form {
    /// The ops of `func` count too: SPIR-V code may stand in a `func.func`.
    pub fn of(op: &Operation) -> Result<Self, Diagnostic> {
        match (op.dialect(), op.mnemonic()) {
            ("spirv" | "spv", name) => {
                let name = modern_name(name);
                let refuse =
                    || refusal(&name).map_or_else(|| op.unsupported(), |why| op.error(why));
                Self::named(&name).ok_or_else(refuse)
            }
            ("func", "func") => Ok(Self::Function),
            ("func", "call") => Ok(Self::Call),
            ("func", "return") => Ok(Self::Return),
            _ => Err(op.error("cannot be mixed with SPIR-V ops")),
        }
    }

    pub fn ends_block(self) -> bool {
        use Form::*;
        matches!(self, Merge | Branch | BranchConditional | Switch | Return | Unreachable)
    }

    /// `name` is without the dialect.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "module" => Self::Module,
            "func" => Self::Function,
            "GlobalVariable" => Self::GlobalVariable,
            "SpecConstant" => Self::SpecConstant,
            "SpecConstantComposite" => Self::SpecConstantComposite,
            "EntryPoint" => Self::EntryPoint,
            "ExecutionMode" => Self::ExecutionMode,
            "_module_end" => Self::ModuleEnd,
            "Constant" => Self::Constant,
            "Undef" => Self::Undef,
            "mlir.referenceof" => Self::ReferenceOf,
            "SpecConstantOperation" => Self::SpecConstantOperation,
            "IAddCarry" | "ISubBorrow" | "UMulExtended" | "SMulExtended" => Self::Extended,
            "SConvert" | "UConvert" | "Bitcast" | "CopyLogical" | "Any" | "All" => Self::Convert,
            "FConvert" | "ConvertFToS" | "ConvertFToU" | "ConvertSToF" | "ConvertUToF" => {
                Self::Convert
            }
            "SDot" | "UDot" | "SUDot" => Self::Dot,
            "CompositeConstruct" => Self::CompositeConstruct,
            "CompositeExtract" => Self::CompositeExtract,
            "CompositeInsert" => Self::CompositeInsert,
            "VectorExtractDynamic" => Self::VectorExtractDynamic,
            "VectorInsertDynamic" => Self::VectorInsertDynamic,
            "VectorShuffle" => Self::VectorShuffle,
            "mlir.addressof" => Self::AddressOf,
            "Variable" => Self::Variable,
            "AccessChain" => Self::AccessChain,
            "ArrayLength" => Self::ArrayLength,
            "Load" => Self::Load,
            "Store" => Self::Store,
            "CopyMemory" => Self::CopyMemory,
            "FunctionCall" => Self::Call,
            "mlir.selection" => Self::Selection,
            "mlir.loop" => Self::Loop,
            "mlir.merge" | "mlir.yield" => Self::Merge,
            "Branch" => Self::Branch,
            "BranchConditional" => Self::BranchConditional,
            "Switch" => Self::Switch,
            "Return" | "ReturnValue" => Self::Return,
            "Unreachable" => Self::Unreachable,
            _ if floats::is_vector_op(name) => Self::FloatVector,
            _ => Self::Lanewise(Lanewise::named(name)?),
        })
    }
}

/// Today's name for an op of 2019.
pub(super) fn modern_name(name: &str) -> std::borrow::Cow<'_, str> {
    if let Some(rest) = name.strip_prefix("GLSL.") {
        return format!("GL.{rest}").into();
    }
    match name {
        "constant" => "Constant",
        "undef" => "Undef",
        "globalVariable" => "GlobalVariable",
        "specConstant" => "SpecConstant",
        "specConstantComposite" => "SpecConstantComposite",
        "selection" => "mlir.selection",
        "loop" => "mlir.loop",
        "_merge" => "mlir.merge",
        "_address_of" => "mlir.addressof",
        "_reference_of" => "mlir.referenceof",
        "mlir.endmodule" => "_module_end",
        modern => modern,
    }
    .into()
}

/// Why the op of this name is refused, if it is of a kind that has a reason.
pub fn refusal(name: &str) -> Option<String> {
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let kind = if has(&["Atomic"]) {
        return Some("is an atomic operation, which is read only from a .spv file".into());
    } else if has(&["Barrier"]) {
        return Some("is a barrier, but each invocation runs to its end before the next".into());
    } else if has(&["Image", "Sample"]) {
        "a texture operation"
    } else if has(&["Group"]) {
        "a group operation"
    } else {
        return None;
    };
    Some(format!("is {kind}, which is not supported"))
}

/// `Case` of `#spirv.kind<Case>`, or of the string that older text has in its place.
pub fn enum_case(attribute: &Attribute) -> Option<&str> {
    match attribute {
        Attribute::String(case) => Some(case),
        Attribute::Opaque(text) => text.split_once('<')?.1.strip_suffix('>'),
        _ => None,
    }
}
