//! The type checker of `#lang typed/rosette`, after "Symbolic Types for Lenient Symbolic Execution".
//!
//! It works on a module's syntax before the expander sees it, and gives that syntax back with its
//! types erased, its macros expanded and each name resolved.
//!
//! Internal to Casuist: nothing here is a stable API.

mod applications;
mod assertions;
mod bodies;
mod call;
mod errors;
mod expressions;
mod functions;
mod host;
mod instance;
mod logic;
mod loops;
mod merge;
mod modules;
mod notation;
mod paths;
mod patterns;
mod rules;
mod scope;
mod show;
mod signature;
mod structures;
mod subtype;
mod symbolic;
mod table;
mod types;
mod variables;

use std::rc::Rc;

use casuist_core::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use casuist_racket_syntax::syntax::{Alias, Fault, Kind, Name, Syntax};
use errors::{Checked, Error, Failure};
pub use host::Host;
use logic::{Latent, Proposition};
use paths::Enclosure;
use scope::{Binding, Scope};
use types::Type;
use variables::Variable;

/// The untyped modules whose names erased code uses. The first is its language.
pub const RUNTIME: [&str; 3] = ["rosette", "rackunit", "typed/rosette/runtime"];
/// These have types, but cannot be run.
pub const NOT_RUN: [&str; 2] = ["debug", "render"];

const MAX_DEPTH: u32 = 2_000;

pub fn is_typed_language(language: &Syntax) -> bool {
    language.symbol() == Some("typed/rosette")
}

/// What the typed modules of one program share.
#[derive(Default)]
pub struct Typing {
    pub errors: Vec<Diagnostic>,
    variables: Vec<Variable>,
    /// What each name that a macro introduced stands for, and where the macro was defined.
    origins: FxHashMap<Alias, (Name, Scope)>,
    /// The primitives, and the alias under which erased code names them.
    built_in: Option<(Scope, Alias)>,
    exports: FxHashMap<usize, Vec<(Rc<str>, Binding)>>,
}

/// What one pass over a module finds that it should have known at its start, by binder.
#[derive(Default)]
struct Lessons {
    assigned: FxHashSet<Span>,
    /// Variables without annotations that are given values outside the type of their first.
    widened: FxHashSet<Span>,
    /// The files that could not be required, by their paths. The expander cannot try again.
    unloadable: FxHashMap<Span, Fault>,
}

struct Checker<'e> {
    host: &'e mut dyn Host,
    shared: Typing,
    runtime: Alias,
    /// Whether the table of primitives is being read, whose notation has more in it.
    in_table: bool,
    lessons: Lessons,
    facts: Vec<Proposition>,
    frames: Vec<Enclosure>,
    errors: Vec<Error>,
    depth: u32,
}

/// A checked expression.
struct Typed {
    ty: Type,
    latent: Latent,
    /// Whether it makes a container that nothing else refers to.
    is_fresh: bool,
    /// The expressions that may give its value, with their types, if they are others than itself.
    results: Vec<(Syntax, Type)>,
    erased: Syntax,
}

impl Typed {
    fn new(ty: Type, erased: Syntax) -> Typed {
        Typed {
            latent: Latent::default().of_value(&ty),
            ty,
            is_fresh: false,
            results: Vec::new(),
            erased,
        }
    }

    /// As the value of a larger expression, of which `syntax` is the part that this is.
    fn within(mut self, syntax: &Syntax) -> Typed {
        if self.results.is_empty() && syntax.written {
            self.results.push((syntax.clone(), self.ty.clone()));
        }
        self
    }
}

/// The erased body, or nothing if there are errors, which are added to [`Typing::errors`].
pub fn check_module(host: &mut dyn Host, language: &Syntax, body: &[Syntax]) -> Vec<Syntax> {
    let mut checker = Checker {
        shared: std::mem::take(host.typing()),
        host,
        runtime: Alias::NONE,
        in_table: false,
        lessons: Lessons::default(),
        facts: Vec::new(),
        frames: Vec::new(),
        errors: Vec::new(),
        depth: 0,
    };
    let erased = checker.passes(language, body);
    let erased = checker.recover(erased).filter(|_| checker.errors.is_empty());
    let Checker { host, mut shared, mut errors, .. } = checker;
    errors.sort_by_key(|error| error.span);
    errors.dedup_by(|a, b| a.span == b.span && a.message == b.message);
    shared.errors.extend(errors.iter().map(|error| error.describe(host.sources())));
    // An import that was refused leaves its names undefined.
    let erased = erased.filter(|_| shared.errors.is_empty());
    *host.typing() = shared;
    erased.unwrap_or_default()
}

impl Checker<'_> {
    fn passes(&mut self, language: &Syntax, body: &[Syntax]) -> Checked<Vec<Syntax>> {
        let built_in = self.built_in(language)?;
        let learnt = |lessons: &Lessons| lessons.assigned.len() + lessons.widened.len();
        loop {
            let before = learnt(&self.lessons);
            let erased = self.module(body, &built_in);
            if learnt(&self.lessons) == before {
                return erased;
            }
            self.errors.clear();
        }
    }

    /// Notes an error, so that checking can go on.
    fn recover<T>(&mut self, result: Checked<T>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(Failure::Error(error)) => self.errors.push(*error),
            Err(Failure::Consequence) => {}
        }
        None
    }

    fn nested<T>(
        &mut self,
        site: &Syntax,
        work: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.host.spend(site)?;
        if self.depth == MAX_DEPTH {
            return Err(site
                .fault(format!("once expanded, this is nested over {MAX_DEPTH} deep"))
                .into());
        }
        let (facts, frames) = (self.facts.len(), self.frames.len());
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        self.facts.truncate(facts);
        self.frames.truncate(frames);
        result
    }

    /// The untyped language's `symbol`.
    fn untyped(&self, site: &Syntax, symbol: &str) -> Syntax {
        site.make(Kind::Name(Name { symbol: symbol.into(), alias: self.runtime }))
    }

    /// A use of the untyped language's `head` that stands for `site`.
    fn erased(
        &self,
        site: &Syntax,
        head: &str,
        operands: impl IntoIterator<Item = Syntax>,
    ) -> Syntax {
        rebuilt(site, [self.untyped(site, head)].into_iter().chain(operands))
    }
}

/// A list in the place of `site`, which counts as written if that does.
fn rebuilt(site: &Syntax, items: impl IntoIterator<Item = Syntax>) -> Syntax {
    Syntax::new(Kind::List(items.into_iter().collect()), site.span, site.written)
}

fn renamed(site: &Syntax, name: &Name) -> Syntax {
    Syntax::new(Kind::Name(name.clone()), site.span, site.written)
}

fn is_colon(syntax: &Syntax) -> bool {
    syntax.symbol() == Some(":")
}

fn is_arrow(syntax: &Syntax) -> bool {
    matches!(syntax.symbol(), Some("->" | "→" | "⇒"))
}
