//! The library that is built into the executable: its files, and where each name is defined.
//!
//! All files share one namespace. A definition begins in the first column, and is read only when
//! a program names it. Programs see the names of a file's `(provide ...)`, or of its
//! `(provide-in module ...)` if they require that module; `[outer inner]` renames.

use std::sync::{Arc, LazyLock};

use casuist_core::{Source, SourceId, SourceKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expand::structure_names;
use crate::read::Reader;

macro_rules! files {
    ($($name:literal)*) => {
        &[$((concat!($name, ".rkt"), include_str!(concat!("../library/", $name, ".rkt")))),*]
    };
}

/// Definitions that are not functions are evaluated in this order. A later file's names win.
const FILES: &[(&str, &str)] = files! {
    "base"
    "equality"
    "syntax"
    "procedures"
    "structures"
    "control"
    "errors"
    "numbers"
    "math"
    "random"
    "lists"
    "list-extras"
    "text"
    "characters"
    "unicode"
    "strings"
    "regexp-syntax"
    "regexp-matching"
    "regexps"
    "vectors"
    "tables"
    "guarded-tables"
    "sets"
    "dictionaries"
    "sequences"
    "streams"
    "matching"
    "printing"
    "pretty"
    "formatting"
    "rackunit"
    "contracts"
    "monitor"
    "client"
    "subtypes"
    "interference"
    "conditions"
    "generics"
    "bytes"
    "paths"
    "system"
    "dates"
    "exceptions"
    "contract-wrappers"
    "mzscheme"
    "serialization"
    "rosette"
    "rosette-types"
    "rosette-bitvectors"
    "rosette-lists"
    "rosette-terms"
    "rosette-queries"
    "rosette-sketches"
    "rosette-eval"
    "typed"
};

/// Each has all the names of `(provide ...)`. Its others are among [`Library::may_be_rackets`].
const RACKET_MODULES: &str = "racket racket/base racket/block racket/bool racket/bytes racket/class \
    racket/cmdline racket/contract racket/contract/base racket/contract/combinator \
    racket/contract/parametric racket/contract/region racket/dict racket/file racket/fixnum \
    racket/flonum racket/format racket/function racket/future racket/generic racket/hash \
    racket/include racket/list racket/local racket/match racket/math racket/path racket/place \
    racket/port racket/pretty racket/promise racket/sequence racket/set racket/shared racket/stream \
    racket/string racket/struct racket/system racket/tcp racket/udp racket/unit racket/vector";

/// Each has those too, and all of `(provide-in rosette ...)`.
const ROSETTE_MODULES: &str = "rosette rosette/safe rosette/lib/angelic rosette/lib/destruct \
    rosette/lib/match rosette/lib/roseunit rosette/lib/synthax rosette/solver/smt/boolector \
    rosette/solver/smt/z3";

pub static LIBRARY: LazyLock<Library> = LazyLock::new(Library::index);

#[derive(Default)]
pub struct Library {
    /// The first sources of every program.
    pub sources: Vec<Arc<Source>>,
    definitions: FxHashMap<Box<str>, (SourceId, usize)>,
    /// The names of the sets of [`Modules`], by bit.
    modules: Vec<&'static str>,
    /// For each name that programs see, where they do and its name within the library.
    public: FxHashMap<&'static str, Vec<(Modules, &'static str)>>,
    rackets_words: FxHashSet<&'static str>,
}

/// A set of built-in modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modules(u64);

impl Modules {
    const RACKET: Modules = Modules(1);
    /// With the library's private names and the primitives.
    pub const PRIVILEGED: Modules = Modules(u64::MAX);

    pub fn add(&mut self, more: Modules) {
        self.0 |= more.0;
    }
}

impl Library {
    fn index() -> Library {
        let mut library = Library { modules: vec!["racket"], ..Library::default() };
        library.definitions.reserve(2000);
        library.public.reserve(1200);
        FILES.iter().for_each(|(name, text)| library.add_file(name, text));
        let lines = include_str!("../library/unsupported.txt").lines();
        let words = lines.filter(|line| !line.starts_with(';')).flat_map(str::split_whitespace);
        library.rackets_words.extend(words);
        library
    }

    fn add_file(&mut self, name: &str, text: &'static str) {
        let id = SourceId(self.sources.len() as u32);
        let source = Source::new(format!("<racket>/{name}"), text.into(), SourceKind::Library);
        for start in (1..=source.line_of(text.len() as u32)).map(|line| source.line_start(line)) {
            let Some(form) = text[start..].strip_prefix('(') else { continue };
            let mut define = |name: &str| {
                let earlier = self.definitions.insert(name.into(), (id, start));
                debug_assert!(earlier.is_none(), "the library defines `{name}` twice");
            };
            if form.starts_with("provide") {
                self.add_names(form.split(')').next().unwrap_or_default());
            } else if form.starts_with("struct ") {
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

    fn add_names(&mut self, form: &'static str) {
        let mut words = form.split_ascii_whitespace();
        let module = words.next().filter(|head| *head == "provide-in").and_then(|_| words.next());
        let module = module.unwrap_or("racket");
        if !self.modules.contains(&module) {
            self.modules.push(module);
        }
        let home = self.own_names_of(module).unwrap_or_default();
        while let Some(word) = words.next() {
            let renamed =
                word.strip_prefix('[').and_then(|it| Some((it, words.next()?.strip_suffix(']')?)));
            let (outer, inner) = renamed.unwrap_or((word, word));
            self.public.entry(outer.trim_matches('|')).or_default().push((home, inner));
        }
    }

    /// The file and offset of the form that defines a name.
    pub fn definition(&self, name: &str) -> Option<(SourceId, usize)> {
        self.definitions.get(name).copied()
    }

    #[cfg(test)]
    pub fn defined_names(&self) -> impl Iterator<Item = &str> {
        self.definitions.keys().map(|name| &**name)
    }

    pub fn module(&self, path: &str) -> Option<Modules> {
        match path {
            _ if RACKET_MODULES.split(' ').any(|known| known == path) => Some(Modules::RACKET),
            "scheme/base" => self.module("scheme"),
            "scheme"
            | "mzscheme"
            | "mzlib/contract"
            | "racket/date"
            | "racket/serialize"
            | "racket/stxparam"
            | "racket/performance-hint" => {
                self.own_names_of(path).map(|own| Modules(own.0 | Modules::RACKET.0))
            }
            "mzlib/list" | "mzlib/class" | "mzlib/math" => Some(Modules::RACKET),
            _ if path.starts_with("scheme/") => self.module(&path.replacen("scheme", "racket", 1)),
            "rackunit/text-ui" => self.module("rackunit"),
            _ if ROSETTE_MODULES.split(' ').any(|known| known == path) => {
                self.own_names_of("rosette").map(|own| Modules(own.0 | Modules::RACKET.0))
            }
            _ => self.own_names_of(path),
        }
    }

    /// Of the names of a module's language, those that no built-in library hides.
    pub fn kept_of(&self, language: Modules) -> Modules {
        let [older, oldest] =
            ["scheme", "mzscheme"].map(|it| self.own_names_of(it).unwrap_or_default());
        Modules(language.0 & (older.0 | oldest.0))
    }

    fn own_names_of(&self, module: &str) -> Option<Modules> {
        self.modules.iter().position(|known| *known == module).map(|bit| Modules(1 << bit))
    }

    /// The library's own name for what these modules call `name`.
    pub fn lookup(&self, modules: Modules, name: &str) -> Option<&'static str> {
        let homes = self.public.get(name).filter(|_| modules.0 != 0)?;
        homes.iter().rfind(|(home, _)| home.0 & modules.0 != 0).map(|(_, inner)| *inner)
    }

    pub fn names(&self, modules: Modules) -> impl Iterator<Item = &'static str> {
        self.public.keys().copied().filter(move |name| self.lookup(modules, name).is_some())
    }

    /// Whether a name that nothing defines may be one of Racket's that is not supported.
    pub fn may_be_rackets(&self, name: &str) -> bool {
        let mut words = name.split(|letter: char| !letter.is_alphanumeric());
        ["#%", "->", "~"].iter().any(|start| name.starts_with(start))
            || name.ends_with("/c")
            || self.rackets_words.contains(name)
            || words.any(|word| self.rackets_words.contains(word))
    }
}
