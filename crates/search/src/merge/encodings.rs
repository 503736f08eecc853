//! One subject at up to three bounds on lists, each encoded when it is first needed.

use casuist_core::ir::AssumptionId;
use casuist_machine::ListBounds;
use casuist_smt::SolverStats;

use super::bounds::longest_at_start;
use super::{Encoding, Subject, Unencodable};

/// Most witnesses need no longer list, and its formula is far smaller.
const SHORT_LIST: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListBound {
    Short,
    /// As long as the bounds allow.
    Full,
    /// Any length, summarised: it can prove, but its models are no witnesses.
    Any,
}

pub struct Encodings<'a> {
    pub subject: Subject<'a>,
    bounds: &'a ListBounds,
    cache: EncodingCache,
    /// Of the encodings that have been dropped.
    spent: SolverStats,
}

/// Encodings between two questions. They fit only the subject and bounds that they were made for.
#[derive(Default)]
pub struct EncodingCache {
    built: [Option<Result<Encoding, Unencodable>>; 3],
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
        cache.built.iter_mut().flatten().flatten().for_each(|it| it.resume(&subject.problem));
        let mut this = Encodings { subject, bounds, cache, spent: SolverStats::default() };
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
        let built = self.cache.built[bound as usize].get_or_insert_with(|| {
            let bounds = match bound {
                ListBound::Short if longest_at_start(&self.subject.problem) <= SHORT_LIST => {
                    ListBounds::at_most(self.bounds.usual.unwrap_or(SHORT_LIST).min(SHORT_LIST))
                }
                ListBound::Short | ListBound::Full => self.bounds.clone(),
                ListBound::Any => ListBounds::default(),
            };
            Encoding::new(&self.subject, bounds)
        });
        built.as_mut().map_err(|why| why.clone())
    }

    /// Drops the encodings if one has grown past so many terms.
    pub fn limit_size(&mut self, terms: usize) {
        if self.cache.built.iter().flatten().flatten().any(|it| it.prover.cx.terms.size() > terms) {
            for encoding in std::mem::take(&mut self.cache.built).into_iter().flatten().flatten() {
                self.retire(encoding);
            }
        }
    }

    pub(super) fn retire(&mut self, encoding: Encoding) {
        self.spent += encoding.prover.stats();
    }

    /// Hands back the solver processes, and gives what the question cost.
    pub fn finish(mut self) -> (EncodingCache, SolverStats) {
        for slot in &mut self.cache.built {
            // The next question may have more time.
            slot.take_if(|built| matches!(built, Err(Unencodable::Undecided(_))));
            if let Some(Ok(encoding)) = slot {
                self.spent += encoding.prover.stats();
                encoding.prover.solver.suspend();
            }
        }
        (self.cache, self.spent)
    }
}
