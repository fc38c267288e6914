//! Which files a `check` covers, and running them side by side.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{fs, io, thread};

use rustc_hash::FxHashSet;

use crate::base::error::{Error, ErrorKind};
use crate::clang;
use crate::cli::output;

/// As much as the main thread has, which is what the nesting limits allow for.
const STACK_BYTES: usize = 8 << 20;

/// One of `count` parts of a suite, counted from 1.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        let shard = numbers.map(|(number, count)| Self { number, count });
        let shard = shard.filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

impl Shard {
    /// Sorts first, so that jobs agree on the parts however their shells ordered the files.
    pub fn select(self, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        files.sort();
        files.into_iter().skip(self.number - 1).step_by(self.count).collect()
    }
}

/// Each named file, and each design below a named folder, once.
pub fn find_files(arguments: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for argument in arguments {
        if !argument.is_dir() {
            files.push(argument.clone());
            continue;
        }
        let found = search(argument).map_err(|cause| Error::file("read", argument, cause))?;
        if found.is_empty() {
            let message = format!(
                "there is no .mlir file, and no .spv, C or C++ file, in {}",
                argument.display()
            );
            return Err(Error::new(ErrorKind::Input, message));
        }
        files.extend(designs(argument, found));
    }
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(file.clone()));
    Ok(files)
}

/// Beside MLIR, a file in another language may well be a test bench or the MLIR's own source. So
/// there it is a design only if it has a vector file to itself.
fn designs(folder: &Path, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_mlir = |file: &PathBuf| file.extension().is_some_and(|own| own == "mlir");
    let (count, has_mlir) = (files.len(), files.iter().any(is_mlir));
    let has = |file: &PathBuf, extension: &str| file.with_extension(extension).is_file();
    files.retain(|file| !has_mlir || is_mlir(file) || has(file, "json") && !has(file, "mlir"));
    if files.len() < count {
        output::tell(format!(
            "note: {} holds MLIR, so its other files without vectors of their own are left out ({}); \
             name them to check them",
            folder.display(),
            count - files.len()
        ));
    }
    files
}

/// Skips hidden entries, and links to folders, which could form a cycle.
fn search(root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if entry.file_type()?.is_dir() {
                folders.push(entry.path());
            } else if entry.path().extension().is_some_and(|own| own == "mlir" || own == "spv")
                || clang::takes(&entry.path())
            {
                files.push(entry.path());
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Does `work` on `jobs` threads, and hands the results to `take` in the order of the items.
/// When `take` fails, no more work starts.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), Error>,
) -> Result<(), Error> {
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 0..jobs.min(items.len()) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            let worker = move || {
                let claim =
                    || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&i| i < items.len());
                let _ =
                    std::iter::from_fn(claim).try_for_each(|i| sender.send((i, work(&items[i]))));
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).map_err(
                |cause| Error::new(ErrorKind::Usage, format!("cannot run {jobs} jobs: {cause}")),
            )?;
        }
        drop(sender);
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (position, result) in receiver {
            early.insert(position, result);
            while let Some(result) = early.remove(&due) {
                take(result)?;
                due += 1;
            }
        }
        Ok(())
    })
}
