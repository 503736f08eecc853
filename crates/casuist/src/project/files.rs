//! Finding the source files of a project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::config::Config;
use crate::exit::{Error, Result};
use crate::subject::language_of;

const CLERK_FILE: &str = "clerk.toml";

/// The files that mark the root of a project.
pub const SETTINGS: [&str; 2] = [CLERK_FILE, crate::config::FILE_NAME];

/// The one spelling of a path, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    path.canonicalize().or_else(|_| std::path::absolute(&path)).unwrap_or(path)
}

/// The path from `base`, with `/` on every system.
pub fn relative(path: &Path, base: &Path) -> String {
    let path = real(path);
    let path = pathdiff::diff_paths(&path, real(base)).unwrap_or(path);
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    crate::input::composed(&parts.join("/"))
}

/// The files that no other includes. One outside the folder counts if it includes one inside.
pub fn main_files(folder: &Path, config: &Config) -> Result<Vec<PathBuf>> {
    let inside = real(folder);
    let mut files: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    let root = root_above(&inside).filter(|root| *root != inside);
    for path in root.iter().flat_map(|root| sources(root, config).unwrap_or_default()) {
        files.insert(real(&path), relative(&path, Path::new(".")).into());
    }
    files.retain(|path, _| !path.starts_with(&inside));
    let outside: BTreeSet<PathBuf> = files.keys().cloned().collect();
    for path in sources(folder, config)? {
        files.entry(real(&path)).or_insert(path);
    }

    let parts_of = |path: &PathBuf| {
        let parts =
            language_of(path).map(|language| language.includes(path, &casuist_core::files::Disk));
        (path.clone(), parts.into_iter().flatten().map(|part| real(&part)).collect())
    };
    let includes: BTreeMap<PathBuf, Vec<PathBuf>> = files.keys().map(parts_of).collect();
    let reached: BTreeMap<&PathBuf, BTreeSet<&PathBuf>> =
        files.keys().map(|path| (path, reached_from(path, &includes))).collect();
    // Files that include each other in a ring stay, so that loading them reports it.
    let is_part = |path: &PathBuf| {
        reached.iter().any(|(other, parts)| parts.contains(path) && !reached[path].contains(other))
    };
    let is_relevant = |path: &PathBuf| {
        !outside.contains(path) || reached[path].iter().any(|part| part.starts_with(&inside))
    };
    let mains = files.iter().filter(|(path, _)| is_relevant(path) && !is_part(path));
    let mut mains: Vec<PathBuf> = mains.map(|(_, spelt)| spelt.clone()).collect();
    mains.sort();
    Ok(mains)
}

fn reached_from<'a>(
    path: &'a PathBuf,
    includes: &'a BTreeMap<PathBuf, Vec<PathBuf>>,
) -> BTreeSet<&'a PathBuf> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![path]);
    while let Some(next) = pending.pop() {
        pending.extend(includes.get(next).into_iter().flatten().filter(|&p| reached.insert(p)));
    }
    reached
}

fn root_above(folder: &Path) -> Option<PathBuf> {
    let is_root = |above: &&Path| SETTINGS.iter().any(|name| above.join(name).is_file());
    folder.ancestors().find(is_root).map(Path::to_owned)
}

/// Every file in a known language, but for what is hidden, built, excluded or a stand-in.
pub fn sources(folder: &Path, config: &Config) -> Result<Vec<PathBuf>> {
    files_below(folder, config, |path| language_of(path).is_some())
}

/// All that loading a program of the folder may read there.
pub fn sources_and_settings(folder: &Path) -> Result<Vec<PathBuf>> {
    files_below(folder, &Config::default(), |path| {
        language_of(path).is_some() || SETTINGS.iter().any(|name| path.ends_with(name))
    })
}

fn files_below(
    folder: &Path,
    config: &Config,
    is_wanted: fn(&Path) -> bool,
) -> Result<Vec<PathBuf>> {
    let mut skipped: BTreeSet<PathBuf> = config.not_to_check().map(real).collect();
    skipped.extend(real(folder).ancestors().skip(1).flat_map(built_by_clerk));
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if entry.depth() > 0 && (is_hidden || skipped.contains(&real(entry.path()))) {
            return false;
        }
        if entry.file_type().is_dir() {
            skipped.extend(built_by_clerk(entry.path()));
        }
        true
    });
    let mut found = Vec::new();
    for entry in walk {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(folder).to_owned();
            Error::io(
                "read",
                &path,
                &error.into_io_error().unwrap_or(std::io::ErrorKind::Other.into()),
            )
        })?;
        if is_wanted(entry.path()) && entry.path().is_file() {
            found.push(entry.path().components().filter(|c| *c != Component::CurDir).collect());
        }
    }
    Ok(found)
}

/// The folders that clerk writes to, or is told to leave alone, when it runs in this one.
fn built_by_clerk(folder: &Path) -> Vec<PathBuf> {
    let text =
        casuist_core::files::FileSystem::read(&casuist_core::files::Disk, &folder.join(CLERK_FILE))
            .unwrap_or_default();
    // The front end reports a file that does not parse.
    let settings: toml::Table = text.parse().unwrap_or_default();
    let named = ["build_dir", "target_dir", "exclude_dirs"].into_iter().flat_map(|key| {
        let value = settings.get("project").and_then(|project| project.get(key));
        let list = value.and_then(toml::Value::as_array).into_iter().flatten();
        value.into_iter().chain(list).filter_map(toml::Value::as_str)
    });
    named.chain(["_build", "_targets"]).map(|name| real(&folder.join(name))).collect()
}
