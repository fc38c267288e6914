//! What a call of a function without a body means: LLVM's intrinsics, and the C library.

use super::intrinsics::Intrinsic;
use crate::base::translation::PRAGMA_MARKER;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Library {
    /// Has no effect on what the program computes.
    Hint,
    /// A hint that the variable in its last argument is live from here on, or dead.
    Lifetime {
        starts: bool,
    },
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

const HINTS: &[&str] = &[
    "llvm.assume",
    "llvm.donothing",
    "llvm.experimental.noalias.scope.decl",
    "llvm.fake.use",
    "llvm.invariant.end",
    "llvm.invariant.start",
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
        "llvm.lifetime.start" => Library::Lifetime { starts: true },
        "llvm.lifetime.end" => Library::Lifetime { starts: false },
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
        _ => Library::Pure(Intrinsic::find(name)?),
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
