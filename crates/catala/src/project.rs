//! Finds a module's file: beside its user, or through `clerk.toml`.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use casuist_core::files::{Listing, Listings};
use casuist_core::frontend::LoadOptions;
use casuist_core::text::as_spelt_on_disk;
use casuist_core::{Diagnostic, Location, Source, SourceKind};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use walkdir::WalkDir;

use crate::dialect::Dialect;

const FILE_NAME: &str = "clerk.toml";

#[derive(Default)]
pub struct Project {
    /// Catala 1.2 looks directly in these.
    folders: Vec<PathBuf>,
    /// Catala 1.3 also looks below them, and by default below the root.
    trees: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
    listings: Listings,
}

impl Project {
    pub fn around(file: &Path, options: &LoadOptions) -> Result<Project, Diagnostic> {
        let (folders, listings) = (options.include_dirs.clone(), options.listings.clone());
        let mut project = Project { folders, listings, ..Project::default() };
        if let Some(root) = root_above(file) {
            let settings = read_settings(&root.join(FILE_NAME), options)?;
            let paths = |key, default: &[&str]| -> Vec<PathBuf> {
                let names = match settings.get(key) {
                    Some(toml::Value::Array(all)) => {
                        all.iter().filter_map(|v| v.as_str()).collect()
                    }
                    Some(toml::Value::String(one)) => vec![one.as_str()],
                    _ => default.to_vec(),
                };
                names.iter().map(|name| tidy(&as_spelt_on_disk(&root.join(name)))).collect()
            };
            project.trees = paths("include_dirs", &["."]);
            let built = [paths("build_dir", &["_build"]), paths("target_dir", &["_targets"])];
            project.excluded = [built.concat(), paths("exclude_dirs", &[])].concat();
            project.folders.extend(project.trees.iter().cloned());
        }
        Ok(project)
    }

    /// The files that may be the module, from the nearest place that has any.
    pub fn find(&self, module: &str, user: &Path, is_fit: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let key = module_key(module);
        let matching = |folders: &[PathBuf], depth| {
            let named = self.listing(folders, depth).get(&key).cloned();
            let mut paths: Vec<PathBuf> = named.unwrap_or_default();
            paths.retain(|path| is_fit(path));
            paths.sort_by_cached_key(|path| path.canonicalize().ok());
            paths.dedup_by_key(|path| path.canonicalize().ok());
            Some(paths).filter(|paths| !paths.is_empty())
        };
        matching(&[folder_of(user).to_owned()], 1)
            .or_else(|| matching(&self.folders, 1))
            .or_else(|| matching(&self.trees, usize::MAX))
            .unwrap_or_default()
    }

    fn listing(&self, folders: &[PathBuf], depth: usize) -> Arc<Listing> {
        self.listings.get((folders, depth, &self.excluded), || {
            let mut listing = Listing::new();
            for (key, path) in folders.iter().flat_map(|folder| self.files(folder, depth)) {
                listing.entry(key).or_default().push(path);
            }
            listing
        })
    }

    /// Catala files, each after the [`module_key`] of its name.
    fn files(&self, folder: &Path, depth: usize) -> Vec<(String, PathBuf)> {
        let walk = WalkDir::new(Path::new(".").join(folder)).min_depth(1).max_depth(depth);
        let wanted = walk.into_iter().filter_entry(|entry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_excluded = || self.excluded.contains(&tidy(entry.path()));
            !(is_hidden || entry.file_type().is_dir() && is_excluded())
        });
        let files = wanted.flatten().filter_map(|entry| {
            let (stem, _) = Dialect::split_file_name(entry.file_name().to_str()?)?;
            Some((module_key(stem), tidy(entry.path())))
        });
        files.collect()
    }
}

/// A module's name and its file's agree up to case, accents and punctuation.
pub fn module_key(name: &str) -> String {
    let letters = name.nfd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase);
    letters.map(|c| if c.is_alphanumeric() { c } else { '_' }).collect()
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// Without `.`, and without `..` wherever that names the same place.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() && !tidied.is_symlink() => {
                tidied.pop();
            }
            other => tidied.push(other),
        }
    }
    tidied
}

/// Relative if `file` is.
fn root_above(file: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(folder_of(file)).canonicalize().ok()?;
    let levels = folder.ancestors().position(|above| above.join(FILE_NAME).is_file())?;
    Some(tidy(&(0..levels).fold(folder_of(file).to_owned(), |path, _| path.join(".."))))
}

fn read_settings(path: &Path, options: &LoadOptions) -> Result<toml::Table, Diagnostic> {
    let text = options.files.read(path)?;
    let mut table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let span = error.span().unwrap_or(0..0);
        let source = Source::new(path.display().to_string(), text.clone(), SourceKind::File).into();
        let at = Location { source, start: span.start as u32, end: span.end as u32 };
        Diagnostic::new(error.message()).at(at, "")
    })?;
    Ok(table.remove("project").and_then(|project| project.try_into().ok()).unwrap_or_default())
}
