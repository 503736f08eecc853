//! One subject at several bounds on lists, each encoded when it is first needed.

use std::collections::BTreeMap;

use casuist_core::Datum;
use casuist_core::ir::AssumptionId;
use casuist_machine::{COMPUTED_SEQUENCE, ListBounds};
use casuist_smt::{Comparison, Domain, Effort, SolverStats, Term, Unknown};

use super::bounds::longest_at_start;
use super::explain::outer_lists;
use super::{Decision, Encoding, Subject, Unencodable};
use crate::Problem;

/// Most witnesses need no longer list, and its formula is far smaller.
const SHORT_LIST: u32 = 2;

/// No list is made longer, whatever a summary suggests.
const LONGEST_LIST: u32 = 400;

/// The most terms that an encoding with longer lists is expected to have: where a summary suggests
/// that length, and where none does.
const MAX_SUGGESTED_SIZE: usize = 2_000_000;
const MAX_GUESSED_SIZE: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ListBound {
    Short,
    /// As long as the bounds allow.
    Full,
    /// The outermost lists, and computed ones, up to this length. See [`Encodings::lengthen`].
    Longer(u32),
    /// Any length, summarised: it can prove, but its models are no witnesses.
    Any,
}

pub struct Encodings<'a> {
    pub subject: Subject<'a>,
    bounds: &'a ListBounds,
    /// Whether the bounds are Casuist's own, which it may go past.
    pub may_lengthen: bool,
    /// How many explanations are wanted in all. The more, the less is spent on each.
    pub events_to_explain: usize,
    cache: EncodingCache,
    /// The last that bounds only some lists, with those bounds.
    partly_bounded: Option<(BTreeMap<String, u32>, Option<Encoding>)>,
    /// Of the encodings that have been dropped.
    spent: SolverStats,
}

/// Encodings between two questions. They fit only the subject and bounds that they were made for.
#[derive(Default)]
pub struct EncodingCache {
    built: BTreeMap<ListBound, Result<Encoding, Unencodable>>,
    /// Whether no list has an unknown length, so that one encoding serves for every bound.
    is_exact: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum BadPreconditions {
    Vacuous { may_need_longer_lists: bool },
    Failing(AssumptionId),
}

impl<'a> Encodings<'a> {
    pub fn new(
        subject: Subject<'a>,
        bounds: &'a ListBounds,
        mut cache: EncodingCache,
    ) -> Result<Encodings<'a>, BadPreconditions> {
        cache.built.values_mut().flatten().for_each(|it| it.resume(&subject.problem));
        let mut this = Encodings {
            subject,
            bounds,
            may_lengthen: false,
            events_to_explain: 1,
            cache,
            partly_bounded: None,
            spent: SolverStats::default(),
        };
        let short = this.get(ListBound::Short).map(|it| it.prover.cx.bounded_lists.is_empty());
        this.cache.is_exact = matches!(short, Ok(true));
        let may_fail = subject.problem.program.assumptions.iter().any(|it| it.must_not_fail);
        let obstacle = match short {
            Ok(_) if !may_fail => None,
            Ok(_) | Err(Unencodable::Vacuous) => this.get(ListBound::Full).err(),
            Err(other) => Some(other),
        };
        match obstacle {
            Some(Unencodable::Vacuous) => {
                let may_need_longer_lists = this.get(ListBound::Any).is_ok();
                Err(BadPreconditions::Vacuous { may_need_longer_lists })
            }
            Some(Unencodable::FailingAssumption(it)) => Err(BadPreconditions::Failing(it)),
            Some(Unencodable::Undecided(_)) | None => Ok(this),
        }
    }

    pub fn is_exact(&self) -> bool {
        self.cache.is_exact
    }

    pub fn get(&mut self, bound: ListBound) -> Result<&mut Encoding, Unencodable> {
        let bound = if self.is_exact() { ListBound::Short } else { bound };
        let built = self.cache.built.entry(bound).or_insert_with(|| {
            let bounds = match bound {
                ListBound::Short if longest_at_start(&self.subject.problem) <= SHORT_LIST => {
                    ListBounds::at_most(self.bounds.usual.unwrap_or(SHORT_LIST).min(SHORT_LIST))
                }
                ListBound::Short | ListBound::Full => self.bounds.clone(),
                ListBound::Longer(length) => {
                    let mut bounds = self.bounds.clone();
                    let lists = outer_lists(&self.subject.problem.program.signature.inputs);
                    for name in
                        lists.into_iter().map(|it| it.name).chain([COMPUTED_SEQUENCE.into()])
                    {
                        let bound = bounds.by_name.entry(name).or_default();
                        *bound = length.max(*bound);
                    }
                    bounds
                }
                ListBound::Any => ListBounds::default(),
            };
            Encoding::new(&self.subject, bounds)
        });
        built.as_mut().map_err(|why| why.clone())
    }

    /// An encoding that bounds these lists and summarises the others. `start` meets its preconditions.
    pub(super) fn with_bounds_on(
        &mut self,
        by_name: BTreeMap<String, u32>,
        start: &[Option<Datum>],
    ) -> Option<&mut Encoding> {
        if self.partly_bounded.as_ref().is_none_or(|(bounds, _)| *bounds != by_name) {
            let subject =
                Subject { problem: Problem { start, ..self.subject.problem }, ..self.subject };
            let encoding =
                Encoding::new(&subject, ListBounds { usual: None, by_name: by_name.clone() });
            let last = self.partly_bounded.replace((by_name, encoding.ok()));
            last.and_then(|(_, it)| it).into_iter().for_each(|it| self.retire(it));
        }
        self.partly_bounded.as_mut()?.1.as_mut()
    }

    /// The bound to try once `tried` has given no witness, unless that would be dear. It is the
    /// length at which `ask`, given further goals, finds a model of the summaries; or else double.
    pub fn lengthen(
        &mut self,
        tried: ListBound,
        ask: &dyn Fn(&mut Encoding, &[Term]) -> Decision,
    ) -> Option<ListBound> {
        if !self.may_lengthen || self.is_exact() || self.subject.problem.must_stop() {
            return None;
        }
        let cx = &self.get(tried).ok()?.prover.cx;
        let (size, shortest) = (cx.terms.size(), *cx.bounded_lists.values().min()?);
        let length = if let ListBound::Longer(length) = tried { length } else { shortest };
        let suggested =
            self.get(ListBound::Any).ok().and_then(|it| suggested_length(it, length, ask));
        let (longer, most) =
            suggested.map_or((2 * length, MAX_GUESSED_SIZE), |it| (it, MAX_SUGGESTED_SIZE));
        // Loops may nest, but seldom more than two deep.
        let growth = (longer as usize).div_ceil(length.max(1) as usize);
        let expected = size * growth * if suggested.is_some() { growth.min(8) } else { growth };
        (length < longer && longer <= LONGEST_LIST && expected <= most)
            .then_some(ListBound::Longer(longer))
    }

    /// From now on, queries end at this time.
    pub fn set_deadline(&mut self, deadline: std::time::Instant) {
        self.subject.problem.deadline = deadline;
        self.cache.built.retain(|_, built| !matches!(built, Err(Unencodable::Undecided(_))));
        for encoding in self.cache.built.values_mut().flatten() {
            self.spent += encoding.prover.stats();
            encoding.prover.solver.suspend();
            encoding.resume(&self.subject.problem);
        }
    }

    /// Drops the encodings if one has grown past so many terms.
    pub fn limit_size(&mut self, terms: usize) {
        if self.cache.built.values().flatten().any(|it| it.prover.cx.terms.size() > terms) {
            for encoding in std::mem::take(&mut self.cache.built).into_values().flatten() {
                self.retire(encoding);
            }
        }
    }

    pub(super) fn retire(&mut self, encoding: Encoding) {
        self.spent += encoding.prover.stats();
    }

    /// Hands back the solver processes, and gives what the question cost.
    pub fn finish(mut self) -> (EncodingCache, SolverStats) {
        self.partly_bounded
            .take()
            .and_then(|(_, it)| it)
            .into_iter()
            .for_each(|it| self.retire(it));
        // The next question may have more time.
        self.cache.built.retain(|_, built| !matches!(built, Err(Unencodable::Undecided(_))));
        for encoding in self.cache.built.values_mut().flatten() {
            self.spent += encoding.prover.stats();
            encoding.prover.solver.suspend();
        }
        (self.cache, self.spent)
    }
}

/// The length of the longest list in a small model, unless one has no list longer than `tried`.
fn suggested_length(
    summarised: &mut Encoding,
    tried: u32,
    ask: &dyn Fn(&mut Encoding, &[Term]) -> Decision,
) -> Option<u32> {
    let cx = &mut summarised.prover.cx;
    let mut indices: Vec<u32> = cx.list_names.keys().copied().collect();
    indices.sort_unstable();
    let length = |index| cx.terms.unknown(Unknown { index, domain: Domain::Length(None) });
    let lengths: Vec<Term> = indices.into_iter().map(length).collect();
    let doubled = |&limit: &u32| (limit < LONGEST_LIST).then(|| (limit * 2).clamp(1, LONGEST_LIST));
    let mut limits = std::iter::successors(Some(tried), doubled);
    limits.find_map(|limit| {
        let terms = &mut summarised.prover.cx.terms;
        let is_short =
            |&length: &Term| terms.compare(Comparison::AtMost, length, &i64::from(limit).into());
        let goals: Vec<Term> = lengths.iter().map(is_short).collect();
        match summarised.roughly(Effort::Low, |it| ask(it, &goals)) {
            Decision::Refuted(_) => None,
            Decision::Undecided(_) => Some(None),
            Decision::Found(_) => {
                let prover = &mut summarised.prover;
                let each = lengths
                    .iter()
                    .filter_map(|&it| prover.evaluator.number(&prover.cx.terms, it).to_i64());
                Some(each.max().map(|longest| longest as u32).filter(|&longest| longest > tried))
            }
        }
    })?
}
