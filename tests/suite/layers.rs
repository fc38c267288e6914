//! The architecture's rules that the compiler does not enforce.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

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

/// Every path in the code that has more than one name, with groups in braces multiplied out.
fn paths(code: &str) -> Vec<Vec<&str>> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let (mut found, mut path, mut prefixes) = (Vec::new(), Vec::new(), vec![Vec::new()]);
    for piece in code.split_inclusive(|c| !is_in_name(c)) {
        let name = piece.trim_end_matches(|c| !is_in_name(c));
        if !name.is_empty() {
            if path.is_empty() {
                path.clone_from(prefixes.last().unwrap());
            }
            path.push(name);
        }
        match &piece[name.len()..] {
            ":" => continue,
            "{" => prefixes.push(path.clone()),
            "}" if prefixes.len() > 1 => drop(prefixes.pop()),
            _ => {}
        }
        found.push(std::mem::take(&mut path));
    }
    found.retain(|path| path.len() > 1);
    found
}

/// The first name of every path that starts at `crate::`.
fn used_modules(code: &str) -> Vec<&str> {
    let mut used: Vec<&str> =
        paths(code).iter().filter(|path| path[0] == "crate").map(|path| path[1]).collect();
    used.dedup();
    used
}

#[test]
fn grouped_imports_are_seen() {
    assert_eq!(used_modules("use crate::{a::{b, c}, d}; crate::e::f(g, h)"), ["a", "d", "e"]);
}

/// A module's path from the crate's root.
type Module<'a> = Vec<&'a str>;

fn module_of(file: &Path) -> Module<'_> {
    let inside = file.strip_prefix(repository("src")).unwrap().to_str().unwrap();
    inside.trim_end_matches(".rs").split('/').filter(|&name| name != "mod").collect()
}

/// A path that is written in `module`, from the crate's root.
fn absolute<'a>(module: &Module<'a>, path: &[&'a str]) -> Module<'a> {
    path.iter().fold(module.clone(), |mut whole, &name| {
        match name {
            "crate" => whole.clear(),
            "super" => drop(whole.pop()),
            "self" => {}
            _ => whole.push(name),
        }
        whole
    })
}

/// The groups of files or folders that lie side by side and import each other in a circle.
/// An item that a `mod.rs` passes on counts as that of the file that defines it.
fn import_circles<'a>(code: &BTreeMap<Module<'a>, &'a str>) -> Vec<String> {
    let mut imports = Vec::new();
    let mut passed_on = BTreeMap::new();
    for (module, code) in code {
        for path in paths(code) {
            let target = absolute(module, &path);
            if matches!(path[0], "crate" | "super") {
                imports.push((module, target));
            }
        }
        let uses = code.split(';').filter(|item| item.split_whitespace().any(|word| word == "use"));
        for path in uses.flat_map(paths) {
            passed_on.insert(absolute(module, &path[path.len() - 1..]), absolute(module, &path));
        }
    }
    let definition = |path: &Module<'a>| {
        let item = (1..=path.len()).map(|end| &path[..end]).find(|item| !code.contains_key(*item));
        item.and_then(|item| passed_on.get(item)).cloned()
    };
    let mut edges = Vec::new();
    for (module, mut target) in imports {
        while let Some(further) = definition(&target).filter(|further| *further != target) {
            target = further;
        }
        let parted = module.iter().zip(&target).position(|(ours, theirs)| ours != theirs);
        edges.extend(parted.map(|at| (module[..=at].join("/"), target[..=at].join("/"))));
    }
    let graph: DiGraphMap<&str, ()> = edges.iter().map(|(from, to)| (&**from, &**to)).collect();
    let described = |group: Vec<&str>| {
        let within = graph.all_edges().filter(|(a, b, _)| group.contains(a) && group.contains(b));
        within.map(|(from, to, _)| format!("{from} -> {to}")).collect::<Vec<_>>().join(", ")
    };
    tarjan_scc(&graph).into_iter().filter(|group| group.len() > 1).map(described).collect()
}

#[test]
fn a_circle_is_seen_through_a_folder_and_its_exports() {
    let circles = |inner| {
        import_circles(&BTreeMap::from([
            (vec!["top"], "pub use a::Thing;"),
            (vec!["top", "a"], "use super::b::{self, inner};"),
            (vec!["top", "b"], ""),
            (vec!["top", "b", "inner"], inner),
        ]))
    };
    assert_eq!(circles("use crate::top::Thing;"), ["top/a -> top/b, top/b -> top/a"]);
    assert!(circles("use crate::top::DefinedInTop;").is_empty());
}

#[test]
fn no_sibling_files_import_each_other_in_a_circle() {
    let files: Vec<_> = layers().iter().flat_map(|layer| product_code(layer)).collect();
    let code = files.iter().map(|(file, code)| (module_of(file), &**code)).collect();
    let circles = import_circles(&code);
    assert!(circles.is_empty(), "{}", circles.join("\n\n"));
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
    let marks = ["fs::", "process::", "env::", "stdout", "stderr", "print!", "println!"];
    for layer in layers()
        .iter()
        .filter(|layer| !["cli", "clang", "verilator", "workspace"].contains(&layer.as_str()))
    {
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
