//! Output files, which are written whole or not at all. The path `-` stands for standard output.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::builder::{PathBufValueParser, TypedValueParser};
use tempfile::NamedTempFile;

use super::output::print;
use crate::base::error::{Error, ErrorKind};

/// A longer chain of symbolic links is taken for a circle, as Linux takes it.
const MOST_LINKS: usize = 40;

/// A write past `ulimit -f` raises a signal that would end the process on the spot. Once it is
/// caught, the write fails as one to a full disk does.
pub fn survive_the_file_size_limit() {
    #[cfg(unix)]
    let _ =
        signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false)));
}

/// Writes to standard output when there is no path, or it is `-`.
pub fn write_or_print(path: Option<&Path>, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    match path.filter(|path| *path != Path::new("-")) {
        Some(path) => write_file(path, contents),
        None => print(contents),
    }
}

pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    write_files([(path, &[contents][..])])
}

/// Replaces no file until all are on disk. Each comes in pieces.
fn write_files<'a, Piece: AsRef<[u8]> + 'a>(
    files: impl IntoIterator<Item = (impl AsRef<Path>, &'a [Piece])>,
) -> Result<(), Error> {
    let mut staged = Vec::new();
    for (path, contents) in files {
        let path = path.as_ref();
        let file = stage(path, contents);
        staged.extend(file.map_err(|cause| Error::file("write", path, cause))?);
    }
    staged.into_iter().try_for_each(|(file, path)| {
        file.persist(&path).map_err(|failure| Error::file("write", &path, failure.error))
    })
}

/// Writes a temporary file beside the one that it will replace. A device or a pipe cannot be
/// replaced, and is written at once.
fn stage(
    path: &Path,
    pieces: &[impl AsRef<[u8]>],
) -> io::Result<Option<(tempfile::TempPath, PathBuf)>> {
    let fill = |file: &mut fs::File| pieces.iter().try_for_each(|p| file.write_all(p.as_ref()));
    let existing = match fs::metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    // A path such as `new/` can only be a folder. It must fail now, before any file is replaced.
    let ends_in =
        |name: &OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
    if !existing.as_ref().map_or(path.file_name().is_some_and(ends_in), fs::Metadata::is_file) {
        return fill(&mut fs::File::create(path)?).map(|()| None);
    }
    let target = resolved(path);
    let create = |path: &Path| fs::File::create_new(path);
    let folder = target.parent().unwrap_or(&target);
    let mut file: NamedTempFile = tempfile::Builder::new().make_in(folder, create)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    fill(file.as_file_mut())?;
    Ok(Some((file.into_temp_path(), target)))
}

/// The one spelling of a file's path, with links followed. The file need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(std::path::absolute(path).ok(), follow);
    let end = chain.take(MOST_LINKS + 1).last().unwrap_or_else(|| path.into());
    let folder = end.parent().and_then(|folder| fs::canonicalize(folder).ok());
    folder.zip(end.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(end)
}

/// Refuses an output that is one of the inputs or another output, however their paths are spelled.
pub fn refuse_collisions(
    inputs: impl IntoIterator<Item = impl Into<PathBuf>>,
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), Error> {
    let inputs = inputs.into_iter().map(Into::into).filter(|input: &PathBuf| input.is_file());
    let inputs = BTreeMap::from_iter(inputs.map(|input| (resolved(&input), input)));
    let mut seen = BTreeSet::new();
    for output in outputs {
        let output = output.as_ref();
        // Standard output and standard error may well be one terminal.
        let is_stream = output == Path::new("-") || output.exists() && !output.is_file();
        let target = if is_stream { output.into() } else { resolved(output) };
        let message = match inputs.get(&target) {
            Some(input) => format!("the output would replace the input {}", input.display()),
            None if seen.insert(target) => continue,
            None => format!("two outputs would go to {}", output.display()),
        };
        return Err(Error::new(ErrorKind::Usage, message));
    }
    Ok(())
}

/// Writes every file or none, and then prints what goes to `-`.
pub fn write_and_print(files: Vec<(PathBuf, &[String])>) -> Result<(), Error> {
    let (printed, files): (Vec<_>, _) =
        files.into_iter().partition(|(path, _)| path == Path::new("-"));
    write_files(files)?;
    printed.into_iter().flat_map(|(_, pieces)| pieces).try_for_each(print)
}

/// Parses the path of a further output of a command that prints its result.
pub fn not_printed() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path == Path::new("-") {
        true => Err("standard output carries the result, so this needs a file"),
        false => Ok(path),
    })
}
