//! The architecture's rules that the compiler does not enforce.

use std::path::PathBuf;

use crate::support::{files_in, read, repository};

/// The modules of `lib.rs`, from the one that uses no other on.
fn layers() -> Vec<String> {
    let declared = |line: &str| Some(line.strip_prefix("mod ")?.strip_suffix(';')?.to_owned());
    read(repository("src/lib.rs")).lines().filter_map(declared).collect()
}

/// Each file of a layer, without its comments and its tests.
fn product_code(layer: &str) -> Vec<(PathBuf, String)> {
    let is_test = |file: &PathBuf| {
        let inside = file.strip_prefix(repository("src")).unwrap();
        inside.iter().any(|part| part == "tests" || part == "tests.rs")
    };
    let code = |file: PathBuf| {
        let text = read(&file);
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = before_tests.lines().filter(|line| !line.trim_start().starts_with("//"));
        (file, lines.collect::<Vec<_>>().join("\n"))
    };
    files_in(&format!("src/{layer}"), "rs")
        .into_iter()
        .filter(|file| !is_test(file))
        .map(code)
        .collect()
}

/// The first name of every path that starts at `crate::`, groups in braces included.
fn used_modules(code: &str) -> Vec<&str> {
    fn name(text: &str) -> &str {
        text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let mut used = Vec::new();
    for path in code.split("crate::").skip(1) {
        used.push(name(path));
        let mut depth = 0;
        for (at, character) in path.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            if depth == 0 {
                break;
            } else if depth == 1 && matches!(character, '{' | ',') {
                used.push(name(&path[at + 1..]));
            }
        }
    }
    used.retain(|name| !name.is_empty());
    used
}

#[test]
fn grouped_imports_are_seen() {
    assert_eq!(used_modules("use crate::{a::{b, c}, d}; crate::e::f(g, h)"), ["a", "d", "e"]);
}

#[test]
fn a_module_uses_only_those_above_it() {
    let layers = layers();
    for (rank, layer) in layers.iter().enumerate() {
        for (file, code) in product_code(layer) {
            for used in used_modules(&code) {
                let allowed = layers[..=rank].iter().any(|above| above == used);
                assert!(allowed, "{} uses crate::{used}", file.display());
            }
        }
    }
}

/// Otherwise a fault in one of them could cancel itself out in a check.
#[test]
fn the_reference_the_model_and_the_emitter_are_independent() {
    let forbidden =
        [("reference", "passes"), ("model", "reference"), ("emit", "model"), ("emit", "reference")];
    for (layer, other) in forbidden {
        for (file, code) in product_code(layer) {
            assert!(!used_modules(&code).contains(&other), "{} uses {other}", file.display());
        }
    }
}

#[test]
fn only_the_outer_layers_touch_files_and_programs() {
    let marks = ["fs::", "File::", "process::", "env::", "stdout", "stderr", "print!", "println!"];
    for layer in layers().iter().filter(|layer| !["cli", "verilator"].contains(&layer.as_str())) {
        for (file, code) in product_code(layer) {
            let found = marks.iter().find(|mark| code.contains(**mark));
            assert!(found.is_none(), "{} holds {found:?}", file.display());
        }
    }
}

/// `cargo install --git` searches all but hidden folders, and refuses to choose between packages.
#[test]
fn the_repository_shows_one_package() {
    for folder in repository("").read_dir().unwrap().map(Result::unwrap) {
        let is_hidden = folder.file_name().as_encoded_bytes().starts_with(b".");
        assert!(is_hidden || !folder.path().join("Cargo.toml").exists(), "{folder:?}");
    }
}
