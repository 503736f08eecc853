//! Whether an input can cover a goal.

use casuist_smt::{Answer, Effort, Term};

use crate::goals::Goals;
use crate::ladder::{Ladder, Rung, Stage};

pub(crate) enum Reach {
    /// Not ruled out.
    Perhaps,
    Never {
        is_bounded: bool,
    },
}

/// Each time that a formula may cover a goal: when, and how many hazards come first.
type Chances = Vec<(Term, usize)>;

/// Knows, for each rung of one ladder, the chances of every goal.
pub(crate) struct Reacher<'a> {
    goals: &'a Goals<'a>,
    chances: [Option<Vec<Chances>>; 3],
    /// The goals that some model so far may cover.
    is_possible: Vec<bool>,
}

impl<'a> Reacher<'a> {
    pub(crate) fn new(goals: &'a Goals<'a>) -> Reacher<'a> {
        Reacher { goals, chances: [None, None, None], is_possible: vec![false; goals.len()] }
    }

    /// When a goal is covered, if nothing fails first.
    pub(crate) fn target(&mut self, stage: &mut Stage, rung: Rung, goal: usize) -> Term {
        let conditions: Vec<Term> =
            self.chances(stage, rung)[goal].iter().map(|(condition, _)| *condition).collect();
        stage.prover.cx.terms.any(&conditions)
    }

    /// Looks for an input that covers the goal, even if it fails afterwards.
    pub(crate) fn find(&mut self, stage: &mut Stage, rung: Rung, goal: usize) -> Answer {
        let mut answer = Answer::Impossible;
        for &(condition, before) in &self.chances(stage, rung)[goal] {
            match stage.prover.find_avoiding(&[condition], &stage.formula.hazards[..before]) {
                Answer::Impossible => {}
                Answer::Possible(model) => return Answer::Possible(model),
                undecided => answer = undecided,
            }
        }
        answer
    }

    /// Whether a goal is out of reach at every length of list.
    pub(crate) fn is_never_reached(&mut self, ladder: &mut Ladder<Stage>, goal: usize) -> bool {
        let rung = if ladder.is_exact() { Rung::Short } else { Rung::AnyLength };
        ladder
            .rung(rung)
            .is_ok_and(|stage| matches!(self.glance(stage, rung, goal), Answer::Impossible))
    }

    /// Tries, with little effort, to show that no input gets to a goal, failures aside.
    pub(crate) fn rule_out(&mut self, ladder: &mut Ladder<Stage>, goal: usize) -> Reach {
        if self.is_possible[goal] {
            return Reach::Perhaps;
        }
        if let Ok(stage) = ladder.rung(Rung::Short) {
            match self.glance(stage, Rung::Short, goal) {
                Answer::Possible(_) => {
                    self.strike_off(stage);
                    return Reach::Perhaps;
                }
                Answer::Undecided(_) => return Reach::Perhaps,
                Answer::Impossible if ladder.is_exact() => {
                    return Reach::Never { is_bounded: false };
                }
                Answer::Impossible => {}
            }
        }
        if self.is_never_reached(ladder, goal) {
            return Reach::Never { is_bounded: false };
        }
        match ladder.rung(Rung::Full).map(|stage| self.glance(stage, Rung::Full, goal)) {
            Ok(Answer::Impossible) => Reach::Never { is_bounded: true },
            _ => Reach::Perhaps,
        }
    }

    fn glance(&mut self, stage: &mut Stage, rung: Rung, goal: usize) -> Answer {
        let target = self.target(stage, rung, goal);
        stage.prover.roughly(Effort::Low, |prover| prover.find(&[target]))
    }

    fn strike_off(&mut self, stage: &mut Stage) {
        let chances = self.chances[Rung::Short as usize].iter().flatten();
        for (is_possible, chances) in self.is_possible.iter_mut().zip(chances) {
            *is_possible =
                *is_possible || chances.iter().any(|(condition, _)| stage.prover.holds(*condition));
        }
    }

    fn chances(&mut self, stage: &mut Stage, rung: Rung) -> &[Chances] {
        self.chances[rung as usize].get_or_insert_with(|| {
            let mut chances = vec![Chances::new(); self.goals.len()];
            self.goals.scan(
                &mut stage.prover.cx,
                &stage.formula.trace,
                |goal, condition, observation| {
                    // A later chance under the same condition has only more hazards before it.
                    if chances[goal].iter().all(|(known, _)| *known != condition) {
                        chances[goal].push((condition, stage.formula.hazards_before(observation)));
                    }
                },
            );
            if stage.formula.cut_off != Term::FALSE {
                chances.iter_mut().for_each(|all| all.push((stage.formula.cut_off, 0)));
            }
            chances
        })
    }
}
