//! What the user adds to an entry, and which assertions are preconditions.

use std::path::Path;

use casuist_core::files::canonical;
use casuist_core::frontend::{AssertionPolicy, Framing, SourceLine};
use casuist_core::{Diagnostic, Source, SourceKind, Sources, Span, text};

use super::type_facts::TypeFact;
use crate::check::Typer;
use crate::dialect::{Dialect, Keyword};
use crate::model::*;
use crate::problem::{self, Problem};
use crate::syntax::{self, Scalar, Supply};

pub struct EntryConditions<'a> {
    world: &'a World,
    pub assumed: Vec<Expr>,
    pub of_types: Vec<TypeFact>,
    pub watched: Option<ScopeId>,
    assumes_callees: bool,
    pub ensured: Vec<Expr>,
    pub objective: Option<(Expr, Type)>,
    pub keeps_lines_apart: bool,
    policy: AssertionPolicy,
    always_assumed: Vec<Span>,
    always_checked: Vec<Span>,
}

impl<'a> EntryConditions<'a> {
    /// Adds the text of each expression to `sources`.
    pub fn new(
        world: &'a World,
        entry: ScopeId,
        framing: &Framing,
        sources: &mut Sources,
    ) -> Result<EntryConditions<'a>, Vec<Diagnostic>> {
        let (scope, mut problems) = (&world[entry], Vec::new());
        let mut read = |flag: &str, texts: &[String]| -> Vec<Expr> {
            let mut read = |text: &String| {
                let source = Source::new(flag.into(), text::composed(text), SourceKind::Argument);
                let (id, dialect) = (sources.add(source), world[scope.module].dialect);
                let parsed = syntax::parse_expression(&sources.get(id).text, id, dialect);
                let written = parsed.map_err(|problem| problems.push(problem)).ok()?;
                let typer = Typer::new(world, scope.module, &mut problems).within(entry);
                Some(typer.for_command_line(sources).check(&written, &Type::BOOLEAN))
            };
            texts.iter().filter_map(&mut read).collect()
        };
        let assumed = read("--assume", &framing.assume);
        let ensured = read(framing.ensure_source, &framing.ensure);
        let objective = framing.objective.as_ref().and_then(|text| {
            objective(world, scope.module, text, sources, |typer| typer.within(entry))
                .map_err(|more| problems.extend(more))
                .ok()
        });
        let read = |fact| TypeFact::read(world, entry, fact, sources, &mut problems);
        let of_types = framing.assume_of_types.iter().flat_map(read).collect();
        for (index, span) in assumed.iter().flat_map(Expr::reads) {
            if let Variable { supply: Supply::Internal, name, .. } = &scope.variables[index] {
                let problem = Problem::at(span, format!("`{name}` is not an input"));
                problems.push(problem.with_help("an assumption is a condition on the inputs"));
            }
        }
        if !problems.is_empty() {
            return Err(problem::diagnose(problems, sources));
        }
        let find = |lines: &[SourceLine]| -> Result<Vec<Span>, Vec<Diagnostic>> {
            lines
                .iter()
                .map(|line| assertion_at(world, line).map_err(|error| vec![error]))
                .collect()
        };
        Ok(EntryConditions {
            world,
            assumed,
            of_types,
            watched: framing.watched.as_ref().and_then(|at| scope_at(world, at)),
            assumes_callees: framing.assumes_callees,
            ensured,
            objective,
            keeps_lines_apart: framing.keeps_lines_apart,
            policy: framing.assertions,
            always_assumed: find(&framing.assume_assertions)?,
            always_checked: find(&framing.check_assertions)?,
        })
    }

    pub fn is_assumed_inline(&self, span: Span) -> bool {
        self.always_assumed.contains(&span) && !self.always_checked.contains(&span)
    }

    /// If it is one, the context variables that must be given for it to count.
    pub fn precondition(
        &self,
        scope: &Scope,
        assertion: &Assertion,
        is_entry: bool,
    ) -> Option<Vec<usize>> {
        match self.policy {
            _ if self.always_checked.contains(&assertion.span) => None,
            _ if self.always_assumed.contains(&assertion.span) => Some(Vec::new()),
            _ if self.assumes_callees && !is_entry => {
                self.inputs_named_alone(scope, assertion).map(|_| Vec::new())
            }
            AssertionPolicy::Assume if is_entry => Some(Vec::new()),
            AssertionPolicy::Auto if is_entry => self.inputs_named_alone(scope, assertion),
            _ => None,
        }
    }

    /// The inputs that an assertion names, if it is about some, and if neither it nor the condition
    /// of its block computes anything of the law's.
    fn inputs_named_alone(&self, scope: &Scope, assertion: &Assertion) -> Option<Vec<usize>> {
        let is_library = |id: GlobalId| self.world[self.world[id].module].role == Role::Library;
        let is_plain = assertion.expressions().flat_map(Expr::all).all(|expr| match expr.form {
            Form::Variable(index) => {
                let variable = &scope.variables[index];
                variable.supply != Supply::Internal && scope.states[&variable.name.text].len() == 1
            }
            Form::Call { .. } => matches!(expr.parts[0].form, Form::Global(id) if is_library(id)),
            Form::CallScope { .. } => false,
            _ => true,
        });
        let inputs = assertion.expressions().flat_map(Expr::reads).map(|(index, _)| index);
        (is_plain && assertion.condition.reads().next().is_some()).then(|| inputs.collect())
    }
}

impl World {
    /// The text of an assertion after the condition of its block, if that has one.
    pub(super) fn guarded(&self, assertion: &Assertion) -> Option<String> {
        let guard = self.sources.locate(assertion.guard_span?);
        let dialect = Dialect::of_path(guard.source.path.as_ref()).unwrap_or(Dialect::English);
        let under = Keyword::UnderCondition.spelt(dialect);
        Some(format!("{under} {}: {}", guard.text(), self.sources.locate(assertion.span).text()))
    }
}

/// With the first type that it has, of those that are ordered. `bind` gives it its names.
pub(super) fn objective(
    world: &World,
    module: ModuleId,
    text: &str,
    sources: &mut Sources,
    bind: impl Fn(Typer) -> Typer,
) -> Result<(Expr, Type), Vec<Problem>> {
    let id = sources.add(Source::new(
        "the objective".into(),
        text::composed(text),
        SourceKind::Argument,
    ));
    let written = syntax::parse_expression(&sources.get(id).text, id, world[module].dialect)
        .map_err(|problem| vec![problem])?;
    let mut problems = Vec::new();
    for scalar in [Scalar::Boolean, Scalar::Date, Scalar::Integer, Scalar::Decimal, Scalar::Money] {
        problems.clear();
        let typer = bind(Typer::new(world, module, &mut problems));
        let checked = typer.for_command_line(sources).check(&written, &Type::Scalar(scalar));
        if problems.is_empty() {
            return Ok((checked, Type::Scalar(scalar)));
        }
    }
    Err(problems)
}

/// The one that is declared there, however the path is spelt.
fn scope_at(world: &World, at: &casuist_core::Location) -> Option<ScopeId> {
    let is_there = |scope: &Scope| {
        let (span, real) = (scope.name.span, |path: &String| canonical(path.as_ref()));
        span.start == at.start
            && real(&world.sources.get(span.source).path) == real(&at.source.path)
    };
    world.scopes.iter().position(is_there).map(ScopeId)
}

/// The file may be named by its path, or by the end of it.
fn assertion_at(world: &World, place: &SourceLine) -> Result<Span, Diagnostic> {
    let wanted = text::as_spelt_on_disk(&place.path).canonicalize().ok();
    let ending = text::composed(&place.path.to_string_lossy());
    let is_there = |span: &Span| {
        let at = world.sources.locate(*span);
        let is_file = || match &wanted {
            Some(wanted) => {
                Path::new(&at.source.path).canonicalize().is_ok_and(|own| own == *wanted)
            }
            None => Path::new(&text::composed(&at.source.path)).ends_with(&ending),
        };
        (at.line()..=at.last_line()).contains(&place.line) && is_file()
    };
    let assertions = || world.scopes.iter().flat_map(|scope| &scope.assertions);
    let bodies = world.globals.iter().filter_map(|global| match &global.body {
        Body::Written(body) => Some(body),
        _ => None,
    });
    let definitions =
        world.scopes.iter().flat_map(|s| &s.variables).flat_map(Variable::expressions);
    let all = bodies.chain(definitions).chain(assertions().flat_map(Assertion::expressions));
    let inline = all.flat_map(Expr::all).filter(|expr| expr.form == Form::Assert).map(Expr::span);
    assertions().map(|assertion| assertion.span).chain(inline).find(is_there).ok_or_else(|| {
        Diagnostic::new(format!("there is no assertion at {}:{}", place.path.display(), place.line))
    })
}
