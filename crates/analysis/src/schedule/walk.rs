//! Dividing an axis into stretches, over each of which a merged formula does one thing.

use casuist_core::Number;
use casuist_machine::Hazard;
use casuist_search::merge::Formula;
use casuist_smt::{Encloser, Enclosure, Term, Unclear};

/// About a second's work on the rental housing benefit.
const MAX_RANGES_TRIED: usize = 20_000;

#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub range: [Number; 2],
    pub course: Course,
}

#[derive(Clone, Debug)]
pub(super) enum Course {
    Values(Enclosure),
    /// At the hazard of this index.
    Fails(usize),
    Excluded,
    Unsettled(String),
}

pub(super) struct Walk<'a> {
    pub formula: &'a Formula,
    pub output: Term,
    pub encloser: Encloser<'a>,
    /// The reason to stop, if there is one.
    pub stop: &'a dyn Fn() -> Option<&'static str>,
}

impl Walk<'_> {
    /// In order, and as long as they can be.
    pub(super) fn stretches(&mut self, axis: &[Number; 2]) -> Vec<Stretch> {
        let mut joined = Vec::<Stretch>::new();
        for mut stretch in self.divide(axis) {
            while let Some(before) = joined.pop() {
                match before.clone().join(&stretch) {
                    Some(both) => stretch = both,
                    None => {
                        joined.push(before);
                        break;
                    }
                }
            }
            joined.push(stretch);
        }
        joined
    }

    /// By halving, so that each part is wholly of one course.
    pub(super) fn divide(&mut self, whole: &[Number; 2]) -> Vec<Stretch> {
        let (mut pending, mut found, mut tried) = (vec![whole.clone()], Vec::<Stretch>::new(), 0);
        while let Some(range) = pending.pop() {
            tried += 1;
            let too_many =
                (tried > MAX_RANGES_TRIED).then_some("it changes too often; take a shorter range");
            let course = match (self.stop)().or(too_many) {
                Some(why) => Ok(Course::Unsettled(why.into())),
                None => self.course(&range),
            };
            let course = match course {
                Ok(course) => course,
                Err(Unclear::Split) if range[0] < range[1] => {
                    let middle = (&(&range[0] + &range[1]) * &Number::fraction(1, 2)).floor();
                    let [from, to] = range;
                    pending.extend([[&middle + &Number::ONE, to], [from, middle]]);
                    continue;
                }
                Err(_) => Course::Unsettled(
                    "it depends on an external function, or on a loop that is too large".into(),
                ),
            };
            let stretch = Stretch { range, course };
            match found.last_mut().filter(|last| last.is_like(&stretch)) {
                Some(last) => last.extend(&stretch),
                None => found.push(stretch),
            }
        }
        found
    }

    fn course(&mut self, range: &[Number; 2]) -> Result<Course, Unclear> {
        self.encloser.narrow(range);
        for &accepted in &self.formula.accepted {
            if !self.encloser.truth(accepted)? {
                return Ok(Course::Excluded);
            }
        }
        for (index, guarded) in self.formula.hazards.iter().enumerate() {
            if self.encloser.truth(guarded.condition)? {
                return Ok(match &guarded.hazard {
                    Hazard::Fails(_) => Course::Fails(index),
                    Hazard::TooLong(limit) => {
                        Course::Unsettled(format!("{} grows too long", limit.reason))
                    }
                    Hazard::MayFail(limit) | Hazard::Unknown(limit) => {
                        Course::Unsettled(limit.reason.clone())
                    }
                });
            }
        }
        self.encloser.number(self.output).map(Course::Values)
    }
}

impl Stretch {
    fn is_like(&self, other: &Stretch) -> bool {
        match (&self.course, &other.course) {
            (Course::Values(a), Course::Values(b)) => a.line == b.line,
            (Course::Fails(a), Course::Fails(b)) => a == b,
            (Course::Excluded, Course::Excluded) => true,
            (Course::Unsettled(a), Course::Unsettled(b)) => a == b,
            _ => false,
        }
    }

    fn extend(&mut self, next: &Stretch) {
        self.range[1] = next.range[1].clone();
        if let (Course::Values(ours), Course::Values(theirs)) = (&mut self.course, &next.course) {
            ours.join(theirs);
        }
    }

    /// The two as one, if they are alike or the shorter lies within the error of the longer.
    fn join(mut self, next: &Stretch) -> Option<Stretch> {
        if self.is_like(next) {
            self.extend(next);
            return Some(self);
        }
        let width = |it: &Stretch| &it.range[1] - &it.range[0];
        let [long, short] = if width(&self) >= width(next) { [&self, next] } else { [next, &self] };
        let (Course::Values(ours), Course::Values(theirs)) = (&long.course, &short.course) else {
            return None;
        };
        let fits = |x: &Number| {
            let [low, high] = ours.error.each_ref().map(|error| &ours.line.at(x) + error);
            low <= theirs.ends[0] && theirs.ends[1] <= high
        };
        let mut both = ours.clone();
        both.join(&Enclosure { ends: theirs.ends.clone(), ..ours.clone() });
        (ours.line.curve.is_none() && short.range.iter().all(fits)).then(|| Stretch {
            range: [self.range[0].clone(), next.range[1].clone()],
            course: Course::Values(both),
        })
    }
}
