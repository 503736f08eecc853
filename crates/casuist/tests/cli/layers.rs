//! The invariants of `docs/architecture.md` that the compiler does not keep.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::project::repository;

/// Each Rust file below a folder, without its comments and its tests.
fn code(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(|path| {
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        (path, lines.filter(|line| !line.trim_start().starts_with("//")).collect())
    });
    files.collect()
}

#[test]
fn only_the_command_parses_flags_prints_or_exits() {
    for folder in repository().join("crates").read_dir().unwrap().map(|it| it.unwrap().path()) {
        if folder.ends_with("casuist") {
            continue;
        }
        assert!(!fs::read_to_string(folder.join("Cargo.toml")).unwrap().contains("clap"));
        for (path, text) in code(&folder.join("src")) {
            for call in
                ["print!(", "println!(", "dbg!(", "::stdout()", "::stderr()", "process::exit"]
            {
                assert!(!text.contains(call), "`{call}` in {}", path.display());
            }
        }
    }
}

#[test]
fn no_import_cycle_joins_top_level_modules() {
    for name in ["casuist", "lsp", "workspace", "report"] {
        let folder = repository().join("crates").join(name).join("src");
        let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (path, text) in code(&folder) {
            let top = path.strip_prefix(&folder).unwrap().iter().next().unwrap().to_string_lossy();
            let module = top.trim_end_matches(".rs");
            // `crate::a::b` names `a`, and `crate::{a, b}` names both.
            let paths = text.split("crate::").skip(1).map(|rest| match rest.strip_prefix('{') {
                Some(list) => list.split('}').next().unwrap().split(',').collect(),
                None => vec![rest],
            });
            let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
            let named = paths.flatten().filter_map(|path| path.trim().split(is_separator).next());
            let named: Vec<_> = named.filter(|it| *it != module).map(str::to_owned).collect();
            assert!(
                !named.iter().any(|it| it.starts_with(char::is_uppercase)),
                "{path:?} imports from the root"
            );
            imports.entry(module.to_owned()).or_default().extend(named);
        }
        // Taking away modules that import none of the rest leaves only cycles.
        while let Some((leaf, _)) =
            imports.iter().find(|(_, all)| all.iter().all(|it| !imports.contains_key(it)))
        {
            imports.remove(&leaf.clone());
        }
        assert!(imports.is_empty(), "a cycle in {name}: {imports:#?}");
    }
}
