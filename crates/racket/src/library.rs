//! The library that is built into the executable: its files, and where each name is defined.
//!
//! All files share one namespace. A definition begins in the first column, and is read only when
//! a program names it. Programs see the definitions whose names are in `names.txt`.

use std::sync::{Arc, LazyLock};

use casuist_core::{Source, SourceId, SourceKind};
use rustc_hash::FxHashMap;

use crate::expand::structure_names;
use crate::read::Reader;

macro_rules! files {
    ($($name:literal)*) => {
        &[$((concat!($name, ".rkt"), include_str!(concat!("../library/", $name, ".rkt")))),*]
    };
}

/// Definitions that are not functions are evaluated in this order.
const FILES: &[(&str, &str)] = files! {
    "base"
    "syntax"
    "procedures"
    "control"
    "errors"
    "numbers"
    "math"
    "lists"
    "list-extras"
    "text"
    "vectors"
    "tables"
    "sets"
    "sequences"
    "matching"
    "printing"
    "rackunit"
    "contract"
};

const NAMES: &str = include_str!("../library/names.txt");

pub static LIBRARY: LazyLock<Library> = LazyLock::new(Library::index);

pub struct Library {
    /// The first sources of every program.
    pub sources: Vec<Arc<Source>>,
    definitions: FxHashMap<Box<str>, (SourceId, usize)>,
    modules: Vec<(&'static str, Modules)>,
    homes: FxHashMap<&'static str, Modules>,
}

/// A set of built-in modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modules(u64);

impl Modules {
    /// With the library's private names and the primitives.
    pub const PRIVILEGED: Modules = Modules(u64::MAX);

    pub fn add(&mut self, more: Modules) {
        self.0 |= more.0;
    }
}

impl Library {
    fn index() -> Library {
        let mut library = Library {
            sources: Vec::new(),
            definitions: FxHashMap::with_capacity_and_hasher(1500, Default::default()),
            modules: Vec::new(),
            homes: FxHashMap::with_capacity_and_hasher(3000, Default::default()),
        };
        FILES.iter().for_each(|(name, text)| library.add_file(name, text));
        let mut current = Modules::default();
        for line in NAMES.lines().filter(|line| !line.starts_with(';')) {
            let mut words = line.trim_matches(['[', ']']).split_ascii_whitespace();
            if line.starts_with('[') {
                current = Modules(1 << library.modules.len());
                let (name, mut all) = (words.next().unwrap_or_default(), current);
                words.filter_map(|part| library.module(part)).for_each(|part| all.add(part));
                library.modules.push((name, all));
            } else {
                words.for_each(|name| library.homes.entry(name).or_default().add(current));
            }
        }
        library
    }

    fn add_file(&mut self, name: &str, text: &str) {
        let id = SourceId(self.sources.len() as u32);
        let source = Source::new(format!("<racket>/{name}"), text.into(), SourceKind::Library);
        for start in (1..=source.line_of(text.len() as u32)).map(|line| source.line_start(line)) {
            let Some(form) = text[start..].strip_prefix('(') else { continue };
            let mut define = |name: &str| {
                let earlier = self.definitions.insert(name.into(), (id, start));
                debug_assert!(earlier.is_none(), "the library defines `{name}` twice");
            };
            if form.starts_with("struct ") {
                let form = Reader::new(&source, id, start).datum();
                let names = form.and_then(|form| structure_names(&form));
                names.expect("a well-formed structure").iter().for_each(|name| define(name));
            } else {
                let words = form.split([' ', '\n', '(', ')']).filter(|word| !word.is_empty());
                words.skip(1).take(1).for_each(define);
            }
        }
        self.sources.push(Arc::new(source));
    }

    /// The file and offset of the form that defines a name.
    pub fn definition(&self, name: &str) -> Option<(SourceId, usize)> {
        self.definitions.get(name).copied()
    }

    pub fn defined_names(&self) -> impl Iterator<Item = &str> {
        self.definitions.keys().map(|name| &**name)
    }

    pub fn module(&self, path: &str) -> Option<Modules> {
        self.modules.iter().find(|(name, _)| *name == path).map(|(_, all)| *all)
    }

    /// Whether one of these modules binds the name in Racket itself.
    pub fn binds(&self, modules: Modules, name: &str) -> bool {
        modules.0 != 0 && self.homes.get(name).is_some_and(|homes| homes.0 & modules.0 != 0)
    }

    pub fn names(&self, modules: Modules) -> impl Iterator<Item = &'static str> {
        self.homes.iter().filter(move |(_, homes)| homes.0 & modules.0 != 0).map(|(name, _)| *name)
    }
}
