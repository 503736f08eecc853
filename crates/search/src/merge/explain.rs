//! From one input for which something happens to a condition under which it does at every size.

mod addresses;
mod comparisons;
mod cube;
mod free_inputs;
mod implicant;

use casuist_core::condition::{
    Clause, Condition, InputPath, Quantity, Relation, Root, size_of, union,
};
use casuist_core::ir::Input;
use casuist_core::{Datum, Shape};
use casuist_machine::{COMPUTED_SEQUENCE, Hazard};
use casuist_smt::{Answer, Effort, Model, Term};

use super::{Chance, Decision, Encoding, Encodings, ListBound};
use crate::Candidate;
use cube::Cube;

/// How often a condition is narrowed to keep clear of a hazard that it lets in.
const MAX_NARROWINGS: usize = 4;

/// A guard is large past so many nodes, or past so many for all the events to explain together.
/// The solver then gets less time, and a condition states bounds on lists rather than do without.
const MAX_GUARD_NODES: usize = 500;
const MAX_NODES_OF_ALL_GUARDS: usize = 12_000;

/// The most tests in a condition that joins several.
const MAX_UNION_SIZE: usize = 9;
const MAX_JOINED_REASONS: usize = 5;

/// A condition on the inputs that is proved sufficient, under the preconditions, at every size.
#[derive(Clone, Debug)]
pub struct When {
    condition: Condition,
    is_exact: bool,
}

impl When {
    pub fn condition(&self) -> &Condition {
        &self.condition
    }

    /// Whether it is proved necessary too.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }
}

/// Something that a run does, stated for any encoding of the subject.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub chances: &'a dyn Fn(&mut Encoding) -> Vec<Chance>,
    /// Whether a run that fails before it gets there counts too.
    pub or_fails_first: bool,
}

/// An input whose replay had the event.
#[derive(Clone, Copy)]
pub struct Example<'a> {
    /// Where it was found, and as which model.
    pub bound: ListBound,
    pub model: &'a Model,
    pub candidate: &'a Candidate,
    /// For two versions, the old one's inputs.
    pub old_inputs: &'a [Datum],
}

pub struct Explanation {
    pub when: Option<When>,
    /// In the example's encoding: the inputs that are like the example.
    pub region: Term,
    /// The indices of the inputs that the reason names.
    pub named_inputs: Vec<usize>,
    /// Whether it gives an input's value in place of a reason that cannot be written.
    pub is_by_example: bool,
    /// Whether each further query about the event is dear.
    pub is_large: bool,
}

/// An input list that lies within no other list and no variant.
pub(super) struct OuterList {
    pub name: String,
    path: InputPath,
}

struct Explainer<'a> {
    inputs: &'a [Input],
    event: Event<'a>,
    example: Example<'a>,
    is_large: bool,
}

impl Encodings<'_> {
    /// `focus` is a term of the example's encoding, which the condition is to imply as well.
    pub fn explain(&mut self, event: Event, example: Example, focus: Term) -> Explanation {
        let inputs = &self.subject.problem.program.signature.inputs;
        let sizes = [example.bound, ListBound::Any]
            .map(|bound| self.get(bound).map_or(0, |it| guard_size(it, event)));
        let size = sizes[0].max(sizes[1]);
        let is_large =
            size > MAX_GUARD_NODES || size * self.events_to_explain > MAX_NODES_OF_ALL_GUARDS;
        let explainer = Explainer { inputs, event, example, is_large };
        let cube = self.get(example.bound).ok().and_then(|it| explainer.cube(it, true, focus));
        let Some(Cube { condition, term, inputs: named_inputs, is_by_example }) = cube else {
            let named_inputs = (0..inputs.len()).collect();
            return Explanation {
                when: None,
                region: Term::TRUE,
                named_inputs,
                is_by_example: true,
                is_large,
            };
        };
        let when = condition.and_then(|condition| explainer.at_every_size(self, condition));
        Explanation { when, region: term, named_inputs, is_by_example, is_large }
    }

    /// A condition for an event that needs no replay of its own: exact, if a few reasons make it so.
    pub fn condition_for(&mut self, event: Event, example: Example) -> Option<When> {
        let first = self.explain(event, example, Term::TRUE);
        let (mut whens, mut elsewhere) = (vec![first.when?], vec![!first.region]);
        while !first.is_large && !whens[0].is_exact && whens.len() <= MAX_JOINED_REASONS {
            let problem = self.subject.problem;
            let encoding = self.get(example.bound).ok()?;
            let chances = (event.chances)(encoding);
            let decision =
                encoding.roughly(Effort::Low, |it| it.decide_chances(&chances, &elsewhere));
            let Decision::Found(model) = decision else {
                return self.exact_union(event, example, &whens).or(whens.into_iter().next());
            };
            let candidate = encoding.candidate(&problem, None);
            let next = self.explain(
                event,
                Example { model: &model, candidate: &candidate, ..example },
                Term::TRUE,
            );
            let Some(when) = next.when.filter(|_| !next.is_by_example) else { break };
            whens.push(when);
            elsewhere.push(!next.region);
        }
        whens.into_iter().next()
    }

    /// That one of the conditions holds, if that is short and proved to be exact.
    pub fn exact_union(&mut self, event: Event, example: Example, whens: &[When]) -> Option<When> {
        let condition = union(&whens.iter().map(When::condition).collect::<Vec<_>>());
        // Each is sufficient only for the call of an output that its own example makes.
        if size_of(&condition) > MAX_UNION_SIZE || !example.candidate.calls.is_empty() {
            return None;
        }
        let inputs = &self.subject.problem.program.signature.inputs;
        let explainer = Explainer { inputs, event, example, is_large: false };
        explainer.prove(self.get(ListBound::Any).ok()?, condition).filter(When::is_exact)
    }

    /// The inputs that a short reason for `target` names, which is a guess at those that matter.
    pub fn inputs_named_by(&mut self, example: Example, target: Term) -> Vec<usize> {
        let inputs = &self.subject.problem.program.signature.inputs;
        let Ok(Encoding { prover, unknowns, .. }) = self.get(example.bound) else {
            return (0..inputs.len()).collect();
        };
        let inputs = (&inputs[..], &unknowns.inputs[..]);
        cube::generalise(prover, inputs, example.model, [target, Term::TRUE], false).inputs
    }
}

impl Explainer<'_> {
    /// `condition` suffices within the bounds of the example's encoding.
    fn at_every_size(&self, encodings: &mut Encodings, mut condition: Condition) -> Option<When> {
        let own = encodings.get(self.example.bound).ok()?;
        if own.prover.cx.bounded_lists.keys().all(|name| name == COMPUTED_SEQUENCE) {
            return self.prove(own, condition);
        }
        let (mut bounds, mut tried) = (vec![self.example.bound], Vec::new());
        bounds.extend([ListBound::Any, self.widest()].into_iter().filter(|_| !self.is_large));
        for bound in bounds {
            let wider = match encodings.get(bound) {
                _ if bound == self.example.bound => Some(condition.clone()),
                Ok(encoding) => self.cube(encoding, false, Term::TRUE).and_then(|it| it.condition),
                Err(_) => None,
            };
            let Some(wider) = wider else { continue };
            let summarised = encodings.get(ListBound::Any).ok().filter(|_| !tried.contains(&wider));
            tried.push(wider.clone());
            let prove = |it: &mut Encoding| match self.is_large && !self.lists_read(it).is_empty() {
                true => self.prove_with(it, wider.clone(), Effort::Local),
                false => self.prove(it, wider.clone()),
            };
            if let Some(when) = summarised.and_then(prove) {
                return Some(when);
            }
            if bound == self.widest() {
                condition = wider;
            }
        }
        self.with_lengths(encodings, condition)
    }

    /// The longest bounded encoding that is worth a proof.
    fn widest(&self) -> ListBound {
        if self.is_large { self.example.bound } else { self.example.bound.max(ListBound::Full) }
    }

    /// Proves the condition for short lists, and makes it say so.
    fn with_lengths(&self, encodings: &mut Encodings, condition: Condition) -> Option<When> {
        let lengths = encodings.get(self.widest()).ok()?.prover.cx.bounded_lists.clone();
        let mut lists = outer_lists(self.inputs);
        lists.retain(|list| lengths.contains_key(&list.name));
        let bounded = |lists: &[&OuterList]| {
            let at_most = |list: &&OuterList| Clause::Compare {
                left: Quantity::Count(list.path.clone()),
                relation: Relation::AtMost,
                right: None,
                offset: i64::from(lengths[&list.name]).into(),
            };
            let bounds = lists.iter().map(at_most).filter(|it| !has_lower_count(&condition, it));
            condition.iter().cloned().chain(bounds).collect::<Condition>()
        };

        let mut relevant: Vec<&OuterList> = lists.iter().collect();
        if let Ok(summarised) = encodings.get(ListBound::Any) {
            let names = self.lists_read(summarised);
            relevant.retain(|list| names.contains(&list.name));
        }
        let by_name = relevant.iter().map(|it| (it.name.clone(), lengths[&it.name])).collect();
        let start: Vec<_> = self.example.candidate.inputs.iter().cloned().map(Some).collect();
        let partly = encodings.with_bounds_on(by_name, &start);
        if let Some(when) = partly.and_then(|it| self.prove(it, bounded(&relevant))) {
            return Some(when);
        }

        // The full encoding serves if the condition can state every one of its bounds.
        let holds_no_list = |list: &OuterList| match &list.path.shape {
            Shape::List(element) => !element.holds(&|part| matches!(part, Shape::List(_))),
            _ => false,
        };
        let is_stated = |name: &String| {
            name == COMPUTED_SEQUENCE
                || lists.iter().any(|it| it.name == *name && holds_no_list(it))
        };
        let full = encodings.get(self.widest()).ok().filter(|_| lengths.keys().all(is_stated))?;
        self.prove(full, bounded(&lists.iter().collect::<Vec<_>>()))
    }

    /// The names of the summarised lists that the event depends on.
    fn lists_read(&self, encoding: &mut Encoding) -> Vec<String> {
        let chances = (self.event.chances)(encoding);
        let happens = encoding.takes(&chances, self.stops());
        let cx = &mut encoding.prover.cx;
        let support = cx.mentioned(&[happens]);
        let unknowns = support.iter().filter_map(|&term| cx.terms.as_unknown(term));
        unknowns.filter_map(|unknown| cx.list_names.get(&unknown.index)).cloned().collect()
    }

    /// The hazards past which a run does not count as having the event.
    fn stops(&self) -> fn(&Hazard) -> bool {
        if self.event.or_fails_first {
            |hazard| matches!(hazard, Hazard::TooLong(_) | Hazard::Unknown(_))
        } else {
            |_| true
        }
    }

    /// A reason for the event within one encoding. Most hazards are never met, so it keeps clear
    /// of one only once it is seen to let it in.
    fn cube(&self, encoding: &mut Encoding, is_own: bool, focus: Term) -> Option<Cube> {
        let mut model = if is_own { self.example.model } else { encoding.prover.base() }.clone();
        encoding.unknowns.assign(&encoding.prover.cx.terms, &mut model, self.example.candidate);
        let chances = (self.event.chances)(encoding);
        let happens = encoding.takes(&chances, self.stops());
        let may_happen = encoding.takes(&chances, |_| false);
        let Encoding { prover, formula, unknowns, .. } = encoding;
        let given = unknowns.calls_as(&mut prover.cx, self.example.candidate);
        let mut target = prover.cx.terms.and(may_happen, focus);
        prover.evaluator.set_model(model.clone());
        if !prover.holds(target) || !prover.holds(happens) {
            return None;
        }
        let stopping = formula.hazards.iter().filter(|it| self.stops()(&it.hazard));
        let mut avoidable: Vec<Term> = stopping.map(|guarded| guarded.condition).collect();
        avoidable.retain(|&condition| !prover.holds(condition));

        for round in 0.. {
            let inputs = (self.inputs, &unknowns.inputs[..]);
            let cube = cube::generalise(prover, inputs, &model, [target, given], self.is_large);
            let ask = |prover: &mut super::Prover| prover.find(&[cube.term, given, !happens]);
            if round == MAX_NARROWINGS
                || happens == may_happen
                || cube.condition.is_none()
                || !matches!(prover.roughly(Effort::Brief, ask), Answer::Possible(_))
            {
                return Some(cube);
            }
            let met: Vec<Term> = avoidable.iter().copied().filter(|&it| prover.holds(it)).collect();
            let avoided = if met.is_empty() { happens } else { !prover.cx.terms.any(&met) };
            target = prover.cx.terms.and(target, avoided);
        }
        None
    }

    fn prove(&self, encoding: &mut Encoding, condition: Condition) -> Option<When> {
        self.prove_with(
            encoding,
            condition,
            if self.is_large { Effort::Brief } else { Effort::Low },
        )
    }

    /// The one place that makes a [`When`]. The encoding must stand for every input that meets
    /// the condition.
    fn prove_with(
        &self,
        encoding: &mut Encoding,
        condition: Condition,
        effort: Effort,
    ) -> Option<When> {
        let chances = (self.event.chances)(encoding);
        let happens = encoding.takes(&chances, self.stops());
        let Encoding { prover, unknowns, .. } = encoding;
        let given = unknowns.calls_as(&mut prover.cx, self.example.candidate);
        let [surely_meets, may_meet] = [false, true].map(|if_left_out| {
            prover.cx.meets(&condition, self.inputs, &unknowns.inputs, if_left_out)
        });
        let answer = prover.roughly(effort, |it| it.find(&[may_meet, given, !happens]));
        if !matches!(answer, Answer::Impossible) {
            return None;
        }
        let effort = effort.max(Effort::Brief);
        let is_bounded = prover.cx.bounded_lists.keys().any(|name| name != COMPUTED_SEQUENCE);
        let elsewhere = |it: &mut Encoding| it.decide_chances(&chances, &[!surely_meets]);
        let is_exact = !is_bounded
            && encoding.roughly(effort, elsewhere).into_proof().is_some_and(|it| !it.is_bounded());
        Some(When { condition, is_exact })
    }
}

fn guard_size(encoding: &mut Encoding, event: Event) -> usize {
    let guards: Vec<Term> = (event.chances)(encoding).iter().map(|it| it.guard).collect();
    encoding.prover.cx.terms.cone(&guards, |_| false).len()
}

/// Whether the condition already keeps the length of a list within this bound.
fn has_lower_count(condition: &Condition, bound: &Clause) -> bool {
    let Clause::Compare { left: count, offset: most, .. } = bound else { return false };
    condition.iter().any(|clause| {
        matches!(clause, Clause::Compare {
            left, relation: Relation::Less | Relation::AtMost | Relation::Equal, right: None, offset,
        } if left == count && offset <= most)
    })
}

pub(super) fn outer_lists(inputs: &[Input]) -> Vec<OuterList> {
    let mut pending: Vec<OuterList> = Vec::new();
    for (index, input) in inputs.iter().enumerate().rev() {
        let (root, shape) = (Root::Input(index), input.shape.clone());
        pending.push(OuterList {
            name: input.name.clone(),
            path: InputPath { root, fields: Vec::new(), shape },
        });
    }
    let mut lists = Vec::new();
    while let Some(part) = pending.pop() {
        for (index, field) in part.path.shape.fields().into_iter().enumerate().rev() {
            let fields = [&part.path.fields[..], &[index as u32]].concat();
            let path = InputPath { root: part.path.root, fields, shape: field.shape };
            pending.push(OuterList { name: format!("{}.{}", part.name, field.name), path });
        }
        lists.extend(matches!(part.path.shape, Shape::List(_)).then_some(part));
    }
    lists
}
