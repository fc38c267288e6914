//! Helpers that the topics share.

mod command;
mod data;
pub mod mlir;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use command::{Finished, Run, python, shakedown, tool};
pub use data::run_data_tests;

/// A path below the repository's root.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files with this extension in a folder of the repository and below it, sorted.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![repository(folder)]);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|found| found == extension) {
                files.push(path);
            }
        }
    }
    assert!(!files.is_empty(), "no .{extension} file in {folder}");
    files.sort();
    files
}

/// The `.mlir` files below a folder, but for those that are there to show a hang.
pub fn working_designs(folder: &str) -> Vec<PathBuf> {
    let mut files = files_in(folder, "mlir");
    files.retain(|file| !file.starts_with(repository("examples/faulty")));
    files
}

pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The seeds of a random test: `SHAKEDOWN_CASES` of them, or `quick`, from `SHAKEDOWN_SEED` on.
pub fn seeds(quick: u64) -> Range<u64> {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let first = setting("SHAKEDOWN_SEED").unwrap_or(0);
    first..first + setting("SHAKEDOWN_CASES").unwrap_or(quick)
}

/// Flags that give each memory argument of `kernel`'s top a kind, a latency and banks by `seed`.
/// One seed in three keeps the defaults.
pub fn memory_flags(seed: u64, kernel: &str) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let signature = kernel.split("func.func @top(").nth(1).unwrap().split(')').next().unwrap();
    let arguments = signature.split(',').enumerate().filter(|(_, text)| text.contains("memref<"));
    let (mode, mut flags) = (rng.u8(..6), Vec::new());
    for (position, text) in arguments.filter(|_| mode >= 2) {
        // The last two modes mix channels and buses with RAMs.
        let kinds = ["single", "simple-dual", "dual", "dual", "channels", "axi"];
        let kind = kinds[rng.usize(..if mode < 4 { 4 } else { 6 })];
        let latency = [1, 1, 1, 2, 3, 5][rng.usize(..6)];
        flags.extend([
            format!("--memory=in{position}={kind}"),
            format!("--latency=in{position}={latency}"),
        ]);
        let shape = text.split("memref<").nth(1).unwrap().split('x');
        let size: u32 = shape.map_while(|dimension| dimension.parse::<u32>().ok()).product();
        if !["channels", "axi"].contains(&kind) && rng.u8(..4) == 0 && size > 1 {
            flags.push(format!("--banks=in{position}={}", rng.u32(2..=size.min(5))));
        }
    }
    flags
}

/// A folder that is removed when the test ends.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> String {
        self.root().join(name).to_str().unwrap().to_owned()
    }

    /// Returns the file's path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }
}
