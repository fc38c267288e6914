//! What a call of a function without a body means: LLVM's intrinsics, and the C library.

use crate::base::float::{Elementary, FloatOp, Rounding};
use crate::base::operator::Operator;
use crate::base::translation::PRAGMA_MARKER;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Library {
    /// Has no effect on what the program computes.
    Hint,
    Print,
    /// Ends the program. It holds what to tell the user, unless the call's first argument does.
    Fail(Option<&'static str>),
    Copy {
        may_overlap: bool,
    },
    Fill,
    Pure(Intrinsic),
    Stream(StreamFunction),
    Pragma,
    /// It holds what is not supported, and what to write instead.
    Refused(&'static str, &'static str),
}

/// One of those that `hls_stream.h` calls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StreamFunction {
    Read,
    Write,
    Size,
    Close,
    Reserve,
}

impl StreamFunction {
    fn find(symbol: &str) -> Option<Self> {
        Some(match symbol.strip_prefix("__shakedown_stream_")? {
            "read" => Self::Read,
            "write" => Self::Write,
            "size" => Self::Size,
            "close" => Self::Close,
            "depth" => Self::Reserve,
            _ => return None,
        })
    }
}

/// A function of its arguments alone. Each takes vectors lane by lane, except `Reduce`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intrinsic {
    /// Gives its first argument.
    Identity,
    Integer(Operator),
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    FunnelShift {
        left: bool,
    },
    /// Gives the result and whether it overflowed.
    Checked {
        operator: Operator,
        signed: bool,
    },
    Saturating {
        operator: Operator,
        signed: bool,
    },
    /// Gives -1, 0 or 1.
    Order {
        signed: bool,
    },
    /// Combines the lanes of an integer vector.
    Reduce(Operator),
    Float(FloatOp),
    /// Rounds twice, as the host does without an instruction for it.
    MultiplyAdd,
    RoundToInteger(Rounding),
    Classify,
    /// `ldexp`.
    Scale,
    Log10,
    Exp10,
    Tan,
    /// A power whose exponent is an integer.
    IntegerPower,
}

const HINTS: &[&str] = &[
    "llvm.assume",
    "llvm.donothing",
    "llvm.experimental.noalias.scope.decl",
    "llvm.fake.use",
    "llvm.invariant.end",
    "llvm.invariant.start",
    "llvm.lifetime.end",
    "llvm.lifetime.start",
    "llvm.prefetch",
    "llvm.sideeffect",
    "llvm.stackrestore",
    "llvm.stacksave",
    "llvm.var.annotation",
    // These see to the end of the program and to `std::cout`, and a circuit has neither.
    "__cxa_atexit",
    "_ZNSt8ios_base4InitC1Ev",
];
const PRINTS: &[&str] = &[
    "printf",
    "fprintf",
    "vprintf",
    "vfprintf",
    "__printf_chk",
    "__fprintf_chk",
    "puts",
    "fputs",
    "putchar",
    "putc",
    "fputc",
    "fwrite",
    "fflush",
    "perror",
];
const ALLOCATORS: &[&str] =
    &["malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "strdup"];

pub const EXCEPTIONS: Library = Library::Refused(
    "exceptions are not supported",
    "return an error code, or use `assert` for what must never happen",
);

/// A check of the C++ library, such as that of `at`. It ends the program unless something catches it.
pub const LIBRARY_THROW: Library = Library::Fail(Some("the C++ library throws an exception"));

/// By the function's symbol.
pub fn find(name: &str) -> Option<Library> {
    if let Some(function) = StreamFunction::find(name) {
        return Some(Library::Stream(function));
    }
    let name = without_types(name);
    let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    Some(match name {
        PRAGMA_MARKER => Library::Pragma,
        _ if HINTS.contains(&name) => Library::Hint,
        _ if PRINTS.contains(&name) => Library::Print,
        // Nothing is ever allocated, but a virtual destructor comes with an `operator delete`.
        _ if name == "free" || has_prefix(&["_Zdl", "_Zda"]) => Library::Hint,
        // Also `operator new`.
        _ if ALLOCATORS.contains(&name) || has_prefix(&["_Znw", "_Zna"]) => Library::Refused(
            "memory cannot be allocated at run time",
            "declare an array of the largest size that is needed, or a pool of them",
        ),
        "__cxa_throw" | "__cxa_rethrow" | "__cxa_allocate_exception" => EXCEPTIONS,
        _ if name.starts_with("_ZSt") && name.contains("__throw_") => LIBRARY_THROW,
        "__dynamic_cast" => Library::Refused(
            "`dynamic_cast` is not supported",
            "ask the object by a virtual function, and use `static_cast`",
        ),
        "setjmp" | "_setjmp" | "longjmp" | "_longjmp" => Library::Refused(
            "`setjmp` and `longjmp` are not supported",
            "return an error code, or use `goto` within one function",
        ),
        "llvm.va_start" => Library::Refused(
            "a function with a variable number of arguments is not supported",
            "pass an array and its length",
        ),
        "__assert_fail" | "__assert_rtn" => Library::Fail(None),
        _ if name.contains("__glibcxx_assert_fail") => {
            Library::Fail(Some("the C++ library is misused"))
        }
        "abort" | "_ZSt9terminatev" => Library::Fail(Some("the program calls `abort`")),
        "exit" | "_exit" | "_Exit" | "quick_exit" => {
            Library::Fail(Some("the program calls `exit`"))
        }
        "llvm.trap" | "llvm.ubsantrap" | "__cxa_pure_virtual" => {
            Library::Fail(Some("the program traps"))
        }
        "memcpy" | "llvm.memcpy" | "llvm.memcpy.inline" => Library::Copy { may_overlap: false },
        "memmove" | "llvm.memmove" => Library::Copy { may_overlap: true },
        "memset" | "llvm.memset" | "llvm.memset.inline" => Library::Fill,
        "abs" | "labs" | "llabs" => Library::Pure(Intrinsic::Abs),
        _ => Library::Pure(match name.strip_prefix("llvm.") {
            Some(name) => integer(name).or_else(|| float(name))?,
            None => float(name).or_else(|| float(name.strip_suffix('f')?))?,
        }),
    })
}

/// An intrinsic's name ends in its types, as in `llvm.memcpy.p0.p0.i64`.
fn without_types(mut name: &str) -> &str {
    let is_type = |part: &str| {
        let letters = part.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        letters.len() < part.len() && matches!(letters, "i" | "f" | "bf" | "p" | "v")
    };
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = rest;
    }
    name
}

fn integer(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    let binary = |name: &str| match name {
        "add" => Some(Operator::Add),
        "sub" => Some(Operator::Sub),
        "mul" => Some(Operator::Mul),
        "and" => Some(Operator::And),
        "or" => Some(Operator::Or),
        "xor" => Some(Operator::Xor),
        "smax" => Some(Operator::MaxS),
        "smin" => Some(Operator::MinS),
        "umax" => Some(Operator::MaxU),
        "umin" => Some(Operator::MinU),
        _ => None,
    };
    let signed = name.starts_with('s');
    let arithmetic = || binary(name.get(1..4)?);
    Some(match name {
        "expect" | "expect.with.probability" | "threadlocal.address" | "annotation" => Identity,
        "ptr.annotation" | "launder.invariant.group" | "strip.invariant.group" => Identity,
        "smax" | "smin" | "umax" | "umin" => Integer(binary(name)?),
        "ptrmask" => Integer(Operator::And),
        "abs" => Abs,
        "ctpop" => CountOnes,
        "ctlz" => LeadingZeros,
        "cttz" => TrailingZeros,
        "bswap" => SwapBytes,
        "bitreverse" => ReverseBits,
        "fshl" | "fshr" => FunnelShift { left: name == "fshl" },
        "scmp" | "ucmp" => Order { signed },
        "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => {
            Saturating { operator: arithmetic()?, signed }
        }
        _ if name.ends_with(".with.overflow") => Checked { operator: arithmetic()?, signed },
        _ => Reduce(binary(name.strip_prefix("vector.reduce.")?)?),
    })
}

fn float(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    let elementary = |function: Elementary| Float(FloatOp::Elementary(function));
    Some(match name {
        "fabs" => Float(FloatOp::Abs),
        "copysign" => Float(FloatOp::CopySign),
        "sqrt" => Float(FloatOp::Sqrt),
        "fma" => Float(FloatOp::Fma),
        "fmod" => Float(FloatOp::Rem),
        "fmin" | "minnum" | "minimumnum" => Float(FloatOp::MinNum),
        "fmax" | "maxnum" | "maximumnum" => Float(FloatOp::MaxNum),
        "minimum" => Float(FloatOp::Minimum),
        "maximum" => Float(FloatOp::Maximum),
        "floor" => Float(FloatOp::Round(Rounding::Down)),
        "ceil" => Float(FloatOp::Round(Rounding::Up)),
        "trunc" => Float(FloatOp::Round(Rounding::TowardZero)),
        "round" => Float(FloatOp::Round(Rounding::NearestAway)),
        "rint" | "nearbyint" | "roundeven" => Float(FloatOp::Round(Rounding::NearestEven)),
        "fptosi.sat" | "fptoui.sat" => Float(FloatOp::ToInteger { signed: name == "fptosi.sat" }),
        "lround" | "llround" => RoundToInteger(Rounding::NearestAway),
        "lrint" | "llrint" => RoundToInteger(Rounding::NearestEven),
        "exp" => elementary(Elementary::Exp),
        "exp2" => elementary(Elementary::Exp2),
        "log" => elementary(Elementary::Log),
        "log2" => elementary(Elementary::Log2),
        "sin" => elementary(Elementary::Sin),
        "cos" => elementary(Elementary::Cos),
        "tanh" => elementary(Elementary::Tanh),
        "pow" => elementary(Elementary::Pow),
        "fmuladd" => MultiplyAdd,
        "is.fpclass" => Classify,
        "ldexp" | "scalbn" => Scale,
        "log10" => Log10,
        "exp10" => Exp10,
        "tan" => Tan,
        "powi" => IntegerPower,
        _ => return None,
    })
}
