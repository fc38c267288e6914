//! Compiled files by the hash of what they were made from.
//!
//! An entry is one file, a checksum and then the contents. It appears by a rename and is read
//! whole, so runs may share the cache, evict each other's entries or be killed at any time.
//! A cache that does not work costs time and a warning, never the run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use blake3::Hash;
use etcetera::BaseStrategy;

use crate::base::error::{Error, ErrorKind};

const DEFAULT_MEGABYTES: u64 = 512;
/// The only folder that we write to or delete from. Its name holds the format's version.
const ENTRIES: &str = "verilator-v1";

pub struct Cache {
    folder: PathBuf,
    limit: u64,
}

/// The hash of several parts, none of which can run into the next.
pub fn key<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Hash {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(blake3::hash(part).as_bytes());
    }
    hasher.finalize()
}

impl Cache {
    pub fn new(root: &Path, megabytes: u64) -> Self {
        Self { folder: root.join(ENTRIES), limit: megabytes.saturating_mul(1 << 20) }
    }

    /// Reads `SHAKEDOWN_CACHE` and `SHAKEDOWN_CACHE_MB`.
    pub fn from_environment() -> Result<Self, Error> {
        let setting = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let wrong = |message| Error::new(ErrorKind::Usage, message);
        let root = match setting("SHAKEDOWN_CACHE") {
            Some(root) => PathBuf::from(root),
            None => etcetera::choose_base_strategy()
                .map_err(|_| wrong("there is no home folder: set SHAKEDOWN_CACHE"))?
                .cache_dir()
                .join("shakedown"),
        };
        let megabytes = setting("SHAKEDOWN_CACHE_MB")
            .map_or(Ok(DEFAULT_MEGABYTES), |text| text.to_string_lossy().parse())
            .map_err(|_| wrong("SHAKEDOWN_CACHE_MB must be a whole number of megabytes"))?;
        Ok(Self::new(&root, megabytes))
    }

    /// The entry's contents, which `make` supplies if they are missing or damaged.
    pub fn get_or_make(
        &self,
        key: Hash,
        warnings: &mut Vec<String>,
        make: impl FnOnce(&mut Vec<String>) -> Result<Vec<u8>, Error>,
    ) -> Result<Vec<u8>, Error> {
        let path = self.folder.join(key.to_hex().as_str());
        let _lock = EntryLock::wait(&path);
        if let Ok(entry) = fs::read(&path) {
            if let Some(contents) = intact(key, &entry) {
                // Eviction goes by this time; a read-only cache simply keeps the old one.
                let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
                return Ok(contents.to_vec());
            }
            warnings.push(format!("warning: rebuilding the damaged cache file {}", path.display()));
        }
        let contents = make(warnings)?;
        if let Err(cause) = self.store(&path, checksum(key, &contents), &contents) {
            warnings.push(format!(
                "warning: cannot write the cache in {}: {cause}\n  = help: every check will \
                 compile afresh; set SHAKEDOWN_CACHE to a folder that you can write",
                self.folder.display()
            ));
        }
        Ok(contents)
    }

    fn store(&self, path: &Path, checksum: Hash, contents: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(checksum.as_bytes())?;
        file.write_all(contents)?;
        file.persist(path)?;
        self.evict()
    }

    /// Keeps the most recently used files that fit. What killed runs left ages out with the rest.
    fn evict(&self) -> io::Result<()> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let (path, facts) = entry.and_then(|e| Ok((e.path(), e.metadata()?))).ok()?;
            Some((facts.modified().ok()?, facts.len(), path))
        };
        let mut files: Vec<_> = fs::read_dir(&self.folder)?.filter_map(describe).collect();
        files.sort();
        let mut total = 0;
        for (_, size, path) in files.into_iter().rev() {
            total += size;
            if total > self.limit {
                // Another run may have removed it first.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn checksum(name: Hash, contents: &[u8]) -> Hash {
    blake3::keyed_hash(name.as_bytes(), contents)
}

fn intact(key: Hash, entry: &[u8]) -> Option<&[u8]> {
    let (stored, contents) = entry.split_first_chunk::<{ blake3::OUT_LEN }>()?;
    (checksum(key, contents) == *stored).then_some(contents)
}

/// Makes other runs wait for an entry instead of compiling it too. Only speed depends on it.
struct EntryLock {
    path: PathBuf,
    _locked: File,
}

impl EntryLock {
    fn wait(entry: &Path) -> io::Result<Self> {
        entry.parent().map_or(Ok(()), fs::create_dir_all)?;
        let path = entry.with_extension("lock");
        let file = File::create(&path)?;
        file.lock()?;
        Ok(Self { path, _locked: file })
    }
}

impl Drop for EntryLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const THIRD: usize = 340_000;

    /// Whether the entry had to be made, and the warnings.
    fn fetch(cache: &Cache, name: u8) -> (bool, Vec<String>) {
        let (mut made, mut warnings) = (false, Vec::new());
        let contents = cache.get_or_make(key([&[name][..]]), &mut warnings, |_| {
            made = true;
            Ok(vec![name; THIRD])
        });
        assert!(contents.unwrap() == vec![name; THIRD]);
        (made, warnings)
    }

    fn entry(cache: &Cache, name: u8) -> PathBuf {
        cache.folder.join(key([&[name][..]]).to_hex().as_str())
    }

    #[test]
    fn the_least_recently_used_entry_goes_first() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path(), 1);
        for name in 0..3 {
            assert!(fetch(&cache, name).0);
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(name.into());
            File::open(entry(&cache, name)).unwrap().set_modified(long_ago).unwrap();
        }
        assert!(!fetch(&cache, 0).0);
        assert!(fetch(&cache, 3).0);
        assert_eq!(
            [0, 1, 2, 3].map(|name| entry(&cache, name).exists()),
            [true, false, true, true]
        );
    }

    #[test]
    fn a_damaged_entry_is_made_again() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path(), 10);
        fetch(&cache, 0);
        fetch(&cache, 1);
        let whole = fs::read(entry(&cache, 0)).unwrap();
        for damaged in [&[][..], &whole[..100], &fs::read(entry(&cache, 1)).unwrap()] {
            fs::write(entry(&cache, 0), damaged).unwrap();
            let (made, warnings) = fetch(&cache, 0);
            assert!(made && warnings[0].contains("damaged"));
            assert_eq!(fetch(&cache, 0), (false, Vec::new()));
        }
    }

    #[test]
    fn an_unwritable_cache_only_warns() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (made, warnings) = fetch(&Cache::new(file.path(), 1), 0);
        assert!(made && warnings[0].contains("cannot write the cache"));
    }

    #[test]
    fn runs_at_the_same_time_make_an_entry_once() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path(), 1);
        let made = std::thread::scope(|scope| {
            let runs: Vec<_> = (0..8).map(|_| scope.spawn(|| fetch(&cache, 0).0)).collect();
            runs.into_iter().map(|run| usize::from(run.join().unwrap())).sum::<usize>()
        });
        assert_eq!(made, 1);
    }
}
