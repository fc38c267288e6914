//! Runs clang: to turn C and C++ into LLVM IR, and to run the same source natively.

mod facts;
mod inline;
mod isolate;
mod library;
pub mod native;
mod optimize;
mod outline;
mod pragmas;
mod preprocessed;
mod tool;
mod top;

use std::path::{Path, PathBuf};

use crate::base::diagnostic::Source;
use crate::base::error::Error;
use crate::base::limits::FILE_BYTES;
use crate::base::translation::{Recipe, Translation};
use crate::compile::Options;
use crate::workspace::read_text;
use outline::Outline;
use pragmas::Attached;
use tool::{Clang, FOR_CIRCUIT, UNOPTIMIZED_IR, is_cpp};

/// Whether the file is C or C++, by its extension.
pub fn takes(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "c") || is_cpp(path)
}

/// Reads a `.c`, `.cpp` or `.cc` file for [`compile`](crate::compile), by way of clang 16 or later:
/// the one that `CLANG` names, else the newest on `PATH`.
///
/// The source holds one top function. Of the options, `top` and `clang_flags` count here.
pub fn translate(path: impl AsRef<Path>, options: &Options) -> Result<Source, Error> {
    let path = path.as_ref();
    let mut source = Source::new(path.display().to_string(), read_text(path)?);
    source.check_readable("the file").map_err(|error| Error::refused(&source, &[error]))?;
    let mut clang = Clang::new(&options.clang_flags)?;
    clang.flags.push(FOR_CIRCUIT.into());
    let preprocessed = clang.text(&[&["-E", "-dD"], library::FLAGS].concat(), path)?;
    let headers = preprocessed::headers(&preprocessed);
    let marked = pragmas::mark(&clang, path, &preprocessed)?;
    include_headers(&mut source, &headers.own)?;
    let refuse = |error| Error::refused(&source, &[error]);

    let has_top = |text: &str| {
        let functions = top::functions(&Outline::of(text), &source, &headers);
        options.top.as_ref().map_or(functions.len(), |name| top::named(&functions, name).len()) > 0
    };
    let unoptimized = unoptimized(&mut clang, &marked.path, has_top)?;
    let outline = Outline::of(&unoptimized);
    let functions = top::functions(&outline, &source, &headers);
    let top = top::choose(&outline, &functions, options.top.as_deref()).map_err(refuse)?;

    let needs = library::Needs::of(&outline, top.definition);
    let symbol = outline.definitions[top.definition].symbol;
    let isolated = match &needs.compile(&clang)?[..] {
        [] => isolate::isolate(&outline, top.definition),
        linking => {
            let linked =
                library::redirect(&Outline::of(&front_end(&clang, &marked.path, linking)?));
            let linked = Outline::of(&linked);
            isolate::isolate(&linked, linked.find(symbol).expect("linking keeps the top"))
        }
    };
    let Attached { ir, pragmas } = marked.attach(&isolated, (symbol, top.span), &source);
    let ir = optimize::optimize(&clang, &ir)?;

    // Before version 22, debug information gives a `_BitInt` the width of its storage.
    let lacks_widths = ir.contains("_BitInt\", size");
    let has_pointers = outline.definitions[top.definition].header().contains("ptr ");
    let (mut facts, mut member_widths) = Default::default();
    if has_pointers || lacks_widths {
        facts = facts::of_signature(&clang, path, &top)?;
    }
    if lacks_widths {
        member_widths = facts::member_widths(&clang, path)?;
    }
    clang.flags.retain(|flag| flag != FOR_CIRCUIT);
    let recipe = Recipe { file: path.to_owned(), flags: clang.flags };
    let (top, approximated) = (top.symbol, needs.approximated);
    Ok(source.with_translation(Translation {
        ir,
        top,
        facts,
        member_widths,
        approximated,
        pragmas,
        recipe,
    }))
}

/// Adds the user's own headers, as many as the limit on a file's size leaves room for.
fn include_headers(source: &mut Source, headers: &[PathBuf]) -> Result<(), Error> {
    let mut room = FILE_BYTES;
    // A file that was preprocessed elsewhere may name headers that are not here.
    for path in headers.iter().filter(|path| path.is_file()) {
        let text = read_text(path)?;
        let Some(left) = room.checked_sub(text.len()) else { break };
        source.include(path.display().to_string(), text);
        room = left;
    }
    Ok(())
}

/// clang leaves out the static and inline functions that nothing calls, and is
/// asked for them only if the top must be among them.
fn unoptimized(
    clang: &mut Clang,
    path: &Path,
    has_top: impl Fn(&str) -> bool,
) -> Result<String, Error> {
    let text = front_end(clang, path, &[])?;
    if has_top(&text) {
        return Ok(text);
    }
    clang.flags.push("-femit-all-decls".into());
    front_end(clang, path, &[])
}

fn front_end(clang: &Clang, path: &Path, more: &[String]) -> Result<String, Error> {
    // A circuit never ends, and the registration of a destructor hides a global's first value.
    let mut flags = [UNOPTIMIZED_IR, library::FLAGS, &["-fno-c++-static-destructors"]].concat();
    flags.extend(more.iter().map(String::as_str));
    clang.text(&flags, path)
}
