//! What a claim about more inputs than were run is built from.
//!
//! Only this crate can make an [`Evidence`] that is a proof, and it does so for a query that is
//! unsatisfiable or a search that has run out of paths. Other code can join evidence and weaken it.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use casuist_core::{Field, Location, Shape, Span};

use crate::{Doubts, Problem};

/// What an answer rests on, and what it leaves out.
#[derive(Clone, Debug)]
pub struct Conditions {
    pub assumed: Arc<[Assumed]>,
    /// Empty if the answer holds at every size.
    pub bounds: BTreeSet<Bound>,
    pub open: BTreeSet<Open>,
}

#[derive(Clone, Debug)]
pub enum Assumed {
    /// An assertion or an expression of the user's, with its text. Searches keep to it.
    Precondition(Location, String),
    /// The name of an input that is given one value.
    FixedInput(String),
    /// What is taken for granted and never tested, with the first code that makes it matter.
    Premise(Location, String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    /// `name` is an input's, or a few words for a list that is computed.
    List {
        name: String,
        length: u32,
    },
    ExactNumbers,
}

/// A place that a search could not decide.
#[derive(Clone, Debug)]
pub struct Open {
    pub at: Location,
    pub reason: String,
}

/// How far a claim has been shown.
#[derive(Clone, Debug)]
#[must_use]
pub struct Evidence {
    conditions: Conditions,
    is_exhaustive: bool,
}

/// Evidence that leaves nothing open: the claim holds under its conditions.
///
/// ```compile_fail
/// fn forge(conditions: casuist_search::Conditions) -> casuist_search::Proof {
///     casuist_search::Proof(conditions)
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Proof(Conditions);

impl Evidence {
    /// Shows nothing, and names no place as open.
    pub fn none(problem: &Problem) -> Evidence {
        let (bounds, open) = Default::default();
        let conditions = Conditions { assumed: assumed_by(problem), bounds, open };
        Evidence { conditions, is_exhaustive: false }
    }

    pub fn open(problem: &Problem, span: Span, reason: impl ToString) -> Evidence {
        Evidence::none(problem).leaving_open(problem.program.sources.locate(span), reason)
    }

    /// That no run gets to a piece of source, if a look at every point finds none within it.
    pub fn of_absent_code(problem: &Problem, code: &Location) -> Evidence {
        let program = problem.program;
        let is_within = |span: &Span| {
            program.sources.get(span.source).path == code.source.path
                && code.start <= span.start
                && span.end <= code.end
        };
        match program
            .points
            .iter()
            .filter(|point| point.written)
            .map(|point| point.span)
            .find(is_within)
        {
            Some(span) => Evidence::open(problem, span, "a part of this code is used"),
            None => Evidence::exhausted(problem, &Doubts::default()),
        }
    }

    /// Of a search that has explored every input, but for its doubts.
    pub(crate) fn exhausted(problem: &Problem, doubts: &Doubts) -> Evidence {
        let mut evidence = Evidence { is_exhaustive: true, ..Evidence::none(problem) };
        for limit in doubts.open() {
            let at = problem.program.sources.locate(limit.span);
            evidence = evidence.leaving_open(at, &limit.reason);
        }
        evidence.within_lists(doubts.bounded_lists())
    }

    /// Of a search that has not ended.
    pub(crate) fn partial(problem: &Problem, doubts: &Doubts) -> Evidence {
        Evidence { is_exhaustive: false, ..Evidence::exhausted(problem, doubts) }
    }

    /// For both claims together.
    pub fn and(mut self, other: Evidence) -> Evidence {
        let Conditions { assumed, bounds, open } = other.conditions;
        self.conditions.assume(&assumed);
        self.conditions.bounds.extend(bounds);
        self.conditions.open.extend(open);
        self.is_exhaustive &= other.is_exhaustive;
        self
    }

    pub fn leaving_open(mut self, at: Location, reason: impl ToString) -> Evidence {
        self.conditions.open.insert(Open { at, reason: reason.to_string() });
        self
    }

    pub(crate) fn within(mut self, bound: Bound) -> Evidence {
        self.conditions.bounds.insert(bound);
        self
    }

    pub(crate) fn within_lists(self, lists: &BTreeMap<String, u32>) -> Evidence {
        let bounds = lists.iter().map(|(name, &length)| Bound::List { name: name.clone(), length });
        bounds.fold(self, Evidence::within)
    }

    /// A search calls only the functions that are outputs, or fields of outputs.
    pub(crate) fn but_for_functions_within(self, problem: &Problem, outputs: &[Field]) -> Evidence {
        let hiding = outputs.iter().filter(|it| problem.calls_outputs && hides_function(&it.shape));
        hiding.fold(self, |evidence, output| {
            let at = problem.program.sources.locate(problem.program.signature.span);
            let name = &output.name;
            evidence.leaving_open(
                at,
                format!("the functions within the output `{name}` are not applied"),
            )
        })
    }

    /// Adds what a second version of the program takes for granted.
    pub(crate) fn with_premises_of(mut self, problem: &Problem) -> Evidence {
        let all = assumed_by(problem);
        let premises = all.iter().filter(|it| matches!(it, Assumed::Premise(..)));
        self.conditions.assume(&premises.cloned().collect());
        self
    }

    pub(crate) fn with_premise(mut self, problem: &Problem, text: String) -> Evidence {
        let at = problem.program.sources.locate(problem.program.signature.span);
        self.conditions.assume(&[Assumed::Premise(at, text)].into());
        self
    }

    pub fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    pub fn is_proof(&self) -> bool {
        self.is_exhaustive && self.conditions.open.is_empty()
    }

    pub fn proof(&self) -> Option<Proof> {
        self.is_proof().then(|| Proof(self.conditions.clone()))
    }
}

impl Proof {
    pub fn conditions(&self) -> &Conditions {
        &self.0
    }

    pub fn is_bounded(&self) -> bool {
        !self.0.bounds.is_empty()
    }
}

impl From<Proof> for Evidence {
    fn from(Proof(conditions): Proof) -> Evidence {
        Evidence { conditions, is_exhaustive: true }
    }
}

impl Conditions {
    fn assume(&mut self, more: &Arc<[Assumed]>) {
        let is_new = |new: &&Assumed| self.assumed.iter().all(|known| known.text() != new.text());
        if !Arc::ptr_eq(&self.assumed, more) {
            self.assumed = self.assumed.iter().chain(more.iter().filter(is_new)).cloned().collect();
        }
    }
}

impl Assumed {
    pub fn text(&self) -> &str {
        let (Assumed::Precondition(_, text)
        | Assumed::FixedInput(text)
        | Assumed::Premise(_, text)) = self;
        text
    }
}

fn assumed_by(problem: &Problem) -> Arc<[Assumed]> {
    let program = problem.program;
    let mut assumptions: Vec<_> = program.assumptions.iter().collect();
    assumptions.sort_by_key(|assumption| assumption.span);
    assumptions.dedup_by_key(|assumption| assumption.span);
    let mut assumed = Vec::new();
    for assumption in assumptions {
        let at = program.sources.locate(assumption.span);
        let text = assumption.text.clone().unwrap_or_else(|| at.text().into());
        assumed.push(Assumed::Precondition(at, text));
    }
    for (index, input) in program.signature.inputs.iter().enumerate() {
        assumed.extend(problem.fixed_input(index).map(|_| Assumed::FixedInput(input.name.clone())));
    }
    for premise in &program.premises {
        assumed.push(Assumed::Premise(program.sources.locate(premise.span), premise.text.clone()));
    }
    for external in program.externals.iter().filter(|external| external.total) {
        let at = program.sources.locate(program.signature.span);
        assumed.push(Assumed::Premise(at, format!("`{}` never fails", external.name)));
    }
    assumed.into()
}

fn hides_function(shape: &Shape) -> bool {
    let is_function = |part: &Shape| matches!(part, Shape::Function(_));
    match shape {
        Shape::Function(function) => function.result.holds(&is_function),
        Shape::Record(_) | Shape::Tuple(_) => {
            shape.fields().iter().any(|field| hides_function(&field.shape))
        }
        _ => shape.holds(&is_function),
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bound::List { name, length } if name.contains(' ') => {
                write!(f, "{name} has at most {length} elements")
            }
            Bound::List { name, length } => write!(f, "`{name}` has at most {length} elements"),
            Bound::ExactNumbers => f.write_str("the client's numbers are exact"),
        }
    }
}

impl Open {
    fn key(&self) -> (&str, u32, u32, &str) {
        (&self.at.source.path, self.at.start, self.at.end, &self.reason)
    }
}

impl Ord for Open {
    fn cmp(&self, other: &Open) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Open {
    fn partial_cmp(&self, other: &Open) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Open {
    fn eq(&self, other: &Open) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Open {}
