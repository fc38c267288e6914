//! The part of the C library that is written in C, and linked in where the top calls it.
//!
//! No function is both here and in the LLVM front end. The front end has those that must work
//! without this step, because LLVM's optimizer makes calls of them after the linking or a `.ll` file
//! commonly has them: the operators and formulas of `math.h` in `routine/intrinsics.rs`, and the core
//! of `string.h` in `routine/strings.ll`. Any other function goes here, where it is plain C.
//!
//! The symbols here have a prefix, so that a function of the user's may have the same name.

use super::outline::Outline;
use super::tool::Clang;
use crate::base::error::Error;
use crate::base::float::Format;

const PREFIX: &str = "@__shakedown_";
const GENERAL: &str = "isblank iscntrl isupper islower isalpha isdigit isxdigit isspace isprint \
    isgraph isalnum ispunct toupper tolower strspn strcspn strpbrk strstr strncat atoi atol atoll \
    div ldiv lldiv";
/// Each also with `f` at its end.
const REAL: &str = "frexp ilogb logb modf nextafter fdim remainder hypot sincos cabs carg";
/// How the names start of those in `real.c` whose own arithmetic rounds more than once.
const INEXACT: &[&str] = &["hypot", "cabs", "__div"];
/// How the symbols start of the functions that write to a `std::ostream` and give it back.
const STREAM_PRINTS: &[&str] = &["_ZNSols", "_ZNSo3put", "_ZNSo5write", "_ZNSo5flush"];

/// Keeps as plain calls what would else become intrinsics with two results, or lookups in glibc's tables.
pub const FLAGS: &[&str] = &[
    "-D__NO_CTYPE=1",
    "-fno-builtin-frexp",
    "-fno-builtin-frexpf",
    "-fno-builtin-modf",
    "-fno-builtin-modff",
    "-fno-builtin-sincos",
    "-fno-builtin-sincosf",
    "-D__builtin_frexp=frexp",
    "-D__builtin_frexpf=frexpf",
    "-D__builtin_modf=modf",
    "-D__builtin_modff=modff",
];

/// A function of the library, and the file that has it: `real.c` for a format, else `general.c`.
struct Function {
    name: String,
    format: Option<Format>,
}

/// The function that takes the place of a symbol.
fn substitute(outline: &Outline, symbol: &str) -> Option<Function> {
    let name = symbol.strip_prefix('@')?;
    let function = |name: &str, format| Some(Function { name: name.into(), format });
    let is_inserter = ["_ZStls", "_ZSt4endl", "_ZSt5flush"].iter().any(|own| name.starts_with(own));
    if STREAM_PRINTS.iter().any(|own| name.starts_with(own))
        || is_inserter && name.contains("basic_ostream")
    {
        return function("print", None);
    }
    let intrinsic = name.strip_prefix("llvm.").and_then(|rest| rest.split_once('.'));
    match (name, intrinsic) {
        _ if outline.find(symbol).is_some() => None,
        (_, Some((name, "f32"))) => substitute_real(&format!("{name}f")),
        (_, Some((name, "f64"))) => substitute_real(name),
        ("__mulsc3" | "__divsc3", _) => function(name, Some(Format::F32)),
        ("__muldc3" | "__divdc3", _) => function(name, Some(Format::F64)),
        _ if GENERAL.split_whitespace().any(|own| own == name) => function(name, None),
        _ => substitute_real(name),
    }
}

fn substitute_real(name: &str) -> Option<Function> {
    let format = REAL.split_whitespace().find_map(|own| match name.strip_prefix(own)? {
        "" => Some(Format::F64),
        "f" => Some(Format::F32),
        _ => None,
    })?;
    Some(Function { name: name.into(), format: Some(format) })
}

/// What a top needs of the library.
pub struct Needs {
    /// Each as `Function::format` names it.
    files: Vec<Option<Format>>,
    /// The least precise format in which a function's last bits may differ from the host's.
    pub approximated: Option<Format>,
}

impl Needs {
    pub fn of(outline: &Outline, top: usize) -> Self {
        let reached = outline.reached_from(top);
        let symbols = reached.iter().flat_map(|&own| outline.definitions[own].named());
        let functions = Vec::from_iter(symbols.filter_map(|own| substitute(outline, own)));
        let mut files = vec![None, Some(Format::F32), Some(Format::F64)];
        files.retain(|&file| functions.iter().any(|own| own.format == file));
        let is_inexact = |own: &&Function| INEXACT.iter().any(|start| own.name.starts_with(start));
        let formats = functions.iter().filter(is_inexact).filter_map(|own| own.format);
        Self { files, approximated: formats.min_by_key(|format| format.precision()) }
    }

    /// Compiles the files, without the user's flags, and gives the flags that link them.
    pub fn compile(&self, clang: &Clang) -> Result<Vec<String>, Error> {
        let (workspace, mut flags) = (&clang.workspace, Vec::new());
        for format in &self.files {
            let bits = format.map_or(0, Format::width);
            let text = if bits == 0 { include_str!("general.c") } else { include_str!("real.c") };
            workspace.write("library.c", text)?;
            let bitcode = workspace.path(&format!("library{bits}.bc"));
            let mut command = clang.plain();
            command.args(["-c", "-emit-llvm", "-O1", "-ffp-contract=off", "-fno-math-errno"]);
            command.args(["-Xclang", "-disable-llvm-passes", &format!("-DBITS={bits}")]);
            clang.run(command.arg(workspace.path("library.c")).arg("-o").arg(&bitcode))?;
            let link = ["-Xclang", "-mlink-bitcode-file", "-Xclang", &bitcode.to_string_lossy()];
            flags.extend(link.map(String::from));
        }
        Ok(flags)
    }
}

/// The IR, with its calls turned to the functions of the library that are linked into it.
pub fn redirect(outline: &Outline) -> String {
    outline.edited(|_, definition| {
        Some(definition.renaming(|symbol| {
            let own = format!("{PREFIX}{}", substitute(outline, symbol)?.name);
            outline.find(&own).map(|_| own)
        }))
    })
}
