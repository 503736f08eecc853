//! For each number and truth value among the outputs: who gains, who loses, and the most of each.

use std::time::Instant;

use casuist_core::{Field, Number, Shape};
use casuist_search::merge::{
    Chance, Decision, Encoding, Encodings, Event, Example, ListBound, When,
};
use casuist_search::{Problem, Proof};
use casuist_smt::{Comparison, Effort, Model, Term};

use crate::figures::{number_at, term_at};
use crate::optimum::{self, Objective};
use crate::replay::Replay;
use crate::{Case, Runner, Standing};

/// Over the inputs that both versions accept, and for which both give a result.
#[derive(Clone, Debug)]
pub struct Effect {
    /// With dots for fields.
    pub name: String,
    pub shape: Shape,
    /// The index of the output and of each field, in the old and the new version.
    pub paths: [Vec<usize>; 2],
    /// For a truth value, from false to true.
    pub gain: Shift,
    pub loss: Shift,
}

#[derive(Clone, Debug)]
pub enum Shift {
    Never(Proof),
    Found(Box<Extreme>),
    /// None was found, and none is ruled out.
    Open,
}

#[derive(Clone, Debug)]
pub struct Extreme {
    /// New less old, in these cases.
    pub by: Number,
    pub standing: Standing,
    pub old: Case,
    pub new: Case,
    /// The output moves this way for every input that meets it.
    pub when: Option<When>,
}

/// One output, and whether it is to rise.
struct Search<'a> {
    paths: &'a [Vec<usize>; 2],
    is_gain: bool,
    /// Whether it gets a condition.
    is_explained: bool,
    old: Problem<'a>,
}

/// Ends by the deadline of the encodings. `same` is the proof, if any, that nothing differs.
pub(super) fn effects(
    encodings: &mut Encodings,
    old: Problem,
    only: &[String],
    same: Option<Proof>,
) -> Vec<Effect> {
    let mut effects = Vec::new();
    let outputs = encodings.subject.problem.program.signature.outputs.iter().enumerate().collect();
    pair_up(&old.program.signature.outputs, outputs, "", [&[], &[]], &mut effects);
    let is_wanted = |it: &Effect| {
        only.is_empty() || only.iter().any(|name| it.name.split('.').next() == Some(name))
    };
    match same {
        Some(proof) => effects.iter_mut().for_each(|it| {
            (it.gain, it.loss) = (Shift::Never(proof.clone()), Shift::Never(proof.clone()))
        }),
        None => settle(encodings, old, effects.iter_mut().map(|it| (is_wanted(it), it)).collect()),
    }
    effects.retain(is_wanted);
    effects
}

/// Each output comes after those that it is computed from, and rests on what is proved of them.
fn settle(encodings: &mut Encodings, old: Problem, effects: Vec<(bool, &mut Effect)>) {
    let deadline = encodings.subject.problem.deadline;
    let Ok(encoding) = encodings.get(ListBound::Full) else { return };
    let mut effects: Vec<_> = effects
        .into_iter()
        .map(|(is_wanted, it)| (sides(encoding, &it.paths), is_wanted, it))
        .collect();
    let wanted: Vec<Term> = effects.iter().filter(|it| it.1).flat_map(|it| it.0).collect();
    let cone = encoding.prover.cx.terms.cone(&wanted, |_| false);
    effects.retain(|([old, new], is_wanted, _)| {
        *is_wanted || (old != new && cone.contains(old) && cone.contains(new))
    });
    effects.sort_by_key(|([old, new], ..)| (old != new, *old.max(new)));
    // Each search leaves the next ones their share of the time.
    let mut left = 2 * effects.len() as u32;
    for (numbers, is_wanted, Effect { paths, gain, loss, shape, .. }) in effects {
        let mut is_settled = true;
        for (shift, is_gain) in [(loss, false), (gain, true)] {
            let now = Instant::now();
            encodings.set_deadline(now + deadline.saturating_duration_since(now) / left.min(3));
            left -= 1;
            let search = Search { paths, is_gain, old, is_explained: is_wanted };
            *shift = match search.any(encodings) {
                Ok(model) => search
                    .extreme(encodings, model, *shape == Shape::Bool)
                    .map_or(Shift::Open, |it| Shift::Found(it.into())),
                Err(proof) => proof.map_or(Shift::Open, Shift::Never),
            };
            is_settled &= match shift {
                Shift::Found(it) => matches!(it.standing, Standing::Proved(_)),
                other => matches!(other, Shift::Never(_)),
            };
        }
        if let (true, Ok(encoding)) =
            (is_settled && numbers[0] != numbers[1], encodings.get(ListBound::Full))
        {
            numbers.into_iter().for_each(|it| encoding.cut_at(it));
        }
    }
    encodings.set_deadline(deadline);
}

/// An output in the old and the new version.
fn sides(encoding: &mut Encoding, paths: &[Vec<usize>; 2]) -> [Term; 2] {
    let Encoding { prover, formula, old, .. } = encoding;
    let old = old.as_ref().and_then(|it| it.formula.results.first());
    [(old, &paths[0]), (formula.results.first(), &paths[1])]
        .map(|(record, path)| term_at(&mut prover.cx, record, path))
}

fn pair_up(
    old: &[Field],
    new: Vec<(usize, &Field)>,
    prefix: &str,
    outer: [&[usize]; 2],
    found: &mut Vec<Effect>,
) {
    for (index, Field { name, shape }) in new {
        let Some(twin) = old.iter().position(|it| it.name == *name) else { continue };
        let (name, paths) = (
            format!("{prefix}{name}"),
            [[outer[0], &[twin]].concat(), [outer[1], &[index]].concat()],
        );
        if matches!(shape, Shape::Integer | Shape::Decimal | Shape::Money | Shape::Bool) {
            let effect =
                Effect { name, shape: shape.clone(), paths, gain: Shift::Open, loss: Shift::Open };
            found.extend((old[twin].shape == *shape).then_some(effect));
        } else {
            let fields = shape.fields();
            let fields = fields.iter().enumerate().collect();
            pair_up(
                &old[twin].shape.fields(),
                fields,
                &format!("{name}."),
                [&paths[0], &paths[1]],
                found,
            );
        }
    }
}

impl Search<'_> {
    /// Negative just where the output moves the wanted way.
    fn term(&self, encoding: &mut Encoding) -> Term {
        let [old, new] = sides(encoding, self.paths);
        let [from, to] = if self.is_gain { [old, new] } else { [new, old] };
        encoding.prover.cx.terms.subtract(from, to)
    }

    fn moves(&self, encoding: &mut Encoding) -> Term {
        let term = self.term(encoding);
        encoding.prover.cx.terms.compare(Comparison::Below, term, &Number::ZERO)
    }

    /// A model of the full encoding, or else the proof that there is none.
    fn any(&self, encodings: &mut Encodings) -> Result<Model, Option<Proof>> {
        let encoding = encodings.get(ListBound::Full).map_err(|_| None)?;
        let goal = self.moves(encoding);
        match encoding.decide_success(goal, None) {
            Decision::Found(model) => Ok(model),
            decision => Err(decision.into_proof().map(|proof| {
                let wider = proof
                    .is_bounded()
                    .then(|| optimum::rule_out_at_any_size(encodings, |it| self.moves(it)));
                wider.flatten().unwrap_or(proof)
            })),
        }
    }

    fn extreme(&self, encodings: &mut Encodings, first: Model, is_truth: bool) -> Option<Extreme> {
        let problem = encodings.subject.problem;
        let encoding = encodings.get(ListBound::Full).ok()?;
        encoding.prover.evaluator.set_model(first.clone());
        let mut cases = self.replay(encoding, &problem)?;
        let objective = Objective { term: &|it| self.term(it), effort: Effort::Maximal };
        let best = objective
            .least(encodings, first.clone(), &mut |it| self.replay(it, &problem).is_some())?;
        let mut standing = best.standing();
        if !is_truth && !best.is_unbounded {
            let encoding = encodings.get(ListBound::Full).ok()?;
            let is_best = objective.compared(encoding, Comparison::Equal, &best.value);
            // The same again, with round values if there is time.
            if !matches!(encoding.decide_success(is_best, Some(&best.model)), Decision::Found(_)) {
                encoding.prover.evaluator.set_model(best.model);
            }
            match self
                .replay(encoding, &problem)
                .filter(|it| self.by(it).map(|by| -&by.abs()) == Some(best.value.clone()))
            {
                Some(best) => cases = best,
                None => standing = Standing::Unproved,
            }
        }
        let when = self.is_explained.then(|| self.condition(encodings, first)).flatten();
        let (by, [old, new]) = (self.by(&cases)?, cases);
        Some(Extreme { by, standing, old, new, when })
    }

    /// From an example with short lists if there is one, since its reasons are the fewest.
    fn condition(&self, encodings: &mut Encodings, of_full: Model) -> Option<When> {
        let problem = encodings.subject.problem;
        let short = encodings.get(ListBound::Short).ok().map(|it| {
            let goal = self.moves(it);
            it.decide_success(goal, None)
        });
        let (bound, model) = match short {
            Some(Decision::Found(model)) => (ListBound::Short, model),
            _ => (ListBound::Full, of_full),
        };
        let encoding = encodings.get(bound).ok()?;
        encoding.prover.evaluator.set_model(model.clone());
        let (candidate, [old, _]) =
            (encoding.candidate(&problem, None), self.replay(encoding, &problem)?);
        let chances = |it: &mut Encoding| {
            let parts = [self.moves(it), it.old_succeeds()];
            vec![Chance {
                guard: it.prover.cx.terms.all(&parts),
                hazards_before: it.formula.hazards.len(),
            }]
        };
        let example =
            Example { bound, model: &model, candidate: &candidate, old_inputs: &old.inputs };
        encodings.condition_for(Event { chances: &chances, or_fails_first: false }, example)
    }

    fn by(&self, cases: &[Case; 2]) -> Option<Number> {
        let [old, new] =
            [0, 1].map(|side| number_at(cases[side].outcome.as_ref().ok()?, &self.paths[side]));
        Some(&new? - &old?)
    }

    /// The cases of the encoding's last model, if the output really moves the wanted way.
    fn replay(&self, encoding: &mut Encoding, new: &Problem) -> Option<[Case; 2]> {
        let candidates = [
            (encoding.old_candidate(&self.old)?, self.old.program),
            (encoding.candidate(new, None), new.program),
        ];
        let [old, new] = candidates.map(|(mut candidate, program)| {
            candidate.calls.clear();
            if let Replay::Ran(case, None) = Runner::screening(program).replay(candidate) {
                Some(case)
            } else {
                None
            }
        });
        let cases = [old?, new?];
        self.by(&cases)
            .is_some_and(|by| !by.is_zero() && by.is_negative() != self.is_gain)
            .then_some(cases)
    }
}
