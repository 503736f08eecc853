//! Finds the file of a module path such as `data/queue`, in the requiring file's own package and in
//! the folders given with `-I`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use casuist_core::files::canonical;
use casuist_core::frontend::LoadOptions;
use casuist_core::{Source, SourceId, SourceKind};

use crate::read::Reader;
use crate::syntax::Syntax;

/// Racket's own implementation, which is written in what Casuist does not read.
const NEVER_READ: [&str; 5] = ["racket", "scheme", "syntax", "ffi", "typed"];

/// A folder in which modules are looked up.
#[derive(Debug)]
enum Root {
    /// Each folder within it is a collection.
    Collections(PathBuf),
    Collection(String, PathBuf),
}

#[derive(Debug, Default)]
pub struct Collections {
    included: OnceLock<Vec<Root>>,
    /// By the requiring file's folder and the module path.
    found: Mutex<HashMap<(PathBuf, String), Option<PathBuf>>>,
}

impl Collections {
    pub fn find(&self, path: &str, from: &Path, options: &LoadOptions) -> Option<PathBuf> {
        let (collection, rest) = path.split_once('/').unwrap_or((path, "main"));
        if NEVER_READ.contains(&collection) || path.split('/').any(|it| matches!(it, "" | "..")) {
            return None;
        }
        let file = Path::new(rest).with_extension("rkt");
        let look_in = |root: &Root| {
            let path = match root {
                Root::Collections(folder) => folder.join(collection).join(&file),
                Root::Collection(name, folder) if name == collection => folder.join(&file),
                Root::Collection(..) => return None,
            };
            path.is_file().then_some(path)
        };
        let search = || {
            let included = self.included.get_or_init(|| included_roots(options));
            // As in Racket, folders of collections come before packages.
            let plain: Vec<_> =
                options.include_dirs.iter().cloned().map(Root::Collections).collect();
            plain.iter().chain(&own_roots(from, options)).chain(included).find_map(look_in)
        };
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.entry((from.to_owned(), path.to_owned())).or_insert_with(search).clone()
    }
}

/// The packages that hold a folder, outermost first.
fn own_roots(folder: &Path, options: &LoadOptions) -> Vec<Root> {
    let here = canonical(Path::new("."));
    let as_spelt = |it: &Path| match pathdiff::diff_paths(it, &here) {
        Some(relative) if folder.is_relative() => relative,
        _ => it.to_owned(),
    };
    let folders = canonical(folder);
    let mut roots: Vec<Root> =
        folders.ancestors().filter_map(|it| package(&as_spelt(it), options)).collect();
    roots.reverse();
    roots
}

/// Each folder may be a package, or hold packages.
fn included_roots(options: &LoadOptions) -> Vec<Root> {
    let mut roots = Vec::new();
    for folder in &options.include_dirs {
        let mut within: Vec<PathBuf> =
            folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
        within.sort();
        roots.extend([folder].into_iter().chain(&within).filter_map(|it| package(it, options)));
    }
    roots
}

/// What a folder's `info.rkt` makes of it.
fn package(folder: &Path, options: &LoadOptions) -> Option<Root> {
    let info = Some(folder.join("info.rkt")).filter(|it| it.is_file())?;
    let source = Source::new(String::new(), options.files.read(&info).ok()?, SourceKind::File);
    let mut reader = Reader::new(&source, SourceId(0), 0);
    reader.language().ok()?;
    let forms = reader.all().ok()?;
    let value = forms.iter().find_map(collection_setting);
    if value.and_then(|it| it.couple().ok()).is_some_and(|it| it.1.symbol() == Some("multi")) {
        return Some(Root::Collections(folder.to_owned()));
    }
    let name = match value.and_then(Syntax::string) {
        Some(name) => name.to_owned(),
        None => canonical(folder).file_name()?.to_string_lossy().into_owned(),
    };
    Some(Root::Collection(name, folder.to_owned()))
}

/// An installed package has its definitions within a `module` form.
fn collection_setting(form: &Syntax) -> Option<&Syntax> {
    match form.list()? {
        [head, name, value] if head.symbol() == Some("define") => {
            (name.symbol() == Some("collection")).then_some(value)
        }
        parts => parts.iter().find_map(collection_setting),
    }
}
